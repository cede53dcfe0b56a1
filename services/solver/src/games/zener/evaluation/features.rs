//! The network's input features. They distinguish neither shapes nor colours, so what is learnt for
//! one applies to all. A piece's *twin* is the enemy of its shape, which must answer its free moves.

use crate::games::zener::position::board::{Board, GROUND};
use crate::games::zener::position::squares::{neighbours, rank};

/// How many features a piece and its twin have together.
pub const FOR_A_SHAPE: usize = 11;

const ROWS: usize = 7;
/// See [`stance`].
const STANCES: usize = 8;
/// How many idle enemies could stop a piece that ran (3), and whether one is a step too late (2).
const CATCHERS: usize = 6;

// Where each kind of feature begins. The side to move has features of its own.
/// A piece's square and stance, and whether it waits, may move, is barred or must respond.
const PLACE: usize = 0;
/// Which of nine squares round it hold an enemy.
const PATTERN: usize = PLACE + 4 * 35 * STANCES;
/// Its row, catchers and stance, and whether its twin is covered, in time, late or far off.
const RACE: usize = PATTERN + 2 * 512;
/// Its row and catchers, whether it is covered, and which idle pieces could help it or touch it.
const SUPPORT: usize = RACE + 2 * ROWS * CATCHERS * 4 * STANCES;
/// Whose pieces are on its four sides (81), above it (3) and below it (3).
const CONTACT: usize = SUPPORT + 2 * ROWS * CATCHERS * 32;
/// The way from it to its twin.
const OFFSET: usize = CONTACT + 2 * 81 * 9;
/// How many different features there are.
pub const FEATURES: usize = OFFSET + 13 * 9;

/// A square, seen from its piece's own edge.
#[derive(Clone, Copy)]
struct Spot {
    /// Where a piece is no further from the last square of the column than a piece here.
    in_time: u64,
    /// Where it is one step further.
    late: u64,
    square: u8,
    row: u8,
    cell: u8,
}

static SPOTS: [[Spot; 64]; 2] = {
    let mut spots = [[Spot { in_time: 0, late: 0, square: 0, row: 0, cell: 0 }; 64]; 2];
    let mut at = 0;
    while at < 2 * 56 * 56 {
        let (side, square, other) = (at % 2, at / 2 % 56, at / 112);
        let (row, column) = (rank(side, square as u8), square % 8);
        let late = (column.abs_diff(other % 8) + row).saturating_sub(other / 8);
        let spot = &mut spots[side][square];
        spot.in_time |= ((late == 0) as u64) << other;
        spot.late |= ((late == 1) as u64) << other;
        (spot.square, spot.row) = ((8 * row + column) as u8, row as u8);
        spot.cell = (5 * row + column) as u8;
        at += 1;
    }
    spots
};

/// For each side and thing below its piece: 0 for the ground, 1 for a friend, 2 for an enemy.
static BELOW: [[u8; 16]; 2] = [
    [1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 0, 0, 0, 0, 0, 0],
    [2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0],
];
/// Four bits, read as digits in base 3.
static TERNARY: [u8; 16] = [0, 1, 3, 4, 9, 10, 12, 13, 27, 28, 30, 31, 36, 37, 39, 40];

/// How a piece holds `other` down, or is held by it. A hold lasts until its piece has to respond.
const fn stance(piece: usize, other: usize, facts: usize) -> u8 {
    let (is_covered, other_is_free, its_twin_is_free) =
        (facts & 4 != 0, facts & 2 != 0, facts & 1 != 0);
    4 * is_covered as u8
        + if other >= GROUND as usize || other / 5 == piece / 5 {
            0
        } else if other % 5 == piece % 5 || is_covered && !other_is_free {
            1
        } else {
            3 - its_twin_is_free as u8
        }
}

static STANCE: [[[u8; 8]; 16]; 10] = {
    let (mut stances, mut at) = ([[[0; 8]; 16]; 10], 0);
    while at < 10 * 16 * 8 {
        stances[at / 128][at / 8 % 16][at % 8] = stance(at / 128, at / 8 % 16, at % 8);
        at += 1;
    }
    stances
};

/// The uppermost pieces of one colour, seen from one side's edge.
#[derive(Clone, Copy)]
struct Pieces {
    all: u64,
    /// Those that hold no enemy down.
    idle: u64,
}

/// The features of a position, as the side to move sees it.
pub struct Features<'a> {
    board: &'a Board,
    friends: [Pieces; 2],
    enemies: [Pieces; 2],
    /// For each covered piece, the one that lies on it.
    above: [u8; 16],
}

