//! The formats in which a match follows from its number: round robin, gauntlet, SPRT and tuning.

use agon_proto::seed;

use super::meeting::{self, Seats};
use super::{Kind, Next, Schedule};
use crate::played::{EntrantId, Pairing};

/// The matches that are scheduled at once, or else one group.
const BATCH: u32 = 64;

/// The next few groups of matches.
pub fn next(schedule: &Schedule, scheduled: u32) -> Next {
    let field: Vec<_> = (0..schedule.entrants as EntrantId).collect();
    let (size, length) = (group_size(schedule, field.len()) as u32, schedule.round_length() as u32);
    let per_round = length / size;
    let total = match schedule.rounds {
        0 => u32::MAX / size,
        rounds => rounds * per_round,
    };
    let first = scheduled / size;
    if first >= total {
        return Next::Done;
    }
    let groups = match schedule.kind {
        Kind::Tune { batch } => batch,
        _ => BATCH / size,
    };
    let last = total.min(first.saturating_add(groups.max(1))) - 1;
    let mut batch = Vec::new();
    for number in first / per_round..=last / per_round {
        let (round, start) = (Round::new(schedule, &field, number), number * per_round);
        for index in first.max(start)..=last.min(start + per_round - 1) {
            let tables = round.group((index - start) as usize).into_iter();
            let group = index * size;
            batch.extend(tables.map(|seats| Pairing {
                round: number,
                group,
                opening: number,
                seats,
            }));
        }
    }
    Next::rest_of(batch, first * size, scheduled)
}

/// How many matches share a group.
fn group_size(schedule: &Schedule, entrants: usize) -> usize {
    match schedule.kind {
        Kind::RoundRobin if schedule.seats != 2 => entrants,
        // Each of the others is in several meetings on one opening, so those are not independent.
        Kind::Gauntlet if schedule.seats != 2 => schedule.seats * (entrants - 1),
        _ => 2,
    }
}

/// The matches of one round among some of a tournament's entrants.
pub struct Round<'a> {
    schedule: &'a Schedule,
    number: u32,
    /// In the order in which they are seated.
    field: Vec<EntrantId>,
}

impl<'a> Round<'a> {
    /// `field` is in the order of entry, and fills a table.
    pub fn new(schedule: &'a Schedule, field: &[EntrantId], number: u32) -> Self {
        let (mut field, lot) =
            (field.to_vec(), seed::derive(schedule.seed, "tables", number.into()));
        match schedule.kind {
            _ if schedule.seats == 2 => {}
            Kind::RoundRobin => meeting::shuffle(&mut field, lot),
            Kind::Gauntlet => meeting::shuffle(&mut field[1..], lot),
            _ => {}
        }
        Self { schedule, number, field }
    }

    /// Each group's matches, in order.
    pub fn groups(&self) -> impl Iterator<Item = Vec<Seats>> {
        let length =
            Schedule { entrants: self.field.len(), ..self.schedule.clone() }.round_length();
        let groups = length as usize / group_size(self.schedule, self.field.len());
        (0..groups).map(|index| self.group(index))
    }

    fn group(&self, index: usize) -> Vec<Seats> {
        let (field, seats) = (&self.field, self.schedule.seats);
        match self.schedule.kind {
            Kind::RoundRobin if seats != 2 => meeting::tables(field, seats).collect(),
            Kind::RoundRobin => {
                meeting::tables(&circle(field.len(), index).map(|at| field[at]), 2).collect()
            }
            Kind::Gauntlet if seats == 2 => {
                meeting::tables(&[field[0], field[1 + index]], 2).collect()
            }
            Kind::Gauntlet => {
                let meeting = |mut table: Seats| {
                    table.insert(0, field[0]);
                    meeting::tables(&table, seats).collect::<Vec<_>>()
                };
                meeting::tables(&field[1..], seats - 1).flat_map(meeting).collect()
            }
            _ => self.test_pair(),
        }
    }

    /// Two matches in which the tested bot and its baseline change places, and nobody else moves.
    /// Round by round, they take each two seats of the table in turn.
    fn test_pair(&self) -> Vec<Seats> {
        let seats = self.field.len();
        let [a, b] = circle(seats, self.number as usize % (seats * (seats - 1) / 2));
        let (a, b) = (a.min(b), a.max(b));
        let mut first: Seats = self.field[2..].into();
        first.insert(a, self.field[0]);
        first.insert(b, self.field[1]);
        let mut second = first.clone();
        second.swap(a, b);
        vec![first, second]
    }
}

/// The `index`th pair by the circle method, in which nobody meets a second opponent before the
/// others have had their turn.
///
/// An odd number stand in a ring. Each is the pivot once, while the others meet their mirror
/// images; the pivot rests, or meets the one entrant outside the ring.
fn circle(entrants: usize, index: usize) -> [usize; 2] {
    let ring = if entrants.is_multiple_of(2) { entrants - 1 } else { entrants };
    let (pivot, board) = (index / (entrants / 2), index % (entrants / 2));
    match board + entrants % 2 {
        0 => [pivot, ring],
        distance => [(pivot + distance) % ring, (pivot + ring - distance) % ring],
    }
}
