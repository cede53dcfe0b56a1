//! Finds exact scores by a series of null-window tests, and a move that attains the score.

use agon_games::connect4::{Column, Position, Size};
use agon_games::{Duel, Verdict};

use super::parallel::ParallelSearch;
use crate::budget::Budget;
use crate::games::connect4::bitboard::bounds::Bounds;
use crate::games::connect4::bitboard::grid::{Fitted, Standard};
use crate::games::connect4::bitboard::node::Node;
use crate::games::connect4::transposition::table::TranspositionTable;
use crate::games::connect4::transposition::tables::{Pooled, Tables};

/// A win with one of the next so many discs is looked for first, in case there is one.
const QUICK_DISCS: i32 = 7;
/// With no more empty cells than this, a search is over too soon to gain from that.
const FEW_CELLS: i32 = 20;
/// With more empty cells than this a test may never end, so it takes turns with a hunt for wins.
const MANY_CELLS: i32 = 42;
/// The nodes after which a search has outgrown the small table, if it has found no quick win.
const NODES_OF_A_SHORT_SEARCH: u64 = 1 << 12;
/// The same if it has found one.
const NODES_OF_A_QUICK_WIN: u64 = 1 << 16;
/// A long test reports its progress this often.
const NODES_BETWEEN_REPORTS: u64 = 1 << 21;

/// The resources that one null-window test may use.
#[derive(Clone, Copy)]
struct TestLimits {
    /// Whether to use the large table and all the threads, which only slow a short test down.
    all: bool,
    /// About how many nodes.
    nodes: u64,
}

/// Whether a board fits in 128 bits, with a spare one for each column.
pub fn fits(size: Size) -> bool {
    size.width() * (size.height() + 1) <= 128
}

/// The exact search of positions on boards of one size, which [`fits`].
pub struct Prover<'a> {
    tables: &'a Tables,
    small: Pooled<'a, TranspositionTable>,
    budget: Budget,
    threads: usize,
    nodes: u64,
    /// Whether the search has outgrown the small table.
    long: bool,
}

impl<'a> Prover<'a> {
    /// A prover that takes as long as it needs, on this many threads.
    pub fn new(tables: &'a Tables, threads: usize) -> Self {
        Self::within(tables, threads, Budget::new(None, None))
    }

    pub(crate) fn within(tables: &'a Tables, threads: usize, budget: Budget) -> Self {
        Self { tables, small: tables.small(), budget, threads, nodes: 0, long: false }
    }

    /// Goes on under another budget, against which the nodes so far still count.
    pub(crate) fn extend(&mut self, budget: Budget) {
        self.budget = budget;
    }

    /// The positions searched so far.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// Narrows what is `known` of a position's score until it is exact, or with `weak` until its
    /// sign is known, or until the budget is spent. `progress` is told the bounds and the nodes
    /// at each step, and now and then within a long one.
    pub fn narrow(
        &mut self,
        position: &Position,
        known: Bounds,
        weak: bool,
        progress: &mut dyn FnMut(Bounds, u64),
    ) -> Bounds {
        let left = (position.size().cells() - position.discs()) as i32;
        let (win, loss) = ((left + 1) / 2, -(left / 2));
        let mut bounds = match position.verdict() {
            Some(Verdict::Drawn) => return Bounds::exact(0),
            Some(Verdict::Won(_)) => return Bounds::exact(loss - 1),
            None => Bounds { lower: known.lower.max(loss), upper: known.upper.min(win) },
        };

        // A quick win is far cheaper to find by testing for its score than by testing for any win.
        // The node allowance grows with the board, and stays a small part of the whole.
        let deadlines = [win + 1 - QUICK_DISCS, loss + QUICK_DISCS - 1];
        for goal in deadlines.into_iter().filter(|_| left > FEW_CELLS) {
            if bounds.decide(goal).is_none() && (bounds.lower..=bounds.upper).contains(&0) {
                let limits = TestLimits { all: false, nodes: 1 << ((left - 4) / 2).min(16) };
                let score = self.test(position, goal, limits, &mut |_| {});
                bounds = score.map_or(bounds, |score| bounds.with(score, goal));
            }
        }
        let quick = bounds.lower >= deadlines[0] || bounds.upper < deadlines[1];
        let short = if quick { NODES_OF_A_QUICK_WIN } else { NODES_OF_A_SHORT_SEARCH };
        let outgrown = self.nodes + short;
        let mut patience = if left > MANY_CELLS { 1 << 18 } else { u64::MAX };

        // Otherwise from a draw outwards, since tests beyond the score are the cheaper ones.
        let mut last = 0;
        while !bounds.is_settled(weak) && !self.budget.is_spent(self.nodes) {
            progress(bounds, self.nodes);
            let goal = last.clamp(bounds.lower + 1, bounds.upper);
            let nodes = if self.long { patience } else { outgrown.saturating_sub(self.nodes) };
            let limits = TestLimits { all: self.long, nodes };
            match self.test(position, goal, limits, &mut |nodes| progress(bounds, nodes)) {
                Some(score) => (bounds, last) = (bounds.with(score, goal), score),
                None if self.long => {
                    bounds = self.find_win(position, bounds, patience / 8);
                    patience = patience.saturating_mul(2);
                }
                None => self.long = true,
            }
        }
        bounds
    }

