//! A line of JSON for one move of a match: training data, or a blunder to try another bot on.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};
use std::path::Path;

use agon_proto::v1::{Analysis, Grade, GradedMove, Opening, Record};
use agon_tournament::pairwise::compare_ranks;
use agon_tournament::played::Placing;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::json::number;
use crate::text_file::{InputError, Lines, Result};

/// The most positions that a bot is tried on at once.
const MAX_BLUNDERS: usize = 10_000;
const MAX_LINE_BYTES: u64 = 16 << 20;

/// One move of a stored match.
#[derive(Clone, Copy)]
pub struct Position<'a> {
    /// The match.
    pub record: &'a Record,
    /// Its analysis, if it has one.
    pub analysis: Option<&'a Analysis>,
    /// How many moves came before.
    pub index: usize,
}

#[derive(Serialize)]
struct Line<'a> {
    id: &'a str,
    number: usize,
    seat: u32,
    player: &'a str,
    request: &'a RawValue,
    r#move: &'a str,
    result: Value,
    score: Value,
    reason: &'a str,
    values: Map<String, Value>,
    analysis: Option<Graded>,
    #[serde(skip_serializing_if = "Option::is_none")]
    setup: Option<Setup>,
}

/// What the solver made of a move.
#[derive(Debug, Deserialize, Serialize)]
pub struct Graded {
    grade: Option<String>,
    loss: f64,
    /// The best move, where this one was worse.
    pub better: Option<String>,
    evaluation: f64,
    proven: bool,
    /// The search that each move was given.
    pub nodes: u64,
}

/// All that it takes to reach a position again.
#[derive(Clone, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub struct Setup {
    /// The game's name.
    pub game: String,
    /// The number of seats.
    pub seats: u8,
    options: BTreeMap<String, String>,
    seed: String,
    moves: Vec<String>,
}

/// A line that was written with its setup.
#[derive(Debug, Deserialize)]
pub struct Blunder {
    /// The match's id.
    pub id: String,
    /// The move that was made.
    pub r#move: String,
    /// What the solver made of that.
    pub analysis: Graded,
    /// The position before it.
    pub setup: Setup,
}

impl Position<'_> {
    /// Whether a bot chose this move, and did not forfeit.
    pub fn was_chosen(&self) -> bool {
        let made = &self.record.moves[self.index];
        self.index >= self.record.opening_moves as usize && !made.drawn && made.forfeit.is_none()
    }

    /// Whether the solver has graded it a blunder.
    pub fn is_blunder(&self) -> bool {
        self.graded().is_some_and(|graded| graded.grade() == Grade::Blunder)
    }

    fn graded(&self) -> Option<&GradedMove> {
        self.analysis?.moves.get(self.index)
    }

    /// The share of the other seats that `seat` beat, where a tie is a half. `None` if it was alone.
    fn result(&self, seat: usize) -> Option<f64> {
        let seats = &self.record.outcome.as_ref()?.seats;
        let placing = |seat| Some(Placing::new(0, self.record, seat, seats.get(seat)?));
        let (own, others) = (placing(seat)?, (0..seats.len()).filter(|other| *other != seat));
        let against = others.filter_map(|other| compare_ranks(&own, &placing(other)?));
        let halves: i32 = against.map(|result| result as i32 + 1).sum();
        (seats.len() > 1).then(|| f64::from(halves) / 2.0 / (seats.len() - 1) as f64)
    }

    /// Writes its line, given the `request` that a bot gets there.
    pub fn write(&self, request: &str, with_setup: bool, out: &mut impl Write) -> io::Result<()> {
        let Self { record, analysis, index } = *self;
        let (made, outcome) = (&record.moves[index], record.outcome.as_ref());
        let (seat, text) = (made.seat as usize, |it: &str| (!it.is_empty()).then(|| it.into()));
        let line = Line {
            id: &record.id,
            number: index + 1,
            seat: made.seat,
            player: record.players.get(seat).map_or("", String::as_str),
            request: serde_json::from_str(request)?,
            r#move: &made.r#move,
            result: self.result(seat).map(number).into(),
            score: outcome.and_then(|it| it.seats.get(seat)).map(|it| number(it.score)).into(),
            reason: outcome.map_or("", |outcome| &outcome.reason),
            values: crate::values::json(&made.values),
            analysis: self.graded().map(|graded| Graded {
                grade: text(graded.grade().name()),
                loss: graded.loss,
                better: text(&graded.better),
                evaluation: graded.evaluation,
                proven: graded.proven,
                nodes: analysis.map_or(0, |analysis| analysis.nodes),
            }),
            setup: with_setup.then(|| {
                let Opening { options, seed, moves } = record.opening(index);
                let (game, seats) = (record.game.clone(), record.players.len() as u8);
                Setup { game, seats, options, seed: seed.to_string(), moves }
            }),
        };
        serde_json::to_writer(&mut *out, &line)?;
        out.write_all(b"\n")
    }
}

impl Setup {
    /// The position as a match's opening.
    pub fn opening(&self) -> Opening {
        let seed = self.seed.parse().unwrap_or_default();
        Opening { options: self.options.clone(), seed, moves: self.moves.clone() }
    }
}

/// The blunders in a file, each position once. The seed is a part of one only if the game is `seeded`.
pub fn read_blunders(path: &Path, seeded: bool) -> Result<Vec<Blunder>> {
    let (mut lines, mut number) = (Lines::open(path, MAX_LINE_BYTES)?, 0);
    let (mut blunders, mut seen) = (Vec::new(), HashSet::new());
    while lines.advance()? {
        number += 1;
        let refuse = |cause: String| InputError(format!("{}:{number}: {cause}", path.display()));
        if lines.line().trim().is_empty() {
            continue;
        }
        let blunder: Blunder = serde_json::from_str(lines.line()).map_err(|error| {
            let error = error.to_string();
            let error = agon_runtime::text::excerpt(&error, 200);
            refuse(format!("this is not a line of `agon export --blunders` ({error})"))
        })?;
        let seed = if seeded { blunder.setup.seed.clone() } else { String::new() };
        if seen.insert(Setup { seed, ..blunder.setup.clone() }) {
            blunders.push(blunder);
        }
        if blunders.len() > MAX_BLUNDERS {
            return Err(refuse(format!("a check takes at most {MAX_BLUNDERS} positions")));
        }
    }
    if blunders.is_empty() {
        return Err(InputError(format!("{} holds no position", path.display())));
    }
    Ok(blunders)
}
