//! A long proof of how soon one side can force a win, from a position and after each of its moves.
//! It can be saved at any point, and resumed with a table of any size.

use std::io;
use std::path::Path;

use agon_games::Side;
use agon_games::zener::Position;

use super::proof_table::{Fact, Key, MAX_MOVES};
use super::prover::Prover;
use crate::checkpoint;
use crate::games::zener::limit::Limit;
use crate::games::zener::position::board::{Board, Step};
use crate::games::zener::position::history::MatchHistory;
use crate::games::zener::position::squares::members;

/// Begins a file. It must change when keys or entries do.
const FORMAT: [u8; 16] = *b"zener survey 1\n\0";
/// A file holds at most one in so many of the table's entries: those that took the most work.
const SAVED_PART: usize = 16;

/// What is proven of the position, or of one way to go on from it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    /// Steps that lead to mirror images of each other. There are none for the position itself.
    pub steps: Vec<Step>,
    /// Its lengths count from the position, so they include the step.
    pub fact: Fact,
    /// The positions that were visited for it.
    pub nodes: u64,
}

/// One attacker's proofs.
pub struct Survey {
    position: Position,
    prover: Prover<'static>,
    branches: Vec<Branch>,
}

impl Survey {
    /// A survey that has proven nothing yet, of a position in which the game is not over.
    pub fn new(position: &Position, attacker: Side, table_bytes: usize) -> Self {
        let mut prover = Prover::new(table_bytes, &MatchHistory::default(), Limit::nodes(0));
        (prover.attacker, prover.symmetric) = (attacker as usize, true);
        let board = Board::new(position);
        let key = |step| (!board.is_escape(step)).then(|| prover.key(&board.after(step)));
        let mut groups: Vec<Vec<Step>> = Vec::new();
        for step in members(board.steps()) {
            match groups.iter_mut().find(|group| key(group[0]) == key(step)) {
                Some(group) => group.push(step),
                None => groups.push(vec![step]),
            }
        }
        let branch = |steps| Branch { steps, fact: Fact::UNKNOWN, nodes: 0 };
        let branches = [Vec::new()].into_iter().chain(groups).map(branch).collect();
        Self { position: *position, prover, branches }
    }

    /// The position itself, and then its moves.
    pub fn branches(&self) -> &[Branch] {
        &self.branches
    }

    /// Takes the `wanted` branch that has had the least work one move further, or works at that
    /// for `nodes`. It gives that branch, or `None` if each is won or known for `most` moves.
    pub fn advance(
        &mut self,
        most: u8,
        wanted: impl Fn(&Branch) -> bool,
        nodes: u64,
    ) -> Option<&Branch> {
        let is_open =
            |it: &&mut Branch| it.fact.decides(most.min(MAX_MOVES)).is_none() && wanted(it);
        let branch = self.branches.iter_mut().filter(is_open).min_by_key(|it| it.nodes)?;
        let (board, moves) = (Board::new(&self.position), branch.fact.safe_for + 1);
        let before = self.prover.nodes();
        self.prover.extend(Limit::nodes(before.saturating_add(nodes)));
        let wins = match branch.steps.first() {
            Some(step) => self.prover.after(&board, *step, moves - 1).decides(moves - 1),
            None => self.prover.within(&board, moves).decides(moves),
        };
        // The table may know more by chance. Leaving that out makes every run's facts the same.
        match wins {
            Some(true) => branch.fact.won_in = moves,
            Some(false) => branch.fact.safe_for = moves,
            None => {}
        }
        branch.nodes += self.prover.nodes() - before;
        Some(branch)
    }

    /// Writes the branches and the costliest part of the table to a file.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        let mut words = self.heading().to_vec();
        words.extend(self.branches.iter().map(|Branch { fact, nodes, .. }| {
            let lengths = u128::from(fact.won_in) << 8 | u128::from(fact.safe_for);
            (lengths << 64 | u128::from(*nodes)).to_le_bytes()
        }));
        words.extend(self.prover.facts.costliest(SAVED_PART).map(u128::to_le_bytes));
        checkpoint::write(path, words.as_flattened())
    }

    /// Takes up the work that is saved in a file, if there is one.
    pub fn resume(&mut self, path: &Path) -> io::Result<()> {
        let Some(bytes) = checkpoint::read(path)? else { return Ok(()) };
        let words = bytes.as_chunks().0.strip_prefix(&self.heading());
        let parts = words.and_then(|words| words.split_at_checked(self.branches.len()));
        let (branches, entries) = parts.ok_or_else(|| {
            checkpoint::refusal(path, "it is for another position, side, rule set or version")
        })?;
        for (branch, word) in self.branches.iter_mut().zip(branches) {
            let [nodes @ .., safe_for, won_in, _, _, _, _, _, _] = *word;
            (branch.fact, branch.nodes) = (Fact { safe_for, won_in }, u64::from_le_bytes(nodes));
        }
        entries.iter().for_each(|word| self.prover.facts.restore(u128::from_le_bytes(*word)));
        Ok(())
    }

    /// All that a file's facts depend on.
    fn heading(&self) -> [[u8; 16]; 3] {
        let Key(key) = Key::plain(&Board::new(&self.position), self.prover.attacker);
        [FORMAT, key.to_le_bytes(), (self.position.rules() as u128).to_le_bytes()]
    }
}
