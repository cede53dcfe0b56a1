//! The transposition table. Threads share it without locks: an entry is one word, so none is ever
//! half written.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::games::zener::position::board::Step;
use crate::memory_hints::prefetch;

/// What a search found at a position.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub score: i16,
    /// In moves, from 1 to 127.
    pub depth: u8,
    /// Whether the true score is at least `score`.
    pub at_least: bool,
    /// Whether it is at most `score`.
    pub at_most: bool,
    /// The best step, or a number from 20 to 31 if none is known.
    pub best: Step,
}

type Bucket = [AtomicU64; 4];

/// A hash table in which shallow and old entries give way first.
pub(crate) struct TranspositionTable {
    buckets: Box<[Bucket]>,
    /// Counts searches, from 0 to 3 and round again.
    age: u64,
}

impl TranspositionTable {
    pub fn new(bytes: usize) -> Self {
        let count = (bytes / size_of::<Bucket>()).max(1);
        // SAFETY: an `AtomicU64` of zero bytes is a valid one. Writing the zeros would touch
        // every page, which a short search would pay for.
        #[allow(unsafe_code)]
        let buckets = unsafe { Box::new_zeroed_slice(count).assume_init() };
        Self { buckets, age: 0 }
    }

    /// Marks all that is here as old.
    pub fn next_generation(&mut self) {
        self.age = (self.age + 1) % 4;
    }

    #[inline]
    fn bucket(&self, hash: u64) -> &Bucket {
        &self.buckets[(((hash & 0xffff_ffff) * self.buckets.len() as u64) >> 32) as usize]
    }

    /// Starts to fetch an entry, which another thread may have been the last to touch.
    #[inline]
    pub fn prefetch(&self, hash: u64) {
        prefetch(self.bucket(hash));
    }

    #[inline]
    pub fn get(&self, hash: u64) -> Option<Entry> {
        let mut words = self.bucket(hash).iter().map(|word| word.load(Relaxed));
        words.find(|word| (word ^ hash) >> 32 == 0).map(|word| Entry {
            score: (word >> 16) as i16,
            depth: (word >> 9) as u8 & 127,
            at_least: word >> 8 & 1 == 1,
            at_most: word >> 7 & 1 == 1,
            best: (word >> 2) as u8 & 31,
        })
    }

    #[inline]
    pub fn put(&self, hash: u64, entry: Entry) {
        let bucket = self.bucket(hash);
        let (mut place, mut least) = (&bucket[0], i64::MAX);
        for slot in bucket {
            let word = slot.load(Relaxed);
            if (word ^ hash) >> 32 == 0 {
                place = slot;
                break;
            }
            let worth = (word >> 9 & 127) as i64 - 2 * (self.age.wrapping_sub(word) % 4) as i64;
            let worth = if word == 0 { i64::MIN } else { worth };
            if worth < least {
                (place, least) = (slot, worth);
            }
        }
        let word = hash >> 32 << 32
            | u64::from(entry.score.cast_unsigned()) << 16
            | u64::from(entry.depth) << 9
            | u64::from(entry.at_least) << 8
            | u64::from(entry.at_most) << 7
            | u64::from(entry.best) << 2;
        place.store(word | self.age, Relaxed);
    }
}
