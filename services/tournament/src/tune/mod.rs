//! Tunes a bot's parameters by SPSA, with the gains that OpenBench uses.
//!
//! In each pair of games every parameter is pushed up for one side and down for the other, by lot,
//! and then moves towards the side that did better. The values change only between batches, and
//! every lot derives from the seed, so they depend on nothing but the results.

mod settings;
#[cfg(test)]
mod tests;

use agon_proto::parameters::Parameters;
use agon_proto::seed;
use agon_proto::v1::{TournamentSpec, TunedParameter};

pub use self::settings::{DEFAULT_BATCH, DEFAULT_PAIRS, MAX_BATCH, check, resolve};
use crate::played::Played;
use crate::sprt::half_points;

/// How fast the steps shrink.
const ALPHA: f64 = 0.602;
/// How fast the pushes shrink.
const GAMMA: f64 = 0.101;
/// The share of the run that is added to a batch's number, which damps the first steps.
const STABILITY: f64 = 0.1;
/// A smaller push could give both sides the same whole number every time.
const LEAST_INTEGER_PUSH: f64 = 0.5;

/// All that fixes a tuning run, but for its results.
#[derive(Clone, Copy, Debug)]
pub struct Tuning<'a> {
    /// What is tuned, as [`resolve`] leaves it.
    pub parameters: &'a [TunedParameter],
    /// The pairs in a batch.
    pub batch: u32,
    /// The pairs in the whole run.
    pub pairs: u32,
    /// The tournament's seed.
    pub seed: u64,
}

/// How the gains in one batch compare with those in the last.
struct Decay {
    push: f64,
    step: f64,
}

impl Decay {
    fn push(&self, parameter: &TunedParameter) -> f64 {
        let least = if parameter.integer { LEAST_INTEGER_PUSH } else { 0.0 };
        (parameter.c_end * self.push).max(least)
    }

    /// How far a parameter moves for each game more that one side has won than lost.
    fn step(&self, parameter: &TunedParameter) -> f64 {
        parameter.r_end * parameter.c_end * self.step * (parameter.c_end / self.push(parameter))
    }
}

impl<'a> Tuning<'a> {
    /// A stored tournament's run, if it is one.
    pub fn of(spec: &'a TournamentSpec) -> Option<Self> {
        let tune = spec.tune.as_ref()?;
        let (batch, pairs) = (tune.batch.max(1), spec.rounds);
        Some(Self { parameters: &tune.parameters, batch, pairs, seed: spec.seed() })
    }

    /// The values before any game.
    pub fn start(&self) -> Vec<f64> {
        self.parameters.iter().map(|parameter| parameter.start).collect()
    }

    /// What the first entrant and the second play `pair` with, when the run has reached `values`.
    pub fn sides(&self, values: &[f64], pair: u32) -> [Parameters; 2] {
        let (decay, lot) =
            (self.decay(pair), seed::derive(self.seed, "tune rounding", pair.into()));
        let mut sides = [Parameters::new(), Parameters::new()];
        let each = self.parameters.iter().zip(values).zip(self.signs(pair));
        for (index, ((parameter, value), sign)) in (0..).zip(each) {
            // Rounding up by lot, alike for both sides, keeps a whole number's mean where it is.
            let dither = (seed::derive(lot, "parameter", index) >> 32) as f64 / 2_f64.powi(32);
            for (side, sign) in sides.iter_mut().zip([sign, -sign]) {
                let pushed = value + sign * decay.push(parameter);
                let pushed = if parameter.integer { (pushed + dither).floor() } else { pushed };
                side.insert(parameter.name.clone(), rounded(parameter, pushed));
            }
        }
        sides
    }

    /// `values` as a bot would be given them, unpushed.
    pub fn rounded(&self, values: &[f64]) -> Vec<f64> {
        self.parameters.iter().zip(values).map(|(it, value)| rounded(it, *value)).collect()
    }

    /// Moves `values` by the results of one whole batch, in scheduled order. A game that both sides
    /// lost counts for neither.
    pub fn learn(&self, values: &mut [f64], batch: &[Played]) {
        let Some(first) = batch.first() else { return };
        let mut pulls = vec![0.0; values.len()];
        for pair in batch.chunks(2) {
            let lead: f64 = pair.iter().filter_map(half_points).map(|it| it as f64 - 1.0).sum();
            let signs = self.signs(pair[0].number / 2);
            pulls.iter_mut().zip(signs).for_each(|(pull, sign)| *pull += lead * sign);
        }
        let decay = self.decay(first.number / 2);
        for ((parameter, value), pull) in self.parameters.iter().zip(values).zip(pulls) {
            *value = (*value + pull * decay.step(parameter)).clamp(parameter.min, parameter.max);
        }
    }

    /// The values at the start and after each whole batch of `played`, with the games so far.
    pub fn course(self, played: &'a [Played]) -> impl Iterator<Item = (usize, Vec<f64>)> {
        let unbroken = (0..).zip(played).take_while(|(number, it)| it.number == *number).count();
        let size = 2 * self.batch as usize;
        let is_over = unbroken == 2 * self.pairs as usize;
        let whole = &played[..if is_over { unbroken } else { unbroken - unbroken % size }];
        let after = whole.chunks(size).scan((0, self.start()), move |(games, values), batch| {
            self.learn(values, batch);
            *games += batch.len();
            Some((*games, values.clone()))
        });
        std::iter::once((0, self.start())).chain(after)
    }

    fn decay(&self, pair: u32) -> Decay {
        let now = f64::from(pair / self.batch + 1);
        let last = f64::from(self.pairs.div_ceil(self.batch));
        let damping = STABILITY * last;
        // Unlike the system's, these powers are the same on every machine.
        Decay {
            push: libm::pow(last / now, GAMMA),
            step: libm::pow((damping + last) / (damping + now), ALPHA),
        }
    }

    /// Which way each parameter is pushed for the first entrant in `pair`.
    fn signs(&self, pair: u32) -> impl Iterator<Item = f64> + use<> {
        let lot = seed::derive(self.seed, "tune signs", pair.into());
        let words = (0..).map(move |word| seed::derive(lot, "word", word));
        words.flat_map(|word| (0..64).map(move |bit| if word >> bit & 1 == 1 { 1.0 } else { -1.0 }))
    }
}

/// Whether both sides lost every one of these games, so that they teach nothing.
pub fn are_void(games: &[Played]) -> bool {
    games.iter().all(|played| half_points(played).is_none())
}

/// A value within its range: a whole number, or else one with no digits beyond a thousandth of its
/// push, which would only make commands hard to read.
fn rounded(parameter: &TunedParameter, value: f64) -> f64 {
    let near = if parameter.integer {
        value.round()
    } else {
        let decimals = (3.0 - libm::log10(parameter.c_end).floor()).max(0.0) as usize;
        format!("{value:.decimals$}").parse().unwrap_or(value)
    };
    near.clamp(parameter.min, parameter.max) + 0.0
}
