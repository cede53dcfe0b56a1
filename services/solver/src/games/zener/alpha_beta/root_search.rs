//! Iterative deepening from the root, on one thread or several.

use std::cmp::Reverse;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::depth::depth_after;
use super::in_flight::InFlightPositions;
use super::search::{DECIDED, Node, Search, ThreadTables, WIN};
use super::table::TranspositionTable;
use super::tuning::*;
use crate::games::zener::evaluation::network::Network;
use crate::games::zener::limit::{Limit, NodeCounter};
use crate::games::zener::position::board::{Board, Step};
use crate::games::zener::position::history::{MatchHistory, RepetitionStack};

/// In moves.
const MAX_DEPTH: u32 = 100;

/// What to search.
#[derive(Clone, Copy)]
pub struct SearchTask<'a> {
    /// The position, in which the game is not over.
    pub board: &'a Board,
    /// The steps to choose from: at least one. The first is taken if all are worth the same.
    pub steps: &'a [Step],
    /// The match's earlier positions.
    pub history: &'a MatchHistory,
    /// Whether every step needs a score, and not only the best.
    pub each_move: bool,
    /// How many threads search. With one, the same sequence of tasks gives the same results.
    pub threads: usize,
    /// When to stop. Every step is looked at once whatever this says.
    pub limit: Limit<'a>,
}

impl<'a> SearchTask<'a> {
    /// The search for the best step alone, on one thread.
    pub fn new(
        board: &'a Board,
        steps: &'a [Step],
        history: &'a MatchHistory,
        limit: Limit<'a>,
    ) -> Self {
        Self { board, steps, history, each_move: false, threads: 1, limit }
    }
}

/// A step from the root, the play that is expected to follow, and its score.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variation {
    /// At least one.
    pub steps: Vec<Step>,
    /// For the side to move at the root.
    pub score: i32,
}

/// What a search has found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SearchResult {
    /// A line for each step, the best first. The others need `each_move` to mean anything.
    pub lines: Vec<Variation>,
    /// The depth in moves of the last round that was finished.
    pub depth: u32,
    /// How many positions were visited.
    pub nodes: u64,
}

impl SearchResult {
    /// The step to take.
    pub fn best(&self) -> Step {
        self.lines[0].steps[0]
    }

    /// The line that begins with a step, or else the best.
    pub(crate) fn line_of(&self, step: Option<Step>) -> &Variation {
        self.lines.iter().find(|line| Some(line.steps[0]) == step).unwrap_or(&self.lines[0])
    }
}

/// Called after each iteration, and says whether to go on. Either way it returns the number of
/// positions that it has visited itself, which count against the limit.
pub type Listener<'a> = &'a mut dyn FnMut(&SearchResult) -> ControlFlow<u64, u64>;

/// A search with its caches and transposition table, which it keeps from one task to the next.
pub struct RootSearch<'a> {
    own: ThreadTables<'a>,
    /// The same for each thread after the first.
    others: Vec<ThreadTables<'a>>,
    table: TranspositionTable,
}

impl<'n> RootSearch<'n> {
    /// A search with a transposition table of this size.
    pub fn new(network: &'n Network, table_bytes: usize) -> Self {
        let own = ThreadTables::new(network, table_bytes);
        Self { own, others: Vec::new(), table: TranspositionTable::new(table_bytes) }
    }

    /// Searches until the limit or the end of the game, or until the listener stops it.
    pub fn search(&mut self, task: SearchTask, listener: Listener) -> SearchResult {
        self.table.next_generation();
        let (table, done) = (&self.table, AtomicBool::new(false));
        let in_flight = (task.threads > 1).then(InFlightPositions::new);
        let in_flight = in_flight.as_ref();
        let run = |own: &mut ThreadTables<'n>, task: SearchTask, listener: Listener| {
            let (counter, mut repetitions) =
                (NodeCounter::new(Limit::nodes(u64::MAX)), RepetitionStack::new(task.history));
            repetitions.push(task.board.hash());
            let moves_left = task.history.moves_left;
            Search { own, table, in_flight, counter, repetitions, moves_left }
                .deepen(task, listener)
        };
        if task.threads <= 1 {
            return run(&mut self.own, task, listener);
        }
        self.others.resize_with(task.threads - 1, || self.own.clone());
        std::thread::scope(|scope| {
            // The others search the same tree, and help by what they leave in the table.
            let started = self.others.iter_mut().filter_map(|own| {
                let done = &done;
                let help = move || {
                    let is_late = &|| done.load(Relaxed) || (task.limit.is_late)();
                    let task = SearchTask { limit: Limit { nodes: u64::MAX, is_late }, ..task };
                    run(own, task, &mut |_| Continue(0))
                };
                std::thread::Builder::new().spawn_scoped(scope, help).ok()
            });
            let others: Vec<_> = started.collect();
            let mut result = run(&mut self.own, task, listener);
            done.store(true, Relaxed);
            for other in others.into_iter().filter_map(|other| other.join().ok()) {
                let nodes = result.nodes + other.nodes;
                let deeper = if other.depth > result.depth { other } else { result };
                result = SearchResult { nodes, ..deeper };
            }
            result
        })
    }
}

