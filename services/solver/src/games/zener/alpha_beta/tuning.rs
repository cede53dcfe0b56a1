//! The search's constants, fitted by SPSA in self-play. Depths are in tenths of a move, margins in
//! the evaluation's units, and gaps in the policy's.

/// A move, on average.
pub(super) const MOVE: i32 = 10;
/// The depth that a response takes. A free move takes the rest of two moves.
pub(super) const RESPONSE: i32 = 3;

/// Up to this depth, a position is judged by its evaluation if that is far from the window.
pub(super) const FUTILE_DEPTH: i32 = 92;
/// How far above the window is far: this, and the next for each move of depth.
pub(super) const LEAD_MARGIN: i32 = 163;
pub(super) const LEAD_MARGIN_A_MOVE: i32 = 45;
/// How far below it is far, likewise, and the depth that such a position loses.
pub(super) const HOPE_MARGIN: i32 = 541;
pub(super) const HOPE_MARGIN_A_MOVE: i32 = 39;
pub(super) const HOPELESS_REDUCTION: i32 = 31;

/// Past that depth, a position whose evaluation is so far from the window is first probed: searched
/// to a part of its depth, in 64ths, less a constant, to see if it stays the next margin away.
pub(super) const PROBED_LEAD: i32 = 261;
pub(super) const PROBE_MARGIN_ABOVE: i32 = 88;
pub(super) const PROBED_DEFICIT: i32 = 371;
pub(super) const PROBE_MARGIN_BELOW: i32 = 192;
pub(super) const PROBE_PART: i32 = 44;
pub(super) const PROBE_REDUCTION: i32 = 39;

/// From this depth, a position with no best step in the table is searched so much less deep.
pub(super) const UNKNOWN_DEPTH: i32 = 25;
pub(super) const UNKNOWN_REDUCTION: i32 = 23;

/// A step with a larger gap is not tried: this, and the next for each 64 of depth.
pub(super) const MAX_GAP: i32 = 98;
pub(super) const MAX_GAP_FOR_DEPTH: i32 = 29;
/// So many steps are tried, and the next for each 4,096 of the depth squared.
pub(super) const STEPS_TRIED: i32 = 3;
pub(super) const MORE_STEPS_TRIED: i32 = 18;

/// The terms by which a later step is searched less deep. `late_reduction` has their scales.
pub(super) const REDUCTION: i32 = 5;
pub(super) const REDUCTION_OF_RESPONSE: i32 = 12;
pub(super) const RELIEF_FOR_DEPTH: i32 = 30;
pub(super) const REDUCTION_FOR_LATENESS: i32 = 55;
pub(super) const REDUCTION_FOR_GAP: i32 = 28;
pub(super) const DEEP_REDUCTION_FOR_GAP: i32 = 58;
pub(super) const REDUCTION_FOR_DEFICIT: i32 = 40;
pub(super) const DEEP_REDUCTION_FOR_DEFICIT: i32 = 57;
pub(super) const MAX_RELIEF: i32 = 22;
pub(super) const MAX_PENALTY: i32 = 68;

/// From this depth, steps are ordered by the evaluations after them too.
pub(super) const EVALUATED_DEPTH: i32 = 69;
/// In that order a unit of gap counts 128, and a unit of evaluation this.
pub(super) const ORDER_BY_EVALUATION: i32 = 223;

/// The weights of a position's parts in its correction, in 2,048ths, and how fast they learn.
pub(super) const STACKS_CORRECTION: i32 = 213;
pub(super) const SIDE_CORRECTION: i32 = 114;
pub(super) const TWINS_CORRECTION: i32 = 61;
pub(super) const CORRECTION_RATE: i32 = 14;
pub(super) const MAX_CHANGE: i32 = 406;

/// The half-width of the first aspiration window.
pub(super) const WINDOW: i32 = 116;
/// How much less deep the root's later steps are searched, and again those after the third.
pub(super) const ROOT_REDUCTION: i32 = 23;
pub(super) const LATE_ROOT_REDUCTION: i32 = 8;
