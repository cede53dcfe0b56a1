//! The network in floating point, and its learning by Adam.

use agon_solver::games::zener::evaluation::features::{FEATURES, Features};
use agon_solver::games::zener::evaluation::network::{
    HEAD, HIDDEN, LANES, MAX_WEIGHT, ONE, TWIN_LANES, WEIGHTS,
};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::games::Lesson;

const BATCH: usize = 2048;
const DECAY: f32 = 0.02;
const ROWS: usize = FEATURES * LANES;

/// A number for each weight. Each feature's row fills whole cache lines.
#[repr(align(64))]
struct Numbers([f32; WEIGHTS]);

/// The weights, in the order of their file, and what Adam keeps for each.
pub struct Model {
    weights: Box<Numbers>,
    gradient: Box<Numbers>,
    momentum: Vec<f32>,
    variance: Vec<f32>,
}

impl Model {
    pub fn random(random: &mut ChaCha8Rng) -> Self {
        Self::new(|at| if at < ROWS { 0.05 } else { 0.2 } * random.random_range(-1.0..1.0))
    }

    pub fn embedded() -> Self {
        let bytes = include_bytes!("../../src/games/zener/evaluation/weights.bin").as_chunks().0;
        Self::new(|at| f32::from(i16::from_le_bytes(bytes[at])) / ONE as f32)
    }

    /// All that it has learnt, unrounded, with what Adam needs to go on.
    pub fn state(&self) -> Vec<u8> {
        let numbers = self.weights.0.iter().chain(&self.momentum).chain(&self.variance);
        numbers.flat_map(|number| number.to_le_bytes()).collect()
    }

