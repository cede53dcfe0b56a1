//! Finds formulas that are too large to list, by a Metropolis walk on which errors are allowed.
//!
//! A step reshapes the formula so that a term or two are open, and tries every term there. Any
//! that leaves no error is recorded with its exact prior chance, so the walk's own bias is harmless.

use std::{collections::HashSet, sync::LazyLock};

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use super::search::Search;
use crate::games::eleusis::grammar::{
    bits::Bits,
    formula::{self, Join, Node},
    roles::{self, Context, Role},
    terms::{TERMS, Term},
};

const MAX_NODES: usize = 48;
const STEPS: usize = 60;
/// What an error costs a walk, in log-probability. A low cost lets it leave a local optimum, and a
/// high one makes it fix the last errors.
const STRICTNESS: [f64; 6] = [0.5, 1.0, 2.0, 4.0, 8.0, 16.0];
/// The same when near misses are ranked.
const MISS_COST: f64 = 5.0;
const MAX_LEADS: usize = 24;
const HOLE: Node = Node::Term(Term(u16::MAX));

/// Gumbel noise: the least of costs with this subtracted is a draw in proportion to their chances.
static NOISE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    (0..4 * TERMS.all().count()).map(|_| -(-random.random_range(1e-9..1f32).ln()).ln()).collect()
});

/// Walks from the likeliest rules and from `leads`, which it leaves as the best near misses.
pub(crate) fn walk<const WORDS: usize>(
    search: &mut Search<WORDS>,
    leads: &mut Vec<Vec<Node>>,
    random: &mut ChaCha8Rng,
) {
    let mut walker = Walker { search, random, strictness: MISS_COST };
    let mut ranked: Vec<Visit> = leads.drain(..).map(|lead| walker.visit(lead)).collect();
    loop {
        ranked.sort_by(|a, b| a.cost(MISS_COST).total_cmp(&b.cost(MISS_COST)));
        // One lead for each number of errors, so that they are not all variants of one idea.
        let mut counts = HashSet::new();
        ranked.retain(|lead| counts.insert(lead.errors));
        ranked.truncate(MAX_LEADS);
        if walker.search.is_spent() {
            break;
        }
        let start = walker.start(&ranked);
        ranked.extend(walker.wander(start));
    }
    leads.extend(ranked.into_iter().map(|visit| visit.nodes));
}

#[derive(Clone)]
struct Visit {
    nodes: Vec<Node>,
    surprise: f64,
    errors: u32,
}

impl Visit {
    fn cost(&self, strictness: f64) -> f64 {
        self.surprise + strictness * f64::from(self.errors)
    }
}

struct Walker<'a, 'b, const WORDS: usize> {
    search: &'a mut Search<'b, WORDS>,
    random: &'a mut ChaCha8Rng,
    strictness: f64,
}

impl<const WORDS: usize> Walker<'_, '_, WORDS> {
    fn start(&mut self, leads: &[Visit]) -> Vec<Node> {
        let found = self.search.posterior.hypotheses();
        let early = self.random.random::<f64>().powi(3);
        let among = |count: usize| (early * count as f64) as usize;
        match self.random.random_range(0..8) {
            0..4 if !found.is_empty() => found[among(found.len().min(100))].formula.clone(),
            0..7 if !leads.is_empty() => leads[among(leads.len())].nodes.clone(),
            _ => vec![self.draw(Role::Whole)],
        }
    }

    /// Walks some steps, and returns the best near miss on the way.
    fn wander(&mut self, start: Vec<Node>) -> Option<Visit> {
        self.strictness = *STRICTNESS.choose(self.random)?;
        let mut here = self.visit(start);
        let mut best: Option<Visit> = None;
        for _ in 0..STEPS {
            self.search.charge(200);
            let Some(nodes) = self.reshape(&here.nodes) else { continue };
            let nodes = self.complete(nodes);
            let next = self.visit(nodes);
            let rise = next.cost(self.strictness) - here.cost(self.strictness);
            let closer =
                best.as_ref().is_none_or(|best| next.cost(MISS_COST) < best.cost(MISS_COST));
            if next.errors > 0 && closer {
                best = Some(next.clone());
            }
            if rise < -self.random.random::<f64>().ln() {
                here = next;
            }
            if self.search.is_spent() {
                break;
            }
        }
        best
    }

    fn visit(&mut self, nodes: Vec<Node>) -> Visit {
        let (chance, errors) =
            (self.search.prior.written().chance(&nodes), self.search.errors(&nodes));
        if errors == 0 {
            self.search.record(&nodes, chance);
        }
        Visit { nodes, surprise: -chance.ln(), errors }
    }

    /// A term drawn by its chance in a role.
    fn draw(&mut self, role: Role) -> Node {
        let ranked = self.search.prior.written().ranked(role);
        let mut left: f32 = self.random.random();
        let drawn = ranked.iter().find(|(chance, _)| {
            left -= chance;
            left <= 0.0
        });
        Node::Term(drawn.unwrap_or(&ranked[0]).1)
    }

