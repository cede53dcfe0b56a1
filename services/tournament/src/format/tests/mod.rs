//! Plays whole tournaments with made-up results, and holds each format to its promises.

mod check;
mod corrected;
mod fixed;
mod knockout;
mod ladder;
mod larger_tables;
mod matching;
mod swiss;

use proptest::test_runner::{Config, RngSeed};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Kind, Next, Schedule};
use crate::played::{Pairing, Placing, Played};

fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn unresolved(kind: Kind, entrants: usize, rounds: u32) -> Schedule {
    Schedule { kind, entrants, seats: 2, rounds, seed: 7, retired: Vec::new(), rest_after: 0 }
}

fn schedule(kind: Kind, entrants: usize, rounds: u32) -> Schedule {
    unresolved(kind, entrants, rounds).resolve().unwrap()
}

const WIN: [u8; 2] = [1, 2];
const DRAW: [u8; 2] = [1, 1];
const LOSS: [u8; 2] = [2, 1];

fn seats(pairing: &Pairing) -> [usize; 2] {
    [pairing.seats[0].into(), pairing.seats[1].into()]
}

/// The two entrants, the earlier one first.
fn pair(pairing: &Pairing) -> [usize; 2] {
    let [a, b] = seats(pairing);
    [a.min(b), a.max(b)]
}

fn earlier_entrant_wins(pairing: &Pairing) -> [u8; 2] {
    if pairing.seats[0] < pairing.seats[1] { WIN } else { LOSS }
}

fn at_random(seed: u64) -> impl FnMut(&Pairing) -> [u8; 2] {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    move |_| [WIN, DRAW, LOSS][rng.random_range(0..3)]
}

fn result(number: usize, pairing: &Pairing, ranks: [u8; 2]) -> Played {
    let seats = pairing.seats.iter().zip(ranks.into_iter().cycle());
    let seats = seats.map(|(&entrant, rank)| Placing { entrant, rank, ..Placing::default() });
    let Pairing { round, group, .. } = *pairing;
    Played { number: number as u32, round, group, line: 0, start: 0, seats: seats.collect() }
}

/// A tournament's matches and their results, both by number.
#[derive(Default)]
struct Run {
    pairings: Vec<Pairing>,
    results: Vec<Played>,
}

impl Run {
    /// Plays to the end, finishing each batch before it asks for the next.
    fn of(schedule: &Schedule, mut ranks: impl FnMut(&Pairing) -> [u8; 2]) -> Self {
        let mut run = Self::default();
        loop {
            let results = if schedule.needs_results() { &run.results[..] } else { &[] };
            match schedule.next(run.pairings.len() as u32, results, &[]) {
                Next::Play(batch) => run.play(batch, &mut ranks),
                Next::Wait => panic!("it waits with no match running"),
                Next::Done => return run,
            }
        }
    }

    fn play(&mut self, batch: Vec<Pairing>, mut ranks: impl FnMut(&Pairing) -> [u8; 2]) {
        assert!(!batch.is_empty());
        for pairing in batch {
            self.results.push(result(self.pairings.len(), &pairing, ranks(&pairing)));
            self.pairings.push(pairing);
        }
    }

    /// The first match of each meeting, having checked that the second mirrors it.
    fn meetings(&self) -> Vec<&Pairing> {
        assert!(self.pairings.len().is_multiple_of(2));
        for (index, games) in self.pairings.chunks(2).enumerate() {
            let mut mirrored = games[1].clone();
            mirrored.seats.reverse();
            assert_eq!(games[0], mirrored);
            assert_eq!(games[0].group as usize, 2 * index);
            assert_ne!(games[0].seats[0], games[0].seats[1]);
        }
        self.pairings.iter().step_by(2).collect()
    }

    /// Checks that the same matches are scheduled when results arrive one by one in any order.
    fn assert_independent_of_timing(&self, schedule: &Schedule, seed: u64) {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (mut pairings, mut running) = (Vec::new(), Vec::new());
        let mut results: Vec<Played> = Vec::new();
        loop {
            match schedule.next(pairings.len() as u32, &results, &[]) {
                Next::Play(batch) => {
                    running.extend(pairings.len()..pairings.len() + batch.len());
                    running.shuffle(&mut rng);
                    pairings.extend(batch);
                }
                Next::Wait => {
                    let number = running.pop().expect("it waits with no match running");
                    let place = results.partition_point(|played| played.number < number as u32);
                    results.insert(place, self.results[number].clone());
                }
                Next::Done => return assert_eq!(pairings, self.pairings),
            }
        }
    }
}
