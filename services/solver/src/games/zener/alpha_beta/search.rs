//! Principal-variation search below the root. It reduces and prunes by guesses, so what it finds
//! is never called proven.

use std::ops::ControlFlow::{self, Break, Continue};

use super::correction::Corrections;
use super::depth::{depth_after, late_reduction, whole_moves};
use super::in_flight::InFlightPositions;
use super::table::{Entry, TranspositionTable};
use super::tuning::*;
use crate::games::zener::evaluation::evaluator::CachedEvaluator;
use crate::games::zener::evaluation::network::{MAX_EVALUATION, Network};
use crate::games::zener::limit::NodeCounter;
use crate::games::zener::position::board::{Board, Step};
use crate::games::zener::position::history::RepetitionStack;
use crate::games::zener::position::squares::members;
use crate::games::zener::queue::Queue;

/// The score of a game that is already won. Each move that it is away takes one off.
pub const WIN: i32 = 30_000;
/// Scores beyond this are wins, however far off.
pub const DECIDED: i32 = WIN - 1000;
pub(crate) const MAX_PLY: usize = 120;
const NO_STEP: Step = 31;

/// From this depth, a step that another thread is searching is put off until the others are done.
const SHARED_DEPTH: i32 = 5 * MOVE;

/// What a thread keeps to itself from one search to the next.
#[derive(Clone)]
pub(crate) struct ThreadTables<'n> {
    evaluator: CachedEvaluator<'n>,
    corrections: Corrections,
}

impl<'n> ThreadTables<'n> {
    pub fn new(network: &'n Network, table_bytes: usize) -> Self {
        let evaluator = CachedEvaluator::new(network, table_bytes);
        Self { evaluator, corrections: Corrections::default() }
    }
}

/// One thread's search.
pub(crate) struct Search<'a, 'n> {
    pub own: &'a mut ThreadTables<'n>,
    pub table: &'a TranspositionTable,
    /// Set where other threads are on the same task.
    pub in_flight: Option<&'a InFlightPositions>,
    pub counter: NodeCounter<'a>,
    pub repetitions: RepetitionStack,
    /// How many moves from the root the match is drawn.
    pub moves_left: usize,
}

/// A position to search.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub board: &'a Board,
    /// How many moves it is from the root.
    pub ply: usize,
}

impl Search<'_, '_> {
    /// A node's score for `side`, which may or may not be the one to move there.
    #[inline]
    pub fn score_for(&mut self, side: usize, node: Node, depth: i32, alpha: i32, beta: i32) -> i32 {
        match node.board.side() == side {
            true => self.score(node, depth, alpha, beta),
            false => -self.score(node, depth, -beta, -alpha),
        }
    }

    /// The score for the side to move, or a bound on it if it lies outside the window.
    #[inline]
    fn score(&mut self, node: Node, depth: i32, alpha: i32, beta: i32) -> i32 {
        let (board, ply) = (node.board, node.ply as i32);
        if self.counter.tick() {
            return 0;
        }
        if board.is_blockaded() {
            return ply - WIN;
        }
        if node.ply >= self.moves_left || self.repetitions.contains(board.hash()) {
            return 0;
        }
        if board.runners(board.side()) != 0 {
            if board.escapes() != 0 {
                return WIN - ply - 1;
            } else if board.is_responding() {
                return WIN - ply - 2;
            }
        }
        // A race is followed past the horizon for as long as a piece is about to escape.
        let threatened = board.runners(1 - board.side()) != 0;
        if depth <= 0 && !threatened || node.ply >= MAX_PLY {
            return self.evaluate(board);
        }
        // No win from here can be quicker than one that is already known, nor any loss.
        if alpha >= WIN - ply - 1 {
            return alpha;
        } else if beta <= ply + 1 - WIN {
            return beta;
        }
        self.expand(node, depth.max(1), alpha, beta)
    }

    #[inline(always)]
    fn evaluate(&mut self, board: &Board) -> i32 {
        self.own.evaluator.evaluate(board) + self.own.corrections.of(board)
    }

    #[inline(always)]
    fn evaluate_for(&mut self, side: usize, board: &Board) -> i32 {
        let evaluation = self.evaluate(board);
        if board.side() == side { evaluation } else { -evaluation }
    }

