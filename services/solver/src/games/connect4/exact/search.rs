//! One thread's null-window alpha-beta search, which tests whether a score reaches a goal.

use std::hint::select_unpredictable;

use smallvec::SmallVec;

use super::batch::Batch;
use super::history::{self, History};
use crate::games::connect4::bitboard::bits::Bits;
use crate::games::connect4::bitboard::bounds::Bounds;
use crate::games::connect4::bitboard::grid::Grid;
use crate::games::connect4::transposition::in_flight::InFlightPositions;

#[cfg(target_arch = "x86_64")]
use super::instructions::{Avx2, Avx512};
use super::instructions::{Instructions, Plain};
use super::lanes::LANES;
use crate::games::connect4::bitboard::node::{Node, Settled};
use crate::games::connect4::transposition::slot::Slot;
use crate::games::connect4::transposition::table::TranspositionTable;

const NODES_BETWEEN_CHECKS: u64 = 256;
/// A position with no more empty cells than this is cheap to solve again, and goes in the thread's
/// own small table to spare the wait for main memory.
const NEAR_THE_END: i32 = 18;
/// Threads share out the moves of positions with at least this many empty cells.
const SHARED_FROM: i32 = 24;

/// A move that has to be searched.
#[derive(Clone, Copy)]
struct Child<'a, B> {
    /// Where it and the forced moves after it lead.
    node: Node<B>,
    slot: Slot<'a>,
    promise: i32,
    /// The bit of the move's own cell.
    place: u8,
}

/// The moves of a position that have missed its goal, and the count of nodes before and after them.
struct Misses {
    cells: u64,
    nodes: [u64; 2],
}

/// A position's children. On all but wide boards they need no allocation.
type Children<'a, B> = SmallVec<[Child<'a, B>; LANES]>;

/// A position that another thread may decide first.
struct Shared<'a> {
    slot: Slot<'a>,
    goal: i32,
    /// 1 if the child that is being searched is expected to reach its own goal, -1 if it is
    /// expected to miss it, and 0 if there is no telling.
    outlook: i32,
}

/// A search. Each of its methods gives a score that reaches the goal if the position's does, and
/// is then a lower bound; otherwise an upper bound; or `None` if it was stopped.
pub struct Search<'a, G: Grid> {
    grid: G,
    small: &'a TranspositionTable,
    large: &'a TranspositionTable,
    /// Set where other threads are on the same task.
    in_flight: Option<&'a InFlightPositions>,
    /// Told the count of nodes now and then, and says whether to stop.
    must_stop: &'a mut dyn FnMut(u64) -> bool,
    /// The positions whose moves have been looked at.
    pub nodes: u64,
    /// The positions on the path from the root whose moves are shared out.
    shared: Vec<Shared<'a>>,
    /// Made once the search has lasted long enough to repay that.
    history: Option<Box<History>>,
}

impl<'a, G: Grid> Search<'a, G> {
    pub fn new(
        grid: G,
        [small, large]: [&'a TranspositionTable; 2],
        in_flight: Option<&'a InFlightPositions>,
        must_stop: &'a mut dyn FnMut(u64) -> bool,
    ) -> Self {
        Self {
            grid,
            small,
            large,
            in_flight,
            must_stop,
            nodes: 0,
            shared: Vec::new(),
            history: None,
        }
    }

    /// Searches any position in which nobody has four.
    #[inline(always)]
    pub fn test(&mut self, root: &Node<G::Bits>, goal: i32) -> Option<i32> {
        #[cfg(target_arch = "x86_64")]
        if let Some(instructions) = Avx512::detect() {
            return self.test_with(instructions, root, goal);
        } else if let Some(instructions) = Avx2::detect() {
            return self.test_with(instructions, root, goal);
        }
        self.test_with(Plain, root, goal)
    }

    /// Does the same with a given set of instructions.
    #[inline(always)]
    pub fn test_with(
        &mut self,
        with: impl Instructions,
        root: &Node<G::Bits>,
        goal: i32,
    ) -> Option<i32> {
        if (root.threats & self.grid.playable(root.filled)).any() {
            return Some(root.win(1));
        }
        let node = match root.settle(self.grid) {
            Settled::Score(score) => return Some(score),
            Settled::Choice(node) => node,
        };
        let slot = self.table(node.left).slot(self.grid, node.key(self.grid));
        self.descend(with, root, &Child { node, slot, promise: 0, place: 0 }, goal)
    }

    #[inline(always)]
    fn table(&self, left: i32) -> &'a TranspositionTable {
        select_unpredictable(left <= NEAR_THE_END, self.small, self.large)
    }

