//! Parses lists of moves, as people and other programs write them.

use std::str::FromStr;

use crate::Duel;

/// A move of a list that cannot be read or cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot play {word:?}: {cause}")]
pub struct Unplayable {
    word: String,
    cause: String,
}

/// A game whose moves can be read from text.
pub trait Notation: Duel<Move: FromStr<Err: std::error::Error>> {
    /// Cuts a line into its moves. Commas, semicolons and white space all separate them.
    fn words<'a>(&self, line: &'a str) -> Vec<&'a str>;

    /// Reads one move and makes it, or leaves the position as it was.
    fn play_word(&mut self, word: &str) -> Result<Self::Move, Unplayable> {
        const MAX_SHOWN: usize = 40;
        let trimmed = || word.trim_matches(is_separator);
        let refuse =
            |cause: String| Unplayable { word: trimmed().chars().take(MAX_SHOWN).collect(), cause };
        // Trimming takes longer than reading a move, and is seldom needed.
        let wanted = word.parse::<Self::Move>().or_else(|_| trimmed().parse());
        let wanted = wanted.map_err(|error| refuse(error.to_string()))?;
        self.try_play(wanted).map_err(|error| refuse(error.to_string()))?;
        Ok(wanted)
    }
}

/// Quotes and brackets are separators too, so that a list copied from JSON or Python can be read.
fn is_separator(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, ',' | ';' | '\u{feff}' | '"' | '\'' | '[' | ']')
}

/// The words of a line, each with its offset.
pub(crate) fn split(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = line.split(is_separator).filter(|word| !word.is_empty());
    words.map(|word| (word.as_ptr().addr() - line.as_ptr().addr(), word))
}
