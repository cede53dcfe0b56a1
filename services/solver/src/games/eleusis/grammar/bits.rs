//! Bit sets of a fixed size, for a rule's verdicts on many triples at once.

use std::ops::{BitAnd, BitOr, BitXor, Not};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bits<const WORDS: usize>(pub(crate) [u64; WORDS]);

impl<const WORDS: usize> Bits<WORDS> {
    pub(crate) const NONE: Self = Bits([0; WORDS]);

    #[inline]
    pub(crate) fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// Whether this equals `other` wherever `care` is set.
    #[inline]
    pub(crate) fn matches(&self, other: &Self, care: &Self) -> bool {
        (0..WORDS).all(|word| (self.0[word] ^ other.0[word]) & care.0[word] == 0)
    }
}

macro_rules! bitwise {
    ($($trait:ident $method:ident),*) => {$(
        impl<const WORDS: usize> $trait for Bits<WORDS> {
            type Output = Self;

            #[inline]
            fn $method(mut self, other: Self) -> Self {
                for word in 0..WORDS {
                    self.0[word] = self.0[word].$method(other.0[word]);
                }
                self
            }
        }
    )*};
}
bitwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl<const WORDS: usize> Not for Bits<WORDS> {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self ^ Bits([u64::MAX; WORDS])
    }
}

/// Folds a word into a hash.
pub(crate) fn mix(hash: u64, word: u64) -> u64 {
    let product = u128::from(hash ^ word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}
