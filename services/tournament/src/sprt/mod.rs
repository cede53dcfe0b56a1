//! Which of a test's pairs are evidence, and when more of them would be of no use.

#[cfg(test)]
mod tests;

use std::collections::HashSet;

use agon_ratings::{Pentanomial, Repeats};

use crate::pairwise::compare_ranks;
use crate::played::Played;

/// A test gives up after this many pairs in a row that told it nothing. Bots that toss a coin
/// between just two games look deterministic for so long about once in 6,000 tests.
pub const PATIENCE: u32 = 24;

/// A test's pairs so far, in scheduled order.
#[derive(Debug, Default)]
pub struct Pairs {
    /// How many have been added.
    pub added: u32,
    repeats: Repeats,
    /// The ways that the bots have sat in pairs that replayed a start.
    replayed_seatings: HashSet<u64>,
    all: Pentanomial,
    /// Those that did not replay an earlier pair's start.
    fresh: Pentanomial,
    /// How many of the latest in a row replayed one.
    replays: u32,
    /// How many of the latest in a row had a game that both lost.
    voids: u32,
}

impl Pairs {
    /// Adds the next two games.
    pub fn add(&mut self, pair: &[Played]) {
        self.added += 1;
        let traces = || pair.iter().filter_map(Played::trace);
        let replays = traces().filter(|trace| self.repeats.add(*trace)).count();
        if replays > 0 {
            self.replayed_seatings.extend(traces().map(|trace| trace.seating));
        }
        let is_replay = replays == pair.len();
        self.replays = if is_replay { self.replays + 1 } else { 0 };
        let Some(cell) = pair.iter().map(half_points).sum::<Option<usize>>() else {
            self.voids += 1;
            return;
        };
        self.voids = 0;
        self.all.0[cell] += 1;
        self.fresh.0[cell] += u64::from(!is_replay);
    }

    fn is_deterministic(&self) -> bool {
        let seatings = &self.replayed_seatings;
        !seatings.is_empty() && seatings.iter().all(|&it| self.repeats.is_deterministic(it))
    }

    /// The pairs that are evidence. Those that looked deterministic count again once play varies.
    pub fn counted(&self) -> Pentanomial {
        if self.is_deterministic() { self.fresh } else { self.all }
    }

    /// Whether the latest pairs have only replayed deterministic play.
    pub fn only_repeat(&self) -> bool {
        self.replays >= PATIENCE && self.is_deterministic()
    }

    /// Whether each of the latest pairs has had a game that both lost.
    pub fn only_forfeit(&self) -> bool {
        self.voids >= PATIENCE
    }
}

/// What the first entrant scored against the second in one game: 0, 1 or 2. `None` if both lost.
pub(crate) fn half_points(played: &Played) -> Option<usize> {
    let seat = |entrant| played.seats.iter().find(|seat| seat.entrant == entrant);
    Some((compare_ranks(seat(0)?, seat(1)?)? as i8 + 1) as usize)
}
