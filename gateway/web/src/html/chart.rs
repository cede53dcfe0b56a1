//! A chart of lines, which fits any width. Each line has a dash of its own as well as a colour.

use agon_report::figures;
use askama::Template;

const TICKS: f64 = 4.0;

/// One line. Its points are in order of x.
pub struct Series {
    pub name: String,
    pub href: Option<String>,
    pub points: Vec<(f64, f64)>,
}

#[derive(Template)]
#[template(path = "chart.html")]
pub struct Chart {
    label: &'static str,
    /// Each line, with its points in a box of 1,000 by 1,000.
    lines: Vec<(Series, String)>,
    /// The places and the words of the marks on each axis.
    x_ticks: Vec<(String, String)>,
    y_ticks: Vec<(String, String)>,
    bounds: Vec<(String, String)>,
}

/// Round numbers from `low` to `high`, and the decimals that they need.
fn ticks(low: f64, high: f64) -> (impl Iterator<Item = f64>, usize) {
    let rough = (high - low) / (TICKS + 1.0);
    let power = 10_f64.powf(rough.log10().floor());
    let steps = [1.0, 2.0, 5.0].into_iter().map(|it| it * power);
    let step = steps.into_iter().find(|step| *step >= rough).unwrap_or(10.0 * power);
    let ticks = (0..10).map(move |index| ((low / step).ceil() + f64::from(index)) * step);
    (ticks.filter(move |tick| *tick <= high), (-step.log10().floor()).max(0.0) as usize)
}

impl Chart {
    /// Games run along x from 0. `bounds` are levels to rule across it, with their names.
    /// `None` until some line has two points.
    pub fn new(label: &'static str, series: Vec<Series>, bounds: &[(f64, String)]) -> Option<Self> {
        Self::with_margin(label, series, bounds, 0.5)
    }

    /// The same for a quantity that is no gain or loss, with at least `margin` above and below it.
    pub fn of_quantity(label: &'static str, line: Series, margin: f64) -> Option<Self> {
        let mut chart = Self::with_margin(label, vec![line], &[], margin)?;
        chart.y_ticks.iter_mut().for_each(|(_, words)| words.retain(|sign| sign != '+'));
        Some(chart)
    }

    fn with_margin(
        label: &'static str,
        series: Vec<Series>,
        bounds: &[(f64, String)],
        margin: f64,
    ) -> Option<Self> {
        series.iter().find(|line| line.points.len() > 1)?;
        let points = || series.iter().flat_map(|line| &line.points);
        let right = points().map(|point| point.0).fold(1.0, f64::max);
        let levels = points().map(|point| point.1).chain(bounds.iter().map(|bound| bound.0));
        let (low, high) = levels.fold((f64::MAX, f64::MIN), |(a, b), y| (a.min(y), b.max(y)));
        let margin = ((high - low) * if bounds.is_empty() { 0.06 } else { 0.14 }).max(margin);
        let (low, high) = (low - margin, high + margin);
        let down = |y: f64| figures::length(high - y, high - low);

        let (across, _) = ticks(0.0, right);
        let across = across.filter(|x| x.fract() == 0.0 && *x <= 0.96 * right);
        let (up, decimals) = ticks(low, high);
        let drawn = |line: Series| {
            let point = |(x, y): &(f64, f64)| {
                format!("{:.1},{:.1} ", 1e3 * x / right, 1e3 * (high - y) / (high - low))
            };
            let points = line.points.iter().map(point).collect();
            (line, points)
        };
        Some(Self {
            label,
            x_ticks: across
                .map(|x| (figures::length(x, right), figures::grouped(x as u64)))
                .collect(),
            y_ticks: up.map(|y| (down(y), figures::signed(y, decimals))).collect(),
            bounds: bounds.iter().map(|(y, name)| (down(*y), name.clone())).collect(),
            lines: series.into_iter().map(drawn).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_within_the_range() {
        assert_eq!(ticks(-130.0, 310.0).0.collect::<Vec<_>>(), [-100.0, 0.0, 100.0, 200.0, 300.0]);
        let (small, decimals) = ticks(-0.6, 1.1);
        assert_eq!((small.collect::<Vec<_>>(), decimals), (vec![-0.5, 0.0, 0.5, 1.0], 1));
    }
}
