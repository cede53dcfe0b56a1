//! The bots' own `eval`s, brought to the scale of the solver's evaluation.

use agon_proto::v1::{Record, RecordedMove};
use agon_proto::values::number;

/// A move's `eval`, or for a mate an infinite one.
fn eval(made: &RecordedMove) -> Option<f64> {
    let value = |name| number(name, made.values.get(name)?);
    let mate =
        || value("mate").map(|moves| if moves > 0.0 { f64::INFINITY } else { f64::NEG_INFINITY });
    value("eval").or_else(mate)
}

/// The numbers of a seat's moves that have an eval, each with a height from 0 to 1. In a game for
/// two, as in the solver's graph, higher is better for the first seat.
pub fn line(record: &Record, seat: u32) -> Vec<(usize, f64)> {
    let own = (1..).zip(&record.moves).filter(|(_, made)| made.seat == seat);
    let evals: Vec<_> = own.filter_map(|(number, made)| Some((number, eval(made)?))).collect();
    let mut sizes: Vec<_> = evals.iter().map(|(_, eval)| eval.abs()).collect();
    sizes.retain(|size| *size > 0.0 && size.is_finite());
    sizes.sort_by(f64::total_cmp);
    // Each bot has its own units. A few huge scores for a win must not flatten all the others.
    let unit = sizes.last().filter(|most| **most > 1.0).map(|_| sizes[(sizes.len() - 1) / 2]);
    let sign = if record.players.len() == 2 && seat == 1 { -1.0 } else { 1.0 };
    let level = |eval: f64| unit.map_or(eval.clamp(-1.0, 1.0), |unit| (eval / unit / 4.0).tanh());
    evals.into_iter().map(|(number, eval)| (number, 0.5 + 0.5 * sign * level(eval))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evals_of_any_scale_fit_and_the_second_seats_are_turned_over() {
        let values = [
            ("eval", "0.5"),
            ("eval", "40"),
            ("eval", "-inf"),
            ("eval", "-1000000"),
            ("eval", "good"),
            ("mate", "3"),
        ];
        let made = |(at, (name, value)): (u32, (&str, &str))| RecordedMove {
            seat: at % 2,
            values: [(name.into(), value.into())].into(),
            ..RecordedMove::default()
        };
        let (players, moves) = (vec![String::new(); 2], (0..).zip(values).map(made).collect());
        let record = Record { players, moves, ..Record::default() };
        assert_eq!(line(&record, 0), [(1, 0.75), (3, 0.0)]);
        assert_eq!(line(&record, 1), [(2, 0.5 - 0.5 * 0.25_f64.tanh()), (4, 1.0), (6, 0.0)]);
    }
}
