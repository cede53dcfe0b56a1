//! Values a position by iterative deepening, and between iterations tries to prove wins and losses.

use std::ops::ControlFlow;

use super::alpha_beta::root_search::{RootSearch, SearchResult, SearchTask};
use super::evaluation::network::Network;
use super::position::board::{Board, Step};
use super::proving::proofs::{Proof, Proofs};

/// The least work for one try at a proof.
const FIRST_TRY: u64 = 256;
/// The score at which the odds are e to 1, fitted by the benchmark's `odds`. It is below the
/// network's own scale, since the network was trained on shallow searches, which convert a lead
/// less often.
const ODDS: f64 = 96.0;

/// What is known of a position, or of a step from it.
#[derive(Clone, Debug, PartialEq)]
pub enum Assessment {
    /// One side can force a win.
    Won(Proof),
    /// This step ends the match in a draw.
    Drawn(Step),
    /// Nothing is proven.
    Guessed {
        /// The mover's chance of winning less its chance of losing.
        lead: f64,
        /// The play that is expected.
        line: Vec<Step>,
    },
}

/// The best answer so far.
#[derive(Clone, Debug)]
pub struct Findings {
    /// The position's worth.
    pub position: Assessment,
    /// Each step's worth in the task's order, if the task asks for them.
    pub steps: Vec<Assessment>,
    /// The depth of the search's last round.
    pub depth: u32,
    /// How many positions were visited, in the search and the proofs.
    pub nodes: u64,
}

/// The position itself, or one of its steps.
struct Question {
    step: Option<Step>,
    proof: Option<Proof>,
}

struct Valuation<'a> {
    task: SearchTask<'a>,
    weak: bool,
    proofs: Proofs<'a>,
    questions: Vec<Question>,
}

/// Searches until everything is proven or the task's limit is reached, with tables of `bytes` in
/// all. With `weak`, it does not find how long a win takes.
pub fn value_position(
    task: SearchTask,
    weak: bool,
    bytes: usize,
    progress: &mut dyn FnMut(Findings),
) -> Findings {
    let steps = task.steps.iter().filter(|_| task.each_move).copied().map(Some);
    let questions = [None].into_iter().chain(steps).map(|step| Question { step, proof: None });
    let proofs = Proofs::new(task.board, task.history, bytes / 2, task.limit.is_late);
    let mut valuation = Valuation { task, weak, proofs, questions: questions.collect() };

    let mut searched = 0;
    let mut result = RootSearch::new(Network::embedded(), bytes / 2).search(task, &mut |result| {
        // The proofs get as much work as the round took.
        let before = valuation.proofs.nodes();
        valuation.work(result, (result.nodes - searched).max(FIRST_TRY), result.nodes);
        let spent = valuation.proofs.nodes() - before;
        searched = result.nodes + spent;
        if !valuation.open().any(|question| question.proof.is_none()) {
            return ControlFlow::Break(spent);
        }
        progress(valuation.findings(result, searched));
        ControlFlow::Continue(spent)
    });

    // The search has ended, at the limit or at the end of the game. The rest of the budget goes on
    // proofs.
    let mut share = result.nodes.max(FIRST_TRY);
    while valuation.open().next().is_some() && !task.limit.is_reached(result.nodes) {
        progress(valuation.findings(&result, result.nodes));
        let before = valuation.proofs.nodes();
        valuation.work(&result, share, result.nodes);
        match valuation.proofs.nodes() - before {
            0 => break,
            spent => (result.nodes, share) = (result.nodes + spent, share.saturating_mul(2)),
        }
    }
    valuation.findings(&result, result.nodes)
}

/// A search's score as the mover's chance of winning less its chance of losing.
pub fn lead(score: i32) -> f64 {
    (f64::from(score) / (2.0 * ODDS)).tanh()
}

impl Question {
    fn is_draw(&self, task: &SearchTask) -> bool {
        let draws = |next: Board| next.is_stalemate() || task.history.would_draw(&next);
        self.step.is_some_and(|step| !task.board.is_escape(step) && draws(task.board.after(step)))
    }

    fn is_open(&self, task: &SearchTask, weak: bool) -> bool {
        !self.is_draw(task) && !self.proof.as_ref().is_some_and(|proof| weak || proof.is_exact())
    }
}

impl Valuation<'_> {
    fn open(&self) -> impl Iterator<Item = &Question> {
        self.questions.iter().filter(|question| question.is_open(&self.task, self.weak))
    }

    /// Shares out `nodes` among the questions that might be answered, when `spent` are gone.
    fn work(&mut self, result: &SearchResult, nodes: u64, spent: u64) {
        let (task, weak) = (self.task, self.weak);
        let is_due = |question: &&mut Question| {
            let is_promising = Proofs::is_promising(result.line_of(question.step).score);
            question.is_open(&task, weak) && (question.proof.is_some() || is_promising)
        };
        let due: Vec<_> = self.questions.iter_mut().filter(is_due).collect();
        let nodes = nodes.min(task.limit.nodes.saturating_sub(spent));
        let end = self.proofs.nodes().saturating_add(nodes);
        for (left, Question { step, proof }) in (1..=due.len() as u64).rev().zip(due) {
            let share = (end - self.proofs.nodes()).div_ceil(left);
            match proof {
                Some(proof) => self.proofs.narrow(*step, proof, share),
                None => *proof = self.proofs.find(*step, result.line_of(*step).score, share),
            }
        }
    }

    /// What the steps' proofs show of a position that has none of its own.
    fn proof_from_steps(&self) -> Option<Proof> {
        let (position, steps) = self.questions.split_first()?;
        let proofs = || steps.iter().filter_map(|step| step.proof.as_ref());
        let are_all_proven = proofs().count() == steps.len();
        let wins = || proofs().filter(|proof| proof.winner == self.task.board.side());
        let (best, at_least) = match wins().min_by_key(|proof| proof.at_most) {
            _ if position.proof.is_some() => return None,
            Some(best) if are_all_proven => (best, wins().map(|proof| proof.at_least).min()?),
            Some(best) => (best, 1),
            None if are_all_proven => {
                let longest = proofs().map(|proof| proof.at_least).max()?;
                (proofs().max_by_key(|proof| proof.at_most)?, longest)
            }
            None => return None,
        };
        Some(Proof { at_least, ..best.clone() })
    }

    fn findings(&self, result: &SearchResult, nodes: u64) -> Findings {
        let assessment = |question: &Question| match (&question.proof, question.step) {
            (Some(proof), _) => Assessment::Won(proof.clone()),
            (_, Some(step)) if question.is_draw(&self.task) => Assessment::Drawn(step),
            _ => {
                let line = result.line_of(question.step);
                Assessment::Guessed { lead: lead(line.score), line: line.steps.clone() }
            }
        };
        let (position, steps) = (assessment(&self.questions[0]), &self.questions[1..]);
        Findings {
            position: self.proof_from_steps().map_or(position, Assessment::Won),
            steps: steps.iter().map(assessment).collect(),
            depth: result.depth,
            nodes,
        }
    }
}
