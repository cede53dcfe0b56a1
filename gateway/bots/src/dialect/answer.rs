//! Finds a program's answer among whatever else it printed.

use std::ops::Range;

use agon_proto::v1::{Fault, FaultKind, Turn};
use agon_proto::values::Values;
use serde::Deserialize;

use super::non_finite::Tolerant;
use super::program::spell_unlisted;
use super::{Codec, Object, custom};

/// An object that is still open after this many bytes is waited for only until its line ends.
const LONGEST_OPEN_OBJECT: usize = 64 << 10;

/// An object that has an answer's keys.
pub struct Found {
    object: Object,
    /// Where in the output it lies.
    pub place: Range<usize>,
}

impl Found {
    /// The move that it names.
    pub fn read(&self, codec: &dyn Codec, turn: &Turn) -> Result<String, Fault> {
        if has_own_keys(codec, &self.object) {
            codec.read_answer(&self.object, turn)
        } else {
            custom::read_move(&self.object)
        }
    }

    /// Its other keys, which are the bot's own values. Text has quotes only where it needs them.
    pub fn values(&self, codec: &dyn Codec) -> Values {
        let is_own = |key: &str| key != "move" && !codec.answer_keys().contains(&key);
        let own = self.object.iter().filter(|(key, value)| is_own(key) && !value.is_null());
        own.map(|(key, value)| (key.clone(), spell_unlisted(value))).collect()
    }
}

fn has_own_keys(codec: &dyn Codec, object: &Object) -> bool {
    codec.answer_keys().iter().all(|key| object.contains_key(*key))
}

fn is_answer(codec: &dyn Codec, object: &Object) -> bool {
    has_own_keys(codec, object) || object.get("move").is_some_and(|value| value.is_string())
}

/// The last answer in all that a program wrote.
pub fn last(codec: &dyn Codec, output: &[u8]) -> Option<Found> {
    // `{"move": 4}` may be a column, but beside a proper answer it is a note of the move's number.
    let candidates = Objects::new(output, 0)
        .filter(|it| is_answer(codec, &it.object) || it.object.contains_key("move"));
    candidates.max_by_key(|it| is_answer(codec, &it.object))
}

/// The first answer in what a program has written so far. The search begins at `from`, which is
/// advanced past all that further output cannot turn into an answer.
pub fn first(codec: &dyn Codec, output: &[u8], from: &mut usize) -> Option<Found> {
    // To read a long object again as each piece of it comes would take too long.
    let rest = output.get(*from..)?;
    if rest.len() > LONGEST_OPEN_OBJECT && rest.starts_with(b"{") && !rest.contains(&b'\n') {
        return None;
    }
    let mut objects = Objects::new(output, *from);
    let bare_move = |object: &Object| object.len() == 1 && object.contains_key("move");
    let answer = objects.find(|it| is_answer(codec, &it.object) || bare_move(&it.object));
    *from = objects.open.unwrap_or(output.len());
    answer
}

/// Whether the output has a line that would be an answer if it were JSON and not a Python dict.
pub fn has_python_dict(codec: &dyn Codec, output: &[u8]) -> bool {
    String::from_utf8_lossy(output).lines().any(|line| {
        let has = |key: &&str| line.contains(&format!("'{key}':"));
        line.trim_start().starts_with('{') && (codec.answer_keys().iter().all(has) || has(&"move"))
    })
}

/// Says why an output holds no answer.
pub fn missing(codec: &dyn Codec, turn: &Turn, output: &[u8]) -> Fault {
    let keys: Vec<String> = codec.answer_keys().iter().map(|key| format!("{key:?}")).collect();
    let cause = if output.trim_ascii().is_empty() {
        "it printed nothing".into()
    } else if has_python_dict(codec, output) {
        "it printed a Python dict, which is not JSON: use json.dump(answer, sys.stdout)".into()
    } else if str::from_utf8(output).is_err() {
        "what it printed is not UTF-8 text".into()
    } else if Objects::new(output, 0).next().is_some() {
        format!("no JSON object that it printed has {}", keys.join(" and "))
    } else {
        "what it printed holds no JSON object".to_owned()
    };
    let example = turn.legal_moves.first().and_then(|legal| super::answer_text(turn, legal).ok());
    let example = example.map(|text| format!("; an answer looks like {text}")).unwrap_or_default();
    Fault::new(FaultKind::BadOutput, cause + &example)
}

/// The outermost JSON objects in any text.
struct Objects<'a> {
    text: &'a [u8],
    at: usize,
    /// How many more bytes may be read a second time, which keeps the search linear.
    rereading: usize,
    /// Where the first object begins that the end of the text cut short.
    open: Option<usize>,
}

impl<'a> Objects<'a> {
    fn new(text: &'a [u8], at: usize) -> Self {
        Self { text, at, rereading: LONGEST_OPEN_OBJECT, open: None }
    }
}

impl Iterator for Objects<'_> {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        loop {
            let start =
                self.at + self.text.get(self.at..)?.iter().position(|byte| *byte == b'{')?;
            self.at = start + 1;
            if self.text[self.at..].trim_ascii_start().first().is_some_and(|byte| *byte != b'"') {
                continue;
            }
            let mut rest = Tolerant::new(&self.text[start..]);
            let parsed = Object::deserialize(&mut serde_json::Deserializer::from_reader(&mut rest));
            let end = self.text.len() - rest.unread();
            let error = match parsed {
                Ok(object) => {
                    self.at = end;
                    return Some(Found { object, place: start..end });
                }
                Err(error) => error,
            };
            if error.is_eof() {
                let line = self.text[start..].iter().position(|byte| *byte == b'\n');
                if end - start <= LONGEST_OPEN_OBJECT || line.is_none() {
                    self.open.get_or_insert(start);
                }
                // What is nested in a half-written line is no answer, but the next line may be.
                self.at = line.map_or(end, |length| start + length);
            }
            match self.rereading.checked_sub(end - start) {
                Some(left) => self.rereading = left,
                None => self.at = self.at.max(end - 1),
            }
        }
    }
}
