//! Proofs that one side, the attacker, can or cannot force a win within so many moves.
//!
//! The evaluation only orders moves here. Nor is there any guess about repetition: each move of a
//! quickest win brings the end nearer, so none leads to a position twice, and the only draws that
//! can come in its way are at positions that the match has already been through often enough.

use super::lower_bound::soonest;
use super::proof_table::{Fact, Key, MAX_MOVES, ProofTable};
use crate::games::zener::evaluation::network::{Network, ONE};
use crate::games::zener::limit::{Limit, NodeCounter};
use crate::games::zener::position::board::{Board, Step};
use crate::games::zener::position::history::{MatchHistory, RepetitionStack};
use crate::games::zener::position::squares::{members, rank};
use crate::games::zener::queue::Queue;

/// With fewer moves to go than this, ordering by evaluation pays only an attacker with a lead.
const MOVES_FOR_EVALUATION: u8 = 14;
/// With fewer than this it never pays.
const MOVES_FOR_LEAD: u8 = 8;
/// What a move more of known safety is worth to the defender, beside the evaluation.
const SAFETY: i32 = 200;
/// Without an evaluation, what it is worth to the defender to cover a piece.
const COVER: i32 = 100;
/// Likewise what it costs to advance a piece, for each row that it has come already.
const STRAYING: i32 = 3;
/// An attacker whose evaluation is above this has a lead.
const LEAD: i32 = 3 * ONE;

/// A search whose every answer is certain.
pub struct Prover<'a> {
    pub(crate) facts: ProofTable,
    pub(in crate::games::zener) counter: NodeCounter<'a>,
    /// The side whose win is in question: 0 for White, 1 for Black.
    pub attacker: usize,
    drawn: RepetitionStack,
    /// Whether positions that are alike share their facts. That pays only near the start, which is
    /// its own mirror image. Set it before any search, and only with an empty history.
    pub symmetric: bool,
}

impl<'a> Prover<'a> {
    /// A prover with a table of this size, for positions under one rule set and one history.
    pub fn new(table_bytes: usize, history: &MatchHistory, limit: Limit<'a>) -> Self {
        let (facts, counter, drawn) =
            (ProofTable::new(table_bytes), NodeCounter::new(limit), RepetitionStack::new(history));
        Self { facts, counter, attacker: 0, drawn, symmetric: false }
    }

    /// The positions visited so far.
    pub fn nodes(&self) -> u64 {
        self.counter.nodes
    }

    /// Goes on under another limit, against which the positions so far still count.
    pub fn extend(&mut self, limit: Limit<'a>) {
        (self.counter.limit, self.counter.is_spent) = (limit, false);
    }

    /// What is known of a position after a search that is to decide whether the attacker wins
    /// within `moves`. It does not decide that if the limit came first.
    pub fn within(&mut self, board: &Board, moves: u8) -> Fact {
        let known = self.known(board, moves);
        if known.decides(moves).is_some() { known } else { self.search(board, moves, known) }
    }

    /// Narrows what is `known` of a win until its length is exact, or the limit comes.
    pub fn quickest(&mut self, board: &Board, mut known: Fact) -> Fact {
        while !known.is_exact() && known.safe_for < MAX_MOVES {
            let moves = known.safe_for + 1;
            known = known.and(self.within(board, moves));
            if known.decides(moves).is_none() {
                break;
            }
        }
        known
    }

    /// Play from a position that is `known` to be won, in which the loser holds out for as long
    /// as it is known to be able to. It stops short if the limit comes.
    pub fn line(&mut self, board: &Board, known: Fact) -> Vec<Step> {
        let (mut board, mut line) = (*board, Vec::new());
        for left in (0..known.won_in).rev() {
            let mut steps: Vec<_> = members(board.steps()).collect();
            steps.sort_by_key(|step| {
                let fact = self.known_after(&board, *step, u8::MAX);
                (fact.won_in.min(left + 1), fact.safe_for)
            });
            let attacks = board.side() == self.attacker;
            let mut decides = |step, moves| self.after(&board, step, moves).decides(moves);
            let next = match attacks {
                true => steps.into_iter().find(|step| decides(*step, left) == Some(true)),
                false if !known.is_exact() || left == 0 => steps.pop(),
                false => steps.into_iter().rfind(|step| decides(*step, left - 1) == Some(false)),
            };
            line.extend(next);
            match next.filter(|step| !board.is_escape(*step)) {
                Some(step) => board = board.after(step),
                None => break,
            }
        }
        line
    }

