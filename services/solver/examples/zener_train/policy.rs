//! The network's policy in floating point, and its gradient.

use agon_solver::games::zener::evaluation::features::{FEATURES, Features};
use agon_solver::games::zener::evaluation::policy::{LANES, direction};
use agon_solver::games::zener::members;

use crate::games::Lesson;
use crate::vectors::{add, dot, gate};

/// How many of the weights are in the features' rows.
pub const ROWS: usize = FEATURES * LANES;
const HALF: usize = LANES / 2;

/// Adds a lesson's gradient of the cross-entropy, and gives that.
pub fn study(lesson: &Lesson, weights: &[f32], gradient: &mut [f32]) -> f32 {
    let Some(best) = lesson.best.map(usize::from) else { return 0.0 };
    let (board, features) = (&lesson.board, Features::new(&lesson.board));
    let features: [_; 5] = std::array::from_fn(|shape| features.of(shape));
    let (rows, for_rows) = (weights.as_chunks::<LANES>().0, gradient.as_chunks_mut::<LANES>().0);
    let steps = || members(board.parries(board.steps())).map(usize::from);

    let (mut shapes, mut whole) = ([[0.0; LANES]; 5], [0.0; HALF]);
    for (lanes, features) in shapes.iter_mut().zip(features) {
        features.iter().for_each(|it| add(lanes, &rows[*it], 1.0));
        whole.iter_mut().zip(&lanes[HALF..]).for_each(|(sum, lane)| *sum += lane.max(0.0));
    }
    for lanes in &mut shapes {
        lanes.iter_mut().zip(whole).for_each(|(lane, sum)| *lane -= sum);
        lanes.iter_mut().for_each(|lane| *lane = lane.max(0.0));
    }
    let (mut odds, row) = ([0.0; 20], |step| FEATURES + direction(board, step));
    for step in steps() {
        odds[step] = dot(&shapes[step / 4], &rows[row(step)]).clamp(-30.0, 30.0).exp();
    }
    let total: f32 = odds.iter().sum();

    let (mut for_shapes, mut for_whole) = ([[0.0; LANES]; 5], [0.0; LANES]);
    for step in steps() {
        let error = odds[step] / total - f32::from(step == best);
        add(&mut for_rows[row(step)], &shapes[step / 4], error);
        add(&mut for_shapes[step / 4], &rows[row(step)], error);
    }
    for (for_lanes, lanes) in for_shapes.iter_mut().zip(&shapes) {
        gate(for_lanes, lanes);
        for_whole[HALF..].iter_mut().zip(*for_lanes).for_each(|(sum, it)| *sum -= it);
    }
    for ((mut for_lanes, lanes), features) in for_shapes.into_iter().zip(&shapes).zip(features) {
        add(&mut for_lanes, &for_whole, 1.0);
        gate(&mut for_lanes, lanes);
        features.iter().for_each(|it| add(&mut for_rows[*it], &for_lanes, 1.0));
    }
    (total / odds[best]).ln()
}
