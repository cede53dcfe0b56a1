//! A position, and how a move changes it.

use smallvec::SmallVec;

use super::{Column, Columns, Size};
use crate::{Duel, Side, Verdict};

/// Up, up-right, right and down-right.
const DIRECTIONS: [(isize, isize); 4] = [(0, 1), (1, 1), (1, 0), (1, -1)];

/// The discs on a board. Positions are equal whatever the order of the moves that led to them.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Position {
    size: Size,
    /// For each column and each side, a bit for each row that holds its disc.
    columns: SmallVec<[[u64; 2]; 8]>,
    /// A bit for each column with room.
    open: u64,
    discs: u16,
    won: bool,
}

/// Four or more discs of one side in a row, a column or a diagonal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WinningLine {
    start: (usize, usize),
    step: (isize, isize),
    length: usize,
}

impl WinningLine {
    /// The line's cells as (column, row): from left to right, or upwards within one column.
    pub fn cells(self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        (0..self.length as isize).map(move |steps| walk(self.start, self.step, steps))
    }
}

/// A cell that is `steps` away. One beyond the left or the bottom edge has a very large index.
#[inline]
fn walk((x, y): (usize, usize), (dx, dy): (isize, isize), steps: isize) -> (usize, usize) {
    (x.wrapping_add_signed(dx * steps), y.wrapping_add_signed(dy * steps))
}

/// Why a move cannot be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum IllegalMove {
    /// The game has ended.
    #[error("the game is over")]
    Over,
    /// The board is not that wide.
    #[error("there is no column {}: the columns are 1 to {}", .0, .1.width())]
    NoColumn(Column, Size),
    /// The column has no room.
    #[error("column {0} is full")]
    Full(Column),
}

/// Why some cells are not a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Impossible {
    /// There are too many cells or too few.
    #[error("a {} board has {} cells, not {}", .0, .0.cells(), .1)]
    Cells(Size, usize),
    /// A disc has an empty cell below it.
    #[error("a disc in column {0} has an empty cell below it")]
    Floating(Column),
    /// The sides have not taken turns.
    #[error("the first player has {0} discs and the second {1}, so they have not taken turns")]
    Counts(usize, usize),
    /// The last move cannot have been the first to make four.
    #[error("play has gone on after a line of four")]
    PlayedOn,
}

impl Position {
    /// An empty board.
    pub fn start(size: Size) -> Self {
        let columns = smallvec::smallvec![[0; 2]; size.width()];
        Self { size, columns, open: u64::MAX >> (64 - size.width()), discs: 0, won: false }
    }

    /// The position with these cells, which go from left to right and then from bottom to top.
    pub fn from_cells(size: Size, cells: &[Option<Side>]) -> Result<Self, Impossible> {
        if cells.len() != size.cells() {
            return Err(Impossible::Cells(size, cells.len()));
        }
        let mut position = Self::start(size);
        let mut counts = [0; 2];
        for (index, cell) in cells.iter().enumerate() {
            let Some(side) = *cell else { continue };
            let column = Column((index % size.width()) as u8);
            if position.height(column) != index / size.width() {
                return Err(Impossible::Floating(column));
            }
            position.drop_disc(column, side);
            counts[side as usize] += 1;
        }
        if counts[0] != counts[1] && counts[0] != counts[1] + 1 {
            return Err(Impossible::Counts(counts[0], counts[1]));
        }
        if position.has_line() {
            let last = !position.side();
            let could_be_last = |x: usize| {
                let mut before = position.clone();
                let top = position.height(Column(x as u8)).checked_sub(1);
                before.columns[x][last as usize] &= !top.map_or(0, |y| 1 << y);
                !before.has_line()
            };
            if !(0..size.width()).any(could_be_last) {
                return Err(Impossible::PlayedOn);
            }
            position.won = true;
        }
        Ok(position)
    }

    /// The board's size.
    #[inline]
    pub fn size(&self) -> Size {
        self.size
    }

    /// The number of discs on the board.
    #[inline]
    pub fn discs(&self) -> usize {
        self.discs.into()
    }

    /// The number of discs in a column.
    #[inline]
    pub fn height(&self, column: Column) -> usize {
        self.columns.get(column.index()).map_or(0, |[a, b]| (a | b).trailing_ones() as usize)
    }

