//! Corrects the order of moves on the standard board, by the mistakes that this search has made.

use crate::games::connect4::bitboard::bits::Bits;
use crate::games::connect4::bitboard::node::Node;

/// The numbers of empty cells at which it is used. Nearer the end it costs more than it spares, and
/// nearer the start a search has too few positions to learn from.
pub const USED_AT: std::ops::RangeInclusive<i32> = 14..=32;
const INDEX_BITS: u32 = 13;
const MAX_MERIT: i32 = 1 << 14;
/// What the greatest merit adds to a move's promise.
const WEIGHT: i32 = 20;
/// A lesson takes a merit this many 1024ths of the way to its bound, for each bit in the count of
/// nodes that were wasted.
const RATE: i32 = 20;

/// The merit of each kind of move.
pub struct History([i16; 1 << INDEX_BITS]);

impl Default for History {
    fn default() -> Self {
        Self([0; _])
    }
}

/// A move is of three kinds: by its cell alone, with the discs round it, and with the threats.
#[inline(always)]
fn kinds<B: Bits>(node: &Node<B>, place: u8) -> [usize; 3] {
    let word = |bits: B| bits.into() as u64;
    let around = |bits: B| word(bits) << 9 >> place & 0x07_0707;
    let discs = around(node.own) | around(node.filled) << 3 | 1 << 62;
    let threats = word(node.threats) | word(node.dangers) << 1 | 1 << 63;
    let own = usize::from(place % 64) | (node.left as usize & 1) << 6;
    let kind = |context: u64| {
        own ^ (context.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - INDEX_BITS)) as usize
    };
    [own, kind(discs), kind(threats)]
}

impl History {
    /// What to add to the promise of the move to the bit at `place`.
    #[inline(always)]
    pub fn of<B: Bits>(&self, node: &Node<B>, place: u8) -> i32 {
        let [a, b, c] = kinds(node, place);
        (i32::from(self.0[a]) + i32::from(self.0[b]) + i32::from(self.0[c])) * WEIGHT / MAX_MERIT
    }

    /// Learns that the move to `place` reached the goal, when those to the bits of `failed` had been
    /// tried first, for `wasted` nodes.
    #[inline(always)]
    pub fn learn<B: Bits>(&mut self, node: &Node<B>, place: u8, mut failed: u64, wasted: u64) {
        let rate = RATE * (1 + (wasted + 1).ilog2().cast_signed());
        let mut pull = |place: u8, bound: i32| {
            for kind in kinds(node, place) {
                let merit = i32::from(self.0[kind]);
                self.0[kind] = (merit + (((bound - merit) * rate) >> 10)) as i16;
            }
        };
        pull(place, MAX_MERIT);
        while failed != 0 {
            pull(failed.trailing_zeros() as u8, -MAX_MERIT);
            failed &= failed - 1;
        }
    }
}
