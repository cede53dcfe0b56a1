//! Answers a Solve request: from the book, by exact search, and by estimate for what is left
//! unproven.

use agon_games::Duel;
use agon_games::connect4::{Column, Position};
use agon_proto::v1::{SolveRequest, SolveResponse, Value};

use super::bitboard::bounds::Bounds;
use super::book::{Book, Entry};
use super::exact::prover::Prover;
use super::transposition::tables::Tables;
use crate::budget::Budget;
use crate::duel::{self, Searchable};
use crate::engine::{Detail, Progress};

/// The part of a budget that goes to the exact search, in percent. The rest is for an estimate.
const EXACT_SHARE: u32 = 90;
/// Where only scores are wanted, a search this short is over before a report could be read.
const NODES_UNREPORTED: u64 = 1 << 12;

/// Values an unfinished position on a board that the exact search can hold.
pub fn solve(
    position: &Position,
    request: &SolveRequest,
    detail: Detail,
    budget: &Budget,
    progress: Progress,
) -> SolveResponse {
    // What a shared table happens to hold would make a search by nodes unrepeatable.
    let own_tables = budget.nodes.map(|_| super::tables_for(position.size(), budget));
    let tables = own_tables.as_deref().unwrap_or_else(|| Tables::shared(position.size()));
    let prover = Prover::within(tables, budget.threads, budget.share(EXACT_SHARE));
    let mut task = SolveTask { request, prover };

    let mut report = |bounds, nodes| {
        if detail == Detail::Lines || nodes >= NODES_UNREPORTED {
            let value = Some(value_of(position, bounds, request.weak, Vec::new()));
            progress(SolveResponse { value, nodes, ..SolveResponse::default() });
        }
    };
    let bounds = task.bounds(position, Bounds::UNKNOWN, &mut report);
    if request.each_move || request.whole_line {
        report(bounds, task.prover.nodes());
    }
    // Under a limit the line is found anyway, so that it leaves the rest the same budget.
    let is_limited = budget.nodes.is_some() || budget.time.is_some();
    let has_line = detail == Detail::Lines || is_limited;
    let line = if has_line { task.line(position, bounds) } else { Vec::new() };
    let value = value_of(position, bounds, request.weak, line);
    let of_move = |column| {
        let next = position.after(column);
        // No move is worth more than the position.
        let known = Bounds { lower: -bounds.upper, ..Bounds::UNKNOWN };
        let bounds = task.bounds(&next, known, &mut |_, _| {});
        let rest = if request.whole_line { task.line(&next, bounds) } else { Vec::new() };
        value_of(position, bounds.flipped(), request.weak, [vec![column], rest].concat())
    };
    let moves = position.moves().filter(|_| request.each_move).map(of_move).collect();

    let (depth, nodes) = ((position.size().cells() - position.discs()) as u32, task.prover.nodes());
    let answer =
        SolveResponse { value: Some(value), moves, depth, nodes, ..SolveResponse::default() };
    let is_whole = |value: &Value| value.proven && (!has_line || !value.line.is_empty());
    if answer.value.iter().chain(&answer.moves).all(is_whole) {
        return answer;
    }
    estimate(position, request, &budget.after(nodes), answer)
}

struct SolveTask<'a> {
    request: &'a SolveRequest,
    prover: Prover<'a>,
}

impl SolveTask<'_> {
    fn look_up(&self, position: &Position) -> Option<Entry> {
        (!self.request.no_book).then(|| Book::embedded().get(position))?
    }

    fn bounds(
        &mut self,
        position: &Position,
        known: Bounds,
        progress: &mut dyn FnMut(Bounds, u64),
    ) -> Bounds {
        match self.look_up(position) {
            Some(entry) => Bounds::exact(entry.score),
            None => self.prover.narrow(position, known, self.request.weak, progress),
        }
    }

    /// Play that attains the lower bound: one move, or to the end if that was asked for. It is
    /// empty where the bounds are too loose to recommend a move.
    fn line(&mut self, position: &Position, bounds: Bounds) -> Vec<Column> {
        let (mut position, mut score, mut line) = (position.clone(), bounds.lower, Vec::new());
        let known = bounds.is_settled(self.request.weak) || bounds.lower >= 0;
        while known && position.verdict().is_none() {
            let mut choices: Vec<Column> = position.moves().collect();
            choices.sort_by_key(|column| -position.promise(*column));
            let from_book = self.look_up(&position).map(|entry| entry.best);
            let Some(best) = from_book.or_else(|| self.prover.attain(&position, &choices, score))
            else {
                break;
            };
            line.push(best);
            if !self.request.whole_line || !bounds.is_settled(false) {
                break;
            }
            position.play(best);
            score = -score;
        }
        line
    }
}

/// Converts bounds on the score of the side to move into the API's `Value`.
fn value_of(position: &Position, bounds: Bounds, weak: bool, line: Vec<Column>) -> Value {
    let left = (position.size().cells() - position.discs()) as i32;
    let shown = |score: i32| f64::from(if weak { score.signum() } else { score });
    // The winner has the last move, and `score - 1` discs to spare.
    let length = |score: i32| {
        let most = left - 2 * (score.abs() - 1);
        (most - i32::from((most % 2 == 1) != (score > 0))).cast_unsigned()
    };
    let proven = bounds.is_settled(weak);
    Value {
        score: shown(0.clamp(bounds.lower, bounds.upper)),
        proven,
        line: line.iter().map(Column::to_string).collect(),
        moves_left: (proven && !weak && bounds.lower != 0).then(|| length(bounds.lower)),
        at_least: (!proven).then(|| shown(bounds.lower)),
        at_most: (!proven).then(|| shown(bounds.upper)),
    }
}

/// Fills the gaps of an exact answer by depth-limited search.
fn estimate(
    position: &Position,
    request: &SolveRequest,
    budget: &Budget,
    mut answer: SolveResponse,
) -> SolveResponse {
    let guessed = duel::solve(position, request, budget, &mut |_| {});
    let guesses = guessed.value.into_iter().chain(guessed.moves);
    for (value, guess) in answer.value.iter_mut().chain(&mut answer.moves).zip(guesses) {
        if guess.proven {
            *value = guess;
            continue;
        }
        if let Some((lower, upper)) = value.at_least.zip(value.at_most) {
            value.score = guess.score.clamp(lower, upper);
        }
        if value.line.is_empty() {
            value.line = guess.line;
        }
    }
    SolveResponse { depth: guessed.depth, nodes: answer.nodes + guessed.nodes, ..answer }
}