    /// [`Self::within`], for the position after a step, which may end the game.
    pub fn after(&mut self, board: &Board, step: Step, moves: u8) -> Fact {
        let known = self.known_after(board, step, moves);
        match known.decides(moves) {
            Some(_) => known,
            None => self.search(&board.after(step), moves, known),
        }
    }

    #[inline]
    pub(crate) fn key(&self, board: &Board) -> Key {
        match self.symmetric {
            true => Key::symmetric(board, self.attacker),
            false => Key::plain(board, self.attacker),
        }
    }

    /// What is known without search. The table is asked unless that is enough to decide `moves`.
    #[inline]
    pub(crate) fn known(&self, board: &Board, moves: u8) -> Fact {
        let evident = self.evident(board);
        if evident.decides(moves).is_some() {
            evident
        } else {
            evident.and(self.facts.get(self.key(board)))
        }
    }

    #[inline]
    pub(crate) fn known_after(&self, board: &Board, step: Step, moves: u8) -> Fact {
        self.reach(board, step).map_or_else(|end| end, |next| self.known(&next, moves))
    }

    /// What is known without the table.
    #[inline]
    fn evident(&self, board: &Board) -> Fact {
        let attacks = board.side() == self.attacker;
        if board.is_blockaded() {
            if attacks { Fact::NEVER } else { Fact { safe_for: 0, won_in: 0 } }
        } else if board.escapes() != 0 {
            if attacks { Fact { safe_for: 0, won_in: 1 } } else { Fact::NEVER }
        } else {
            Fact { safe_for: soonest(board, self.attacker) - 1, ..Fact::UNKNOWN }
        }
    }

    /// The position after a step, or the fact if the step is an escape or draws by repetition.
    #[inline]
    fn reach(&self, board: &Board, step: Step) -> Result<Board, Fact> {
        if board.is_escape(step) {
            let wins = board.side() == self.attacker;
            return Err(if wins { Fact { safe_for: 0, won_in: 0 } } else { Fact::NEVER });
        }
        let next = board.after(step);
        if self.drawn.contains(next.hash()) { Err(Fact::NEVER) } else { Ok(next) }
    }

    /// The steps that must be looked at. Against a piece that is about to escape, only a parry
    /// can lead to a win.
    #[inline]
    pub(crate) fn candidates(&self, board: &Board) -> u32 {
        if board.side() == self.attacker { board.parries(board.steps()) } else { board.steps() }
    }

