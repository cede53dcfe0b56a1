//! The network's value in floating point, and its gradient.

use agon_solver::games::zener::evaluation::features::{FEATURES, Features};
use agon_solver::games::zener::evaluation::value::{HEAD, HIDDEN, LANES, TWIN_LANES};

use crate::games::Lesson;
use crate::vectors::{add, dot, gate};

/// How many of the weights are in the features' rows.
pub const ROWS: usize = FEATURES * LANES;

/// Adds a lesson's gradient of the cross-entropy, and gives its squared error.
pub fn study(lesson: &Lesson, weights: &[f32], gradient: &mut [f32]) -> f32 {
    let (board, features) = (&lesson.board, Features::new(&lesson.board));
    let features: [_; 5] = std::array::from_fn(|shape| features.of(shape));
    let first = ROWS + HEAD * usize::from(board.is_responding());
    let rows = weights[..ROWS].as_chunks::<LANES>().0;
    let (hidden, rest) = weights[first..first + HEAD].split_at(LANES * HIDDEN);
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

    let (for_hidden, for_rest) = gradient[first..][..HEAD].split_at_mut(LANES * HIDDEN);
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
    let for_rows = gradient[..ROWS].as_chunks_mut::<LANES>().0;
    for (sums, features) in shapes.iter().zip(features) {
        let mut for_sums = for_lanes;
        gate(&mut for_sums[..TWIN_LANES], sums);
        features.iter().for_each(|it| add(&mut for_rows[*it], &for_sums, 1.0));
    }
    error * error
}
