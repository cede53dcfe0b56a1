//! What the programs that train networks share: weights in floating point, and their learning by Adam.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

/// The whole number that stands for a weight of 1 in a network's file.
const ONE: f32 = 256.0;
/// No weight is larger, so no sum of whole numbers overflows.
const MAX_WEIGHT: f32 = 2.0;
const DECAY: f32 = 0.02;
const BATCH: usize = 2048;

/// A number for each weight. Each feature's row fills whole cache lines.
#[repr(align(64))]
pub struct Numbers<const N: usize>(pub [f32; N]);

/// The weights, in the order of their file, and what Adam keeps for each.
pub struct Weights<const N: usize> {
    pub values: Box<Numbers<N>>,
    pub gradient: Box<Numbers<N>>,
    momentum: Vec<f32>,
    variance: Vec<f32>,
}

impl<const N: usize> Weights<N> {
    /// Small random weights, of which the first `rows` belong to features and are the smaller.
    pub fn random(rows: usize, random: &mut ChaCha8Rng) -> Self {
        Self::new(|at| if at < rows { 0.05 } else { 0.2 } * random.random_range(-1.0..1.0))
    }

    /// All that has been learnt, unrounded, with what Adam needs to go on.
    pub fn state(&self) -> Vec<u8> {
        let numbers = self.values.0.iter().chain(&self.momentum).chain(&self.variance);
        numbers.flat_map(|number| number.to_le_bytes()).collect()
    }

    /// The weights that gave this [`Self::state`].
    pub fn with_state(state: &[u8]) -> Option<Self> {
        let numbers: Vec<_> =
            state.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)).collect();
        let ([values, momentum, variance], []) = numbers.as_chunks::<N>() else {
            return None;
        };
        Some(Self {
            momentum: momentum.into(),
            variance: variance.into(),
            ..Self::new(|at| values[at])
        })
    }

    fn new(mut weight: impl FnMut(usize) -> f32) -> Self {
        let zeros = || Box::new(Numbers([0.0; N]));
        let mut values = zeros();
        values.0.iter_mut().enumerate().for_each(|(at, it)| *it = weight(at));
        let [momentum, variance] = [0.0, 1.0].map(|it| vec![it; N]);
        Self { values, gradient: zeros(), momentum, variance }
    }

    /// The weights as an engine reads them: 16 bits each, low byte first.
    pub fn bytes(&self) -> Vec<u8> {
        self.values.0.iter().flat_map(|it| ((it * ONE).round() as i16).to_le_bytes()).collect()
    }

    /// Learns from `count` lessons drawn at random, at a rate that goes evenly between two. `study`
    /// adds a lesson's gradient, and is told whether to mirror it.
    pub fn learn<L: Copy>(
        &mut self,
        (lessons, count): (&[L], usize),
        [from, to]: [f32; 2],
        random: &mut ChaCha8Rng,
        study: impl Fn(&mut Self, &L, bool) -> f32,
    ) {
        let batches = count.div_ceil(BATCH);
        for batch in 0..batches {
            // Copying them first lets the processor fetch many from memory at once.
            let drawn: Vec<_> =
                (0..BATCH).map(|_| lessons[random.random_range(0..lessons.len())]).collect();
            for (index, lesson) in drawn.iter().enumerate() {
                study(self, lesson, index % 2 == 1);
            }
            self.step(from + (to - from) * batch as f32 / batches as f32);
        }
    }

    /// The mean square of the errors that `study` gives, from which nothing is learnt.
    pub fn error<L>(&mut self, lessons: &[L], study: impl Fn(&mut Self, &L, bool) -> f32) -> f32 {
        let sum: f64 = lessons.iter().map(|it| f64::from(study(self, it, false)).powi(2)).sum();
        self.gradient.0.fill(0.0);
        (sum / lessons.len() as f64) as f32
    }

    fn step(&mut self, rate: f32) {
        let state = self.momentum.iter_mut().zip(&mut self.variance).zip(&mut self.gradient.0);
        for (weight, ((momentum, variance), gradient)) in self.values.0.iter_mut().zip(state) {
            // The small constants keep an unused weight's numbers from going subnormal, and slow.
            *momentum = 0.9 * *momentum + 0.1 * *gradient + 1e-20;
            *variance = 0.995 * *variance + 0.005 * *gradient * *gradient + 1e-10;
            let change = *momentum / variance.sqrt() + DECAY * *weight;
            (*weight, *gradient) = ((*weight - rate * change).clamp(-MAX_WEIGHT, MAX_WEIGHT), 0.0);
        }
    }
}

#[inline]
pub fn add<const N: usize>(sums: &mut [f32; N], terms: &[f32; N], factor: f32) {
    let terms = *terms;
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term * factor);
}

/// In eight running sums, which the compiler may keep in one vector. Inlined, it would rather
/// gather across the units, which is several times slower.
#[inline(never)]
pub fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        (0..8).for_each(|at| sums[at] += a[at] * b[at]);
    }
    sums.iter().sum()
}

/// No gradient passes back through a unit that was rectified to nothing.
#[inline]
pub fn gate(gradients: &mut [f32], values: &[f32]) {
    for (gradient, value) in gradients.iter_mut().zip(values) {
        *gradient = if *value > 0.0 { *gradient } else { 0.0 };
    }
}

/// The chance that has these log-odds.
pub fn chance(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}
