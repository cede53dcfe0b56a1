//! A tuning run, for people.

use agon_proto::parameters::text;
use agon_proto::v1::Tournament;
use agon_report::figures::count;
use agon_report::tournament::{heading, state};
use agon_report::tuning::{is_at_bound, pairs, values};

use crate::ui::terminal::{plain, table};

/// The values so far, on one line.
pub fn live_line(names: &[String], values: &[f64]) -> String {
    let each = names.iter().zip(values).map(|(name, value)| format!("{name}={}", text(*value)));
    plain(&each.collect::<Vec<_>>().join(" "))
}

pub fn report(tournament: &Tournament) -> String {
    let mut table = table(&["Parameter ", "Value", "Start", "Min", "Max", " "]);
    for (parameter, value) in values(tournament) {
        let numbers = [value, parameter.start, parameter.min, parameter.max].map(text);
        let remark = if is_at_bound(parameter, value) { "at the end of its range" } else { "" };
        table.add_row([plain(&parameter.name)].into_iter().chain(numbers).chain([remark.into()]));
    }
    let (heading, pairs) = (plain(&heading(tournament)), count(pairs(tournament), "pair"));
    format!("{heading}: {pairs}, {}\n\n{}", state(tournament), table.trim_fmt())
}
