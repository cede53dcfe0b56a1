//! Zener: a search with a learned evaluation for play and estimates, and provers for certainty.
//!
//! A proven win scores 1000 less the number of moves to its end, for the side to move. An estimate
//! is that side's chance of winning less its chance of losing.

mod alpha_beta;
mod answer;
mod chooser;
pub mod evaluation;
mod greedy;
mod limit;
mod position;
mod proving;
mod queue;
mod valuation;

use agon_games::zener::Position;
use agon_proto::v1::{SolveRequest, SolveResponse, Start};
use tonic::Result;

pub use self::alpha_beta::root_search::{RootSearch, SearchResult, SearchTask, Variation};
pub use self::alpha_beta::search::{DECIDED, WIN};
pub use self::limit::Limit;
pub use self::position::board::{Board, Step};
pub use self::position::history::MatchHistory;
pub use self::position::squares::members;
pub use self::proving::proof_number::ProofNumberSearch;
pub use self::proving::proof_table::{Fact, MAX_MOVES};
pub use self::proving::proofs::{MAX_RACE, Proof};
pub use self::proving::prover::Prover;
pub use self::proving::survey::{Branch, Survey};
pub use self::valuation::{Assessment, Findings, lead, value_position};
use crate::analysis::{Review, ReviewTask};
use crate::budget::Budget;
use crate::duel::{self, AlphaBetaChooser};
use crate::engine::{Engine, MoveChooser, Progress, Strength};

pub(crate) struct Zener;

impl Engine for Zener {
    fn game(&self) -> &'static str {
        "zener"
    }

    fn review(&self, task: &mut ReviewTask) -> Result<Review> {
        duel::review::<Position>(self, task)
    }

    fn nodes_to_grade(&self) -> u64 {
        50_000
    }

    fn chooser(&self, strength: Strength, start: &Start) -> Result<Box<dyn MoveChooser>> {
        Ok(match strength {
            Strength::Greedy => Box::new(AlphaBetaChooser::<Position>::new(strength, start)?),
            Strength::Best => Box::new(chooser::BestChooser::new(start)?),
        })
    }

    fn solve(
        &self,
        request: &SolveRequest,
        budget: &Budget,
        progress: Progress,
    ) -> Result<SolveResponse> {
        answer::solve(request, budget, progress)
    }
}
