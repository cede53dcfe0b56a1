//! Plays, bounds and ranks the moves of eight neighbouring columns at once, for SIMD.

use std::hint::select_unpredictable;

use super::lanes::{LANES, Lanes};
use super::order::Order;
use super::pairing;
use crate::games::connect4::bitboard::bits::Bits;
use crate::games::connect4::bitboard::bounds::Bounds;
use crate::games::connect4::bitboard::grid::Grid;
use crate::games::connect4::bitboard::node::Node;

/// A move in each lane, with the position where it and the forced moves after it lead. Each field
/// is an array of its own, so that it can be one vector.
pub struct Batch<G: Grid, const VECTOR: bool> {
    grid: G,
    /// The first lane's column.
    start: u32,
    /// The lanes that have a move whose score is not known yet.
    pub open: Lanes,
    cell: [G::Bits; LANES],
    /// The mover's threats directly after the move.
    made: [G::Bits; LANES],
    safe: [G::Bits; LANES],
    own: [G::Bits; LANES],
    filled: [G::Bits; LANES],
    threats: [G::Bits; LANES],
    dangers: [G::Bits; LANES],
    left: [i32; LANES],
}

impl<G: Grid, const VECTOR: bool> Batch<G, VECTOR> {
    /// Plays the safe moves of `parent` in the columns from `start`, and whatever they force.
    #[inline(always)]
    pub fn new(grid: G, parent: &Node<G::Bits>, start: u32) -> Self {
        let none = [G::Bits::NONE; LANES];
        let mut batch = Self {
            grid,
            start,
            open: Lanes::first(grid.width() - start),
            cell: none,
            made: none,
            safe: none,
            own: none,
            filled: none,
            threats: none,
            dangers: none,
            left: [0; LANES],
        };
        let moves = parent.safe_moves(grid);
        batch.open = batch.open.sift::<VECTOR>(
            #[inline(always)]
            |lane| {
                batch.cell[lane] = moves & grid.column(batch.column(lane));
                batch.cell[lane].any()
            },
        );
        let mut forced = batch.open.sift::<VECTOR>(
            #[inline(always)]
            |lane| {
                let next = parent.after(grid, batch.cell[lane]);
                batch.made[lane] = next.dangers;
                batch.set(lane, next)
            },
        );
        while forced.remain() {
            forced = forced.sift::<VECTOR>(
                #[inline(always)]
                |lane| {
                    let (node, safe) = (batch.node(lane), batch.safe[lane]);
                    batch.set(lane, node.after(grid, safe).provided(safe.is_single(), node))
                },
            );
        }
        batch
    }

    /// Closes the lanes that need no search to be compared with `goal`, and gives the best of
    /// their scores.
    #[inline(always)]
    pub fn decide_without_search(&mut self, parent: &Node<G::Bits>, goal: i32) -> i32 {
        let (open, mut best) = (self.open, Bounds::UNKNOWN.lower);
        self.open = open.sift::<VECTOR>(
            #[inline(always)]
            |lane| {
                if !VECTOR && best >= goal {
                    return false;
                }
                let node = self.node(lane);
                let (sign, goal) = parent.relay(&node, goal);
                let (lower, upper) = if self.safe[lane].any() {
                    (node.loss(2), node.win(2).min(pairing::ceiling(self.grid, &node, goal)))
                } else {
                    (node.loss(1), node.loss(1))
                };
                let score = sign * select_unpredictable(lower >= goal, lower, upper);
                let decided = open.has(lane) & ((lower >= goal) | (upper < goal));
                best = best.max(select_unpredictable(decided, score, Bounds::UNKNOWN.lower));
                !decided
            },
        );
        best
    }

    /// The key of each open lane's position.
    #[inline(always)]
    pub fn keys(&self) -> [G::Bits; LANES] {
        let mut keys = [G::Bits::NONE; LANES];
        self.open.sift::<VECTOR>(
            #[inline(always)]
            |lane| {
                keys[lane] = self.node(lane).key(self.grid);
                true
            },
        );
        keys
    }

    /// How promising each open lane's move is.
    #[inline(always)]
    pub fn promises(&self, parent: &Node<G::Bits>) -> [i32; LANES] {
        let (order, mut promises) = (Order::new(self.grid, parent), [0; LANES]);
        self.open.sift::<VECTOR>(
            #[inline(always)]
            |lane| {
                let (x, cell, threats) = (self.column(lane), self.cell[lane], self.made[lane]);
                promises[lane] = order.promise(self.grid, parent, x, cell, threats);
                true
            },
        );
        promises
    }

    #[inline(always)]
    pub fn node(&self, lane: usize) -> Node<G::Bits> {
        Node {
            own: self.own[lane],
            filled: self.filled[lane],
            threats: self.threats[lane],
            dangers: self.dangers[lane],
            left: self.left[lane],
        }
    }

    /// The bit of the cell that a lane's move fills.
    #[inline(always)]
    pub fn place(&self, lane: usize) -> u8 {
        self.cell[lane].minus(G::Bits::ONE).count() as u8
    }

    /// Puts a position in a lane, and says whether its next move is forced.
    #[inline(always)]
    fn set(&mut self, lane: usize, node: Node<G::Bits>) -> bool {
        self.own[lane] = node.own;
        self.filled[lane] = node.filled;
        self.threats[lane] = node.threats;
        self.dangers[lane] = node.dangers;
        self.left[lane] = node.left;
        self.safe[lane] = node.safe_moves(self.grid);
        self.safe[lane].is_single()
    }

    /// A lane's column. Lanes beyond the board repeat the last, and are never open.
    #[inline(always)]
    fn column(&self, lane: usize) -> u32 {
        (self.start + lane as u32).min(self.grid.width() - 1)
    }
}