impl<'a> Features<'a> {
    /// Does the work that all shapes share.
    #[inline(always)]
    pub fn new(board: &'a Board) -> Self {
        let (mut above, mut idle) = ([0; 16], board.tops);
        for piece in 0..10 {
            let (side, below) = (piece / 5, usize::from(board.below(piece)));
            above[below] = piece as u8;
            idle[side] &= !(u64::from(BELOW[side][below] / 2) << board.square(piece));
        }
        let [white, black] = [0, 1].map(|side| Pieces { all: board.tops[side], idle: idle[side] });
        let turned = |Pieces { all, idle }| Pieces {
            all: all.swap_bytes() >> 8,
            idle: idle.swap_bytes() >> 8,
        };
        Self { board, friends: [white, turned(black)], enemies: [black, turned(white)], above }
    }

    /// The features of both pieces of a shape.
    #[inline(always)]
    pub fn of(&self, shape: usize) -> [usize; FOR_A_SHAPE] {
        let ([a, b, c, d, e], [f, g, h, i, j]) = (self.of_piece(0, shape), self.of_piece(1, shape));
        let [white, black] = [shape, 5 + shape].map(|piece| usize::from(self.board.square(piece)));
        let (across, back) = (4 + white % 8 - black % 8, 6 + white / 8 - black / 8);
        let across = if self.board.side() == 0 { across } else { 8 - across };
        [a, b, c, d, e, f, g, h, i, j, OFFSET + 9 * back + across]
    }

    #[inline(always)]
    fn of_piece(&self, side: usize, shape: usize) -> [usize; 5] {
        let (board, piece, twin) = (self.board, 5 * side + shape, 5 * (1 - side) + shape);
        let (friends, enemies) = (self.friends[side], self.enemies[side]);
        let spot = &SPOTS[side][usize::from(board.square(piece))];
        let (square, moves) = (spot.square % 64, usize::from(side == board.side()));
        let meets = |some: u64, others: u64| usize::from(some & others != 0);

        let (free, below) = (usize::from(board.uncovered), usize::from(board.below(piece)));
        let covered = !free >> piece & 1;
        let other = if covered == 1 { usize::from(self.above[piece] % 16) } else { below };
        let facts = 4 * covered + 2 * (free >> other & 1) + ((free >> 5 | free << 5) >> other & 1);
        let stance = usize::from(STANCE[piece][other][facts]);
        let named = usize::from(board.named_shape() == Some(shape));
        let role = moves * (1 + (named << usize::from(board.is_responding())));
        let place = (35 * role + usize::from(spot.cell)) * STANCES + stance;

        // The piece is at bit 10. The pattern is one square behind, two to each side, the three
        // in the next row, and the one beyond those.
        let [round, friendly] = [enemies.all, friends.all].map(|it| (it << 10 >> square) as usize);
        let pattern = round & 4 | round >> 8 & 0x1b | round >> 12 & 0xe0 | round >> 18 & 0x100;
        let sides = |it: usize| TERNARY[it >> 2 & 1 | it >> 8 & 2 | it >> 9 & 4 | it >> 15 & 8];
        let stack = 3 * (covered + (round >> 10 & 1)) + usize::from(BELOW[side][below]);
        let contact = 81 * (9 * moves + stack) + usize::from(2 * sides(round) + sides(friendly));

        let chaser = ((free >> twin & 1) as u64)
            << (SPOTS[side][usize::from(board.square(twin))].square % 64);
        let chase =
            3 * meets(chaser, !0) - 2 * meets(chaser, spot.in_time) - meets(chaser, spot.late);
        let (catchers, helpers) = (enemies.idle & !chaser, friends.idle & !(1 << square));
        let in_time = (spot.in_time & catchers).count_ones().min(2) as usize;
        let run = (ROWS * moves + usize::from(spot.row)) * CATCHERS
            + 2 * in_time
            + meets(spot.late, catchers);
        let near = neighbours(1 << square);
        let help = 2 * meets(spot.in_time, helpers) + meets(spot.late, helpers);
        let touch = 2 * meets(near, helpers) + meets(near, enemies.idle);
        [
            PLACE + place,
            PATTERN + 512 * moves + pattern,
            RACE + (4 * run + chase) * STANCES + stance,
            SUPPORT + 32 * run + 8 * help + 2 * touch + covered,
            CONTACT + contact,
        ]
    }
}
