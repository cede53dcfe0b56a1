//! The network's guess at which step is best.
//!
//! The second half of each shape's lanes is rectified. The sum of those halves tells of the whole
//! board, and is taken from each shape's first half before that is rectified too. A step's logit is
//! the product of its shape's lanes and its direction's weights: responses have their own.

use super::features::{FEATURES, Features};
use super::network::{HEAD_ONE, ROW_ONE, Rows};
use super::simd::{Kernel, Stored, Vector, WIDTH};
use crate::games::zener::position::board::Board;

/// The width of a feature's row.
pub const LANES: usize = 2 * WIDTH;
/// How many weights there are: a row for each feature, and then for each [`direction`].
pub const WEIGHTS: usize = (FEATURES + 8) * LANES;
/// The gap between the logits of two steps, of which one is e times as likely to be best.
pub const GAP_ONE: i32 = 32;

/// A step's direction as its side sees it, from 4 on for a response.
#[inline(always)]
pub fn direction(board: &Board, step: usize) -> usize {
    4 * usize::from(board.is_responding()) + ((step % 4) ^ ((step / 2) & board.side()))
}

pub(super) struct Policy {
    rows: Rows<2>,
    directions: [[Stored; 2]; 8],
}

impl Policy {
    pub fn read(weights: &[u8]) -> Self {
        let (rows, rest) = Rows::read(weights);
        let vector =
            |at: usize| Stored(rest.as_chunks().0[at].map(|it: u8| it.cast_signed().into()));
        Self { rows, directions: std::array::from_fn(|at| [vector(2 * at), vector(2 * at + 1)]) }
    }
}

pub(super) struct PolicyPass<'a>(pub &'a Policy, pub &'a Board, pub u32);

impl Kernel for PolicyPass<'_> {
    type Output = [u8; 20];

    #[inline(always)]
    fn run<V: Vector>(self) -> [u8; 20] {
        let Self(policy, board, steps) = self;
        let (features, mut whole) = (Features::new(board), V::zero());
        let mut shapes = [[V::zero(); 2]; 5];
        for (shape, lanes) in shapes.iter_mut().enumerate() {
            let [own, shared] = policy.rows.sum::<V>(features.of(shape));
            *lanes = [own, shared.rectified()];
            whole = whole.plus(lanes[1]);
        }
        let mut logits = [0; 20];
        for (shape, [own, shared]) in shapes.into_iter().enumerate() {
            if steps >> (4 * shape) & 15 == 0 {
                continue;
            }
            let own = own.minus(whole).rectified();
            for (step, logit) in (4 * shape..).zip(&mut logits[4 * shape..][..4]) {
                let [first, second] = &policy.directions[direction(board, step)];
                let products = V::zero().plus_products(own, V::load(first));
                let products = products.plus_products(shared, V::load(second)).to_long();
                *logit =
                    products.into_iter().sum::<i32>() >> (ROW_ONE * HEAD_ONE / GAP_ONE).ilog2();
            }
        }
        let (mut best, mut gaps) = (i32::MIN / 2, [0; 20]);
        for (step, logit) in logits.iter_mut().enumerate() {
            *logit = if steps & 1 << step != 0 { *logit } else { i32::MIN / 2 };
            best = best.max(*logit);
        }
        for (gap, logit) in gaps.iter_mut().zip(logits) {
            *gap = (best - logit).min(255) as u8;
        }
        gaps
    }
}
