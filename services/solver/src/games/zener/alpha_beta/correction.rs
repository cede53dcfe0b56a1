//! Learns during a match where the evaluation errs, from how searches have differed from it in
//! positions with the same stacks, or with the same pieces in the same places.

use super::tuning::*;
use crate::games::zener::position::board::Board;

const INDEX_BITS: u32 = 15;
const MAX_ERROR: i32 = 1024;

/// For each part of a position, by its hash, a running measure of the error.
#[derive(Clone)]
pub(crate) struct Corrections(Box<[i16; 1 << INDEX_BITS]>);

impl Default for Corrections {
    fn default() -> Self {
        Self(Box::new([0; _]))
    }
}

impl Corrections {
    /// Each part's index and weight.
    #[inline(always)]
    fn parts(board: &Board) -> [(usize, i32); 8] {
        let turn = 2 * board.side() as u64 + u64::from(board.is_responding());
        let index = |kind: u64, part: u64| {
            let hash = (part << 2 | turn).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (hash >> (64 - INDEX_BITS) ^ kind << (INDEX_BITS - 3)) as usize
        };
        let twins = |shape: u64| (index(shape, board.twins(shape as usize)), TWINS_CORRECTION);
        let side = |side: u64| (index(5 + side, board.tops[side as usize]), SIDE_CORRECTION);
        let stacks = (index(7, board.stacks()), STACKS_CORRECTION);
        [twins(0), twins(1), twins(2), twins(3), twins(4), side(0), side(1), stacks]
    }

    /// What to add to the evaluation.
    #[inline(always)]
    pub fn of(&self, board: &Board) -> i32 {
        let parts = Self::parts(board).into_iter();
        parts.map(|(index, weight)| i32::from(self.0[index]) * weight).sum::<i32>() >> 11
    }

    /// Learns that a search of some depth gave `error` more than the corrected evaluation.
    #[inline]
    pub fn learn(&mut self, board: &Board, error: i32, depth: i32) {
        let change = (error * depth * CORRECTION_RATE / 2048).clamp(-MAX_CHANGE, MAX_CHANGE);
        for (index, _) in Self::parts(board) {
            let known = &mut self.0[index];
            *known += (change - i32::from(*known) * change.abs() / MAX_ERROR) as i16;
        }
    }
}
