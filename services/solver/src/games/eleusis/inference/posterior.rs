//! The rules found so far that fit every card, merged where they mean the same.

use std::collections::{HashMap, HashSet};

use agon_games::eleusis::Trial;

use crate::games::eleusis::Prior;
use crate::games::eleusis::grammar::{
    bits::{Bits, mix},
    formula::{self, Node},
    playability::Playability,
    terms::PROBES,
};

/// How many hypotheses are carried from one move to the next.
const CAPACITY: usize = 1500;
/// A formula this many times less likely than the best is not worth recording.
const NEGLIGIBLE: f64 = 1e-7;

/// All the formulas found that give the same verdicts at the probes.
pub(crate) struct Hypothesis {
    /// The likeliest of them.
    pub(crate) formula: Vec<Node>,
    /// In proportion to the hypothesis's probability.
    pub(crate) weight: f64,
    pub(crate) sample: Sample,
    lead: f64,
    play: Playability,
    meaning: u64,
    members: Vec<u64>,
}

/// A rule's verdicts on two cards at each probe: enough to see roughly how far apart two rules are.
#[derive(Clone, Copy)]
pub(crate) struct Sample(Bits<{ Sample::SIZE / 52 }>);

impl Sample {
    pub(crate) const SIZE: usize = 2 * PROBES;

    fn of(rows: &Bits<PROBES>) -> Sample {
        let mut words = Bits::NONE;
        for (probe, row) in rows.0.iter().enumerate() {
            // Each run of 26 probes takes every card once, in an order of its own.
            let card = (probe * 15 + probe / 26 * 7) % 26;
            words.0[probe / 26] |= row & (1 << card | 1 << (26 + (card + probe / 26) % 26));
        }
        Sample(words)
    }

    pub(crate) fn verdict(&self, index: usize) -> bool {
        self.0.0[index / 52] >> (index % 52) & 1 == 1
    }

    /// The share of triples on which two rules differ.
    pub(crate) fn distance(&self, other: &Sample) -> f32 {
        (self.0 ^ other.0).count() as f32 / Sample::SIZE as f32
    }
}

#[derive(Default)]
pub(crate) struct Posterior {
    hypotheses: Vec<Hypothesis>,
    by_meaning: HashMap<u64, usize>,
    seen: HashSet<u64>,
    floor: f64,
}

impl Posterior {
    /// Likeliest first, after [`Posterior::settle`].
    pub(crate) fn hypotheses(&self) -> &[Hypothesis] {
        &self.hypotheses
    }

    pub(crate) fn total(&self) -> f64 {
        // An empty `sum` is minus zero, which has the wrong sign to divide by.
        self.hypotheses.iter().fold(0.0, |sum, found| sum + found.weight)
    }

    /// The least prior chance that is worth recording.
    pub(crate) fn floor(&self) -> f64 {
        self.floor
    }

    /// Records a formula that fits every card, unless its rough `chance` is negligible. Says whether
    /// it was new.
    pub(crate) fn record(&mut self, prior: &Prior, nodes: &[Node], chance: f64) -> bool {
        let member = formula::hash(nodes);
        if chance <= self.floor || !self.seen.insert(member) {
            return false;
        }
        let rows = formula::probed(nodes);
        let lanes = rows.0.chunks_exact(4).fold([0; 4], |lanes: [u64; 4], words| {
            std::array::from_fn(|lane| mix(lanes[lane], words[lane]))
        });
        let meaning = lanes.into_iter().fold(0, mix);
        let index = *self.by_meaning.entry(meaning).or_insert_with(|| {
            let (formula, members, play) = (Vec::new(), Vec::new(), Playability::of(&rows));
            let (weight, lead, sample) = (0.0, 0.0, Sample::of(&rows));
            let found = Hypothesis { formula, weight, sample, lead, play, meaning, members };
            self.hypotheses.push(found);
            self.hypotheses.len() - 1
        });
        let hypothesis = &mut self.hypotheses[index];
        let weight = prior.weight(nodes, &hypothesis.play);
        if weight > hypothesis.lead {
            (hypothesis.formula, hypothesis.lead) = (nodes.into(), weight);
        }
        hypothesis.weight += weight;
        hypothesis.members.push(member);
        self.floor = self.floor.max(hypothesis.weight * NEGLIGIBLE);
        true
    }

    /// Drops the hypotheses that these trials refute, and returns their formulas, likeliest first.
    pub(crate) fn refute(&mut self, trials: &[Trial]) -> Vec<Vec<Node>> {
        let fails = |hypothesis: &mut Hypothesis| {
            let verdict = |trial: &Trial| formula::accepts(&hypothesis.formula, trial.triple);
            trials.iter().any(|trial| verdict(trial) != trial.accepted)
        };
        let refuted = self.hypotheses.extract_if(.., fails).map(|failed| failed.formula).collect();
        self.settle();
        refuted
    }

    /// Ranks the hypotheses and forgets the least likely, so that they can be found again.
    pub(crate) fn settle(&mut self) {
        self.hypotheses.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let weight = |index: usize| self.hypotheses.get(index).map_or(0.0, |found| found.weight);
        self.floor = (weight(0) * NEGLIGIBLE).max(weight(CAPACITY - 1) / 8.0);
        self.hypotheses.truncate(CAPACITY);
        self.by_meaning = self.hypotheses.iter().map(|found| found.meaning).zip(0..).collect();
        self.seen.clear();
        self.seen.extend(self.hypotheses.iter().flat_map(|found| &found.members));
    }
}
