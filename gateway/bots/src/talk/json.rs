//! Agon's own protocol: a JSON request, and a JSON answer.

use std::fmt::Write;

use agon_proto::time::from_proto;
use agon_proto::v1::{Fault, PublicMove, Turn};

use super::{Answer, Talk, Unaskable, bad_output};
use crate::dialect::answer::{self, Found};
use crate::dialect::{self, Codec};

pub struct Json {
    seat: u32,
    stays_up: bool,
    /// The moves so far, where the game's requests hold them.
    history: Vec<PublicMove>,
}

impl Json {
    pub fn new(seat: u32, stays_up: bool) -> Self {
        Self { seat, stays_up, history: Vec::new() }
    }
}

fn read(codec: &dyn Codec, turn: &Turn, found: Found) -> Answer {
    Answer { r#move: found.read(codec, turn), values: found.values(codec), place: found.place }
}

impl Talk for Json {
    fn request(&mut self, turn: &mut Turn) -> Result<String, Unaskable> {
        let invalid = |error: dialect::JsonError| Unaskable::Invalid(error.to_string());
        if dialect::codec(turn).map_err(invalid)?.needs_history() {
            if turn.probe {
                self.history.clear();
            }
            self.history.append(&mut turn.moves);
            std::mem::swap(&mut self.history, &mut turn.moves);
        }
        let codec = dialect::codec(turn).map_err(invalid)?;
        let (mut request, needs_history) =
            (codec.request(self.seat, turn).map_err(invalid)?, codec.needs_history());
        if self.stays_up {
            request.pop();
            request.push_str(&codec.further_keys());
            let times = [
                ("time_left_ms", turn.time_left),
                ("clock_left_ms", turn.clock_left),
                ("overage_left_ms", turn.overage_left),
            ];
            for (key, time) in times {
                if let Some(time) = time {
                    let _ = write!(request, r#", "{key}": {}"#, from_proto(time).as_millis());
                }
            }
            request.push('}');
        }
        if needs_history {
            self.history = std::mem::take(&mut turn.moves);
        }
        Ok(request)
    }

    fn answer(&mut self, turn: &Turn, output: &[u8], from: &mut usize) -> Option<Answer> {
        let codec = dialect::codec(turn).ok()?;
        answer::first(codec, output, from).map(|found| read(codec, turn, found))
    }

    fn last_answer(&mut self, turn: &Turn, output: &[u8]) -> Option<Answer> {
        let codec = dialect::codec(turn).ok()?;
        answer::last(codec, output).map(|found| read(codec, turn, found))
    }

    fn no_answer(&self, turn: &Turn, output: &[u8]) -> Fault {
        dialect::codec(turn).map_or_else(
            |it| bad_output(it.to_string()),
            |codec| answer::missing(codec, turn, output),
        )
    }

    fn is_malformed(&self, turn: &Turn, output: &[u8]) -> bool {
        dialect::codec(turn).is_ok_and(|codec| answer::has_python_dict(codec, output))
    }

    fn timeout_hint(&self, has_written: bool) -> &'static str {
        match has_written {
            true => "no line that it printed has the answer's keys",
            false => {
                "a lines: program must read one line at a time, and flush stdout after each answer"
            }
        }
    }
}

/// The prefix of the protocol that a program seems to be written for, by what it `said` when it was
/// sent JSON: on stdout, and on stderr.
pub fn other_protocol(turn: &Turn, output: &str, log: &str) -> Option<&'static str> {
    let (output, log) = (output.to_lowercase(), log.to_lowercase());
    let says =
        |signs: &[&str]| signs.iter().any(|sign| output.contains(sign) || log.contains(sign));
    // Each of these is what a language says on finding `{` where it expected a number.
    let wants_numbers = [
        "invalid literal for int()",
        "inputmismatchexception",
        "numberformatexception",
        "parseinterror",
        "values to unpack",
    ];
    if output.lines().any(|line| line.starts_with("? ")) || says(&["gtp", "gnugo"]) {
        Some("gtp:")
    } else if says(&[
        "unknown command",
        "uciok",
        "id name",
        "bestmove",
        "uci engine",
        "info string",
    ]) {
        Some("uci:")
    } else {
        // Failing that, one that answers in anything but JSON may speak what this game offers.
        let view = super::program_view(turn)?;
        let has_answered = !output.trim().is_empty() && !output.contains('{');
        let engines = [("\"uci\": {", "uci:"), ("\"gtp\": {", "gtp:")];
        let engine = engines.into_iter().find(|(key, _)| has_answered && view.json.contains(key));
        let is_text = !view.text.is_empty() && (has_answered || says(&wants_numbers));
        engine.map(|(_, prefix)| prefix).or(is_text.then_some("text:"))
    }
}
