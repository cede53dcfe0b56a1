//! Times the pairing of Swiss rounds, against greedy pairing of the same standings.
//!
//! `cargo bench -p agon-tournament --bench swiss [-- ENTRANTS ROUNDS]`

use std::error::Error;
use std::time::{Duration, Instant};

use agon_tournament::format::{Kind, Next, Schedule};
use agon_tournament::played::{Pairing, Placing, Played};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// What the baseline knows, read from the results as the league's pairing must.
struct Standings {
    points: Vec<i64>,
    met: Vec<Vec<bool>>,
}

impl Standings {
    fn new(entrants: usize, results: &[Played]) -> Self {
        let (mut points, mut met) = (vec![0; entrants], vec![vec![false; entrants]; entrants]);
        for played in results {
            let [a, b] = [0, 1].map(|seat| usize::from(played.seats[seat].entrant));
            points[if played.seats[0].rank == 1 { a } else { b }] += 1;
            met[a][b] = true;
        }
        Self { points, met }
    }

    /// From the top down, each takes the best-placed free opponent that it has not met, if any.
    fn pair_greedily(&self) -> Vec<[usize; 2]> {
        let mut free: Vec<_> = (0..self.points.len()).collect();
        free.sort_by_key(|&entrant| self.points[entrant]);
        let mut pairs = Vec::new();
        while let Some(a) = free.pop() {
            let place = free.iter().rposition(|&b| !self.met[a][b]).unwrap_or(free.len() - 1);
            pairs.push([a, free.remove(place)]);
        }
        pairs
    }

    /// The rematches, and the sum of the squared gaps in points.
    fn judge(&self, pairs: &[[usize; 2]]) -> [i64; 2] {
        pairs.iter().fold([0, 0], |[rematches, gaps], &[a, b]| {
            [rematches + i64::from(self.met[a][b]), gaps + (self.points[a] - self.points[b]).pow(2)]
        })
    }
}

/// One way of pairing, over some rounds.
#[derive(Clone, Copy, Default)]
struct Tally {
    slowest: Duration,
    rematches: i64,
    gaps: i64,
}

impl Tally {
    fn add(&mut self, time: Duration, [rematches, gaps]: [i64; 2]) {
        self.slowest = self.slowest.max(time);
        self.rematches += rematches;
        self.gaps += gaps;
    }
}

fn play(pairing: &Pairing, number: usize, elos: &[f64], rng: &mut ChaCha8Rng) -> Played {
    let [a, b] = [0, 1].map(|seat| 10f64.powf(elos[usize::from(pairing.seats[seat])] / 400.0));
    let ranks = if rng.random_bool(a / (a + b)) { [1, 2] } else { [2, 1] };
    let seats = (pairing.seats.iter().zip(ranks))
        .map(|(&entrant, rank)| Placing { entrant, rank, ..Placing::default() })
        .collect();
    Played {
        number: number as u32,
        round: pairing.round,
        group: pairing.group,
        line: 0,
        start: 0,
        seats,
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut numbers = std::env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    let entrants = numbers.next().map_or(Ok(1000), |text| text.parse::<usize>())?;
    let rounds = numbers.next().map_or(Ok(300), |text| text.parse())?;
    if !entrants.is_multiple_of(2) {
        return Err("the baseline gives no byes: ask for an even number of entrants".into());
    }
    let schedule = Schedule {
        kind: Kind::Swiss,
        entrants,
        seats: 2,
        rounds,
        seed: 1,
        retired: vec![],
        rest_after: 0,
    };
    let schedule = schedule.resolve()?;
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let elos: Vec<_> = (0..entrants).map(|_| rng.random_range(0.0..1200.0)).collect();

    println!("{entrants} entrants; each column is Agon / greedy");
    println!("to round   slowest round, ms   ratio     rematches   sum of squared gaps");
    let mut results = Vec::new();
    let [mut agon, mut greedy] = [Tally::default(); 2];
    for round in 1..=schedule.rounds {
        let start = Instant::now();
        let standings = Standings::new(entrants, &results);
        let pairs = standings.pair_greedily();
        greedy.add(start.elapsed(), standings.judge(&pairs));

        let start = Instant::now();
        let Next::Play(batch) = schedule.next(results.len() as u32, &results, &[]) else {
            return Err(format!("round {round} was not paired").into());
        };
        let time = start.elapsed();
        let pairs = batch.iter().step_by(2).map(|game| [0, 1].map(|seat| game.seats[seat].into()));
        agon.add(time, standings.judge(&pairs.collect::<Vec<_>>()));
        for pairing in &batch {
            results.push(play(pairing, results.len(), &elos, &mut rng));
        }

        if [10, 30, 100, 300, 600, schedule.rounds].contains(&round) {
            let [ours, theirs] = [agon, greedy].map(|tally| tally.slowest.as_secs_f64() * 1e3);
            println!(
                "{round:8}   {ours:8.1} / {theirs:<6.1}   {:5.1}   {:4} / {:<4}   {:9} / {}",
                ours / theirs,
                agon.rematches,
                greedy.rematches,
                agon.gaps,
                greedy.gaps,
            );
            [agon, greedy] = [Tally::default(); 2];
        }
    }
    Ok(())
}
