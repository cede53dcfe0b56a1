//! What the two searches for rules share: the evidence as bit sets, and a count of their work.

use agon_games::eleusis::Trial;

use super::posterior::Posterior;
use crate::games::eleusis::Prior;
use crate::games::eleusis::grammar::{
    bits::Bits,
    formula::{self, Node},
    terms::TERMS,
};

/// The work of recording a formula, where trying one term on 64 cards is 1.
const RECORD_WORK: u64 = 500;
/// The work that callers count as one node.
const NODE: u64 = 100;
/// How much work is done between two looks at the clock.
const STRIDE: u64 = 50_000;

/// The distinct trials so far, with every term's verdict on each.
#[derive(Default)]
pub(crate) struct Evidence {
    pub(crate) trials: Vec<Trial>,
    /// For each 64 trials, a word for each term that is not negated.
    words: Vec<Vec<u64>>,
}

impl Evidence {
    pub(crate) fn add(&mut self, trial: Trial) {
        let (word, bit) = (self.trials.len() / 64, self.trials.len() % 64);
        if bit == 0 {
            self.words.push(vec![0; TERMS.all().count() / 2]);
        }
        let [previous2, previous, current] = trial.triple;
        for (term, verdicts) in TERMS.all().step_by(2).zip(&mut self.words[word]) {
            *verdicts |= (TERMS.row(term, [previous2, previous]) >> current.index() & 1) << bit;
        }
        self.trials.push(trial);
    }
}

/// The verdicts that a formula must give, on the trials where it matters.
#[derive(Clone, Copy)]
pub(crate) struct Goal<const WORDS: usize> {
    pub(crate) want: Bits<WORDS>,
    pub(crate) care: Bits<WORDS>,
}

pub(crate) struct Search<'a, const WORDS: usize> {
    pub(crate) prior: &'a Prior,
    pub(crate) posterior: &'a mut Posterior,
    /// Each term's verdicts on the trials.
    pub(crate) verdicts: Vec<Bits<WORDS>>,
    pub(crate) goal: Goal<WORDS>,
    /// The trials for which the bit sets have no room.
    overflow: &'a [Trial],
    /// Is told of work done, and says whether more may be done.
    spend: &'a mut dyn FnMut(u64) -> bool,
    work: u64,
    reported: u64,
    limit: u64,
    halted: bool,
}

impl<'a, const WORDS: usize> Search<'a, WORDS> {
    pub(crate) fn new(
        prior: &'a Prior,
        posterior: &'a mut Posterior,
        evidence: &'a Evidence,
        spend: &'a mut dyn FnMut(u64) -> bool,
    ) -> Self {
        let (trials, overflow) = evidence.trials.split_at(evidence.trials.len().min(64 * WORDS));
        let mut goal = Goal { want: Bits::NONE, care: Bits::NONE };
        for (index, trial) in trials.iter().enumerate() {
            goal.want.0[index / 64] |= u64::from(trial.accepted) << (index % 64);
            goal.care.0[index / 64] |= 1 << (index % 64);
        }
        let word = |term: usize, word: usize| evidence.words.get(word).map_or(0, |all| all[term]);
        let plain = (0..TERMS.all().count() / 2).map(|t| Bits(std::array::from_fn(|w| word(t, w))));
        let verdicts = plain.flat_map(|verdicts| [verdicts, !verdicts]).collect();
        let (work, reported, limit, halted) = (0, 0, 0, false);
        Search { prior, posterior, verdicts, goal, overflow, spend, work, reported, limit, halted }
    }

    /// Lets the next search do this much work.
    pub(crate) fn allow(&mut self, work: u64) {
        self.limit = self.work + work;
    }

    #[inline]
    pub(crate) fn charge(&mut self, work: u64) {
        self.work += work;
        if self.work - self.reported >= STRIDE {
            self.halted |= !(self.spend)((self.work - self.reported) / NODE);
            self.reported = self.work;
        }
    }

    #[inline]
    pub(crate) fn is_spent(&self) -> bool {
        self.halted || self.work >= self.limit
    }

    pub(crate) fn is_halted(&self) -> bool {
        self.halted
    }

    /// The number of trials on which a formula is wrong.
    pub(crate) fn errors(&self, nodes: &[Node]) -> u32 {
        let verdicts = formula::evaluate(nodes, |_, term| self.verdicts[term.index()]);
        ((verdicts ^ self.goal.want) & self.goal.care).count()
    }

    /// Offers the posterior a formula that meets the goal.
    pub(crate) fn record(&mut self, nodes: &[Node], chance: f64) {
        let holds = |trial: &Trial| formula::accepts(nodes, trial.triple) == trial.accepted;
        let new =
            self.overflow.iter().all(holds) && self.posterior.record(self.prior, nodes, chance);
        self.charge(if new { RECORD_WORK } else { RECORD_WORK / 20 } + self.overflow.len() as u64);
    }
}
