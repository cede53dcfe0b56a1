//! Text for people: cutting what is too long, and suggesting what was meant.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

/// The start and the end of `text`, with a mark for what lay between, in at most `limit` bytes
/// (or the mark's length, if that is more).
pub fn excerpt(text: &str, limit: usize) -> Cow<'_, str> {
    const MARK_BYTES: usize = 40;
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    let half = limit.saturating_sub(MARK_BYTES) / 2;
    let head = text.floor_char_boundary(half);
    let tail = text.ceil_char_boundary(text.len() - half);
    Cow::Owned(format!("{} [… {} bytes left out …] {}", &text[..head], tail - head, &text[tail..]))
}

/// Whether a terminal or a browser would act on a character, and not show it: a control character,
/// or one that reorders what follows it.
pub fn is_obeyed(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with each character that `is_hidden` spelled out as an escape.
pub fn escaped(text: &str, is_hidden: impl Fn(char) -> bool) -> String {
    if !text.contains(&is_hidden) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_hidden(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// The one of `known` that `word` is most likely a slip for, if any is close.
pub fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = excerpt(word, 200).to_lowercase();
    known
        .into_iter()
        .map(|name| (strsim::normalized_damerau_levenshtein(&word, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// The path that exists, from `directory`, for which `path` is most likely a slip.
pub fn similar_path(path: &Path, directory: &Path) -> Option<PathBuf> {
    let mut mended = PathBuf::new();
    for part in path {
        let folder = directory.join(&mended);
        if folder.join(part).exists() {
            mended.push(part);
        } else {
            let names =
                folder.read_dir().ok()?.filter_map(|it| it.ok()?.file_name().into_string().ok());
            let mut names: Vec<_> = names.filter(|name| !name.starts_with('.')).collect();
            names.sort();
            mended.push(closest(&part.to_string_lossy(), names.iter().map(String::as_str))?);
        }
    }
    (mended != path).then_some(mended)
}

/// Says that `word` is no `kind` (such as "game"), what was probably meant, and what there is.
pub fn unknown(kind: &str, word: &str, known: &[impl AsRef<str>]) -> String {
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    let mut message = format!("unknown {kind} {:?}", excerpt(word, 100));
    if let Some(name) = closest(word, known.iter().copied()) {
        message += &format!(" (did you mean {name:?}?)");
    }
    match known.as_slice() {
        [] => message + "; there are none",
        names => format!("{message}; choose from {}", excerpt(&names.join(", "), 400)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_keeps_both_ends_within_the_limit() {
        let text = format!("start{}end", "é".repeat(5000));
        for limit in 60..80 {
            let kept = excerpt(&text, limit);
            assert!(kept.len() <= limit && kept.starts_with("start") && kept.ends_with("end"));
        }
        assert_eq!(excerpt("short", 5), "short");
    }

    #[test]
    fn a_slip_gets_a_suggestion_and_a_stranger_does_not() {
        let known = ["zener", "connect4"];
        assert_eq!(
            unknown("game", "Zenre", &known),
            r#"unknown game "Zenre" (did you mean "zener"?); choose from zener, connect4"#
        );
        assert_eq!(closest("go", known), None);
    }
}
