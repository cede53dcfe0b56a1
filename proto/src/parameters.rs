//! The numbers that a bot is given to play with. They end up in command lines and in engines'
//! options, so a value is only ever a number, and a name holds nothing that either would obey.

use std::collections::BTreeMap;

/// Numbers by name.
pub type Parameters = BTreeMap<String, f64>;

/// The most that one bot is given.
pub const MAX_PARAMETERS: usize = 256;
const MAX_NAME_BYTES: usize = 64;
/// Up to here, every whole number is exact.
const MAX_VALUE: f64 = 1e15;

/// Says what is wrong with a name, if anything is.
pub fn check_name(name: &str) -> Result<(), String> {
    let is_first = |it: char| it.is_ascii_alphanumeric() || it == '_';
    let is_sound = name.len() <= MAX_NAME_BYTES
        && name.starts_with(is_first)
        && !name.ends_with(' ')
        && name.chars().all(|it| is_first(it) || " .-[]".contains(it));
    is_sound.then_some(()).ok_or_else(|| {
        format!(
            "{:?} cannot name a parameter: use up to {MAX_NAME_BYTES} letters, digits, spaces and \
             signs of _.-[], and begin with a letter",
            name.chars().take(2 * MAX_NAME_BYTES).collect::<String>()
        )
    })
}

/// Says what is wrong with a parameter's value, if anything is.
pub fn check_value(name: &str, value: f64) -> Result<(), String> {
    let cause = || format!("{name} must be a number within {MAX_VALUE} of 0, not {value:e}");
    (value.abs() <= MAX_VALUE).then_some(()).ok_or_else(cause)
}

/// Says what is wrong with a bot's parameters, if anything is.
pub fn check(parameters: &Parameters) -> Result<(), String> {
    if parameters.len() > MAX_PARAMETERS {
        return Err(format!("a bot has at most {MAX_PARAMETERS} parameters"));
    }
    parameters.iter().try_for_each(|(name, value)| check_name(name).and(check_value(name, *value)))
}

/// A value as a bot reads it: with no exponent, and with no fraction where it is whole.
pub fn text(value: f64) -> String {
    (value + 0.0).to_string()
}

/// What stands for a parameter in a command.
pub fn placeholder(name: &str) -> String {
    format!("{{{name}}}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_a_shell_or_an_engine_would_obey_is_a_parameter() {
        let refused = |name: &str, value| check(&[(name.into(), value)].into()).is_err();
        assert!(!refused("Skill Level", -3.5) && !refused("history[2].max_bonus", 1e15));
        for name in ["", "-x", " a", "a ", "a\nquit", "a;b", "$(a)", "a}", "a,b", "a=b", "a/b"] {
            assert!(refused(name, 1.0), "{name:?}");
        }
        assert!([f64::NAN, f64::INFINITY, -2e15].into_iter().all(|value| refused("a", value)));
        assert_eq!(
            [-0.0, 3.0, 1e-7, -1e15].map(text),
            ["0", "3", "0.0000001", "-1000000000000000"]
        );
    }
}
