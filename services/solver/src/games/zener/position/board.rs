//! A position packed for search: small enough to copy at each move, and hashed as it changes.

use agon_games::zener::{Duty, Piece, Position, Rules};
use agon_games::{Duel, Side};

use super::squares::{FAR_ROW, OFFSETS, WAYS, members, rank};

/// A move, as its `Move::index`: four times the shape, plus the direction.
pub type Step = u8;

/// What lies below a piece that stands on the board itself.
pub(crate) const GROUND: u8 = 10;
/// The lowest of each piece's six bits.
const EACH_PIECE: u64 = ((1 << 60) - 1) / 63;
const ALL_SHAPES: u32 = 0b11111;
/// A duty is `FREE`, or one of the other two plus a shape.
const FREE: u8 = 0;
const AVOID: u8 = 8;
const RESPOND: u8 = 16;

/// For each piece, a random number for each square, and from 64 on for each thing below it.
static PIECE_KEYS: [[u64; 128]; 10] = keys(1);
/// For each side to move, a random number for each duty.
static TURN_KEYS: [[u64; 32]; 2] = keys(2);

const fn keys<const N: usize, const M: usize>(seed: u64) -> [[u64; M]; N] {
    let (mut keys, mut at) = ([[0; M]; N], 0);
    while at < N * M {
        keys[at / M][at % M] = crate::hash::mix(crate::hash::mix(seed << 32 | at as u64));
        at += 1;
    }
    keys
}

/// A position from which no piece has escaped. White's pieces are 0 to 4, and Black's 5 to 9.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Board {
    /// For each side, the squares on which one of its pieces is uppermost.
    pub(crate) tops: [u64; 2],
    /// The hash of the pieces alone.
    hash: u64,
    /// Six bits for each piece: its square. Whole words stay in registers, as arrays would not.
    squares: u64,
    /// Four bits for each piece: the piece on which it lies, or `GROUND`.
    below: u64,
    /// A bit for each piece that has nothing on it.
    pub(crate) uncovered: u16,
    black: bool,
    duty: u8,
    original: bool,
}

impl Board {
    /// Packs a position, which must not have ended in an escape.
    pub fn new(position: &Position) -> Self {
        let mut board = Self {
            tops: [0; 2],
            hash: 0,
            squares: 0,
            below: 0,
            uncovered: 0,
            black: position.side() == Side::Second,
            duty: match position.duty() {
                Duty::Free => FREE,
                Duty::Avoid(shape) => AVOID + shape as u8,
                Duty::Respond(shape) => RESPOND + shape as u8,
            },
            original: position.rules() == Rules::Original,
        };
        let mut pieces: Vec<_> = Piece::all().map(|it| (it.index(), position.place(it))).collect();
        pieces.sort_by_key(|(_, place)| place.height);
        for (piece, place) in pieces {
            board.put(piece, (place.y * 8 + place.x) as u8);
        }
        board
    }

    /// The position with west and east exchanged.
    #[must_use]
    pub fn mirrored(&self) -> Self {
        let columns = self.squares & (7 * EACH_PIECE);
        let flip = |tops: u64| tops.reverse_bits().swap_bytes() >> 3;
        let squares = self.squares - columns + (4 * EACH_PIECE - columns);
        let image = Self { squares, tops: self.tops.map(flip), ..*self };
        Self { hash: (0..10).fold(0, |hash, piece| hash ^ image.piece_key(piece)), ..image }
    }

    #[inline]
    pub(crate) fn square(&self, piece: usize) -> u8 {
        (self.squares >> (6 * piece)) as u8 & 63
    }

    /// The piece on which a piece lies, or `GROUND`.
    #[inline]
    pub(crate) fn below(&self, piece: usize) -> u8 {
        (self.below >> (4 * piece)) as u8 & 15
    }

    /// The squares of both pieces of a shape, as one number.
    #[inline]
    pub(crate) fn twins(&self, shape: usize) -> u64 {
        self.squares >> (6 * shape) & (63 << 30 | 63)
    }

    /// What lies on what, as one number.
    #[inline]
    pub(crate) fn stacks(&self) -> u64 {
        self.below
    }

    /// The side to move: 0 for White, 1 for Black.
    #[inline]
    pub fn side(&self) -> usize {
        usize::from(self.black)
    }

    /// Equal for positions that count as one when repetitions are counted.
    #[inline]
    pub fn hash(&self) -> u64 {
        self.hash ^ TURN_KEYS[self.side()][usize::from(self.duty % 32)]
    }

    /// The same in 106 bits, which no two different positions share.
    #[inline]
    pub(crate) fn key(&self) -> u128 {
        let rest = self.below << 6 | u64::from(self.duty) << 1 | u64::from(self.black);
        u128::from(rest) << 60 | u128::from(self.squares)
    }

    /// Whether the move to make is a response.
    #[inline]
    pub fn is_responding(&self) -> bool {
        self.duty >= RESPOND
    }

    /// The shape that is required or barred.
    #[inline]
    pub(crate) fn named_shape(&self) -> Option<usize> {
        (self.duty != FREE).then_some(usize::from(self.duty % 8))
    }

