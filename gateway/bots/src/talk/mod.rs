//! How a bot talks: its greeting, each request and answer, and its farewell. The bot chooses that
//! by its prefix, whatever the game.

mod engine_options;
mod gtp;
mod json;
mod text;
mod uci;
mod uci_info;

use std::ops::Range;

use agon_proto::v1::{Fault, FaultKind, ProgramView, Start, Turn, view};
use agon_proto::values::Values;
use serde::de::DeserializeOwned;

pub use self::engine_options::EngineOptions;
pub use self::json::other_protocol;

/// How a program is spoken to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Protocol {
    /// JSON, with a process for each move. Every other has a process for each match.
    #[default]
    OneShot,
    /// A line of JSON for each move.
    Lines,
    /// The game's own lines.
    Text,
    /// The Universal Chess Interface.
    Uci,
    /// The Go Text Protocol.
    Gtp,
}

const PREFIXES: [(&str, Protocol); 4] = [
    ("lines:", Protocol::Lines),
    ("text:", Protocol::Text),
    ("uci:", Protocol::Uci),
    ("gtp:", Protocol::Gtp),
];

impl Protocol {
    /// The protocol whose prefix `what` begins with, and the rest.
    pub fn split(what: &str) -> (Self, &str) {
        let found = PREFIXES.iter().find_map(|(prefix, protocol)| {
            let (head, rest) = what.trim().split_at_checked(prefix.len())?;
            head.eq_ignore_ascii_case(prefix).then(|| (*protocol, rest.trim_start()))
        });
        found.unwrap_or((Self::OneShot, what.trim()))
    }

    /// What is written before such a bot.
    pub fn prefix(self) -> &'static str {
        PREFIXES.iter().find(|(_, protocol)| *protocol == self).map_or("", |(prefix, _)| prefix)
    }

    pub fn name(self) -> &'static str {
        self.prefix().strip_suffix(':').unwrap_or("one-shot")
    }

    /// One seat's side of a match.
    pub fn begin(self, start: &Start, options: &EngineOptions) -> Box<dyn Talk> {
        match self {
            Self::OneShot | Self::Lines => {
                Box::new(json::Json::new(start.seat, self == Self::Lines))
            }
            Self::Text => Box::new(text::Text::default()),
            Self::Uci => Box::new(uci::Uci::new(start, options)),
            Self::Gtp => Box::new(gtp::Gtp::new(start, options)),
        }
    }
}

/// What a program has answered.
pub struct Answer {
    /// The move, or what is wrong with it.
    pub r#move: Result<String, Fault>,
    /// What else it said of the move.
    pub values: Values,
    /// The part of the output that belongs to it. Anything else is untidy.
    pub place: Range<usize>,
}

/// One conversation with one program.
pub trait Talk: Send + Sync {
    /// The next thing to send before the first request, if there is one. It is not timed, and its
    /// answer holds no move.
    fn greeting(&mut self) -> Option<String> {
        None
    }

    /// The request for a turn, without its last line end, or why this bot cannot be asked for it.
    fn request(&mut self, turn: &mut Turn) -> Result<String, Unaskable>;

    /// The answer in what the program has written since it was last sent something. The search
    /// begins at `from`, which is advanced past all that has been dealt with.
    fn answer(&mut self, turn: &Turn, output: &[u8], from: &mut usize) -> Option<Answer>;

    /// The answer in all that a program wrote before it ended.
    fn last_answer(&mut self, turn: &Turn, output: &[u8]) -> Option<Answer> {
        self.answer(turn, &[output, b"\n"].concat(), &mut 0)
            .map(|it| Answer { place: 0..output.len(), ..it })
    }

    /// Says why an output holds no answer.
    fn no_answer(&self, turn: &Turn, output: &[u8]) -> Fault;

    /// Whether an output has a misspelt answer, so that more time would not have helped.
    fn is_malformed(&self, _turn: &Turn, _output: &[u8]) -> bool {
        false
    }

    /// What to add to the message of a program that stays up, and has run out of time.
    fn timeout_hint(&self, has_written: bool) -> &'static str;

    /// What is sent before the program's input is closed.
    fn farewell(&self) -> &'static str {
        ""
    }
}

/// Why there can be no request for a turn.
pub enum Unaskable {
    /// The turn is not sound.
    Invalid(String),
    /// The bot's protocol does not suit the game.
    Unsuited(&'static str),
}

fn program_view(turn: &Turn) -> Option<&ProgramView> {
    let view::Game::Program(view) = turn.view.as_ref()?.game.as_ref()? else { return None };
    Some(view)
}

/// A game program's view, read as the keys that a protocol needs.
fn view_as<T: DeserializeOwned>(turn: &Turn, lack: &'static str) -> Result<T, Unaskable> {
    program_view(turn)
        .and_then(|it| serde_json::from_str(&it.json).ok())
        .ok_or(Unaskable::Unsuited(lack))
}

/// The next whole line of `output` from `from`, trimmed, which `from` is then advanced past.
fn next_line(output: &[u8], from: &mut usize) -> Option<String> {
    let rest = output.get(*from..)?;
    let line = &rest[..=rest.iter().position(|byte| *byte == b'\n')?];
    *from += line.len();
    Some(String::from_utf8_lossy(line).trim().trim_start_matches('\u{feff}').into())
}

fn bad_output(message: impl Into<String>) -> Fault {
    Fault::new(FaultKind::BadOutput, message)
}
