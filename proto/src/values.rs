//! A bot's own values: what it says of a move besides the move, and how much of that is kept.

use std::collections::BTreeMap;

/// A move's values by name, each as JSON or as plain text.
pub type Values = BTreeMap<String, String>;

/// The most values that are kept with one move.
pub const MAX_VALUES: usize = 16;
/// The longest name of a value.
pub const MAX_NAME_BYTES: usize = 40;
/// The longest value.
pub const MAX_VALUE_BYTES: usize = 1 << 10;
/// The values that every engine has. They are kept before any other, and shown first.
pub const USUAL: [&str; 5] = ["eval", "mate", "depth", "nodes", "pv"];

/// Drops the values that pass a limit, and gives a warning for the bot's author if there were any.
pub fn trim(values: &mut Values) -> Option<String> {
    let given = values.len();
    values.retain(|name, value| name.len() <= MAX_NAME_BYTES && value.len() <= MAX_VALUE_BYTES);
    if values.len() > MAX_VALUES {
        let usual = USUAL.iter().filter(|name| values.contains_key(**name)).count();
        let mut room = 0..MAX_VALUES - usual;
        values.retain(|name, _| USUAL.contains(&name.as_str()) || room.next().is_some());
    }
    (values.len() < given).then(|| {
        format!(
            "some of its answer's values are not kept: a move has at most {MAX_VALUES}, each with a \
             name of up to {MAX_NAME_BYTES} bytes and a value of up to {MAX_VALUE_BYTES}"
        )
    })
}

/// The place of a value in a list: the usual ones first, and then by name.
pub fn order(name: &str) -> (usize, &str) {
    (USUAL.iter().position(|usual| *usual == name).unwrap_or(USUAL.len()), name)
}

/// The number that a value is, if it is one. It may be infinite. A line of play never is.
pub fn number(name: &str, value: &str) -> Option<f64> {
    value.trim().parse().ok().filter(|number: &f64| name != "pv" && !number.is_nan())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_values_are_the_last_to_be_dropped() {
        let names = (0..20).map(|number| format!("a{number:02}")).chain(USUAL.map(String::from));
        let mut values: Values = names.map(|name| (name, "1".into())).collect();
        assert!(trim(&mut values).is_some());
        assert_eq!(values.len(), MAX_VALUES);
        assert!(USUAL.iter().all(|name| values.contains_key(*name)));
        assert_eq!(trim(&mut values), None);
    }
}
