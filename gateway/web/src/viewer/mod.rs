//! The match viewer: a board with its moves, used by every page that shows a match.
//!
//! The server draws every position. The page shows one, and carries the others as [`FrameDeltas`],
//! from which `viewer.js` can show any without a request.

mod frame_deltas;
mod graph;
mod moves;
mod note;
mod own_evals;
mod positions;
mod result;

use agon_proto::v1::{Analysis, Game, Record, Step};
use agon_report::figures;
use askama::Template;
use graph::Graph;
use moves::Moves;
use note::Note;
use serde::Serialize;

use crate::board::Scene;
use crate::games;
pub use frame_deltas::{FrameDeltas, LineDictionary};
pub use positions::Positions;
pub use result::{MatchRow, summary};

/// Writes what was sent to the program that made a numbered move of a record, from the step before it.
pub type RequestWriter = fn(&Record, usize, &Step) -> Option<String>;

/// Where a visitor may make a move.
#[derive(Clone, Copy, Default)]
pub enum Offer<'a> {
    #[default]
    Nowhere,
    /// In the last position, for these seats.
    ToSeats(&'a [u32]),
    /// In any position, for whoever is to move.
    Everywhere,
}

/// How a page shows its match.
#[derive(Clone, Default)]
pub struct ViewerOptions<'a> {
    /// The number of moves to show at first. `None` for all.
    pub number: Option<usize>,
    pub analysis: Option<&'a Analysis>,
    pub offer: Offer<'a>,
    pub nearest: u32,
    /// Each seat's page, if it has one.
    pub links: Vec<Option<String>>,
    /// For each seat, whether it is a program of the visitor's, and how requests are written.
    pub requests: Option<(Vec<bool>, RequestWriter)>,
    /// Whether `?move=N` is the address of a move.
    pub has_addresses: bool,
    /// The page's own HTML, for above the moves and for below the players.
    pub beside: String,
    pub about: String,
}

#[derive(Template)]
#[template(path = "viewer/viewer.html")]
struct Viewer<'a> {
    record: &'a Record,
    options: &'a ViewerOptions<'a>,
    number: usize,
    last: usize,
    link: &'a str,
    board: String,
    status: String,
    note: String,
    seats: Vec<Seat<'a>>,
    result: String,
    moves: Moves<'a>,
    graph: Option<Graph>,
    frames: String,
}

struct Seat<'a> {
    name: &'a str,
    href: Option<&'a str>,
    token: String,
    role: String,
    score: String,
    has_won: bool,
    accuracy: Option<String>,
    errors: String,
}

#[derive(Default, Serialize)]
struct Frames<'a> {
    first: usize,
    /// The numbers of moves that fall inside a turn or are skipped, at which the viewer does not stop.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sealed: Vec<usize>,
    board: FrameDeltas,
    status: FrameDeltas,
    note: FrameDeltas,
    #[serde(skip_serializing_if = "Option::is_none")]
    lines: Option<Vec<&'a str>>,
}

/// The viewer's HTML. With `shared`, the frames' lines are added to that dictionary and left out of
/// the HTML.
pub fn render(
    game: &Game,
    record: &Record,
    positions: &Positions,
    options: &ViewerOptions,
    shared: Option<&mut LineDictionary>,
) -> askama::Result<String> {
    let (is_shared, mut own) = (shared.is_some(), LineDictionary::default());
    let lines = shared.unwrap_or(&mut own);
    let last = record.moves.len();
    let shown = record.end_of_turn(options.number.unwrap_or(last));
    let mut frames = Frames { first: positions.first, ..Frames::default() };
    let [mut board, mut status, mut note] = [const { String::new() }; 3];

    for (number, (step, drawing)) in (positions.first..).zip(&positions.steps) {
        if record.end_of_turn(number) != number || positions.skipped.contains(&number) {
            frames.sealed.push(number);
            [&mut frames.board, &mut frames.status, &mut frames.note]
                .into_iter()
                .for_each(FrameDeltas::repeat);
            continue;
        }
        let before = number.checked_sub(1).and_then(|it| positions.at(it)).map(|(step, _)| step);
        let graded = number.checked_sub(1).and_then(|it| options.analysis?.moves.get(it));
        let error = graded.filter(|graded| !graded.grade().mark().is_empty());
        let is_over = step.outcome.is_some() || number == last && record.outcome.is_some();
        let offered = match options.offer {
            _ if is_over => &[],
            Offer::ToSeats(seats) if number == last => step.legal_moves_of(seats),
            Offer::Everywhere => &step.legal_moves[..],
            _ => &[],
        };
        let scene = Scene {
            game,
            record,
            number,
            view: step.view.as_ref(),
            before: before.and_then(|step| step.view.as_ref()),
            drawing,
            // A position that came without its state does not say whose turn it is.
            turn: (!is_over && (!step.legal_moves.is_empty() || step.legal_moves_are_examples))
                .then_some(step.seat),
            offered,
            better: error.map_or("", |graded| &graded.better),
            nearest: options.nearest,
        };
        let mut noted = String::new();
        let turn_start = agon_proto::whole_turns(&record.moves[..number.saturating_sub(1)]).len();
        for number in turn_start + 1..=number {
            let before = positions.at(number - 1).map(|(step, _)| step);
            Note::new(record, number, before, options).render_into(&mut noted)?;
        }
        let frame = [games::draw(&scene)?, note::status(&scene, &step.others)?, noted];
        for (deltas, html) in
            [&mut frames.board, &mut frames.status, &mut frames.note].into_iter().zip(&frame)
        {
            deltas.push(html, lines);
        }
        if number == shown {
            [board, status, note] = frame;
        }
    }
    frames.lines = (!is_shared).then(|| lines.in_order());
    let frames = serde_json::to_string(&frames).map_err(askama::Error::custom)?;

    let link = if options.has_addresses { "?move=" } else { "#" };
    Viewer {
        record,
        options,
        number: shown,
        last,
        link,
        board,
        status,
        note,
        seats: (0..record.players.len())
            .map(|seat| Seat::new(seat, game, record, options))
            .collect(),
        result: summary(&record.players, record.outcome.as_ref()),
        moves: Moves::new(record, options.analysis, shown, link),
        graph: Graph::new(record, options.analysis, game, shown),
        // The JSON goes in a script element, which only these two sequences could close or keep
        // open.
        frames: frames.replace("</", "<\\/").replace("<!", "\\u003c!"),
    }
    .render()
}

impl Viewer<'_> {
    fn earlier(&self) -> usize {
        agon_proto::whole_turns(&self.record.moves[..self.number.saturating_sub(1)]).len()
    }

    fn later(&self) -> usize {
        self.last.min(self.number + 1)
    }
}

impl<'a> Seat<'a> {
    fn new(seat: usize, game: &Game, record: &'a Record, options: &'a ViewerOptions) -> Self {
        let outcome = record.outcome.as_ref();
        let result = outcome.and_then(|outcome| outcome.seats.get(seat));
        let accuracy = options.analysis.and_then(|analysis| analysis.seats.get(seat));
        Self {
            name: &record.players[seat],
            href: options.links.get(seat).and_then(Option::as_deref),
            token: games::token(game, seat as u32),
            role: game.seat_name(seat as u32),
            score: result.map(|result| figures::score(result.score)).unwrap_or_default(),
            has_won: outcome.is_some_and(|outcome| result::has_won(outcome, seat)),
            accuracy: accuracy.and_then(|it| it.percent).map(|it| format!("{it:.0}%")),
            errors: accuracy.map(figures::errors).unwrap_or_default(),
        }
    }
}
