//! Reads the `Infinity` and `NaN` that Python writes in JSON. A search's `eval` is often infinite, and
//! that must not cost its bot the game.

use std::io::{self, Read};

const SPELLINGS: [(&[u8], &[u8]); 3] =
    [(b"Infinity", b"\"inf\""), (b"-Infinity", b"\"-inf\""), (b"NaN", b"null")];

/// A text that begins outside any string, with those words respelled as JSON.
pub struct Tolerant<'a> {
    rest: &'a [u8],
    respelled: &'static [u8],
    in_string: bool,
    is_escaped: bool,
}

impl<'a> Tolerant<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { rest: text, respelled: b"", in_string: false, is_escaped: false }
    }

    /// How many bytes of the text are left.
    pub fn unread(&self) -> usize {
        self.rest.len()
    }

    fn next_byte(&mut self) -> Option<u8> {
        if !self.in_string && self.respelled.is_empty() && b"I-N".contains(self.rest.first()?) {
            for (word, json) in SPELLINGS {
                if let Some(rest) = self.rest.strip_prefix(word) {
                    (self.rest, self.respelled) = (rest, json);
                    break;
                } else if word.starts_with(self.rest) {
                    // The rest of the word may be still to come.
                    self.rest = b"";
                    return None;
                }
            }
        }
        if let Some(byte) = self.respelled.split_off_first() {
            return Some(*byte);
        }
        let byte = *self.rest.split_off_first()?;
        self.in_string ^= byte == b'"' && !self.is_escaped;
        self.is_escaped = byte == b'\\' && !self.is_escaped;
        Some(byte)
    }
}

impl Read for Tolerant<'_> {
    /// Gives one byte at a time, so that nothing is read beyond what was parsed.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(place) = buffer.first_mut() else { return Ok(0) };
        Ok(self.next_byte().map(|byte| *place = byte).into_iter().count())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_outside_strings_are_respelled() {
        let read = |text: &str| io::read_to_string(Tolerant::new(text.as_bytes())).unwrap();
        assert_eq!(
            read(r#"{"a\"NaN\\": [-Infinity,NaN, -1], "Infinity": Infinity}"#),
            r#"{"a\"NaN\\": ["-inf",null, -1], "Infinity": "inf"}"#
        );
        assert_eq!(read(r#"{"a": -Infin"#), r#"{"a": "#);
    }
}