    fn expand(&mut self, node: Node, mut depth: i32, alpha: i32, beta: i32) -> i32 {
        let (board, ply, narrow) = (node.board, node.ply as i32, beta - alpha == 1);
        let legal = board.steps();
        let steps = board.parries(legal);
        if steps == 0 {
            return if legal == 0 { 0 } else { ply + 3 - WIN };
        }
        let entry = self.table.get(board.hash());
        let known = entry.map(|entry| (entry, from_root(entry.score.into(), ply)));
        if let Some((entry, score)) = known
            && narrow
            && (entry.depth >= whole_moves(depth)
                || score.abs() > DECIDED && (score > 0) == (score >= beta))
            && if score >= beta { entry.at_least } else { entry.at_most }
        {
            return score;
        }

        let threatened = board.runners(1 - board.side()) != 0;
        let may_prune = narrow && !threatened && beta.abs() < MAX_EVALUATION;
        let evaluation = may_prune.then(|| self.evaluate(board));
        if let Some(mut guess) = evaluation {
            if let Some((entry, score)) = known
                && if score > guess { entry.at_least } else { entry.at_most }
            {
                guess = score;
            }
            if guess.abs() < DECIDED {
                match self.judge_early(node, depth, guess, beta) {
                    Break(score) => return score,
                    Continue(left) => depth = left,
                }
            }
        }
        let first = entry.map(|entry| entry.best).filter(|step| steps >> step & 1 == 1);
        if first.is_none() && depth >= UNKNOWN_DEPTH {
            depth = (depth - UNKNOWN_REDUCTION).max(1);
        }

        self.repetitions.push(board.hash());
        let (score, best) = self.best_step(node, steps, first, depth, (alpha, beta), may_prune);
        self.repetitions.pop();
        if self.counter.is_spent {
            return score;
        }
        if let Some(evaluation) = evaluation
            && score.abs() < MAX_EVALUATION
            && (score >= beta) == (score > evaluation)
        {
            self.own.corrections.learn(board, score - evaluation, depth);
        }
        let entry = Entry {
            score: from_root(score, -ply) as i16,
            depth: whole_moves(depth),
            at_least: score > alpha,
            at_most: score < beta,
            best: best.or(first).unwrap_or(NO_STEP),
        };
        self.table.put(board.hash(), entry);
        score
    }

    /// The score of a position that is guessed to be far from a window just below `beta`, or else
    /// the depth that it deserves.
    #[inline(always)]
    fn judge_early(
        &mut self,
        node: Node,
        depth: i32,
        guess: i32,
        beta: i32,
    ) -> ControlFlow<i32, i32> {
        let lead = guess - beta;
        if depth <= FUTILE_DEPTH {
            let hope = HOPE_MARGIN + HOPE_MARGIN_A_MOVE * depth / MOVE;
            if lead >= LEAD_MARGIN + LEAD_MARGIN_A_MOVE * depth / MOVE {
                return Break((guess + beta) / 2);
            } else if -lead > hope {
                let left = depth - HOPELESS_REDUCTION;
                return if left > 0 { Continue(left) } else { Break(guess + hope) };
            }
        } else if lead >= PROBED_LEAD || -lead >= PROBED_DEFICIT {
            let margin = if lead > 0 { PROBE_MARGIN_ABOVE } else { -PROBE_MARGIN_BELOW };
            let shallow = (depth * PROBE_PART / 64 - PROBE_REDUCTION).max(1);
            let score = self.expand(node, shallow, beta + margin - 1, beta + margin);
            if (score >= beta + margin) == (lead > 0) {
                return Break(if score.abs() > DECIDED { score } else { score - margin });
            }
        }
        Continue(depth)
    }

