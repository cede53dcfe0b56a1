//! The network: a value and a policy over the same features, in whole numbers, which every machine
//! works out alike. In each, a feature has a row of weights, and a shape's rows are summed.

use std::array::from_fn;
use std::sync::LazyLock;

use super::features::{FEATURES, FOR_A_SHAPE};
use super::policy::{self, Policy, PolicyPass};
pub use super::simd::Instructions;
use super::simd::{Vector, WIDTH};
use super::value::{self, Value, ValuePass};
use crate::games::zener::position::board::Board;

/// The score at which the odds are e to 1.
pub const ONE: i32 = 256;
/// The number that stands for a weight of 1 in a feature's row.
pub const ROW_ONE: i32 = 128;
/// The same for any later weight.
pub const HEAD_ONE: i32 = 64;
/// The size of the weights: the value's and then the policy's. Each is one byte, since a search
/// spends much of its time waiting for rows to come from memory.
pub const BYTES: usize = value::WEIGHTS + policy::WEIGHTS;
/// The weights that the trainer made.
pub static EMBEDDED: &[u8; BYTES] = include_bytes!("weights.bin");
/// The network gives no larger evaluation.
pub(crate) const MAX_EVALUATION: i32 = 4000;

/// A set of weights.
pub struct Network {
    value: Value,
    policy: Policy,
    /// How it is worked out. It begins as the fastest way.
    pub instructions: Instructions,
}

impl Network {
    /// The network of [`EMBEDDED`].
    pub fn embedded() -> &'static Self {
        static NETWORK: LazyLock<Network> = LazyLock::new(|| Network::read(EMBEDDED));
        &NETWORK
    }

    /// Reads a set of weights.
    pub fn read(bytes: &[u8; BYTES]) -> Self {
        let (value, policy) = bytes.split_at(value::WEIGHTS);
        let instructions = Instructions::available()[0];
        Self { value: Value::read(value), policy: Policy::read(policy), instructions }
    }

    /// The log-odds that the side to move wins, times [`ONE`]. A draw counts as half a win.
    #[inline]
    pub fn evaluate(&self, board: &Board) -> i32 {
        self.instructions.run(ValuePass(&self.value, board))
    }

    /// For each of `steps`, its *gap*: how far its logit is below the largest of theirs, times
    /// [`policy::GAP_ONE`].
    #[inline]
    pub fn gaps(&self, board: &Board, steps: u32) -> [u8; 20] {
        self.instructions.run(PolicyPass(&self.policy, board, steps))
    }
}

#[repr(align(64))]
struct Row<const N: usize>([[i8; WIDTH]; N]);

/// A row of so many vectors for each feature.
pub(super) struct Rows<const N: usize>(Box<[Row<N>; FEATURES]>);

impl<const N: usize> Rows<N> {
    /// Reads them from the start of `weights`, and gives the rest.
    pub fn read(weights: &[u8]) -> (Self, &[u8]) {
        let (rows, rest) = weights.split_at(FEATURES * N * WIDTH);
        let row =
            |row: &[u8]| Row(from_fn(|vector| row.as_chunks().0[vector].map(u8::cast_signed)));
        // They are too large for a thread's stack.
        let Ok(rows) = rows.chunks(N * WIDTH).map(row).collect::<Box<[_]>>().try_into() else {
            unreachable!("that many were made")
        };
        (Self(rows), rest)
    }

    #[inline(always)]
    pub fn sum<V: Vector>(&self, features: [usize; FOR_A_SHAPE]) -> [V; N] {
        let mut sums = [V::zero(); N];
        for feature in features {
            for (sum, weights) in sums.iter_mut().zip(&self.0[feature].0) {
                *sum = sum.plus(V::from_bytes(weights));
            }
        }
        sums
    }
}
