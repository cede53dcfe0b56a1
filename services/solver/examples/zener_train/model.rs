//! The network in floating point. Its value and its policy share no weights, so each learns on a
//! thread of its own.

use agon_solver::games::zener::evaluation::network::BYTES;
use agon_solver::games::zener::evaluation::policy::WEIGHTS as POLICY_WEIGHTS;
use agon_solver::games::zener::evaluation::value::WEIGHTS as VALUE_WEIGHTS;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::adam::Adam;
use crate::games::Lesson;
use crate::{policy, value};

/// How many times faster the policy learns.
const POLICY_RATE: f32 = 3.0;

pub struct Model {
    value: Adam<VALUE_WEIGHTS>,
    policy: Adam<POLICY_WEIGHTS>,
}

impl Model {
    pub fn random(random: &mut ChaCha8Rng) -> Self {
        let mut weight = |is_row| if is_row { 0.04 } else { 0.2 } * random.random_range(-1.0..1.0);
        Self {
            value: Adam::new(value::study, value::ROWS, |at, _| weight(at < value::ROWS)),
            policy: Adam::new(policy::study, policy::ROWS, |at, _| weight(at < policy::ROWS)),
        }
    }

    pub fn read(bytes: &[u8; BYTES]) -> Self {
        let weight = |at: usize, one: f32| f32::from(bytes[at].cast_signed()) / one;
        Self {
            value: Adam::new(value::study, value::ROWS, weight),
            policy: Adam::new(policy::study, policy::ROWS, |at, one| {
                weight(VALUE_WEIGHTS + at, one)
            }),
        }
    }

    /// The weights as the engine reads them.
    pub fn bytes(&self) -> Box<[u8; BYTES]> {
        let bytes: Vec<u8> = self.value.bytes().chain(self.policy.bytes()).collect();
        bytes.try_into().expect("the two parts make the whole")
    }

    /// All that it has learnt, unrounded, with what it needs to go on.
    pub fn state(&mut self) -> Vec<u8> {
        self.value.state().chain(self.policy.state()).flat_map(|it| it.to_le_bytes()).collect()
    }

    /// Takes up a [`Self::state`], unless it is of another size.
    pub fn resume(&mut self, state: &[u8]) -> bool {
        let mut saved = state.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it));
        let mut numbers = self.value.state().chain(self.policy.state());
        numbers.all(|number| saved.next().map(|it| *number = it).is_some()) && saved.len() == 0
    }

    /// The value's mean squared error and the policy's cross-entropy, in words. The second counts
    /// as 0 where there was no choice that mattered.
    pub fn losses(&mut self, lessons: &[Lesson]) -> String {
        let (value, policy) = (self.value.loss(lessons), self.policy.loss(lessons));
        format!("squared error {value:.5}, policy's loss {policy:.4}")
    }

    /// Learns from `count` lessons drawn at random, at a rate that goes evenly between two.
    pub fn learn(
        &mut self,
        lessons: &[Lesson],
        count: usize,
        rates: [f32; 2],
        random: &ChaCha8Rng,
    ) {
        let faster = rates.map(|rate| POLICY_RATE * rate);
        std::thread::scope(|scope| {
            scope.spawn(|| self.policy.learn(lessons, count, faster, random.clone()));
            self.value.learn(lessons, count, rates, random.clone());
        });
    }
}
