//! Refuses a tuning run that makes no sense, and fills in its defaults.

use std::collections::HashSet;

use agon_proto::parameters::{MAX_PARAMETERS, check_name, check_value};
use agon_proto::v1::{TuneSpec, TunedParameter};

/// The pairs of a run whose length is not given.
pub const DEFAULT_PAIRS: u32 = 1000;
/// The pairs between two updates, unless that is given.
pub const DEFAULT_BATCH: u32 = 8;
/// A batch is queued whole.
pub const MAX_BATCH: u32 = 1000;

/// By default a parameter is pushed by this share of its range.
const PUSH: f64 = 0.1;
/// By default `r_end` is this over the number of pairs, so that a run of any length can cross a
/// range, and a longer one ends more precisely.
const TRAVEL: f64 = 30.0;
/// A batch's steps are all taken from one point, so together they must stay small.
const MOST_RATE_PER_BATCH: f64 = 0.4;
const MOST_RATE: f64 = 0.05;

/// Says what is wrong with one parameter, if anything is. A gain of 0 is one that is not given.
pub fn check(parameter: &TunedParameter) -> Result<(), String> {
    let &TunedParameter { ref name, integer, start, min, max, c_end, r_end } = parameter;
    check_name(name)?;
    [start, min, max, c_end, r_end].into_iter().try_for_each(|it| check_value(name, it))?;
    Err(if min >= max || (max - min) * PUSH == 0.0 {
        format!("the min of {name} must be below its max, and {min} is not below {max}")
    } else if !(min..=max).contains(&start) {
        format!("{name} starts at {start}, which is outside its range of {min} to {max}")
    } else if integer && (min.fract() != 0.0 || max.fract() != 0.0) {
        format!("{name} is an int, so its min and max must be whole numbers")
    } else if c_end < 0.0 || r_end < 0.0 {
        format!("the c_end and r_end of {name} must be above 0")
    } else {
        return Ok(());
    })
}

/// Checks a run of so many `pairs`, and fills in what was left out.
pub fn resolve(spec: &mut TuneSpec, pairs: u32) -> Result<(), String> {
    let count = spec.parameters.len();
    if !(1..=MAX_PARAMETERS).contains(&count) {
        return Err(format!("a tuning run has from 1 to {MAX_PARAMETERS} parameters, not {count}"));
    }
    if spec.batch > MAX_BATCH {
        return Err(format!("a batch has at most {MAX_BATCH} pairs, not {}", spec.batch));
    }
    spec.batch = if spec.batch == 0 { DEFAULT_BATCH } else { spec.batch }.min(pairs);
    let most_rate = MOST_RATE.min(MOST_RATE_PER_BATCH / f64::from(spec.batch));
    let mut names = HashSet::new();
    for parameter in &mut spec.parameters {
        check(parameter)?;
        if !names.insert(parameter.name.clone()) {
            return Err(format!("two parameters are named {}", parameter.name));
        }
        if parameter.c_end == 0.0 {
            let least = if parameter.integer { super::LEAST_INTEGER_PUSH } else { 0.0 };
            parameter.c_end = ((parameter.max - parameter.min) * PUSH).max(least);
        }
        if parameter.r_end == 0.0 {
            parameter.r_end = (TRAVEL / f64::from(pairs)).min(most_rate);
        }
    }
    Ok(())
}
