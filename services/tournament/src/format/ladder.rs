//! The ladder: each meeting is for the entrant whose rating is least sure, against a near equal.

use std::f64::consts::{LN_10, PI};

use agon_proto::seed;
use agon_ratings::{Comparison, DEFAULT_PRIOR, Rating, rate};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Next, Schedule, meeting};
use crate::played::{EntrantId, Pairing, Played};

/// A round has one more meeting for each this many results, to pay for reading them all.
const RESULTS_PER_MEETING: usize = 512;

/// The bounds on a rating's error, in units of the error after as many tosses of a coin.
/// A bot that wins every game never gets a narrow interval, and must not get all the games.
const DOUBT: [f64; 2] = [0.7, 2.0];

/// How much an opponent's own need can count. Without a bound, newcomers would meet only each other.
const MAX_PULL: f64 = 4.0;

/// With this share of the games that it would need, a rating that is clear of all others is settled.
const EARLY_REST: u32 = 5;

/// Only the latest of those who have left are rated for pairing, which takes time in the cube of
/// the number rated.
const MAX_RATED_RETIRED: usize = 400;

const LOGITS_PER_ELO: f64 = LN_10 / 400.0;
const Z_95: f64 = 1.96;

/// One round, unless the ladder can rest.
pub fn next(
    schedule: &Schedule,
    scheduled: u32,
    results: &[Played],
    unfinished: &[Pairing],
) -> Next {
    let rounds = results.iter().map(|played| played.round);
    let last = rounds.chain(unfinished.iter().map(|pairing| pairing.round)).max();
    let round = last.map_or(0, |last| last + 1);
    let seats = schedule.seats;
    let room = (u32::MAX - scheduled) / seats as u32;
    if (schedule.rounds != 0 && round >= schedule.rounds) || room == 0 {
        return Next::Done;
    }
    let mut active = vec![true; schedule.entrants];
    for &entrant in &schedule.retired {
        if let Some(active) = active.get_mut(usize::from(entrant)) {
            *active = false;
        }
    }
    let active: Vec<_> = (0..schedule.entrants).filter(|&entrant| active[entrant]).collect();
    if active.len() < seats {
        return Next::Wait;
    }

    let mut ladder = Ladder::new(schedule.entrants, &active, results);
    let needed = ladder.games_needed(&active, schedule.rest_after);
    for pairing in unfinished {
        pairs_of(&pairing.seats).for_each(|pair| ladder.count(pair, 1));
    }
    let mut rng =
        ChaCha8Rng::seed_from_u64(seed::derive(schedule.seed, "ladder", scheduled.into()));
    let to_connect_all = (active.len() - 1).div_ceil(seats - 1);
    let meetings = room.min((to_connect_all + results.len() / RESULTS_PER_MEETING) as u32);
    let mut batch = Vec::new();
    for group in (scheduled..).step_by(seats).take(meetings as usize) {
        let Some(neediest) = ladder.neediest(&active, &needed) else { break };
        let table = ladder.choose(neediest, &active, seats, &mut rng);
        let opening = match table[..] {
            [a, b] => ladder.games_between([a.into(), b.into()]).div_ceil(2),
            // So many sit together that they would keep meeting the same few openings.
            _ => group / seats as u32,
        };
        pairs_of(&table).for_each(|pair| ladder.count(pair, seats as u32));
        let tables = meeting::tables(&table, seats);
        batch.extend(tables.map(|seats| Pairing { round, group, opening, seats }));
    }
    if batch.is_empty() { Next::Wait } else { Next::Play(batch) }
}

/// Each two of a table.
fn pairs_of(table: &[EntrantId]) -> impl Iterator<Item = [usize; 2]> {
    let places = (1..table.len()).flat_map(|late| (0..late).map(move |early| [early, late]));
    places.map(|places| places.map(|place| table[place].into()))
}

#[derive(Clone, Copy)]
struct Rung {
    rating: Option<Rating>,
    /// Its error for the games that it has finished, within [`DOUBT`].
    doubt: f64,
    /// Its games, the unfinished ones included, each counted once for every opponent in it.
    games: u32,
    /// Shared by those whom such games connect.
    pool: usize,
}

impl Rung {
    /// Serving the greatest need first gives games in proportion to doubt, which is the share that
    /// makes the sum of the variances least.
    fn need(&self) -> f64 {
        self.doubt / (f64::from(self.games) + 1.0)
    }

    /// What a game against `other` would tell, as a share of what one between equals does.
    fn information(&self, other: &Self) -> f64 {
        let ratings = self.rating.zip(other.rating).filter(|(a, b)| a.pool == b.pool);
        let Some((a, b)) = ratings else { return 1.0 };
        // The less sure the gap, the more even the odds: the probit approximation.
        let spread = (1.0 + PI / 8.0 * (variance(a) + variance(b))).sqrt();
        (LOGITS_PER_ELO * (a.elo - b.elo) / spread / 2.0).cosh().powi(-2)
    }
}

/// In log-odds.
fn variance(rating: Rating) -> f64 {
    (LOGITS_PER_ELO * rating.error / Z_95).powi(2)
}

struct Ladder {
    rungs: Vec<Rung>,
    /// By two entrants, the earlier first.
    games: Vec<u32>,
}

