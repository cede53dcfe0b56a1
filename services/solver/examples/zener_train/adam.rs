//! A set of weights in floating point, and their learning by Adam.

use agon_solver::games::zener::evaluation::network::{HEAD_ONE, ROW_ONE};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::games::Lesson;

const BATCH: usize = 8192;
const DECAY: f32 = 0.02;

/// Adds a lesson's gradient to the last argument, and gives its loss.
pub type Study = fn(&Lesson, &[f32], &mut [f32]) -> f32;

/// A number for each weight. Each feature's row fills whole cache lines.
#[repr(align(64))]
struct Numbers<const N: usize>([f32; N]);

/// The weights, in the order of their file, and what Adam keeps for each.
pub struct Adam<const N: usize> {
    study: Study,
    /// How many of the weights are in the features' rows.
    rows: usize,
    weights: Box<Numbers<N>>,
    gradient: Box<Numbers<N>>,
    momentum: Vec<f32>,
    variance: Vec<f32>,
}

impl<const N: usize> Adam<N> {
    /// `weight` is given each index, and the number that stands for 1 there.
    pub fn new(study: Study, rows: usize, mut weight: impl FnMut(usize, f32) -> f32) -> Self {
        // SAFETY: a float of zero bytes is a valid one. They are too many for the stack.
        #[allow(unsafe_code)]
        let zeros = || unsafe { Box::<Numbers<N>>::new_zeroed().assume_init() };
        let mut weights = zeros();
        weights.0.iter_mut().enumerate().for_each(|(at, it)| *it = weight(at, one(at, rows)));
        Self {
            study,
            rows,
            weights,
            gradient: zeros(),
            momentum: vec![0.0; N],
            variance: vec![1.0; N],
        }
    }

    /// All that it has learnt, unrounded, with what it needs to go on.
    pub fn state(&mut self) -> impl Iterator<Item = &mut f32> {
        self.weights.0.iter_mut().chain(&mut self.momentum).chain(&mut self.variance)
    }

    /// The weights as the engine reads them.
    pub fn bytes(&self) -> impl Iterator<Item = u8> {
        let byte =
            |(at, it): (usize, &f32)| ((it * one(at, self.rows)).round() as i8).cast_unsigned();
        self.weights.0.iter().enumerate().map(byte)
    }

    /// The mean loss.
    pub fn loss(&mut self, lessons: &[Lesson]) -> f32 {
        let study = |lesson| (self.study)(lesson, &self.weights.0, &mut self.gradient.0);
        let sum: f32 = lessons.iter().map(study).sum();
        self.gradient.0.fill(0.0);
        sum / lessons.len() as f32
    }

    /// Learns from `count` lessons drawn at random, at a rate that goes evenly between two.
    pub fn learn(
        &mut self,
        lessons: &[Lesson],
        count: usize,
        [from, to]: [f32; 2],
        mut random: ChaCha8Rng,
    ) {
        let batches = count.div_ceil(BATCH);
        for batch in 0..batches {
            // Copying them first lets the processor fetch many from memory at once.
            let drawn: Vec<_> =
                (0..BATCH).map(|_| lessons[random.random_range(0..lessons.len())]).collect();
            for (index, lesson) in drawn.into_iter().enumerate() {
                let lesson = if index % 2 == 1 { lesson.mirrored() } else { lesson };
                (self.study)(&lesson, &self.weights.0, &mut self.gradient.0);
            }
            self.step(from + (to - from) * batch as f32 / batches as f32);
        }
    }

    fn step(&mut self, rate: f32) {
        let (momentum, variance) = (&mut self.momentum[..N], &mut self.variance[..N]);
        for at in 0..N {
            let (weight, gradient) = (&mut self.weights.0[at], &mut self.gradient.0[at]);
            let (momentum, variance) = (&mut momentum[at], &mut variance[at]);
            let most = f32::from(i8::MAX) / one(at, self.rows);
            // The constants keep an unused weight's numbers from going subnormal, and slow, and a
            // rare feature from learning as much from one lesson as others do from many.
            *momentum = 0.9 * *momentum + 0.1 * *gradient + 1e-20;
            *variance = 0.995 * *variance + 0.005 * *gradient * *gradient + 1e-6;
            let change = *momentum / variance.sqrt() + DECAY * *weight;
            (*weight, *gradient) = ((*weight - rate * change).clamp(-most, most), 0.0);
        }
    }
}

fn one(at: usize, rows: usize) -> f32 {
    (if at < rows { ROW_ONE } else { HEAD_ONE }) as f32
}
