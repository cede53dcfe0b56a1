//! Times standings with ratings for 1,000 entrants and 1,000,000 results, against sorting the same
//! results. Other sizes: `cargo bench -p agon-tournament --bench standings -- ENTRANTS RESULTS`.
//! With `ladder` after them, the entrants are the successive versions of 100 bots.

use std::hint::black_box;
use std::time::Instant;

use agon_tournament::played::{EntrantId, Placing, Played};
use agon_tournament::standings::{Field, Order, standings};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

type Pair = (EntrantId, EntrantId);

fn round_robin(entrants: EntrantId) -> impl Iterator<Item = Pair> {
    (0..entrants).flat_map(|a| (0..a).map(move |b| (a, b))).cycle()
}

/// Each entrant replaces one of 100 at random, and then plays its share of the games.
fn ladder(entrants: EntrantId, games: u32) -> impl Iterator<Item = Pair> {
    let (mut rng, mut present) = (ChaCha8Rng::seed_from_u64(2), Vec::new());
    (0..entrants).flat_map(move |new| {
        if present.len() == 100 {
            present.swap_remove(rng.random_range(0..100));
        }
        let meetings = if present.is_empty() { 0 } else { games / 2 / u32::from(entrants - 1) };
        let meet = |_| (new, present[rng.random_range(0..present.len())]);
        let pairs: Vec<_> = (0..meetings).map(meet).collect();
        present.push(new);
        pairs
    })
}

/// Paired games in a field that spans 2,000 Elo.
fn play(pairs: impl Iterator<Item = Pair>, entrants: EntrantId, games: u32) -> Vec<Played> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let sides = pairs.flat_map(|(a, b)| [(a, b), (b, a)]);
    let placing = |entrant, won: bool| Placing {
        entrant,
        rank: 2 - u8::from(won),
        forfeited: false,
        defaulted: false,
        score: f32::from(won),
    };
    let played = |(number, (a, b)): (u32, Pair)| {
        let lead = 2000.0 * (f64::from(a) - f64::from(b)) / f64::from(entrants);
        let won = rng.random_bool(1.0 / (1.0 + 10f64.powf(-lead / 400.0)));
        let seats = [placing(a, won), placing(b, !won)].into();
        Played { number, round: 0, group: number & !1, line: rng.random(), start: 1, seats }
    };
    (0..games).zip(sides).map(played).collect()
}

/// The most memory that the process has held, in MiB, where the system says.
fn peak_memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find(|line| line.starts_with("VmHWM:"))?;
    Some(line.split_whitespace().nth(1)?.parse::<u64>().ok()? / 1024)
}

fn seconds(mut work: impl FnMut()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn main() {
    let mut sizes = std::env::args().filter_map(|word| word.parse::<u32>().ok());
    let entrants = sizes.next().map_or(1000, |count| count as EntrantId);
    let games = sizes.next().unwrap_or(1_000_000);
    let mut results = match std::env::args().any(|word| word == "ladder") {
        true => play(ladder(entrants, games), entrants, games),
        false => play(round_robin(entrants), entrants, games),
    };
    let names = (0..entrants).map(|entrant| format!("bot{entrant}")).collect();
    let field = Field {
        names,
        seats: 2,
        lower_score_wins: false,
        order: Order::RoundRobin,
        disqualified: Vec::new(),
    };

    let before = peak_memory();
    let ours = seconds(|| drop(black_box(standings(&field, &results))));
    if let Some((after, before)) = peak_memory().zip(before) {
        println!("memory beyond the results: {} MiB", after - before);
    }
    let sorting = seconds(|| black_box(&mut results).sort_unstable_by_key(|played| played.line));
    println!("standings: {ours:.2} s, {:.1} times a sort of the results", ours / sorting);
}
