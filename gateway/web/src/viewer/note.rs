//! The text beside a position: whose turn it is, and the details of the move that led to it.

use agon_proto::time::from_proto;
use agon_proto::v1::{GradedMove, Record, RecordedMove, SeatTurn, Step};
use agon_report::figures;
use askama::Template;

use super::{ViewerOptions, summary};
use crate::board::Scene;
use crate::games;
use crate::html::text;

#[derive(Template)]
#[template(path = "viewer/status.html")]
struct Status<'a> {
    /// The token of the seat to move, and its player.
    mover: Option<(String, &'a str)>,
    words: String,
}

/// `others` are the seats that move at once with the one whose turn it is.
pub fn status(scene: &Scene, others: &[SeatTurn]) -> askama::Result<String> {
    let Scene { game, record, number, .. } = *scene;
    let mover = scene.turn.filter(|_| others.is_empty());
    let mover = mover
        .and_then(|it| Some((games::token(game, it), record.players.get(it as usize)?.as_str())));
    let words = match (&mover, &record.outcome) {
        (Some(_), _) => games::prompt(scene.view),
        _ if scene.turn.is_some() && !others.is_empty() => {
            format!("{} move at once", figures::count(others.len() + 1, "seat"))
        }
        (None, Some(outcome)) if number == record.moves.len() => {
            summary(&record.players, Some(outcome))
        }
        (None, _) => format!("After {}", figures::count(number, "move")),
    };
    Status { mover, words }.render()
}

#[derive(Template)]
#[template(path = "viewer/note.html")]
pub struct Note<'a> {
    number: usize,
    text: &'a str,
    player: &'a str,
    time: String,
    /// The grade's name and the class of its badge.
    grade: Option<(&'static str, &'static str)>,
    remarks: Vec<String>,
    forfeit: Option<String>,
    /// Each with its heading, and whether it is open at first.
    exhibits: Vec<(&'static str, String, bool)>,
}

impl<'a> Note<'a> {
    /// The note on a move, which is numbered from 1.
    pub fn new(
        record: &'a Record,
        number: usize,
        before: Option<&Step>,
        options: &ViewerOptions,
    ) -> Self {
        let made = &record.moves[number - 1];
        let graded = options.analysis.and_then(|analysis| analysis.moves.get(number - 1));
        let is_opening = number <= record.opening_moves as usize;
        let request = match (&made.forfeit, &options.requests, before) {
            (Some(forfeit), ..) if !forfeit.request.is_empty() => Some(forfeit.request.clone()),
            (_, Some((is_own, write)), Some(step))
                if !is_opening && !made.drawn && is_own.get(made.seat as usize) == Some(&true) =>
            {
                write(record, number, step)
            }
            _ => None,
        };
        let exhibits = [
            ("What it wrote", made.forfeit.as_ref().map(|it| it.output.clone()), true),
            ("What it thought", Some(agon_report::values::line(&made.values)), true),
            ("Its stderr", Some(made.log.clone()), true),
            ("What it was sent", request, false),
        ];
        let exhibits = exhibits.into_iter().filter_map(|(heading, text, is_open)| {
            Some((heading, text.filter(|text| !text.trim().is_empty())?, is_open))
        });
        let grade = graded.map(GradedMove::grade).filter(|grade| !grade.name().is_empty());
        Self {
            number,
            text: &made.r#move,
            player: record.players.get(made.seat as usize).map_or("", String::as_str),
            time: match made.elapsed {
                _ if is_opening => "from the opening".into(),
                _ if made.drawn => "drawn at random".into(),
                elapsed => elapsed.map(from_proto).map(figures::time).unwrap_or_default(),
            },
            grade: grade
                .map(|it| (it.name(), if it.mark().is_empty() { "good" } else { it.name() })),
            remarks: remarks(number, made, graded, options),
            forfeit: made.forfeit.as_ref().map(|forfeit| {
                let message = forfeit.fault.as_ref().map_or("", |fault| &fault.message);
                format!("Forfeit: {}. {}", forfeit.kind().name(), text::sentence(message))
            }),
            exhibits: exhibits.collect(),
        }
    }
}

fn remarks(
    number: usize,
    made: &RecordedMove,
    graded: Option<&GradedMove>,
    options: &ViewerOptions,
) -> Vec<String> {
    let is_this = |it: Option<u32>| it == Some(number as u32);
    let remarks = [
        graded.map(GradedMove::verdict),
        graded.and_then(|it| it.bits).map(|bits| format!("It taught {bits:.1} bits.")),
        is_this(options.analysis.and_then(|it| it.losing_move))
            .then(|| "This move lost the game.".into()),
        is_this(options.analysis.and_then(|it| it.known_after))
            .then(|| "From here the secret could have been known.".into()),
        Some(text::sentence(&made.note)),
    ];
    remarks.into_iter().flatten().filter(|remark| !remark.is_empty()).collect()
}
