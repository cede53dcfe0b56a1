//! Splits a line of text into Connect Four moves.

use super::Position;
use crate::notation::{Notation, split};

impl Notation for Position {
    /// Up to width 9 digits may run together, and what follows an opening run is a remark, such as
    /// its score. So is a number after a single move, if it is zero or negative.
    fn words<'a>(&self, line: &'a str) -> Vec<&'a str> {
        let words = || split(line).map(|(_, word)| word).collect::<Vec<_>>();
        let is_run = |word: &str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_digit());
        if self.size().width() > 9 {
            return words();
        } else if is_run(line) {
            return (0..line.len()).map(|at| &line[at..at + 1]).collect();
        }
        let mut words = words();
        let is_score = |word: &str| word.parse::<i32>().is_ok_and(|score| score <= 0);
        match words[..] {
            [first, ..] if is_run(first) => words.truncate(1),
            [_, second] if is_score(second) && !line.contains(',') => words.truncate(1),
            _ => {}
        }
        let pieces = |word: &'a str| {
            let length = if is_run(word) { 1 } else { word.len() };
            (0..word.len()).step_by(length).map(move |at| &word[at..at + length])
        };
        words.into_iter().flat_map(pieces).collect()
    }
}
