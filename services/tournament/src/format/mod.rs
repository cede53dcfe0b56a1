//! Who meets whom. A format is a pure function from a [`Schedule`] and the results so far to the
//! next matches, so resuming a tournament is the same as going on with it.

mod check;
mod corrected;
mod fixed;
mod knockout;
mod ladder;
mod meeting;
mod swiss;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use check::{MAX_ENTRANTS, ScheduleError};
pub use corrected::Corrected;
pub use knockout::seeding;
pub use meeting::half_points;

use crate::played::{EntrantId, Pairing, Played};

/// The ways to pair entrants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Everyone meets everyone.
    RoundRobin,
    /// Entrant 0 meets each of the others.
    Gauntlet,
    /// Each round, entrants meet someone new who has about the same points.
    Swiss,
    /// Losers leave. Entrants are seeded in the order of entry.
    Knockout,
    /// Plays where the ratings are least sure, among entrants who come and go.
    Ladder,
    /// Entrant 0 meets entrant 1, once a round. Any others fill the rest of the table.
    Sprt,
    /// The same, a batch of rounds at a time.
    Tune {
        /// The rounds in a batch.
        batch: u32,
    },
}

/// All that fixes a tournament's pairings, but for its results.
///
/// Every other method expects a schedule that [`Schedule::resolve`] has returned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    /// The format.
    pub kind: Kind,
    /// How many have entered, the retired included. It grows in a ladder, or by a correction.
    pub entrants: usize,
    /// The seats in each match.
    pub seats: usize,
    /// The rounds; in a knockout, the openings of each tie. In an SPRT or a ladder, 0 is no limit.
    pub rounds: u32,
    /// The tournament's seed.
    pub seed: u64,
    /// Those whom a ladder no longer pairs.
    pub retired: Vec<EntrantId>,
    /// The games after which a ladder's entrant needs no more. With 0, a ladder never rests.
    pub rest_after: u32,
}

/// What a tournament does next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Next {
    /// These matches, numbered in order. There is at least one, and no group is cut short.
    Play(Vec<Pairing>),
    /// Nothing until there are more results or, in a ladder, other entrants.
    Wait,
    /// Nothing more will ever be scheduled. Matches may still be running.
    Done,
}

impl Schedule {
    /// The number of matches, where results cannot change it.
    pub fn planned(&self) -> Option<u64> {
        match self.kind {
            Kind::RoundRobin | Kind::Gauntlet | Kind::Swiss | Kind::Tune { .. } => {
                Some(self.most_matches())
            }
            Kind::Knockout | Kind::Ladder | Kind::Sprt => None,
        }
    }

    /// Whether [`Schedule::next`] reads the results.
    pub fn needs_results(&self) -> bool {
        matches!(self.kind, Kind::Swiss | Kind::Knockout | Kind::Ladder)
    }

    /// Whether nothing more is scheduled until every match so far has a result.
    pub fn waits_for_results(&self) -> bool {
        matches!(self.kind, Kind::Swiss | Kind::Knockout | Kind::Tune { .. })
    }

    /// The matches numbered from `scheduled` on. `results` is sorted by number.
    ///
    /// `unfinished` is every match that is scheduled and has no result, in any order. Only a ladder
    /// reads it: it pairs without waiting, so results alone cannot tell it which round it is in, or
    /// which openings a pair has been given.
    pub fn next(&self, scheduled: u32, results: &[Played], unfinished: &[Pairing]) -> Next {
        match self.kind {
            Kind::RoundRobin | Kind::Gauntlet | Kind::Sprt | Kind::Tune { .. } => {
                fixed::next(self, scheduled)
            }
            Kind::Knockout => knockout::Bracket::replay(self, results).next(scheduled),
            Kind::Swiss => swiss::next(self, scheduled, results),
            Kind::Ladder => ladder::next(self, scheduled, results, unfinished),
        }
    }

    /// The byes that each entrant has had in the completed rounds of a Swiss; otherwise zeros.
    pub fn byes(&self, results: &[Played]) -> Vec<u32> {
        if self.kind == Kind::Swiss && self.seats == 2 {
            swiss::byes(self, results)
        } else {
            vec![0; self.entrants]
        }
    }

    /// In a knockout, how many stages each entrant has come through, byes included.
    pub fn stages(&self, results: &[Played]) -> Option<Vec<u32>> {
        (self.kind == Kind::Knockout).then(|| knockout::Bracket::replay(self, results).stages)
    }

    /// The matches in one round of a format whose rounds are all alike.
    pub fn round_length(&self) -> u64 {
        let entrants = self.entrants as u64;
        match self.kind {
            Kind::RoundRobin if self.seats != 2 => entrants,
            Kind::RoundRobin => entrants * entrants.saturating_sub(1),
            Kind::Gauntlet | Kind::Knockout => self.seats as u64 * entrants.saturating_sub(1),
            Kind::Swiss if self.seats != 2 => entrants,
            Kind::Swiss => entrants / 2 * 2,
            Kind::Ladder => self.seats as u64,
            Kind::Sprt | Kind::Tune { .. } => 2,
        }
    }

    /// The rounds that may be added to those asked for.
    pub fn extra_rounds(&self) -> u64 {
        if self.kind == Kind::Knockout { knockout::TIE_BREAKS.into() } else { 0 }
    }

    /// The most matches that its rounds can take, tie-breaks included.
    pub fn most_matches(&self) -> u64 {
        self.round_length() * (u64::from(self.rounds) + self.extra_rounds())
    }
}

impl Next {
    /// What is left of `batch`, whose first match is number `first`, once `scheduled` are out.
    fn rest_of(mut batch: Vec<Pairing>, first: u32, scheduled: u32) -> Self {
        batch.drain(..batch.len().min(scheduled.saturating_sub(first) as usize));
        if batch.is_empty() { Self::Wait } else { Self::Play(batch) }
    }
}

/// The results of the matches with these numbers, if all of them are in.
fn finished(results: &[Played], numbers: Range<u32>) -> Option<&[Played]> {
    let from = results.partition_point(|played| played.number < numbers.start);
    let to = results.partition_point(|played| played.number < numbers.end);
    results.get(from..to).filter(|found| found.len() == numbers.len())
}
