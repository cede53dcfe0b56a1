//! The network behind caches, since a search meets most positions more than once.

use super::network::Network;
use crate::games::zener::position::board::Board;
use crate::memory_hints::prefetch;

/// Few enough to stay near the processor.
const MAX_EVALUATIONS: usize = 1 << 16;
/// An evaluation's low bits hold it, and the rest a part of the hash.
const VALUE_BITS: u32 = 13;

/// One thread's evaluations and gaps.
#[derive(Clone)]
pub(crate) struct CachedEvaluator<'a> {
    network: &'a Network,
    evaluations: Box<[i32]>,
    /// A part of the hash, and the gaps.
    gaps: Box<[(u32, [u8; 20])]>,
}

impl<'a> CachedEvaluator<'a> {
    /// Caches in proportion to a transposition table's size.
    pub fn new(network: &'a Network, table_bytes: usize) -> Self {
        let count = (table_bytes / 8).clamp(1 << 10, MAX_EVALUATIONS).next_power_of_two();
        Self {
            network,
            evaluations: vec![0; count].into(),
            gaps: vec![(0, [0; _]); count / 8].into(),
        }
    }

    /// The evaluation for the side to move.
    #[inline(always)]
    pub fn evaluate(&mut self, board: &Board) -> i32 {
        let (hash, spare) = (board.hash(), 32 - VALUE_BITS);
        let entry = &mut self.evaluations[place(hash, &self.evaluations)];
        let check = (hash >> 32) as i32;
        if (*entry ^ check) >> VALUE_BITS != 0 {
            let value = self.network.evaluate(board) & ((1 << VALUE_BITS) - 1);
            *entry = check >> VALUE_BITS << VALUE_BITS | value;
        }
        *entry << spare >> spare
    }

    /// [`Network::gaps`], where a position's `steps` are always the same.
    #[inline(always)]
    pub fn gaps(&mut self, board: &Board, steps: u32) -> [u8; 20] {
        let (hash, check) = (board.hash(), (board.hash() >> 32) as u32);
        let (kept, gaps) = &mut self.gaps[place(hash, &self.gaps)];
        if *kept != check {
            (*kept, *gaps) = (check, self.network.gaps(board, steps));
        }
        *gaps
    }

    /// Starts to fetch what is kept of a position.
    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(&self.evaluations[place(hash, &self.evaluations)]);
        prefetch(&self.gaps[place(hash, &self.gaps)]);
    }
}

#[inline(always)]
fn place<T>(hash: u64, cache: &[T]) -> usize {
    hash as usize & (cache.len() - 1)
}
