//! Reads a sweep's `NAME=VALUES`: a list such as `2,3,5`, in which `0..1:0.25` is a range and its step.

use agon_proto::parameters::{check_name, check_value, text};

/// The most bots that a sweep makes of one.
pub const MAX_VALUES: usize = 1000;
const MAX_VALUE_BYTES: usize = 64;

#[derive(Clone, Debug)]
pub struct Sweep {
    pub name: String,
    pub values: Vec<String>,
}

pub fn parse(given: &str) -> Result<Sweep, String> {
    let (name, list) = given
        .split_once('=')
        .ok_or("write it as NAME=VALUES, such as depth=2,3,5 or depth=2..6")?;
    let (name, mut values) = (name.trim(), Vec::new());
    check_name(name)?;
    for item in list.split(',').map(str::trim).filter(|item| !item.is_empty()) {
        let is_range = |(first, _): &(&str, &str)| first.parse::<f64>().is_ok();
        let more = match item.split_once("..").filter(is_range) {
            Some((first, rest)) => range(name, first, rest)?,
            None => vec![word(item)?],
        };
        for value in more {
            if values.contains(&value) {
                return Err(format!("{value} is listed twice"));
            } else if values.len() == MAX_VALUES {
                return Err(format!("a sweep has at most {MAX_VALUES} values"));
            }
            values.push(value);
        }
    }
    if values.is_empty() {
        return Err(format!("{name} has no values"));
    }
    Ok(Sweep { name: name.into(), values })
}

/// A value goes into a command, where it must stay one word.
fn word(item: &str) -> Result<String, String> {
    let is_plain = item.chars().all(|it| it.is_ascii_alphanumeric() || "_.+-/".contains(it));
    (is_plain && item.len() <= MAX_VALUE_BYTES).then(|| item.into()).ok_or_else(|| {
        format!("a value has up to {MAX_VALUE_BYTES} letters, digits and signs of _.+-/")
    })
}

/// The values from `first` to the `LAST` or `LAST:STEP` in `rest`, but at most one too many.
fn range(name: &str, first: &str, rest: &str) -> Result<Vec<String>, String> {
    let (last, step) = rest.split_once(':').unwrap_or((rest, "1"));
    let form = "write a range as FIRST..LAST or FIRST..LAST:STEP, rising, such as 0..1:0.25";
    let [Ok(first), Ok(last), Ok(step)] = [first, last, step].map(|it| it.trim().parse::<f64>())
    else {
        return Err(form.into());
    };
    [first, last, step].into_iter().try_for_each(|number| check_value(name, number))?;
    if first > last || step <= 0.0 {
        return Err(form.into());
    }
    // Sums of tenths are not exact, so each value is cut to the decimals that were typed.
    let decimals = |number| text(number).split_once('.').map_or(0, |(_, digits)| digits.len());
    let decimals = decimals(first).max(decimals(step));
    let values =
        (0..=MAX_VALUES).map(|count| format!("{:.decimals$}", first + step * count as f64));
    let values = values.map_while(|value| value.parse().ok().filter(|value| *value <= last));
    values.map(|value| word(&text(value))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_and_ranges_give_the_values_as_they_would_be_typed() {
        let values = |text| parse(text).map(|sweep| sweep.values.join(" "));
        assert_eq!(values("w = -0.2..0.3:0.1, 7,").unwrap(), "-0.2 -0.1 0 0.1 0.2 0.3 7");
        assert_eq!(values("net=../a.nn,2..4").unwrap(), "../a.nn 2 3 4");
        for wrong in ["w", "w=", "w=1,1", "w=3..1", "w=1..2:0", "w=1..inf", "w=a b", "w=$(id)"] {
            assert!(values(wrong).is_err(), "{wrong}");
        }
    }
}
