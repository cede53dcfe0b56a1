//! How deep a step is searched, in tenths of a move.

use super::tuning::*;
use crate::games::zener::position::board::Board;

/// The depth that is left after a step from this position.
#[inline(always)]
pub(super) fn depth_after(board: &Board, depth: i32) -> i32 {
    depth - if board.is_responding() { RESPONSE } else { 2 * MOVE - RESPONSE }
}

/// How much less deep to search a step that has `before` others ahead of it, and whose evaluation
/// falls short of the window by `deficit`.
#[inline(always)]
pub(super) fn late_reduction(
    board: &Board,
    depth: i32,
    before: i32,
    gap: i32,
    deficit: i32,
) -> i32 {
    let deep = log(depth / 16 + 1);
    let for_lateness = deep * (log(before + 1) * REDUCTION_FOR_LATENESS - 64 * RELIEF_FOR_DEPTH);
    let for_gap = gap * (16 * REDUCTION_FOR_GAP + deep * DEEP_REDUCTION_FOR_GAP / 4);
    let for_deficit = deficit * (128 * REDUCTION_FOR_DEFICIT + deep * DEEP_REDUCTION_FOR_DEFICIT);
    let reduction = REDUCTION
        + i32::from(board.is_responding()) * REDUCTION_OF_RESPONSE
        + ((for_lateness + for_gap) >> 11)
        + (for_deficit >> 15).clamp(-MAX_RELIEF, MAX_PENALTY);
    reduction.max(0)
}

/// A depth as the table keeps it.
#[inline(always)]
pub(super) fn whole_moves(depth: i32) -> u8 {
    ((depth + MOVE - 1) / MOVE) as u8
}

/// Sixteen times the logarithm to base 2, by straight lines between the powers of two.
#[inline]
fn log(number: i32) -> i32 {
    let whole = number.ilog2().cast_signed();
    16 * whole + ((16 * number) >> whole) - 16
}
