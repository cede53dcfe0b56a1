//! The network's evaluation of a position.
//!
//! The first lanes of the rows are summed for each shape and rectified, since a piece and its twin
//! move in answer to each other. The other lanes are summed over the whole board and rectified. One
//! hidden layer follows: responses have their own.

use std::array::from_fn;

use super::features::{FEATURES, Features};
use super::network::{HEAD_ONE, MAX_EVALUATION, ONE, ROW_ONE, Rows};
use super::simd::{Kernel, Stored, Vector, WIDTH};
use crate::games::zener::position::board::Board;

/// The width of a feature's row.
pub const LANES: usize = 128;
/// How many of the lanes are rectified for each shape.
pub const TWIN_LANES: usize = 96;
/// The width of the hidden layer.
pub const HIDDEN: usize = WIDTH / 2;
/// How many weights follow the rows, for free moves and again for responses: the hidden layer's
/// unit by unit, its biases, the output's weights, and its bias.
pub const HEAD: usize = LANES * HIDDEN + 2 * HIDDEN + 1;
/// How many weights there are.
pub const WEIGHTS: usize = FEATURES * LANES + 2 * HEAD;
/// The number that stands for 1 in the hidden layer.
const HIDDEN_ONE: i32 = 256;
const VECTORS: usize = LANES / WIDTH;

struct Head {
    /// For each two lanes, each hidden unit's two weights.
    hidden: [Stored; LANES / 2],
    biases: [i32; HIDDEN],
    output: [i32; HIDDEN],
    bias: i32,
}

pub(super) struct Value {
    rows: Rows<VECTORS>,
    heads: [Head; 2],
}

impl Value {
    pub fn read(weights: &[u8]) -> Self {
        let (rows, heads) = Rows::read(weights);
        let head = |weights: &[u8]| {
            let after = |at: usize| i32::from(weights[LANES * HIDDEN + at].cast_signed());
            let hidden =
                |lane: usize, unit: usize| weights[unit * LANES + lane].cast_signed().into();
            Head {
                hidden: from_fn(|two| Stored(from_fn(|at| hidden(2 * two + at % 2, at / 2)))),
                biases: from_fn(|unit| after(unit) * ROW_ONE),
                output: from_fn(|unit| after(HIDDEN + unit)),
                bias: after(2 * HIDDEN) * HIDDEN_ONE,
            }
        };
        Self { rows, heads: from_fn(|index| head(&heads[index * HEAD..])) }
    }
}

pub(super) struct ValuePass<'a>(pub &'a Value, pub &'a Board);

impl Kernel for ValuePass<'_> {
    type Output = i32;

    #[inline(always)]
    fn run<V: Vector>(self) -> i32 {
        let Self(value, board) = self;
        let (features, mut lanes) = (Features::new(board), [V::zero(); VECTORS]);
        for shape in 0..5 {
            let sums = value.rows.sum::<V>(features.of(shape));
            for (vector, sum) in sums.into_iter().enumerate() {
                let sum = if vector < TWIN_LANES / WIDTH { sum.rectified() } else { sum };
                lanes[vector] = lanes[vector].plus(sum);
            }
        }
        let mut twos = [[0; WIDTH / 2]; VECTORS];
        for vector in 0..VECTORS {
            twos[vector] = lanes[vector].rectified().to_long();
        }
        // From memory a number is spread over a vector for nothing, and from a register slowly.
        let twos = std::hint::black_box(&twos);

        // There are several sums, so that no product waits for the one before.
        let (head, mut sums) =
            (&value.heads[usize::from(board.is_responding())], [V::zero(); VECTORS]);
        let twos = twos.as_flattened().as_chunks::<VECTORS>().0;
        for (twos, weights) in twos.iter().zip(head.hidden.as_chunks::<VECTORS>().0) {
            for ((sum, two), weights) in sums.iter_mut().zip(twos).zip(weights) {
                *sum = sum.plus_products(V::load(weights), V::from_long([*two; _]));
            }
        }
        let mut units = head.biases;
        for sum in sums {
            for (unit, part) in units.iter_mut().zip(sum.to_long()) {
                *unit = unit.wrapping_add(part);
            }
        }
        let mut score = head.bias;
        for (unit, weight) in units.into_iter().zip(head.output) {
            score += (unit >> (ROW_ONE * HEAD_ONE / HIDDEN_ONE).ilog2()).clamp(0, i16::MAX.into())
                * weight;
        }
        (score / (HIDDEN_ONE * HEAD_ONE / ONE)).clamp(-MAX_EVALUATION, MAX_EVALUATION)
    }
}