    /// Searches `child` on behalf of the side to move at `parent`.
    #[inline(always)]
    fn descend(
        &mut self,
        with: impl Instructions,
        parent: &Node<G::Bits>,
        child: &Child<'a, G::Bits>,
        goal: i32,
    ) -> Option<i32> {
        let (sign, goal) = parent.relay(&child.node, goal);
        let score = with.run(
            #[inline(always)]
            || self.search(with, child, goal),
        );
        score.map(|score| sign * score)
    }

    #[inline(always)]
    fn search<I: Instructions>(
        &mut self,
        with: I,
        at: &Child<'a, G::Bits>,
        goal: i32,
    ) -> Option<i32> {
        let Child { node, slot, .. } = at;
        let known = slot.get::<G>();
        if let Some(score) = known.decide(goal) {
            return Some(score);
        }
        let (before, children) = (self.nodes, &mut Children::new());
        self.nodes += 1;
        if self.nodes.is_multiple_of(NODES_BETWEEN_CHECKS) && self.is_interrupted() {
            return None;
        }
        let best = if I::VECTOR && size_of::<G::Bits>() == 8 {
            self.expand::<true>(node, goal, children)
        } else {
            self.expand::<false>(node, goal, children)
        };
        if let Some(history) = self.history_for(node) {
            children.iter_mut().for_each(|child| child.promise += history.of(node, child.place));
        }
        let score = match self.in_flight.filter(|_| node.left >= SHARED_FROM) {
            _ if best >= goal => Some(best),
            Some(in_flight) => self.share(with, in_flight, at, goal, children, best),
            None => self.try_children(with, node, goal, children, best),
        };
        self.table(node.left).put::<G>(*slot, known.with(score?, goal), self.nodes - before);
        score
    }

    #[inline(always)]
    fn history_for(&mut self, node: &Node<G::Bits>) -> Option<&mut History> {
        self.history.as_deref_mut().filter(|_| G::STANDARD && history::USED_AT.contains(&node.left))
    }

    /// Notes whether a child that has been searched reached the goal of `node`.
    #[inline(always)]
    fn note(&mut self, node: &Node<G::Bits>, place: u8, reached: bool, misses: &mut Misses) {
        let Misses { cells, nodes: [before, after] } = misses;
        if !reached {
            (*cells, *after) = (*cells | 1 << (place % 64), self.nodes);
        } else if *cells != 0
            && let Some(history) = self.history_for(node)
        {
            history.learn(node, place, *cells, *after - *before);
        }
    }

    /// Whether the search must stop, or go back to a position that another thread has decided.
    #[cold]
    fn is_interrupted(&mut self) -> bool {
        if G::STANDARD {
            self.history.get_or_insert_default();
        }
        let decided = |it: &Shared| it.slot.get::<G>().decide(it.goal).is_some();
        (self.must_stop)(self.nodes) || self.shared.iter().any(decided)
    }

