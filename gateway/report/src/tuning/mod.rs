//! A tuning run's parameters: the file that lists them, and where they have got to.

mod file;

use agon_proto::v1::{Tournament, TunedParameter};
use serde_json::{Map, Value};

pub use self::file::{parse, read};
use crate::json::number;

/// Each parameter with its value so far. There are none unless the tournament is a tuning run.
pub fn values(tournament: &Tournament) -> Vec<(&TunedParameter, f64)> {
    let tune = tournament.spec.iter().flat_map(|spec| &spec.tune);
    let status = tournament.progress.iter().flat_map(|progress| &progress.tune);
    tune.flat_map(|it| &it.parameters).zip(status.flat_map(|it| &it.values).copied()).collect()
}

/// The value that a bot gets for a parameter's start, which may be a fraction even for an int.
pub fn start(parameter: &TunedParameter) -> f64 {
    if parameter.integer { parameter.start.round() } else { parameter.start }
}

/// The pairs that those values were learned from.
pub fn pairs(tournament: &Tournament) -> u32 {
    let status = tournament.progress.as_ref().and_then(|progress| progress.tune.as_ref());
    status.map_or(0, |status| status.pairs)
}

/// Each value by its name, in the file's order.
pub fn json(tournament: &Tournament) -> Map<String, Value> {
    values(tournament).into_iter().map(|(it, value)| (it.name.clone(), number(value))).collect()
}

/// Whether a value has come to an end of its range, so that a better one may lie beyond.
pub fn is_at_bound(parameter: &TunedParameter, value: f64) -> bool {
    let near = (parameter.max - parameter.min) / 50.0;
    value != parameter.start && (value - parameter.min).min(parameter.max - value) <= near
}
