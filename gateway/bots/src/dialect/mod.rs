//! The JSON that programs read and write: a codec for each game, and what they share.
//!
//! ```
//! use agon_bots::dialect::{answer_text, parse_request, request_text};
//!
//! let text = r#"{"board": [[0, 1]], "player": 2, "valid": [1], "moves": [2], "width": 2, "height": 1}"#;
//! let (seat, turn) = parse_request("connect4", &Default::default(), text)?;
//! assert_eq!(request_text(seat, &turn)?, text);
//! assert_eq!(answer_text(&turn, &turn.legal_moves[0])?, r#"{"column": 1}"#);
//! # Ok::<(), agon_bots::dialect::JsonError>(())
//! ```

pub(crate) mod answer;
mod connect4;
mod custom;
mod eleusis;
mod non_finite;
pub(crate) mod program;
mod python;
mod zener;

use std::collections::BTreeMap;

use agon_proto::v1::view::Game;
use agon_proto::v1::{Fault, FaultKind, Turn};
use agon_runtime::text::excerpt;
use serde_json::{Map, Value};

type Object = Map<String, Value>;
type Options = BTreeMap<String, String>;
/// Gives the seat and the turn that a request describes.
type RequestParser = fn(&Options, &str) -> Result<(u32, Turn), JsonError>;

/// A turn, a request or a move that cannot be converted.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct JsonError(String);

/// One built-in game's JSON. Each game's module defines one.
struct Dialect {
    game: &'static str,
    /// The codec for a view, if the view is this game's.
    codec: fn(&Game) -> Option<&dyn Codec>,
    parse_request: RequestParser,
    /// The keys of which its answers have at least one.
    move_keys: &'static [&'static str],
}

const DIALECTS: [Dialect; 3] = [zener::DIALECT, connect4::DIALECT, eleusis::DIALECT];

/// Whether an object with this key may be an answer, in any game.
pub(crate) fn is_move_key(key: &str) -> bool {
    key == "move" || DIALECTS.iter().any(|it| it.move_keys.contains(&key))
}

/// How one game's turns and moves are written. It is implemented on the game's view.
pub(crate) trait Codec: Sync {
    /// The request, on one line.
    fn request(&self, seat: u32, turn: &Turn) -> Result<String, JsonError>;
    /// Whether a request needs the turn to have all the moves so far, and not only the latest.
    fn needs_history(&self) -> bool {
        false
    }

    /// What a `lines:` request adds to that, each key after a comma.
    fn further_keys(&self) -> String {
        String::new()
    }
    /// The keys that make an object an answer.
    fn answer_keys(&self) -> &'static [&'static str];
    /// The move that an object with those keys names.
    fn read_answer(&self, answer: &Object, turn: &Turn) -> Result<String, Fault>;
    /// The answer that names a move.
    fn answer(&self, r#move: &str) -> Result<String, JsonError>;
}

pub(crate) fn codec(turn: &Turn) -> Result<&dyn Codec, JsonError> {
    match turn.view.as_ref().and_then(|view| view.game.as_ref()) {
        Some(Game::Custom(view)) => Ok(view),
        Some(Game::Program(view)) => Ok(view),
        Some(view) => (DIALECTS.iter().find_map(|it| (it.codec)(view)))
            .ok_or_else(|| JsonError("this game has no JSON form".into())),
        // A game may have nothing to show but its legal moves.
        None => Ok(&custom::NO_VIEW),
    }
}

/// What a one-shot program in `seat` is sent for `turn`.
pub fn request_text(seat: u32, turn: &Turn) -> Result<String, JsonError> {
    codec(turn)?.request(seat, turn)
}

/// The seat and the turn that a one-shot request describes.
pub fn parse_request(
    game: &str,
    options: &BTreeMap<String, String>,
    text: &str,
) -> Result<(u32, Turn), JsonError> {
    let text = text.trim_start_matches('\u{feff}');
    let parsed = match DIALECTS.iter().find(|it| it.game == game) {
        _ if agon_proto::reference::is_program(game) => program::parse_request(text),
        Some(dialect) => (dialect.parse_request)(options, text),
        None => custom::parse_request(text),
    };
    match parsed {
        Ok((_, turn)) if turn.legal_moves.is_empty() && !turn.legal_moves_are_examples => {
            Err("\"valid\" holds no move".into())
        }
        parsed => parsed.map_err(|cause| cause.to_string()),
    }
    .map_err(|cause| JsonError(format!("not a request for {game}: {}", excerpt(&cause, 300))))
}

/// What a one-shot program would write to make a move.
pub fn answer_text(turn: &Turn, r#move: &str) -> Result<String, JsonError> {
    match turn.view.as_ref().and_then(|view| view.game.as_ref()) {
        Some(Game::Program(_)) if turn.legal_moves_are_examples => {
            python::dumps(&serde_json::json!({ "move": program::read_unlisted(r#move) }))
        }
        _ => codec(turn)?.answer(r#move),
    }
}

impl From<serde_json::Error> for JsonError {
    fn from(error: serde_json::Error) -> Self {
        Self(error.to_string())
    }
}

fn turn_of(view: Game, legal_moves: Vec<String>) -> Turn {
    Turn { view: Some(agon_proto::v1::View { game: Some(view) }), legal_moves, ..Turn::default() }
}

/// Reads `1`, `1.0` or `"1"`.
fn whole_number(answer: &Object, key: &str) -> Result<i64, Fault> {
    let number = match answer.get(key) {
        Some(Value::String(text)) => text.trim().parse().ok(),
        value => value.and_then(Value::as_f64),
    };
    let whole = number.filter(|number: &f64| number.fract() == 0.0);
    whole.map(|number| number as i64).ok_or_else(|| wrong_type(answer, key, "a whole number"))
}

fn wrong_type(answer: &Object, key: &str, wanted: &str) -> Fault {
    let found = answer.get(key).unwrap_or(&Value::Null).to_string();
    let message = format!("{key:?} in its answer must be {wanted}, not {}", excerpt(&found, 100));
    Fault::new(FaultKind::BadOutput, message)
}