    /// The model that gave this [`Self::state`].
    pub fn with_state(state: &[u8]) -> Option<Self> {
        let numbers: Vec<_> =
            state.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)).collect();
        let ([weights, momentum, variance], []) = numbers.as_chunks::<WEIGHTS>() else {
            return None;
        };
        Some(Self {
            momentum: momentum.into(),
            variance: variance.into(),
            ..Self::new(|at| weights[at])
        })
    }

    fn new(mut weight: impl FnMut(usize) -> f32) -> Self {
        let zeros = || Box::new(Numbers([0.0; _]));
        let mut weights = zeros();
        weights.0.iter_mut().enumerate().for_each(|(at, it)| *it = weight(at));
        let [momentum, variance] = [0.0, 1.0].map(|it| vec![it; WEIGHTS]);
        Self { weights, gradient: zeros(), momentum, variance }
    }

    /// The weights as the engine reads them.
    pub fn bytes(&self) -> Box<[u8; 2 * WEIGHTS]> {
        let mut bytes = Box::new([0; _]);
        for (two, weight) in bytes.as_chunks_mut().0.iter_mut().zip(&self.weights.0) {
            *two = ((weight * ONE as f32).round() as i16).to_le_bytes();
        }
        bytes
    }

    /// The mean squared error of the expected result.
    pub fn error(&mut self, lessons: &[Lesson]) -> f32 {
        let sum: f32 = lessons.iter().map(|lesson| self.study(lesson, false).powi(2)).sum();
        self.gradient.0.fill(0.0);
        sum / lessons.len() as f32
    }

    /// Learns from `count` lessons drawn at random, at a rate that goes evenly between two.
    pub fn learn(
        &mut self,
        lessons: &[Lesson],
        count: usize,
        [from, to]: [f32; 2],
        random: &mut ChaCha8Rng,
    ) {
        let batches = count.div_ceil(BATCH);
        for batch in 0..batches {
            // Copying them first lets the processor fetch many from memory at once.
            let drawn: Vec<_> =
                (0..BATCH).map(|_| lessons[random.random_range(0..lessons.len())]).collect();
            for (index, lesson) in drawn.iter().enumerate() {
                self.study(lesson, index % 2 == 1);
            }
            self.step(from + (to - from) * batch as f32 / batches as f32);
        }
    }

    fn step(&mut self, rate: f32) {
        let most = f32::from(MAX_WEIGHT) / ONE as f32;
        let state = self.momentum.iter_mut().zip(&mut self.variance).zip(&mut self.gradient.0);
        for (weight, ((momentum, variance), gradient)) in self.weights.0.iter_mut().zip(state) {
            // The small constants keep an unused weight's numbers from going subnormal, and slow.
            *momentum = 0.9 * *momentum + 0.1 * *gradient + 1e-20;
            *variance = 0.995 * *variance + 0.005 * *gradient * *gradient + 1e-10;
            let change = *momentum / variance.sqrt() + DECAY * *weight;
            (*weight, *gradient) = ((*weight - rate * change).clamp(-most, most), 0.0);
        }
    }

    /// Adds a lesson's gradient of the cross-entropy, and gives its error.
    fn study(&mut self, lesson: &Lesson, mirrored: bool) -> f32 {
        let board = if mirrored { lesson.board.mirrored() } else { lesson.board };
        let features = Features::new(&board);
        let features: [_; 5] = std::array::from_fn(|shape| features.of(shape));
        let first = ROWS + HEAD * usize::from(board.is_responding());
        let rows = self.weights.0[..ROWS].as_chunks::<LANES>().0;
        let (hidden, rest) = self.weights.0[first..first + HEAD].split_at(LANES * HIDDEN);
        let hidden = hidden.as_chunks::<LANES>().0;

        let (mut shapes, mut lanes) = ([[0.0; LANES]; 5], [0.0; LANES]);
        for (sums, features) in shapes.iter_mut().zip(features) {
            features.iter().for_each(|it| add(sums, &rows[*it], 1.0));
            sums[..TWIN_LANES].iter_mut().for_each(|sum| *sum = sum.max(0.0));
            add(&mut lanes, sums, 1.0);
        }
        lanes.iter_mut().for_each(|lane| *lane = lane.max(0.0));
        let (mut units, mut output) = ([0.0; HIDDEN], rest[2 * HIDDEN]);
        for (at, unit) in units.iter_mut().enumerate() {
            *unit = (rest[at] + dot(&lanes, &hidden[at])).max(0.0);
            output += *unit * rest[HIDDEN + at];
        }
        let error = 1.0 / (1.0 + (-output).exp()) - lesson.target;

        let (for_hidden, for_rest) = self.gradient.0[first..][..HEAD].split_at_mut(LANES * HIDDEN);
        let (for_hidden, mut for_lanes) = (for_hidden.as_chunks_mut::<LANES>().0, [0.0; LANES]);
        for_rest[2 * HIDDEN] += error;
        for (at, unit) in units.into_iter().enumerate().filter(|(_, unit)| *unit > 0.0) {
            let for_unit = error * rest[HIDDEN + at];
            for_rest[at] += for_unit;
            for_rest[HIDDEN + at] += error * unit;
            add(&mut for_hidden[at], &lanes, for_unit);
            add(&mut for_lanes, &hidden[at], for_unit);
        }
        gate(&mut for_lanes, &lanes);
        let for_rows = self.gradient.0[..ROWS].as_chunks_mut::<LANES>().0;
        for (sums, features) in shapes.iter().zip(features) {
            let mut for_sums = for_lanes;
            gate(&mut for_sums[..TWIN_LANES], sums);
            features.iter().for_each(|it| add(&mut for_rows[*it], &for_sums, 1.0));
        }
        error
    }
}

#[inline]
fn add<const N: usize>(sums: &mut [f32; N], terms: &[f32; N], factor: f32) {
    let terms = *terms;
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term * factor);
}

/// In eight running sums, which the compiler may keep in one vector. Inlined, it would rather
/// gather across the units, which is several times slower.
#[inline(never)]
fn dot(a: &[f32; LANES], b: &[f32; LANES]) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        (0..8).for_each(|at| sums[at] += a[at] * b[at]);
    }
    sums.iter().sum()
}

/// No gradient passes back through a unit that was rectified to nothing.
#[inline]
fn gate(gradients: &mut [f32], values: &[f32]) {
    for (gradient, value) in gradients.iter_mut().zip(values) {
        *gradient = if *value > 0.0 { *gradient } else { 0.0 };
    }
}
