//! `builtin:best`, which keeps its tables and the match's history from move to move.

use std::ops::ControlFlow::{Break, Continue};

use agon_games::zener::{Move, Position};
use agon_games::{Duel, Notation};
use agon_proto::v1::{Start, Turn};
use rand_chacha::ChaCha8Rng;
use tonic::Result;

use super::alpha_beta::root_search::{RootSearch, SearchTask};
use super::evaluation::network::Network;
use super::limit::Limit;
use super::position::board::{Board, Step};
use super::position::history::MatchHistory;
use crate::budget::Budget;
use crate::duel::{self, Searchable};
use crate::engine::MoveChooser;

/// On a clock, a choice that has stood for this much depth is made after a part of its time.
const STEADY_DEPTH: u32 = 6;
const STEADY_PERCENT: u32 = 50;

/// One seat's player. The view decides what the position is; the moves only add its history.
pub(super) struct BestChooser {
    /// The position of the last turn, or the start.
    last: Position,
    history: MatchHistory,
    max_moves: Option<u32>,
    /// Made at the first search, whose budget says how large a table is worth having.
    root_search: Option<RootSearch<'static>>,
}

impl BestChooser {
    pub fn new(start: &Start) -> Result<Self> {
        let (last, limits) = (Position::from_options(&start.options)?, start.limits);
        let mut history =
            limits.and_then(|it| it.repetitions).map(MatchHistory::new).unwrap_or_default();
        history.visit(&Board::new(&last));
        let max_moves = limits.and_then(|it| it.max_moves).filter(|most| *most > 0);
        Ok(Self { last, history, max_moves, root_search: None })
    }

    fn follow(&mut self, turn: &Turn, position: Position) {
        for made in &turn.moves {
            if self.last.play_word(&made.r#move).is_err() || self.last.verdict().is_some() {
                break;
            }
            self.history.visit(&Board::new(&self.last));
        }
        if self.last != position {
            self.history.visit(&Board::new(&position));
            self.last = position;
        }
        if let Some(most) = self.max_moves {
            self.history.moves_left = most.saturating_sub(turn.number) as usize + 1;
        }
    }
}

impl MoveChooser for BestChooser {
    fn choose(&mut self, turn: &Turn, budget: &Budget, random: &mut ChaCha8Rng) -> Result<String> {
        let (position, choices) = duel::offer::<Position>(turn, random)?;
        self.follow(turn, position);
        if let [only] = choices[..] {
            return Ok(only.to_string());
        }
        let steps: Vec<Step> = choices.iter().map(|legal| legal.index() as Step).collect();
        let (board, nodes) = (Board::new(&position), budget.nodes.unwrap_or(u64::MAX));
        let limit = Limit { nodes, is_late: &|| budget.is_spent(0) };
        let task = SearchTask {
            threads: budget.threads,
            ..SearchTask::new(&board, &steps, &self.history, limit)
        };

        // Moving early saves time only under a clock.
        let saves = turn.clock_left.is_some() && budget.nodes.is_none();
        let (early, mut favourite, mut since) = (budget.share(STEADY_PERCENT), steps[0], 0);
        let new = || RootSearch::new(Network::embedded(), budget.table_bytes());
        let result = self.root_search.get_or_insert_with(new).search(task, &mut |result| {
            if result.best() != favourite {
                (favourite, since) = (result.best(), result.depth);
            }
            let is_steady = saves && result.depth >= since + STEADY_DEPTH;
            if is_steady && early.is_spent(0) { Break(0) } else { Continue(0) }
        });
        Ok(Move::with_index(result.best().into()).unwrap_or(choices[0]).to_string())
    }
}
