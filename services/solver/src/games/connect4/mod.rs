//! Connect Four: an exact solver for boards of up to 128 bits, and estimates for the rest.
//!
//! A score is for the side to move: 0 for a draw, 1 for a win with the winner's last disc, 2 with
//! the last but one, and so on; and negative for a loss.

mod answer;
mod bitboard;
mod book;
mod chooser;
mod estimate;
mod exact;
mod transposition;

use agon_games::Duel;
use agon_games::connect4::{Position, Size};
use agon_proto::v1::{SolveRequest, SolveResponse, Start};
use tonic::Result;

pub use self::bitboard::bounds::Bounds;
pub use self::book::{Book, Entry};
pub use self::exact::prover::Prover;
use self::transposition::tables::Pooled;
pub use self::transposition::tables::Tables;
use crate::analysis::{Review, ReviewTask};
use crate::budget::Budget;
use crate::duel::{self, AlphaBetaChooser};
use crate::engine::{Detail, Engine, MoveChooser, Progress, Strength};

pub(crate) struct Connect4;

impl Engine for Connect4 {
    fn game(&self) -> &'static str {
        "connect4"
    }

    fn review(&self, task: &mut ReviewTask) -> Result<Review> {
        duel::review::<Position>(self, task)
    }

    fn nodes_to_grade(&self) -> u64 {
        3_000_000
    }

    fn retained_bytes(&self) -> u64 {
        transposition::tables::MOST_RETAINED_BYTES as u64
    }

    fn chooser(&self, strength: Strength, start: &Start) -> Result<Box<dyn MoveChooser>> {
        let alpha_beta = AlphaBetaChooser::<Position>::new(strength, start)?;
        Ok(match strength {
            Strength::Greedy => Box::new(alpha_beta),
            Strength::Best => Box::new(chooser::BestChooser(alpha_beta)),
        })
    }

    fn solve(
        &self,
        request: &SolveRequest,
        budget: &Budget,
        progress: Progress,
    ) -> Result<SolveResponse> {
        solve(request, Detail::Lines, budget, progress)
    }

    fn score(
        &self,
        request: &SolveRequest,
        budget: &Budget,
        progress: Progress,
    ) -> Result<SolveResponse> {
        solve(request, Detail::Scores, budget, progress)
    }
}

fn solve(
    request: &SolveRequest,
    detail: Detail,
    budget: &Budget,
    progress: Progress,
) -> Result<SolveResponse> {
    let position: Position = duel::position(request)?;
    Ok(if exact::prover::fits(position.size()) && position.verdict().is_none() {
        answer::solve(&position, request, detail, budget, progress)
    } else {
        duel::solve(&position, request, budget, progress)
    })
}

/// Private tables for one search, sized for its budget, up to 64 MiB.
fn tables_for(size: Size, budget: &Budget) -> Pooled<'static, Tables> {
    Tables::private(size, budget.table_bytes())
}