impl<'a> Search<'a, '_> {
    fn deepen(mut self, task: SearchTask<'a>, listener: Listener) -> SearchResult {
        let lines =
            task.steps.iter().map(|step| Variation { steps: vec![*step], score: 0 }).collect();
        let mut result = SearchResult { lines, depth: 0, nodes: 0 };
        let wanted = if task.each_move { task.steps.len() } else { 1 };
        // After the first round, each looks at a whole turn more.
        for depth in [1].into_iter().chain((2..=MAX_DEPTH).step_by(2)) {
            let tenths = if depth == 1 { 1 } else { MOVE * depth.cast_signed() };
            match task.each_move || depth == 1 {
                true => self.score_each(task.board, &mut result.lines, tenths),
                false => self.find_best(task.board, &mut result.lines, tenths),
            }
            for line in &mut result.lines[..wanted] {
                self.follow(task.board, &mut line.steps, depth as usize);
            }
            (result.nodes, self.counter.limit) = (self.counter.nodes, task.limit);
            if self.counter.is_spent {
                break;
            }
            result.depth = depth;
            let flow @ (Continue(nodes) | Break(nodes)) = listener(&result);
            self.counter.nodes += nodes;
            result.nodes = self.counter.nodes;
            // Reductions may have hidden a quicker end, so the search goes somewhat past it.
            let is_over =
                |line: &Variation| 3 * (WIN - line.score.abs()) / 2 <= depth.cast_signed();
            if flow.is_break() || result.lines[..wanted].iter().all(is_over) {
                break;
            }
        }
        result
    }

    /// Replaces all of a line after its first step with the best steps in the table.
    fn follow(&self, board: &Board, line: &mut Vec<Step>, most: usize) {
        line.truncate(1);
        let mut board = *board;
        while let Some(&last) = line.last().filter(|last| !board.is_escape(**last)) {
            board = board.after(last);
            let escape = crate::games::zener::position::squares::members(board.escapes()).next();
            let next = escape.or(self.table.get(board.hash()).map(|entry| entry.best));
            match next.filter(|step| board.steps() >> step & 1 == 1) {
                Some(step) if line.len() < most && !self.repetitions.contains(board.hash()) => {
                    line.push(step)
                }
                _ => break,
            }
        }
    }

    fn try_step(&mut self, board: &Board, step: Step, depth: i32, alpha: i32, beta: i32) -> i32 {
        if board.is_escape(step) {
            return WIN - 1;
        }
        let node = Node { board: &board.after(step), ply: 1 };
        self.score_for(board.side(), node, depth_after(board, depth), alpha, beta)
    }

    /// A step's score, looked for in wider and wider windows round a guess.
    fn aspiration_search(
        &mut self,
        board: &Board,
        step: Step,
        depth: i32,
        mut guess: i32,
    ) -> Option<i32> {
        let mut width = if depth < 6 * MOVE { 2 * WIN } else { WINDOW + guess.abs() / 8 };
        let (mut alpha, mut beta) = (guess - width, guess + width);
        loop {
            guess = self.try_step(board, step, depth, alpha.max(-WIN), beta.min(WIN));
            width = if guess.abs() > DECIDED { 2 * WIN } else { (2 * width).min(2 * WIN) };
            match guess {
                _ if self.counter.is_spent => return None,
                _ if guess <= alpha => alpha = guess - width,
                _ if guess >= beta => beta = guess + width,
                _ => return Some(guess),
            }
        }
    }

    /// Scores all of the steps at one depth, or leaves all as they were.
    fn score_each(&mut self, board: &Board, lines: &mut [Variation], depth: i32) {
        let again =
            |line: &Variation| self.aspiration_search(board, line.steps[0], depth, line.score);
        if let Some(scores) = lines.iter().map(again).collect::<Option<Vec<_>>>() {
            lines.iter_mut().zip(scores).for_each(|(line, score)| line.score = score);
            lines.sort_by_key(|line| Reverse(line.score));
        }
    }

    /// Brings the best step to the front. What it has done when it is stopped still counts.
    fn find_best(&mut self, board: &Board, lines: &mut [Variation], depth: i32) {
        let Some(score) = self.aspiration_search(board, lines[0].steps[0], depth, lines[0].score)
        else {
            return;
        };
        lines[0].score = score;
        for index in 1..lines.len() {
            let (step, alpha) = (lines[index].steps[0], lines[0].score);
            let reduction = ROOT_REDUCTION * i32::from(depth >= 6 * MOVE)
                + LATE_ROOT_REDUCTION * i32::from(depth >= 10 * MOVE && index >= 3);
            let mut score = self.try_step(board, step, depth - reduction, alpha, alpha + 1);
            if score > alpha && reduction > 0 {
                score = self.try_step(board, step, depth, alpha, alpha + 1);
            }
            if self.counter.is_spent {
                return;
            }
            if score > alpha {
                let exact = self.aspiration_search(board, step, depth, score).unwrap_or(score);
                if exact > alpha {
                    lines[index].score = exact;
                    lines[..=index].rotate_right(1);
                }
            }
        }
    }
}
