//! A tuning run: each parameter's value, and a chart of how it got there.

use agon_proto::parameters::text;
use agon_proto::v1::{Moment, Tournament, TunedParameter};
use agon_report::{figures, tuning, values};
use askama::Template;

use crate::html::chart::{Chart, Series};
use crate::http::error::Result;
use crate::http::visitor::Visitor;

/// The most points in all the charts together, since the page is sent again as it changes.
const MAX_POINTS: usize = 8192;

#[derive(Template)]
#[template(path = "tournament/tuning.html")]
pub struct TuningPanel {
    pairs: String,
    parameters: Vec<ParameterRow>,
}

struct ParameterRow {
    name: String,
    value: String,
    terms: String,
    is_at_bound: bool,
    chart: Option<Chart>,
}

impl TuningPanel {
    /// `None` for a tournament of any other format.
    pub async fn fetch(visitor: &Visitor, tournament: &Tournament) -> Result<Option<Self>> {
        let tuned = tuning::values(tournament);
        if tuned.is_empty() {
            return Ok(None);
        }
        let moments = visitor.history(&tournament.id, Vec::new()).await?;
        let stride = (moments.len() * tuned.len()).div_ceil(MAX_POINTS).max(1);
        let earlier = moments.iter().take(moments.len().saturating_sub(1)).step_by(stride);
        let moments: Vec<_> = earlier.chain(moments.last()).collect();
        let row = |(index, (parameter, value)): (usize, (&TunedParameter, f64))| {
            let point = |it: &&Moment| Some((it.games as f64, *it.parameters.get(index)?));
            let (name, points) =
                (parameter.name.clone(), moments.iter().filter_map(point).collect());
            let line = Series { name: name.clone(), href: None, points };
            let TunedParameter { start, min, max, c_end, r_end, .. } = *parameter;
            let [start, min, max, c, r] = [start, min, max, c_end, r_end].map(values::figure);
            ParameterRow {
                name,
                value: text(value),
                terms: format!("From {start}, within {min} to {max}. c_end {c}, r_end {r}"),
                is_at_bound: tuning::is_at_bound(parameter, value),
                chart: Chart::of_quantity("Its value, by games played", line, c_end / 10.0),
            }
        };
        let pairs = figures::count(tuning::pairs(tournament), "pair");
        Ok(Some(Self { pairs, parameters: tuned.into_iter().enumerate().map(row).collect() }))
    }
}