    /// A bit for each of a side's shapes that is not covered.
    #[inline]
    pub fn free_shapes(&self, side: usize) -> u32 {
        u32::from(self.uncovered) >> (5 * side) & ALL_SHAPES
    }

    /// How many rows a piece is from its own edge.
    #[inline]
    pub fn rows_come(&self, side: usize, shape: usize) -> usize {
        rank(side, self.square(5 * side + shape))
    }

    /// Whether the side to move has lost by blockade.
    #[inline]
    pub fn is_blockaded(&self) -> bool {
        self.tops[self.side()] == 0
    }

    /// Whether the game is drawn because nobody can move.
    pub fn is_stalemate(&self) -> bool {
        self.steps() == 0 && !self.is_blockaded()
    }

    /// A bit for each legal step. There are none after a blockade or in a stalemate.
    #[inline]
    pub fn steps(&self) -> u32 {
        let (side, named) = (self.side(), 1 << (self.duty % 8));
        let allowed = match self.duty {
            FREE => ALL_SHAPES,
            RESPOND.. => named,
            _ => !named,
        };
        let shapes = self.free_shapes(side) & allowed;
        (0..5).fold(0, |steps, shape| {
            let ways = WAYS[side][usize::from(self.square(5 * side + shape))];
            steps | (u32::from(ways) * (shapes >> shape & 1)) << (4 * shape)
        })
    }

    /// The squares of a side's uncovered pieces that are one step from escaping.
    #[inline]
    pub(crate) fn runners(&self, side: usize) -> u64 {
        self.tops[side] & FAR_ROW[side]
    }

    /// A bit for each legal step that leaves the board, and so wins.
    #[inline]
    pub fn escapes(&self) -> u32 {
        if self.runners(self.side()) == 0 {
            return 0;
        }
        let escapes = members(self.steps()).filter(|step| self.is_escape(*step));
        escapes.fold(0, |steps, step| steps | 1 << step)
    }

    /// Whether a legal step leaves the board.
    #[inline]
    pub fn is_escape(&self, step: Step) -> bool {
        self.path(step).1 >= 56
    }

    /// Those of `steps` after which the opponent cannot escape in its next turn, repetition
    /// aside. Only covering stops a piece on the far row, and the last chance is the free move.
    #[inline]
    pub fn parries(&self, steps: u32) -> u32 {
        let runners = self.runners(1 - self.side());
        if runners == 0 || self.is_responding() {
            return steps;
        }
        let parries = members(steps).filter(|step| runners == 1 << (self.path(*step).1 % 64));
        parries.fold(0, |steps, step| steps | 1 << step)
    }

    /// The squares from which and to which a step goes.
    #[inline]
    pub(crate) fn path(&self, step: Step) -> (u8, u8) {
        let from = self.square(5 * self.side() + usize::from(step / 4));
        (from, from.wrapping_add_signed(OFFSETS[usize::from(step % 4)]))
    }

    /// The position after a legal step that is not an escape.
    #[inline(always)]
    #[must_use]
    pub fn after(&self, step: Step) -> Self {
        let (mut next, side, shape) = (*self, self.side(), step / 4);
        let piece = 5 * side + usize::from(shape);
        next.lift(piece);
        next.put(piece, self.path(step).1);

        let (own, other) = (next.free_shapes(side), next.free_shapes(1 - side));
        let responded = self.is_responding();
        let again = responded && own != 1 << shape && other != 0;
        next.black ^= !again;
        next.duty = match responded {
            _ if other == 0 => FREE,
            true if !again && !self.original => FREE,
            false if other >> shape & 1 == 1 => RESPOND + shape,
            _ => AVOID + shape,
        };
        next
    }

    #[inline]
    fn piece_key(&self, piece: usize) -> u64 {
        let keys = &PIECE_KEYS[piece];
        keys[usize::from(self.square(piece))] ^ keys[usize::from(64 + self.below(piece))]
    }

    /// Turns a piece from covered to uncovered or back. It does nothing to `GROUND`.
    #[inline]
    fn toggle(&mut self, piece: usize, square: u8) {
        self.tops[0] ^= u64::from(piece < 5) << square;
        self.tops[1] ^= u64::from((5..10).contains(&piece)) << square;
        self.uncovered ^= 1 << piece & 1023;
    }

    #[inline]
    fn lift(&mut self, piece: usize) {
        self.hash ^= self.piece_key(piece);
        self.toggle(piece, self.square(piece));
        self.toggle(self.below(piece).into(), self.square(piece));
    }

    #[inline(always)]
    fn put(&mut self, piece: usize, to: u8) {
        let mut below = GROUND;
        if (self.tops[0] | self.tops[1]) >> to & 1 == 1 {
            let here = (0..10).fold(0, |here, it| here | u16::from(self.square(it) == to) << it);
            below = (here & self.uncovered).trailing_zeros() as u8;
            self.toggle(below.into(), to);
        }
        self.squares ^= u64::from(self.square(piece) ^ to) << (6 * piece);
        self.below ^= u64::from(self.below(piece) ^ below) << (4 * piece);
        self.toggle(piece, to);
        self.hash ^= self.piece_key(piece);
    }
}