    /// For each column and then each side, a bit for each row that holds that side's disc.
    #[inline]
    pub fn columns(&self) -> &[[u64; 2]] {
        &self.columns
    }

    /// Whose disc is in column `x` and row `y`, if anyone's.
    #[inline]
    pub fn cell(&self, x: usize, y: usize) -> Option<Side> {
        Side::ALL.into_iter().find(|side| self.holds(*side, (x, y)))
    }

    /// Every cell, from left to right and then from bottom to top.
    pub fn cells(&self) -> impl Iterator<Item = Option<Side>> {
        let width = self.size.width();
        (0..self.size.cells()).map(move |index| self.cell(index % width, index / width))
    }

    /// The lines through the top disc of a column: up, up-right, right and down-right, in turn.
    pub fn lines(&self, column: Column) -> impl Iterator<Item = WinningLine> {
        let top = (column.index(), self.height(column).wrapping_sub(1));
        self.cell(top.0, top.1).into_iter().flat_map(move |side| {
            DIRECTIONS.into_iter().filter_map(move |step| self.line(side, top, step))
        })
    }

    #[inline]
    fn holds(&self, side: Side, (x, y): (usize, usize)) -> bool {
        y < Size::MAX && self.columns.get(x).is_some_and(|discs| discs[side as usize] >> y & 1 == 1)
    }

    fn line(&self, side: Side, cell: (usize, usize), step: (isize, isize)) -> Option<WinningLine> {
        let run = |sign: isize| {
            (1_isize..).take_while(|n| self.holds(side, walk(cell, step, sign * n))).count()
        };
        let (behind, ahead) = (run(-1), run(1));
        let length = behind + 1 + ahead;
        (length >= 4).then(|| WinningLine {
            start: walk(cell, step, -(behind as isize)),
            step,
            length,
        })
    }

    fn has_line(&self) -> bool {
        Side::ALL.into_iter().any(|side| (0..self.size.width()).any(|x| self.has_four(side, x)))
    }

    /// Whether `side` has four in a line of which at least one lies in column `x`.
    #[inline]
    fn has_four(&self, side: Side, x: usize) -> bool {
        let column = |at: usize| self.columns.get((x + at).wrapping_sub(3));
        let near: [u64; 7] = std::array::from_fn(|at| column(at).map_or(0, |it| it[side as usize]));
        let own = near[3];
        let across = (0..4).fold(0, |found, first| {
            let [a, b, c, d] = [0, 1, 2, 3].map(|index| near[first + index]);
            found | a & b & c & d | a & b >> 1 & c >> 2 & d >> 3 | a >> 3 & b >> 2 & c >> 1 & d
        });
        across | own & own >> 1 & own >> 2 & own >> 3 != 0
    }

    #[inline]
    fn drop_disc(&mut self, column: Column, side: Side) {
        let row = self.height(column);
        self.columns[column.index()][side as usize] |= 1 << row;
        self.open &= !(u64::from(row + 1 == self.size.height()) << column.index());
        self.discs += 1;
    }
}

impl Clone for Position {
    /// Copies the columns in one go, where a derived clone would take them one by one.
    #[inline]
    fn clone(&self) -> Self {
        Self { columns: SmallVec::from_slice(&self.columns), ..*self }
    }
}

impl Duel for Position {
    type Move = Column;
    type Moves = Columns;
    type Illegal = IllegalMove;

    #[inline]
    fn side(&self) -> Side {
        Side::ALL[self.discs() % 2]
    }

    #[inline]
    fn moves(&self) -> Columns {
        Columns(if self.won { 0 } else { self.open })
    }

    #[inline]
    fn play(&mut self, column: Column) {
        let side = self.side();
        self.drop_disc(column, side);
        self.won = self.has_four(side, column.index());
    }

    fn try_play(&mut self, column: Column) -> Result<(), IllegalMove> {
        if self.verdict().is_some() {
            return Err(IllegalMove::Over);
        }
        if column.index() >= self.size.width() {
            return Err(IllegalMove::NoColumn(column, self.size));
        }
        if self.open >> column.index() & 1 == 0 {
            return Err(IllegalMove::Full(column));
        }
        self.play(column);
        Ok(())
    }

    #[inline]
    fn verdict(&self) -> Option<Verdict> {
        if self.won {
            return Some(Verdict::Won(!self.side()));
        }
        (self.open == 0).then_some(Verdict::Drawn)
    }
}
