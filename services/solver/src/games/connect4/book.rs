//! The opening book of the 7 by 6 board. `examples/book.rs` makes it, with this solver.

use std::borrow::Cow;
use std::cmp::Ordering;

use agon_games::Duel;
use agon_games::connect4::{Column, Position, Size};

use super::bitboard::grid::{Grid, Standard};
use super::bitboard::node::Node;

/// Exact scores and best moves. A position and its mirror image share an entry.
///
/// The text has a line for each position: its moves or `-`, its score, a best column, and the
/// thousands of nodes that it took. The lines are kept in order and searched where they lie, so that a book of
/// any size takes no time to open.
#[derive(Default)]
pub struct Book(Cow<'static, str>);

/// What a book says of a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The score for the side to move.
    pub score: i32,
    /// A move that attains it.
    pub best: Column,
    /// What it cost to solve, in thousands of nodes.
    pub cost: u64,
}

impl Book {
    /// The book that is part of the program.
    pub fn embedded() -> Self {
        Self(Cow::Borrowed(include_str!("book.txt")))
    }

    /// The text, from which `add_line` makes the same book again.
    pub fn text(&self) -> &str {
        &self.0
    }

    /// Adds a line, unless its position has one. `None` if it cannot be read.
    pub fn add_line(&mut self, line: &str) -> Option<()> {
        if let Err(place) = self.find(&read(line)?.0) {
            self.0.to_mut().insert_str(place, &format!("{line}\n"));
        }
        Some(())
    }

    /// The entry of a position on a board of any size.
    pub fn get(&self, position: &Position) -> Option<Entry> {
        let size = Some(position.size()).filter(|size| *size == Size::default())?;
        // The last line has the most moves.
        let deepest = self.0.lines().next_back()?.bytes().take_while(u8::is_ascii_digit).count();
        let (listed, entry) = (position.discs() <= deepest).then(|| self.find(position).ok())??;
        let opposite = Column::with_index(size.width() - 1 - entry.best.index())?;
        Some(if listed == *position { entry } else { Entry { best: opposite, ..entry } })
    }

    /// What the line of a position or of its mirror image holds, or else where it would begin.
    fn find(&self, position: &Position) -> Result<(Position, Entry), usize> {
        let (wanted, mut low, mut high) = (rank(position), 0, self.0.len());
        while low < high {
            let before = &self.0.as_bytes()[..low.midpoint(high)];
            let start = before.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
            let line = self.0[start..].split('\n').next().unwrap_or_default();
            let found = read(line).ok_or(start)?;
            match rank(&found.0).cmp(&wanted) {
                Ordering::Less => low = start + line.len() + 1,
                Ordering::Equal => return Ok(found),
                Ordering::Greater => high = start,
            }
        }
        Err(low)
    }
}

fn read(line: &str) -> Option<(Position, Entry)> {
    let mut fields = line.splitn(4, ' ');
    let mut position = Position::start(Size::default());
    for digit in fields.next()?.trim_start_matches('-').bytes() {
        position.try_play(Column::with_index(digit.wrapping_sub(b'1').into())?).ok()?;
    }
    let (score, best) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    let entry = Entry { score, best, cost: fields.next()?.parse().ok()? };
    position.moves().any(|legal| legal == best).then_some((position, entry))
}

/// The order of the lines, which is the same for a position and its mirror image.
fn rank(position: &Position) -> (usize, u64) {
    let node = Node::new(Standard, position);
    let key = node.own | (node.filled + Standard.bottom());
    (position.discs(), key.min(Standard.mirror(key)))
}
