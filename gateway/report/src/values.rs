//! A bot's own values, for people and as JSON.

use agon_proto::values::{Values, order};
use serde_json::{Map, Value};

/// Each value by its name, the usual ones first.
pub fn json(values: &Values) -> Map<String, Value> {
    let mut values: Vec<_> = values.iter().collect();
    values.sort_by_key(|(name, _)| order(name));
    let read = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| text.into());
    values.into_iter().map(|(name, text)| (name.clone(), read(text))).collect()
}

/// Such as `eval 0.25, depth 6, pv 4 4 3`. It is still a bot's own text.
pub fn line(values: &Values) -> String {
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let shown = |(name, value): (String, Value)| match value {
        Value::Array(items) => {
            format!("{name} {}", Vec::from_iter(items.iter().map(word)).join(" "))
        }
        value => format!("{name} {}", word(&value)),
    };
    json(values).into_iter().map(shown).collect::<Vec<_>>().join(", ")
}

/// A number to about four figures, such as `0.01234`, `−6.5` or `1,234,568`.
pub fn figure(number: f64) -> String {
    let (sign, size) = (if number < 0.0 { "−" } else { "" }, number.abs());
    let digits = match size {
        0.0 => "0".into(),
        1e-6..1e3 => {
            let decimals = (3.0 - size.log10().floor()) as usize;
            format!("{size:.decimals$}").trim_end_matches('0').trim_end_matches('.').into()
        }
        1e3..1e15 => crate::figures::grouped(size.round() as u64),
        _ => format!("{size:.3e}"),
    };
    format!("{sign}{digits}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_shown_with_the_usual_ones_first() {
        let values = [("book", "true"), ("pv", "[4,\"a1\"]"), ("eval", "-0.5"), ("say", "hi {")];
        let values = values.map(|(name, value)| (name.into(), value.into())).into();
        assert_eq!(line(&values), "eval -0.5, pv 4 a1, book true, say hi {");
        assert_eq!(
            [0.0, 0.012_344, -6.5, 100.0, 999.99, 1_234_567.8, 1e300].map(figure),
            ["0", "0.01234", "−6.5", "100", "1000", "1,234,568", "1.000e300"]
        );
    }
}
