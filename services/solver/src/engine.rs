//! The traits that a built-in game implements: [`Engine`] to solve and grade, and [`MoveChooser`]
//! to play.

use agon_proto::v1::{SolveRequest, SolveResponse, Start, Turn};
use agon_runtime::{status, text};
use rand_chacha::ChaCha8Rng;
use tonic::Result;

use crate::analysis::{Review, ReviewTask};
use crate::budget::Budget;

/// How well a bot that looks at the game plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strength {
    /// It looks one move ahead.
    Greedy,
    /// It searches for as long as it may.
    Best,
}

/// How much of an answer its caller will read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// The scores alone, so the position's own line may be empty.
    Scores,
    /// The scores, and the play that attains them.
    Lines,
}

/// Receives a search's intermediate answers.
pub(crate) type Progress<'a> = &'a mut dyn FnMut(SolveResponse);

/// One game's search.
pub(crate) trait Engine: Sync {
    /// The game's name.
    fn game(&self) -> &'static str;

    /// A player for one seat of one match. It is made on an async thread, so this must be quick.
    fn chooser(&self, strength: Strength, start: &Start) -> Result<Box<dyn MoveChooser>>;

    /// Values a position, off the async threads. The service fills in `elapsed` and `done`.
    fn solve(
        &self,
        request: &SolveRequest,
        budget: &Budget,
        progress: Progress,
    ) -> Result<SolveResponse>;

    /// The same for [`Detail::Scores`].
    fn score(
        &self,
        request: &SolveRequest,
        budget: &Budget,
        progress: Progress,
    ) -> Result<SolveResponse> {
        self.solve(request, budget, progress)
    }

    /// Measures each move's loss in a match, off the async threads.
    fn review(&self, task: &mut ReviewTask) -> Result<Review>;

    /// The nodes that an analysis spends on each move, unless it is told otherwise.
    fn nodes_to_grade(&self) -> u64;

    /// The most memory that the game keeps between searches, in tables that they share or reuse.
    fn retained_bytes(&self) -> u64 {
        0
    }
}

/// A built-in bot in one seat of one match. It may keep state between turns.
pub(crate) trait MoveChooser: Send {
    /// Chooses a move, off the async threads. The turn has at least one legal move.
    fn choose(&mut self, turn: &Turn, budget: &Budget, random: &mut ChaCha8Rng) -> Result<String>;
}

/// Refuses any option that is not one of `known`.
pub(crate) fn check_options<'a>(
    given: impl IntoIterator<Item = &'a String>,
    known: &[&str],
) -> Result<()> {
    match given.into_iter().find(|name| !known.contains(&name.as_str())) {
        Some(name) => Err(status::invalid("options", text::unknown("option", name, known))),
        None => Ok(()),
    }
}