    /// Depth-first search of a position of which too little is `known`.
    fn search(&mut self, board: &Board, moves: u8, known: Fact) -> Fact {
        if self.counter.tick() {
            return known;
        }
        let (attacks, before) = (board.side() == self.attacker, self.counter.nodes);
        let (mut tally, mut open) = (Tally::new(board, attacks), self.candidates(board));
        let (mut facts, mut keys) = ([Fact::UNKNOWN; 20], [Key::default(); 20]);
        // What is evident may settle it, or else what the table has, for far less than any search.
        for asks_table in [false, true] {
            for step in members(open) {
                let (fact, key) = (&mut facts[usize::from(step)], &mut keys[usize::from(step)]);
                if asks_table {
                    *fact = fact.and(self.facts.get(*key));
                } else {
                    let next = self.reach(board, step);
                    *fact = next.map_or_else(|end| end, |next| self.evident(&next));
                    if let (Ok(next), None) = (next, fact.decides(moves - 1)) {
                        *key = self.key(&next);
                        self.facts.prefetch(*key);
                    }
                }
                match fact.decides(moves - 1) {
                    Some(wins) if wins == attacks => {
                        return self.keep(board, known, tally.by(*fact), before);
                    }
                    Some(_) => tally.count(*fact),
                    None => continue,
                }
                open ^= 1 << step;
            }
        }
        // An attacker with no lead will most likely have to try every step, in whatever order. A
        // defender that is in no danger does best with the same steps everywhere, which transpose.
        let evaluates = open.count_ones() > 1
            && (!attacks && moves >= MOVES_FOR_EVALUATION
                || moves >= MOVES_FOR_LEAD && worth_for(self.attacker, board) > LEAD);
        let mut queue = Queue::default();
        for step in members(open) {
            let safety = i32::from(facts[usize::from(step)].safe_for);
            let worth = match (evaluates, attacks) {
                (true, _) => worth_for(board.side(), &board.after(step)),
                (false, true) => 0,
                (false, false) => caution(board, step),
            };
            queue.push(step, worth + if attacks { -safety } else { SAFETY * safety });
        }
        while let Some(step) = queue.pop() {
            let fact = self.search(&board.after(step), moves - 1, facts[usize::from(step)]);
            match fact.decides(moves - 1) {
                Some(wins) if wins == attacks => {
                    return self.keep(board, known, tally.by(fact), before);
                }
                Some(_) => tally.count(fact),
                None => return known,
            }
        }
        self.keep(board, known, tally.all(), before)
    }

    /// Stores what was found since `before` positions had been visited, and gives all that is known.
    #[inline]
    pub(crate) fn keep(&mut self, board: &Board, known: Fact, found: Fact, before: u64) -> Fact {
        self.facts.put(self.key(board), found, self.counter.nodes - before);
        known.and(found)
    }
}

/// How much a defender likes a step at a glance: it covers what it can, and stays at home.
#[inline]
fn caution(board: &Board, step: Step) -> i32 {
    let (side, (from, to)) = (board.side(), board.path(step));
    let covers = board.tops[1 - side] >> to & 1 == 1;
    let strays = if rank(side, to) > rank(side, from) { rank(side, from) as i32 } else { 0 };
    COVER * i32::from(covers) - STRAYING * strays
}

/// A position's evaluation for one side.
#[inline]
pub(crate) fn worth_for(side: usize, board: &Board) -> i32 {
    let evaluation = Network::embedded().evaluate(board);
    if board.side() == side { evaluation } else { -evaluation }
}

/// Works out a position's fact from those of the positions after it.
pub(crate) struct Tally {
    attacks: bool,
    /// The least `safe_for` and the greatest `won_in` so far.
    worst: Fact,
}

impl Tally {
    #[inline]
    pub fn new(board: &Board, attacks: bool) -> Self {
        // With no step at all it is a stalemate, and not a win over every defence.
        let won_in = if attacks || board.steps() != 0 { 0 } else { MAX_MOVES };
        Self { attacks, worst: Fact { safe_for: MAX_MOVES, won_in } }
    }

    /// The fact if one step gives its mover what it wants.
    #[inline]
    pub fn by(&self, fact: Fact) -> Fact {
        match self.attacks {
            true => Fact { won_in: fact.won_in + 1, ..Fact::UNKNOWN },
            false => Fact { safe_for: (fact.safe_for + 1).min(MAX_MOVES), ..Fact::UNKNOWN },
        }
    }

    /// Counts a step that does not.
    #[inline]
    pub fn count(&mut self, fact: Fact) {
        self.worst.safe_for = self.worst.safe_for.min(fact.safe_for);
        self.worst.won_in = self.worst.won_in.max(fact.won_in);
    }

    /// The fact if none does.
    #[inline]
    pub fn all(&self) -> Fact {
        match self.attacks {
            true => Fact { safe_for: (self.worst.safe_for + 1).min(MAX_MOVES), ..Fact::UNKNOWN },
            false if self.worst.won_in == MAX_MOVES => Fact::NEVER,
            false => Fact { won_in: self.worst.won_in + 1, ..Fact::UNKNOWN },
        }
    }
}