    /// Decides what moves it can without search, and gives the best of their scores. Unless that
    /// reaches the goal, the other moves are added to `children`.
    #[inline(always)]
    fn expand<const VECTOR: bool>(
        &mut self,
        node: &Node<G::Bits>,
        goal: i32,
        children: &mut Children<'a, G::Bits>,
    ) -> i32 {
        let mut best = Bounds::UNKNOWN.lower;
        for start in (0..self.grid.width()).step_by(LANES) {
            let mut batch = Batch::<G, VECTOR>::new(self.grid, node, start);
            best = best.max(batch.decide_without_search(node, goal));
            if best >= goal {
                return best;
            }
            if !batch.open.remain() {
                continue;
            }
            let (keys, mut slots) = (batch.keys(), [Slot::nowhere(); LANES]);
            for lane in batch.open {
                slots[lane] = self.table(batch.node(lane).left).slot(self.grid, keys[lane]);
                slots[lane].prefetch();
            }
            // Vectors rank all the moves while their entries are on their way from memory.
            // Without, it is quicker to rank only those that the table leaves.
            let promises = if VECTOR { Some(batch.promises(node)) } else { None };
            batch.open = batch.open.sift::<false>(
                #[inline(always)]
                |lane| {
                    let (sign, goal) = node.relay(&batch.node(lane), goal);
                    let score = slots[lane].get::<G>().decide(goal).map(|score| sign * score);
                    best = best.max(score.unwrap_or(best));
                    score.is_none()
                },
            );
            if best >= goal {
                return best;
            }
            let promises = match promises {
                Some(promises) => promises,
                None => batch.promises(node),
            };
            for lane in batch.open {
                children.push(Child {
                    node: batch.node(lane),
                    slot: slots[lane],
                    promise: promises[lane],
                    place: batch.place(lane),
                });
            }
        }
        best
    }

    /// Searches the children, the most promising first, until one reaches the goal.
    #[inline(always)]
    fn try_children(
        &mut self,
        with: impl Instructions,
        node: &Node<G::Bits>,
        goal: i32,
        children: &mut Children<'a, G::Bits>,
        mut best: i32,
    ) -> Option<i32> {
        let misses = &mut Misses { cells: 0, nodes: [self.nodes; 2] };
        while best < goal
            && let Some(child) = take_best(children)
        {
            best = best.max(self.descend(with, node, &child, goal)?);
            self.note(node, child.place, best >= goal, misses);
        }
        Some(best)
    }

    /// Does the same beside other threads, and puts off a child that one of them is searching.
    #[inline(never)]
    fn share(
        &mut self,
        with: impl Instructions,
        in_flight: &InFlightPositions,
        at: &Child<'a, G::Bits>,
        goal: i32,
        children: &mut Children<'a, G::Bits>,
        mut best: i32,
    ) -> Option<i32> {
        const PUT_OFF: i32 = 1 << 20;
        // Threads take different moves only where every move is expected to fail, as it is once the
        // first has. Elsewhere one move is likely to be the only one needed.
        let mut outlook = self.shared.last().map_or(0, |parent| parent.outlook);
        let misses = &mut Misses { cells: 0, nodes: [self.nodes; 2] };
        while best < goal
            && let Some(child) = take_best(children)
        {
            let claimed = in_flight.take(child.slot);
            if !claimed && outlook < 0 && child.promise > -PUT_OFF / 2 {
                children.push(Child { promise: child.promise - PUT_OFF, ..child });
                continue;
            }
            let (sign, _) = at.node.relay(&child.node, goal);
            self.shared.push(Shared { slot: at.slot, goal, outlook: sign * outlook });
            let score = self.descend(with, &at.node, &child, goal);
            self.shared.pop();
            if claimed {
                in_flight.release(child.slot);
            }
            if let Some(score) = at.slot.get::<G>().decide(goal) {
                return Some(score);
            }
            (best, outlook) = (best.max(score?), -1);
            self.note(&at.node, child.place, best >= goal, misses);
        }
        Some(best)
    }
}

/// Takes the most promising child out of the list.
#[inline(always)]
fn take_best<'a, B>(children: &mut Children<'a, B>) -> Option<Child<'a, B>> {
    let (mut pick, mut most) = (0, children.first()?.promise);
    for (index, child) in children.iter().enumerate().skip(1) {
        pick = select_unpredictable(child.promise > most, index, pick);
        most = most.max(child.promise);
    }
    Some(children.swap_remove(pick))
}
