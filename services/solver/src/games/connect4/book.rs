//! The opening book of the 7 by 6 board. `examples/book.rs` makes it, with this solver.
//!
//! Positions are numbered so that those with the same column heights are neighbours. A book has a
//! byte for each, in runs of consecutive numbers. It begins with a list of the runs, which is
//! searched where it lies, so that a book of any size takes no time to open.

use std::borrow::Cow;
use std::collections::BTreeMap;

use agon_games::connect4::{Column, Position, Size};

const WIDTH: u8 = 7;
/// A position with more discs has no number.
const MAX_DISCS: usize = 20;
/// The bits that count the ways to colour so many discs.
const COLOURING_BITS: u32 = 18;
/// A byte holds no larger score. That leaves out only a win with a side's fourth disc.
const MAX_SCORE: i32 = 17;
/// The byte of a number that has no entry.
const ABSENT: u8 = u8::MAX;
/// A run is listed as a big-endian word: its first number, and in these low bits where it begins.
const START_BITS: u32 = 24;
const WORD: usize = size_of::<u64>();

/// Exact scores and best moves. A position and its mirror image share an entry.
pub struct Book(Cow<'static, [u8]>);

/// What a book says of a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The score for the side to move.
    pub score: i32,
    /// A move that attains it.
    pub best: Column,
}

impl Book {
    /// The book that is part of the program.
    pub fn embedded() -> Self {
        Self(Cow::Borrowed(include_bytes!("book.bin")))
    }

    /// A book of those entries that it can hold, or `None` if it would take over 16 MiB.
    pub fn new<'a>(entries: impl IntoIterator<Item = (&'a Position, &'a Entry)>) -> Option<Self> {
        let packed = |(position, entry): (_, &Entry)| {
            let (number, is_image) = number(position).filter(|_| entry.score.abs() <= MAX_SCORE)?;
            let best = oriented(entry.best.index() as u8, is_image);
            Some((number, WIDTH * (entry.score + MAX_SCORE) as u8 + best))
        };
        let (mut runs, mut bytes, mut next) = (Vec::new(), Vec::new(), 0);
        for (number, byte) in entries.into_iter().filter_map(packed).collect::<BTreeMap<_, _>>() {
            match number - next {
                gap if gap <= WORD as u64 && !runs.is_empty() => {
                    bytes.resize(bytes.len() + gap as usize, ABSENT);
                }
                _ => runs.push(number << START_BITS | bytes.len() as u64),
            }
            bytes.push(byte);
            next = number + 1;
        }
        let list = runs.iter().flat_map(|run| (run + (WORD * runs.len()) as u64).to_be_bytes());
        let book: Vec<u8> = list.chain(bytes).collect();
        (book.len() <= 1 << START_BITS).then(|| Self(book.into()))
    }

    /// The book as it is embedded.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// The entry of a position on a board of any size.
    pub fn get(&self, position: &Position) -> Option<Entry> {
        let (number, is_image) = number(position)?;
        let first = |run: &[u8; WORD]| u64::from_be_bytes(*run) >> START_BITS;
        let start = |run: &[u8; WORD]| (u64::from_be_bytes(*run) % (1 << START_BITS)) as usize;
        let runs = self.0[..start(self.0.first_chunk()?)].as_chunks().0;
        let (before, after) = runs.split_at(runs.partition_point(|run| first(run) <= number));
        let (run, end) = (before.last()?, after.first().map_or(self.0.len(), start));
        let place = usize::try_from(number - first(run)).ok()?;
        let byte = *self.0[start(run)..end].get(place).filter(|byte| **byte != ABSENT)?;
        let best = Column::with_index(oriented(byte % WIDTH, is_image).into())?;
        Some(Entry { score: i32::from(byte / WIDTH) - MAX_SCORE, best })
    }
}

fn oriented(column: u8, is_image: bool) -> u8 {
    if is_image { WIDTH - 1 - column } else { column }
}

/// The lesser of the numbers of a position and of its mirror image, and whether it is the image's.
fn number(position: &Position) -> Option<(u64, bool)> {
    let is_numbered = position.size() == Size::default() && position.discs() <= MAX_DISCS;
    let columns = is_numbered.then(|| position.columns().iter())?;
    Some((number_of(columns.clone()), false).min((number_of(columns.rev()), true)))
}

/// The columns' heights, and then the place of the first player's discs among all the ways to
/// choose so many, in the combinatorial number system.
fn number_of<'a>(columns: impl Iterator<Item = &'a [u64; 2]>) -> u64 {
    let (mut heights, mut discs) = (0, 0);
    for [first, second] in columns {
        let height = (first | second).count_ones();
        (heights, discs) = (heights << 3 | u64::from(height), discs << height | first);
    }
    let chosen = (0..MAX_DISCS as u64).filter(|disc| discs >> disc & 1 == 1);
    heights << COLOURING_BITS | chosen.zip(1..).map(|(n, k)| binomial(n, k)).sum::<u64>()
}

fn binomial(n: u64, k: u64) -> u64 {
    (0..k).fold(1, |ways, taken| ways * n.saturating_sub(taken) / (taken + 1))
}
