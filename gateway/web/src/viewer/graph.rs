//! The evaluation after each move: the solver's with the errors marked on it, and the bots' own.

use agon_proto::v1::{Analysis, Game, Record};
use agon_report::figures;
use askama::Template;

use super::own_evals;

#[derive(Template)]
#[template(path = "viewer/graph.html")]
pub struct Graph {
    caption: String,
    moves: usize,
    /// In a box that is `moves` wide and 100 high.
    points: String,
    /// Each bot that gave evals: its name, and its points in the same box.
    own: Vec<(String, String)>,
    cursor: String,
    errors: Vec<Error>,
}

struct Error {
    number: u32,
    x: String,
    y: String,
    name: &'static str,
    mark: &'static str,
}

impl Graph {
    /// `None` where there is neither an analysis nor an eval that the reader may see.
    pub fn new(
        record: &Record,
        analysis: Option<&Analysis>,
        game: &Game,
        shown: usize,
    ) -> Option<Self> {
        let (graded, moves) = (analysis.map_or(&[][..], |it| &it.moves), record.moves.len());
        let down = |evaluation: f64| 94.0 - 88.0 * evaluation;
        let point = |(number, evaluation)| format!("{number},{:.1} ", down(evaluation));
        let own = (0..).zip(&record.players).filter_map(|(seat, name)| {
            let points: String = own_evals::line(record, seat).into_iter().map(point).collect();
            (!points.is_empty()).then(|| (name.clone(), points))
        });
        let own: Vec<_> = own.collect();
        if graded.is_empty() && own.is_empty() {
            return None;
        }
        let values = graded.first().into_iter().chain(graded).map(|it| it.evaluation);
        let points = values.enumerate().map(point);
        let errors = graded.iter().filter(|graded| !graded.grade().mark().is_empty());
        let errors = errors.map(|graded| Error {
            number: graded.number,
            x: figures::length(graded.number.into(), moves as f64),
            y: figures::length(down(graded.evaluation).clamp(12.0, 88.0), 100.0),
            name: graded.grade().name(),
            mark: graded.grade().mark(),
        });
        let caption = match graded.iter().any(|graded| graded.bits.is_some()) {
            true => "How much of the secret could be known".into(),
            false if record.players.len() != 2 => "Higher is better for each bot".into(),
            false => format!("Higher is better for {}", game.seat_name(0)),
        };
        let cursor = figures::length(shown as f64, moves as f64);
        Some(Self {
            caption,
            moves,
            points: points.collect(),
            own,
            cursor,
            errors: errors.collect(),
        })
    }
}