    /// Tries `first` and then the rest of `steps`, or if it `may_prune` only the likely
    /// ones. Gives the best score, and its step if that beats `alpha`.
    #[inline(always)]
    fn best_step(
        &mut self,
        Node { board, ply }: Node,
        steps: u32,
        first: Option<Step>,
        depth: i32,
        (mut alpha, beta): (i32, i32),
        may_prune: bool,
    ) -> (i32, Option<Step>) {
        let in_flight = self.in_flight.filter(|_| depth >= SHARED_DEPTH);
        let most_steps = STEPS_TRIED + MORE_STEPS_TRIED * depth * depth / 4096;
        let max_gap = if may_prune { MAX_GAP + MAX_GAP_FOR_DEPTH * depth / 64 } else { i32::MAX };
        // A forced move costs no depth, as long as the line is short enough to end.
        let is_forced = steps.is_power_of_two();
        let is_free = is_forced && ply < MAX_PLY / 2 && depth >= 2 * MOVE;
        let below = if is_free { depth } else { depth_after(board, depth) };

        let (mut best, mut best_step) = (-WIN, None);
        let (mut queue, mut gaps) = (Queue::default(), [0; 20]);
        let (mut unqueued, mut put_off, mut numbers) = (steps, 0_u32, [0_u8; 20]);
        if let Some(step) = if is_forced { members(steps).next() } else { first } {
            queue.push(step, 0);
            unqueued ^= 1 << step;
        }
        for number in 0.. {
            // No step is passed over until one has been found that does not lose.
            let prunes = may_prune && best > -DECIDED;
            let mut fresh = None;
            if !prunes || number < most_steps {
                if queue.is_empty() && unqueued != 0 {
                    gaps = self.own.evaluator.gaps(board, steps);
                    let is_likely = |step: usize| i32::from(gaps[step]) <= max_gap;
                    let likely = (0..20).fold(0, |all, it| all | u32::from(is_likely(it)) << it);
                    let next =
                        if prunes || unqueued & likely != 0 { unqueued & likely } else { unqueued };
                    self.enqueue(&mut queue, board, next, &gaps, depth);
                    unqueued = if prunes { 0 } else { unqueued ^ next };
                }
                fresh = queue.pop();
            }
            let Some(step) = fresh.or_else(|| members(put_off).next()) else { break };
            match fresh {
                Some(_) => numbers[usize::from(step)] = number as u8,
                None => put_off ^= 1 << step,
            }
            let after = board.after(step);
            self.own.evaluator.prefetch(after.hash());
            if below > 0 {
                self.table.prefetch(after.hash());
            }
            let in_flight = in_flight.filter(|_| number > 0 && fresh.is_some());
            if in_flight.is_some_and(|in_flight| in_flight.enter(after.hash())) {
                put_off |= 1 << step;
                continue;
            }
            let (side, child) = (board.side(), Node { board: &after, ply: ply + 1 });
            let score = match numbers[usize::from(step)] {
                0 => self.score_for(side, child, below, alpha, beta),
                late => {
                    let mut reduction = 0;
                    if below > 0 {
                        let deficit = alpha - self.evaluate_for(side, &after);
                        let gap = gaps[usize::from(step)].into();
                        reduction = late_reduction(board, depth, late.into(), gap, deficit);
                    }
                    self.score_later(side, child, below, reduction, (alpha, beta))
                }
            };
            in_flight.inspect(|in_flight| in_flight.leave(after.hash()));
            if self.counter.is_spent {
                break;
            }
            best = best.max(score);
            if score > alpha {
                (alpha, best_step) = (score, Some(step));
            }
            if score >= beta {
                break;
            }
        }
        (best, best_step)
    }

    /// The score of a step after the first, for the side that makes it. It is searched less deep,
    /// and only to see if it beats `alpha`, until it has done that. A slight reduction stands.
    #[inline(always)]
    fn score_later(
        &mut self,
        side: usize,
        child: Node,
        depth: i32,
        reduction: i32,
        (alpha, beta): (i32, i32),
    ) -> i32 {
        let mut score = self.score_for(side, child, depth - reduction, alpha, alpha + 1);
        if score > alpha && reduction > MOVE / 3 {
            score = self.score_for(side, child, depth, alpha, alpha + 1);
        }
        if score > alpha && score < beta {
            score = self.score_for(side, child, depth, alpha, beta);
        }
        score
    }

    /// Orders steps by the policy, and where the depth repays it, by the
    /// evaluations of the positions after them, which are kept.
    #[inline(always)]
    fn enqueue(
        &mut self,
        queue: &mut Queue,
        board: &Board,
        steps: u32,
        gaps: &[u8; 20],
        depth: i32,
    ) {
        for step in members(steps) {
            let mut urgency = -128 * i32::from(gaps[usize::from(step)]);
            if depth >= EVALUATED_DEPTH {
                urgency +=
                    ORDER_BY_EVALUATION * self.evaluate_for(board.side(), &board.after(step));
            }
            queue.push(step, urgency);
        }
    }
}

/// The table counts a win's distance from its own position, and the search from the root.
#[inline]
fn from_root(score: i32, ply: i32) -> i32 {
    if score.abs() > DECIDED { score - score.signum() * ply } else { score }
}