    /// Narrows `bounds` from the outside, for about `nodes`: it looks for a win by either side, a
    /// disc later each time, until it finds one.
    fn find_win(&mut self, position: &Position, mut bounds: Bounds, nodes: u64) -> Bounds {
        let end = self.nodes.saturating_add(nodes);
        while !bounds.is_settled(false) && self.nodes < end && !self.budget.is_spent(self.nodes) {
            let goal = if bounds.upper >= -bounds.lower { bounds.upper } else { bounds.lower + 1 };
            let limits = TestLimits { all: true, nodes: end - self.nodes };
            let Some(score) = self.test(position, goal, limits, &mut |_| {}) else { break };
            bounds = bounds.with(score, goal);
        }
        bounds
    }

    /// One of `choices` that is worth at least `score`, which must be true of one of them. Of those
    /// that are about equally easy to prove it is the first. `None` if the budget is spent.
    pub fn attain(
        &mut self,
        position: &Position,
        choices: &[Column],
        score: i32,
    ) -> Option<Column> {
        let wins =
            |column: &Column| matches!(position.after(*column).verdict(), Some(Verdict::Won(_)));
        if let Some(win) = choices.iter().copied().find(wins) {
            return Some(win);
        }
        let (mut choices, mut allowance) = (choices.to_vec(), 1_u64);
        while choices.len() > 1 {
            self.long |= allowance > NODES_OF_A_SHORT_SEARCH;
            let (limits, mut undecided) =
                (TestLimits { all: self.long, nodes: allowance }, Vec::new());
            for column in choices {
                match self.test(&position.after(column), 1 - score, limits, &mut |_| {}) {
                    Some(reply) if -reply >= score => return Some(column),
                    Some(_) => {}
                    None => undecided.push(column),
                }
            }
            if undecided.len() > 1 && self.budget.is_spent(self.nodes) {
                return None;
            }
            (choices, allowance) = (undecided, allowance.max(256).saturating_mul(4));
        }
        choices.pop()
    }

    /// Tests a goal, unless `limits` or the budget run out. `report` is told the nodes so far.
    fn test(
        &mut self,
        position: &Position,
        goal: i32,
        limits: TestLimits,
        report: &mut dyn FnMut(u64),
    ) -> Option<i32> {
        let (tables, small, before) = (self.tables, &*self.small, self.nodes);
        let (threads, large) = if limits.all { (self.threads, tables.large()) } else { (1, small) };
        let search = ParallelSearch { threads, small, large, tables };
        let mut reported = 0;
        let must_stop = &mut |nodes| {
            if nodes - reported >= NODES_BETWEEN_REPORTS {
                report(before + nodes);
                reported = nodes;
            }
            nodes >= limits.nodes || self.budget.is_spent(before + nodes)
        };
        let size = position.size();
        let (score, nodes) = if size == Size::default() {
            search.test(Standard, &Node::new(Standard, position), goal, must_stop)
        } else if let Some(grid) = Fitted::<u64>::new(size) {
            search.test(grid, &Node::new(grid, position), goal, must_stop)
        } else {
            let grid = Fitted::<u128>::new(size)?;
            search.test(grid, &Node::new(grid, position), goal, must_stop)
        };
        self.nodes += nodes;
        score
    }
}
