//! The JSON lines that a game program is sent and answers with. docs/game-protocol.md describes them.

use std::collections::BTreeMap;

use agon_proto::{MAX_MOVE_BYTES, MAX_SEATS};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

/// The most legal moves of one seat in one turn.
const MAX_LEGAL_MOVES: usize = 100_000;

#[derive(Serialize)]
#[serde(tag = "ask", rename_all = "lowercase")]
pub enum Ask<'a> {
    Describe,
    Start {
        seats: u32,
        options: &'a RawValue,
        seed: u64,
    },
    Play {
        seat: u32,
        r#move: Value,
        last: bool,
    },
    Forfeit {
        seat: u32,
        last: bool,
    },
    View {
        seat: Option<u32>,
    },
    Export {
        format: &'a str,
        players: &'a [String],
        /// The kind of each seat's forfeit.
        faults: &'a [Option<&'a str>],
    },
    // Only Agon's own Python is sent these two.
    Search {
        seat: u32,
        seats: u32,
        chance: bool,
        seconds: f64,
        playouts: u64,
        seed: u64,
        each_move: bool,
    },
    Count {
        depth: u32,
    },
}

/// The answer to `describe`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Description {
    pub seats: Option<Seats>,
    pub default_seats: u32,
    pub title: String,
    pub notation: String,
    pub options: Map<String, Value>,
    pub option_help: BTreeMap<String, String>,
    pub seat_names: Vec<String>,
    pub marks: Vec<String>,
    pub metrics: Vec<String>,
    pub perfect_information: bool,
    /// Unless a program says otherwise, its seed is taken to matter.
    pub chance: Option<bool>,
    pub simultaneous: bool,
    pub unlisted: bool,
    pub opening_moves: Option<u32>,
    pub max_moves: u32,
    pub rounds: u32,
    pub offers: Vec<Offer>,
    pub exports: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, expecting = "`seats` must be a number, or the least and the most")]
pub enum Seats {
    Exactly(u32),
    Between(u32, u32),
}

/// What a program may do besides the least.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Offer {
    Forfeit,
    Resample,
    Text,
    /// A player may answer `resign`, and lose with no fault.
    Resign,
}

/// The answer to `start`, `play` and `forfeit`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Position {
    pub turns: Vec<Turn>,
    pub key: Option<Box<RawValue>>,
    pub scores: Option<Vec<f64>>,
    pub reason: Option<String>,
    pub metrics: BTreeMap<String, Vec<f64>>,
    /// Why an option or a move is refused.
    pub illegal: Option<String>,
    /// What the organiser is told of that.
    pub note: String,
    pub move_seconds: Option<f64>,
    pub overage_seconds: Option<f64>,
}

/// One seat's part in a turn.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Turn {
    pub seat: u32,
    pub view: Box<RawValue>,
    pub moves: Option<Vec<String>>,
    #[serde(default)]
    pub examples: Vec<Value>,
    #[serde(default)]
    pub text: Vec<String>,
    #[serde(default)]
    pub text_start: Vec<String>,
}

/// The answer to `view`.
#[derive(Deserialize)]
pub struct Picture {
    pub view: Box<RawValue>,
    #[serde(default)]
    pub svg: Option<String>,
}

/// The answer to `export`.
#[derive(Deserialize)]
pub struct Export {
    pub text: String,
}

/// The answer to `count`.
#[derive(Deserialize)]
pub struct Count {
    /// The count, or why there is none.
    pub sequences: Result<u64, String>,
}

/// The answer to `search`: each move's line, value, value for the first seat, proof and playouts.
#[derive(Deserialize)]
pub struct Search {
    pub moves: Vec<(Vec<String>, f64, f64, bool, u64)>,
    pub playouts: u64,
}

impl Description {
    /// The fewest seats and the most, or what is wrong with them.
    pub fn seats(&self) -> Result<(u32, u32), String> {
        match self.seats.ok_or("it does not say how many `seats` it has")? {
            Seats::Exactly(least @ most) | Seats::Between(least, most)
                if 1 <= least && least <= most && most as usize <= MAX_SEATS =>
            {
                Ok((least, most))
            }
            _ => Err(format!("`seats` must be from 1 to {MAX_SEATS}, with the least first")),
        }
    }
}

impl Position {
    /// Reads and checks the answer that ends a turn, in a match of so many `seats`.
    pub fn read(line: &[u8], seats: u32) -> Result<Self, String> {
        let position: Self = serde_json::from_slice(line).map_err(|error| error.to_string())?;
        if position.illegal.is_none() {
            position.check(seats as usize)?;
        }
        Ok(position)
    }

    fn check(&self, seats: usize) -> Result<(), String> {
        if let Some(scores) = &self.scores {
            let is_whole = self.metrics.values().chain([scores]).all(|list| list.len() == seats);
            return is_whole.then_some(()).ok_or(format!(
                "`scores`, and each metric, must have a number for each of the {seats} seats"
            ));
        }
        if self.turns.is_empty() {
            return Err("the match is not over, and no seat is to move".into());
        }
        for (place, Turn { seat, view, moves, .. }) in self.turns.iter().enumerate() {
            if *seat as usize >= seats {
                return Err(format!(
                    "seat {seat} is to move, but the seats are 0 to {}",
                    seats - 1
                ));
            }
            if self.turns[..place].iter().any(|earlier| earlier.seat == *seat) {
                return Err(format!("seat {seat} is to move twice in one turn"));
            }
            check_view(view)?;
            moves.iter().try_for_each(|moves| check_moves(*seat, moves))?;
        }
        Ok(())
    }
}

pub fn check_view(view: &RawValue) -> Result<(), String> {
    let is_object = view.get().starts_with('{');
    is_object.then_some(()).ok_or_else(|| "a view must be a dict: a JSON object".into())
}

fn check_moves(seat: u32, moves: &[String]) -> Result<(), String> {
    if moves.is_empty() {
        return Err(format!(
            "seat {seat} is to move and has no legal move: pass over it, or give it a move such as \"pass\""
        ));
    }
    if moves.len() > MAX_LEGAL_MOVES {
        return Err(format!(
            "seat {seat} has over {MAX_LEGAL_MOVES} legal moves: do not list them"
        ));
    }
    let is_unusable = |it: &&String| {
        it.trim().is_empty()
            || it.len() > MAX_MOVE_BYTES
            || it.trim().eq_ignore_ascii_case(agon_proto::FORFEIT)
    };
    match moves.iter().find(is_unusable) {
        Some(bad) => Err(format!(
            "{:?} cannot be a move: it is blank, too long or reserved",
            agon_runtime::text::excerpt(bad, 100)
        )),
        None => Ok(()),
    }
}