    fn condition(&mut self) -> Node {
        match self.draw(Role::Condition) {
            Node::Term(term) if term.is_negated() => Node::Term(term.negated()),
            plain => plain,
        }
    }

    /// The formula with one part replaced, wrapped or pruned, and with up to two holes.
    fn reshape(&mut self, nodes: &[Node]) -> Option<Vec<Node>> {
        let at = self.random.random_range(0..nodes.len());
        let old = &nodes[at..at + formula::span(&nodes[at..])];
        let (and_or, dual) = *[(Join::And, Join::Or), (Join::Or, Join::And)].choose(self.random)?;
        let [and_or, dual, choice] = [and_or, dual, Join::If].map(Node::Join);
        let pair = Node::Join(*Join::ALL[..4].choose(self.random)?);
        let new = match self.random.random_range(0..22) {
            0..4 => vec![HOLE],
            4 | 5 => [&[and_or], old, &[HOLE]].concat(),
            6 | 7 => [&[pair, HOLE], old].concat(),
            8 => [&[choice, self.condition()], old, &[HOLE]].concat(),
            9 => [&[choice, self.condition(), HOLE], old].concat(),
            10 => [&[and_or], old, &[dual, self.draw(Role::AndNext), HOLE]].concat(),
            11 => [&[and_or], old, &[dual, self.condition(), HOLE]].concat(),
            12 => vec![pair, HOLE, self.draw(Role::Then)],
            13..16 => vec![choice, self.condition(), HOLE, HOLE],
            16 => [&[choice, HOLE], old, &[HOLE]].concat(),
            17 => [&[choice, HOLE, HOLE], old].concat(),
            18 => [&[choice, self.condition()], old, &[pair, HOLE, HOLE]].concat(),
            19 => [&[choice, self.condition(), pair, HOLE, HOLE], old].concat(),
            _ => formula::parts(old).choose(self.random)?.to_vec(),
        };
        let reshaped = [&nodes[..at], &new, &nodes[at + old.len()..]].concat();
        (reshaped.len() <= MAX_NODES).then_some(reshaped)
    }

    /// Fills the holes in order. Those that wait their turn hold a term drawn by chance.
    fn complete(&mut self, mut nodes: Vec<Node>) -> Vec<Node> {
        let holes: Vec<usize> = (0..nodes.len()).filter(|&at| nodes[at] == HOLE).collect();
        for &hole in holes.iter().skip(1) {
            nodes[hole] = self.draw(Role::Then);
        }
        holes.into_iter().fold(nodes, |nodes, hole| self.fill(nodes, hole))
    }

    /// Draws a term for a hole, by its chance and the errors that it leaves.
    fn fill(&mut self, mut nodes: Vec<Node>, hole: usize) -> Vec<Node> {
        let mut place = Context::ROOT;
        roles::visit(&nodes, |index, at| place = if index == hole { at } else { place });
        let (search, goal) = (&*self.search, self.search.goal);
        let [if_false, if_true] = [Bits::NONE, !Bits::NONE].map(|open| {
            let leaf =
                |at, term: Term| if at == hole { open } else { search.verdicts[term.index()] };
            formula::evaluate(&nodes, leaf)
        });
        let (care, want) = ((if_false ^ if_true) & goal.care, !(if_true ^ goal.want));
        let curable = if_true.matches(&goal.want, &(goal.care & !care));

        let costs = search.prior.written().costs(place.role);
        let noise = &NOISE[self.random.random_range(0..3 * costs.len())..];
        let (trials, strictness) = (care.count(), self.strictness as f32);
        let (mut best, mut least, mut cures) = (0, f32::INFINITY, Vec::new());
        for plain in (0..costs.len()).step_by(2) {
            let errors = ((search.verdicts[plain] ^ want) & care).count();
            let negated = (!place.unsigned).then_some((plain + 1, trials - errors));
            for (term, errors) in [(plain, errors)].into_iter().chain(negated) {
                let cost = strictness * errors as f32 + costs[term] - noise[term];
                if cost < least {
                    (best, least) = (term, cost);
                }
                if errors == 0 && curable {
                    cures.push(term);
                }
            }
        }
        self.search.charge((costs.len() * (1 + WORDS / 2)) as u64);

        nodes[hole] = Node::Term(Term(best as u16));
        self.record_cures(nodes.clone(), hole, cures, costs);
        nodes
    }

    /// Records the likeliest few of the terms that leave no error.
    fn record_cures(
        &mut self,
        mut nodes: Vec<Node>,
        hole: usize,
        mut cures: Vec<usize>,
        costs: &[f32],
    ) {
        const KEPT: usize = 6;
        if cures.len() > KEPT {
            self.search.charge(3 * cures.len() as u64);
            cures.select_nth_unstable_by(KEPT, |&a, &b| costs[a].total_cmp(&costs[b]));
        }
        for &term in cures.iter().take(KEPT) {
            nodes[hole] = Node::Term(Term(term as u16));
            self.search.record(&nodes, self.search.prior.written().chance(&nodes));
        }
    }
}
