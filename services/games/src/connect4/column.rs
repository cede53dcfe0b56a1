//! Moves and their notation.

use std::fmt;
use std::str::FromStr;

use super::Size;

/// A move: the column that a disc is dropped into. It is written counting from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Column(pub(super) u8);

/// Text that is not a column of any board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a move is the number of a column, from 1 at the left to the board's width")]
pub struct BadColumn;

impl Column {
    /// The column with this index, counting from 0, if any board has it.
    #[inline]
    pub fn with_index(index: usize) -> Option<Self> {
        (index < Size::MAX).then_some(Self(index as u8))
    }

    /// The column's index, counting from 0.
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl fmt::Display for Column {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.0 + 1).fmt(formatter)
    }
}

impl FromStr for Column {
    type Err = BadColumn;

    #[inline]
    fn from_str(text: &str) -> Result<Self, BadColumn> {
        if let [digit @ b'1'..=b'9'] = text.as_bytes() {
            return Ok(Self(digit - b'1'));
        }
        let number: usize = text.trim().parse().map_err(|_| BadColumn)?;
        number.checked_sub(1).and_then(Self::with_index).ok_or(BadColumn)
    }
}

/// A set of columns, which come out from left to right.
#[derive(Clone, Debug)]
pub struct Columns(pub(super) u64);

impl Iterator for Columns {
    type Item = Column;

    #[inline]
    fn next(&mut self) -> Option<Column> {
        let first = Column::with_index(self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(first)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let count = self.0.count_ones() as usize;
        (count, Some(count))
    }
}

impl ExactSizeIterator for Columns {}