impl Ladder {
    fn new(entrants: usize, active: &[usize], results: &[Played]) -> Self {
        let comparisons = results.iter().flat_map(|played| {
            meeting::pairwise_half_points(played).map(|[(a, ours), (b, theirs)]| {
                // A game that both lost is none of the three, and so is counted but not rated.
                let ends = [(0, 2), (1, 1), (2, 0)];
                let [losses, draws, wins] = ends.map(|end| u32::from((ours, theirs) == end));
                let group = Some(played.group);
                Comparison { a: a as u32, b: b as u32, wins, draws, losses, group }
            })
        });
        let rungs =
            (0..entrants).map(|pool| Rung { rating: None, doubt: DOUBT[1], games: 0, pool });
        let mut ladder = Self { rungs: rungs.collect(), games: vec![0; entrants * entrants] };
        comparisons.clone().for_each(|game| ladder.count([game.a as usize, game.b as usize], 1));

        let retired = (0..entrants).rev().filter(|it| active.binary_search(it).is_err());
        let mut rated: Vec<_> =
            retired.take(MAX_RATED_RETIRED).chain(active.iter().copied()).collect();
        rated.sort_unstable();
        let mut places = vec![None; entrants];
        (0..).zip(&rated).for_each(|(place, entrant)| places[*entrant] = Some(place));
        let comparisons = comparisons.filter_map(|game| {
            Some(Comparison { a: places[game.a as usize]?, b: places[game.b as usize]?, ..game })
        });
        // No ladder is too large to rate, and with a prior nothing else can fail.
        let ratings = rate(rated.len(), comparisons, DEFAULT_PRIOR, None).map(|it| it.players);
        for (entrant, rating) in rated.into_iter().zip(ratings.unwrap_or_default()) {
            let rung = &mut ladder.rungs[entrant];
            rung.rating = rating;
            if let Some(rating) = rating {
                let tosses = 4.0 / f64::from(rung.games);
                rung.doubt = (variance(rating) / tosses).sqrt().clamp(DOUBT[0], DOUBT[1]);
            }
        }
        ladder
    }

    fn cell(&self, [a, b]: [usize; 2]) -> usize {
        a.min(b) * self.rungs.len() + a.max(b)
    }

    fn games_between(&self, pair: [usize; 2]) -> u32 {
        self.games[self.cell(pair)]
    }

    fn count(&mut self, pair: [usize; 2], games: u32) {
        let cell = self.cell(pair);
        self.games[cell] += games;
        pair.iter().for_each(|&entrant| self.rungs[entrant].games += games);
        let [kept, merged] = pair.map(|entrant| self.rungs[entrant].pool);
        if kept != merged {
            self.rungs
                .iter_mut()
                .filter(|rung| rung.pool == merged)
                .for_each(|rung| rung.pool = kept);
        }
    }

    /// The games that each of the `active` entrants is to have before the ladder rests.
    fn games_needed(&self, active: &[usize], rest_after: u32) -> Vec<u32> {
        let are_apart = |a: usize, b: usize| {
            let ratings = self.rungs[a].rating.zip(self.rungs[b].rating);
            ratings
                .is_some_and(|(a, b)| a.pool == b.pool && (a.elo - b.elo).abs() > a.error + b.error)
        };
        let needed = |&one: &usize| match rest_after {
            0 => u32::MAX,
            _ if active.iter().all(|&other| other == one || are_apart(one, other)) => {
                rest_after.div_ceil(EARLY_REST)
            }
            _ => rest_after,
        };
        active.iter().map(needed).collect()
    }

    /// The neediest of those who lack the games that they need, or a connection to the others.
    fn neediest(&self, active: &[usize], needed: &[u32]) -> Option<usize> {
        let pool = self.rungs[active[0]].pool;
        let lacks = |(one, needed): &(&usize, &u32)| {
            self.rungs[**one].games < **needed || self.rungs[**one].pool != pool
        };
        let lacking = active.iter().zip(needed).filter(lacks).map(|(one, _)| *one);
        lacking.reduce(|a, b| if self.rungs[b].need() > self.rungs[a].need() { b } else { a })
    }

    /// `neediest`, and opponents from the `active` entrants to fill its table.
    ///
    /// They are drawn by lot. Always the nearest would string the field into a chain, along which
    /// errors add up.
    fn choose(
        &self,
        neediest: usize,
        active: &[usize],
        seats: usize,
        rng: &mut ChaCha8Rng,
    ) -> Vec<EntrantId> {
        let need = |entrant: usize| self.rungs[entrant].need();
        let most_pull = MAX_PULL * active.iter().map(|&one| need(one)).fold(f64::MAX, f64::min);
        let own = &self.rungs[neediest];
        let mut table = vec![neediest];
        while table.len() < seats {
            let pool = |entrant: usize| self.rungs[entrant].pool;
            let is_apart = |entrant: usize| table.iter().all(|&one| pool(one) != pool(entrant));
            let connecting = active.iter().any(|&entrant| is_apart(entrant));
            let is_open = |one: &&usize| !table.contains(one) && is_apart(**one) == connecting;

            let (mut opponent, mut total) = (neediest, 0.0);
            for &other in active.iter().filter(is_open) {
                let novelty = 1.0 / (f64::from(self.games_between([neediest, other])) + 2.0);
                let evenness = own.information(&self.rungs[other]);
                let weight = evenness * novelty * need(other).min(most_pull);
                total += weight;
                if rng.random::<f64>() * total <= weight {
                    opponent = other;
                }
            }
            table.push(opponent);
        }
        table.into_iter().map(|entrant| entrant as EntrantId).collect()
    }
}
