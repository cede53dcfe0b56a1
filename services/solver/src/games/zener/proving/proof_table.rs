//! The prover's hash table of bounds on a forced win. An entry holds its whole key, so there are no
//! collisions.

use crate::games::zener::position::board::{Board, GROUND};
use crate::hash::mix;
use crate::memory_hints::{ask_for_huge_pages, prefetch};

/// A table this large uses huge pages: a search that is given one will fill it.
const HUGE_TABLE_BYTES: usize = 128 << 20;
/// An entry's low bits hold the two lengths and the work, and the rest its key.
const DATA_BITS: u32 = 20;
/// No fact is about more moves than this.
pub const MAX_MOVES: u8 = 126;

/// Proven bounds on how soon the attacker can force a win.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fact {
    /// Not within this many moves.
    pub safe_for: u8,
    /// Within this many, if it is at most [`MAX_MOVES`].
    pub won_in: u8,
}

impl Fact {
    pub(crate) const UNKNOWN: Self = Self { safe_for: 0, won_in: MAX_MOVES + 1 };
    pub(crate) const NEVER: Self = Self { safe_for: MAX_MOVES, ..Self::UNKNOWN };

    /// Whether the attacker wins within `moves`, if this says.
    #[inline]
    pub fn decides(self, moves: u8) -> Option<bool> {
        (self.won_in <= moves || self.safe_for >= moves).then_some(self.won_in <= moves)
    }

    /// Whether the attacker is known to win.
    pub fn is_won(self) -> bool {
        self.won_in <= MAX_MOVES
    }

    /// Whether the length of the quickest win is known.
    pub fn is_exact(self) -> bool {
        self.is_won() && self.won_in <= self.safe_for + 1
    }

    #[inline]
    pub(crate) fn and(self, other: Self) -> Self {
        Self { safe_for: self.safe_for.max(other.safe_for), won_in: self.won_in.min(other.won_in) }
    }
}

/// A position and an attacker, in 108 bits.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Key(pub u128);

impl Key {
    #[inline]
    pub fn plain(board: &Board, attacker: usize) -> Self {
        Self(board.key() << 1 | attacker as u128)
    }

    /// A key that positions share if they are mirror images, or differ only in which shape is
    /// which. It is not to be kept beside plain ones.
    pub fn symmetric(board: &Board, attacker: usize) -> Self {
        const COLUMNS: u32 = 7 << 10 | 7;
        const LAST_COLUMNS: u32 = 4 << 10 | 4;
        let place = |piece: usize| {
            let (mut height, mut below) = (0, board.below(piece));
            while below < GROUND {
                (height, below) = (height + 1, board.below(below.into()));
            }
            height << 6 | u32::from(board.square(piece))
        };
        let mut twins: [u32; 5] = std::array::from_fn(|shape| {
            u32::from(board.named_shape() == Some(shape)) << 20
                | place(shape) << 10
                | place(shape + 5)
        });
        let image = twins.map(|twins| twins & !COLUMNS | (LAST_COLUMNS - (twins & COLUMNS)));
        twins = sorted(twins).min(sorted(image));
        let turn = 4 * attacker + 2 * board.side() + usize::from(board.is_responding());
        Self(twins.iter().fold(turn as u128, |key, twins| key << 21 | u128::from(*twins)))
    }
}

#[inline]
fn sorted(mut items: [u32; 5]) -> [u32; 5] {
    for (a, b) in [(0, 1), (3, 4), (2, 4), (2, 3), (0, 3), (0, 2), (1, 4), (1, 3), (1, 2)] {
        (items[a], items[b]) = (items[a].min(items[b]), items[a].max(items[b]));
    }
    items
}

/// A hash table in which the facts that took least work give way first.
pub(crate) struct ProofTable {
    entries: Vec<u128>,
    /// The first entry that begins a cache line, as each bucket of four then does.
    first: usize,
}

impl ProofTable {
    pub fn new(bytes: usize) -> Self {
        // Zeroed pages cost nothing until they are touched.
        let entries = vec![0; (bytes / 64).max(2) * 4];
        if bytes >= HUGE_TABLE_BYTES {
            ask_for_huge_pages(&entries);
        }
        Self { first: entries.as_ptr().addr().wrapping_neg() % 64 / 16, entries }
    }

    #[inline]
    fn bucket(&self, Key(key): Key) -> std::ops::Range<usize> {
        let (hash, buckets) =
            (mix(mix((key >> 64) as u64) ^ key as u64), self.entries.len() / 4 - 1);
        let first = self.first + 4 * ((u128::from(hash) * buckets as u128) >> 64) as usize;
        first..first + 4
    }

    /// Starts to fetch a key's bucket, so that several can be on their way at once.
    #[inline]
    pub fn prefetch(&self, key: Key) {
        prefetch(&self.entries[self.bucket(key).start]);
    }

    #[inline]
    pub fn get(&self, key: Key) -> Fact {
        let entry =
            self.entries[self.bucket(key)].iter().find(|entry| **entry >> DATA_BITS == key.0);
        entry.map_or(Fact::UNKNOWN, |entry| fact(*entry))
    }

    /// Keeps a fact that took `nodes` to find.
    #[inline]
    pub fn put(&mut self, key: Key, fact: Fact, nodes: u64) {
        let (fact, bucket) = (fact.and(self.get(key)), self.bucket(key));
        let is_own = |entry: u128| entry >> DATA_BITS == key.0;
        let entries = self.entries[bucket].iter_mut();
        if let Some(entry) = entries.min_by_key(|entry| (!is_own(**entry), work(**entry))) {
            let work = (nodes + 2).ilog2().max(if is_own(*entry) { work(*entry) } else { 0 });
            let data = work << 14 | u32::from(fact.won_in) << 7 | u32::from(fact.safe_for);
            *entry = key.0 << DATA_BITS | u128::from(data);
        }
    }

    /// The entries that took the most work, up to one in `part` of all that there is room for.
    pub fn costliest(&self, part: usize) -> impl Iterator<Item = u128> {
        let mut counts = [0; 64];
        self.entries.iter().for_each(|entry| counts[work(*entry) as usize] += 1);
        let fits = |least: &u32| {
            counts[*least as usize..].iter().sum::<usize>() <= self.entries.len() / part
        };
        let least = (1..64).find(fits).unwrap_or(64);
        self.entries.iter().copied().filter(move |entry| work(*entry) >= least)
    }

    /// Keeps an entry that `costliest` gave, from a table of any size.
    pub fn restore(&mut self, entry: u128) {
        self.put(Key(entry >> DATA_BITS), fact(entry), (1_u64 << work(entry)).saturating_sub(2));
    }
}

#[inline]
fn fact(entry: u128) -> Fact {
    Fact { safe_for: entry as u8 & 127, won_in: (entry >> 7) as u8 & 127 }
}

/// The logarithm of the nodes that an entry took. It is 0 only for an empty one.
#[inline]
fn work(entry: u128) -> u32 {
    (entry >> 14) as u32 & 63
}
