//! A player that finds the rule: it observes, thinks, experiments and concludes.

use std::collections::HashSet;

use agon_games::eleusis::{Board, Card, Rule, Trial, TruthTable};
use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use super::Prior;
use super::card_choice::{
    experiment::most_telling, forecast::Forecast, paid_cards::worth_paying_for,
};
use super::grammar::{
    formula::{self, Node},
    roles::Role,
    terms::PROBES,
};
use super::inference::{
    enumerate::enumerate,
    posterior::Posterior,
    search::{Evidence, Search},
    walk::walk,
};

/// The work of the first round of search. Each later round does twice as much.
const FIRST_ROUND: u64 = 250_000;
const MAX_ROUND: u64 = 64_000_000;
/// The search rests after work that finds nothing of weight: this much, over the square root of the
/// weight of all the rules found, and `PATIENCE` at the most.
const EFFORT: f64 = 5e3;
const PATIENCE: f64 = 2e8;
/// The least such work before the first card, which may leave no way back. With less, it would be
/// chosen before many plain rules had been listed.
const FIRST_EFFORT: f64 = 1e6;

/// Keeps a posterior over rules, and chooses cards and a rule by it.
///
/// ```
/// use agon_games::eleusis::Rule;
/// use agon_solver::games::eleusis::Scientist;
///
/// let mut scientist = Scientist::new(7);
/// scientist.observe(&"2C 9S 4H [5C KS] JD [2S] AH 8D [8C QC] 7H [3S] KD".parse()?);
/// scientist.think(&mut |_work| true);
/// assert_eq!(scientist.conclusion(), Rule::parse("equal(color(current), R)")?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Scientist {
    prior: Prior,
    random: ChaCha8Rng,
    evidence: Evidence,
    known: HashSet<Trial>,
    /// The last two accepted cards.
    pair: [Card; 2],
    posterior: Posterior,
    /// Formulas that nearly fit, best first.
    leads: Vec<Vec<Node>>,
    /// The chance down to which formulas are to be listed next.
    floor: f64,
    /// The work done since the posterior last changed much.
    fruitless: u64,
}

/// What the next card costs, and who else plays.
#[derive(Clone, Copy, Debug)]
pub struct Situation {
    /// How many more cards are free.
    pub free_cards: u32,
    /// Whether no other seat will change the board between this seat's cards.
    pub alone: bool,
}

impl Scientist {
    /// A scientist with the built-in prior. The same seed, cards and work give the same answers.
    pub fn new(seed: u64) -> Scientist {
        Scientist::with_prior(Prior::built_in(), seed)
    }

    /// A scientist with another prior.
    pub fn with_prior(prior: Prior, seed: u64) -> Scientist {
        Scientist {
            prior,
            random: ChaCha8Rng::seed_from_u64(seed),
            evidence: Evidence::default(),
            known: HashSet::new(),
            pair: [Card::DECK[0]; 2],
            posterior: Posterior::default(),
            leads: Vec::new(),
            floor: 1e-3,
            fruitless: 0,
        }
    }

    /// Learns from every card on the board that is new, whoever played it.
    pub fn observe(&mut self, board: &Board) {
        let [previous2, previous, _] = board.triple(Card::DECK[0]);
        self.pair = [previous2, previous];
        let new: Vec<Trial> = board.trials().filter(|&trial| self.known.insert(trial)).collect();
        new.iter().for_each(|&trial| self.evidence.add(trial));
        let before = self.posterior.total();
        let refuted = self.posterior.refute(&new);
        if !new.is_empty() && self.posterior.total() <= before * 0.7 {
            self.fruitless = 0;
        }
        self.leads.extend(refuted.into_iter().take(8));
    }

    /// Searches for rules until more search changes little. `spend` is told of the work as it is
    /// done, in nodes of 100 trials of a term, and stops the search by returning false.
    pub fn think(&mut self, spend: &mut dyn FnMut(u64) -> bool) {
        match self.evidence.trials.len() {
            0..=64 => self.search::<1>(spend),
            65..=256 => self.search::<4>(spend),
            _ => self.search::<26>(spend),
        }
    }

    fn search<const WORDS: usize>(&mut self, spend: &mut dyn FnMut(u64) -> bool) {
        let least = if self.posterior.hypotheses().is_empty() { FIRST_EFFORT } else { 0.0 };
        let mut search =
            Search::<WORDS>::new(&self.prior, &mut self.posterior, &self.evidence, spend);
        let mut round = FIRST_ROUND;
        self.floor = (self.floor * 5.0).min(1e-3);
        while !search.is_halted() {
            let before = search.posterior.total();
            // Where the list has come up empty, the rule is probably too large for it.
            let listing = if before > 1e-9 { round * 2 / 3 } else { round / 6 };
            search.allow(listing);
            enumerate(&mut search, &mut self.floor);
            search.posterior.settle();
            search.allow(round - listing);
            walk(&mut search, &mut self.leads, &mut self.random);
            search.posterior.settle();
            let total = search.posterior.total();
            self.fruitless = if total > before * 1.5 { round / 2 } else { self.fruitless + round };
            // The less likely the rules found were to begin with, the more may have been missed.
            if self.fruitless as f64 >= (EFFORT / total.sqrt()).clamp(least, PATIENCE) {
                break;
            }
            round = (round * 2).min(MAX_ROUND);
        }
    }

    /// The card to try next, or none if every card is expected to cost more than it gains.
    pub fn experiment(&mut self, hand: &[Card], situation: Situation) -> Option<Card> {
        let hypotheses = self.posterior.hypotheses();
        if hypotheses.is_empty() {
            return hand.choose(&mut self.random).copied().filter(|_| situation.free_cards > 0);
        }
        let forecast = Forecast::new(hypotheses, hand, self.pair, &self.evidence.trials);
        match (situation.free_cards, situation.alone) {
            (0, alone) => worth_paying_for(&forecast, if alone { 2 } else { 1 }),
            (free, true) => most_telling(&forecast, free.clamp(2, 3), free.saturating_sub(3)),
            (_, false) => most_telling(&forecast, 1, 0),
        }
    }

    /// The likeliest rules that fit every card, with their probabilities among those found.
    pub fn likeliest(&self, count: usize) -> Vec<(Rule, f64)> {
        let total = self.posterior.total();
        let found = self.posterior.hypotheses().iter().take(count);
        found.map(|found| (rule(&found.formula), found.weight / total)).collect()
    }

    /// The probability that a card is accepted now, if any rule has been found.
    pub fn acceptance(&self, card: Card) -> Option<f64> {
        let triple = [self.pair[0], self.pair[1], card];
        let found = self.posterior.hypotheses();
        let accepting = found.iter().filter(|found| formula::accepts(&found.formula, triple));
        let weight = accepting.fold(0.0, |sum, found| sum + found.weight);
        (!found.is_empty()).then(|| weight / self.posterior.total())
    }

    /// The rule to state: of those that fit, the one whose expected agreement is highest. If none
    /// has been found, the nearest miss.
    pub fn conclusion(&self) -> Rule {
        match self.best() {
            Some((formula, _)) => rule(formula),
            None => self.leads.first().map_or_else(|| self.best_single_term(), |lead| rule(lead)),
        }
    }

    /// The expected agreement of the conclusion with the secret, if any rule has been found.
    pub fn expected_agreement(&self) -> Option<f64> {
        self.best().map(|(_, agreement)| agreement)
    }

    fn best(&self) -> Option<(&[Node], f64)> {
        let (found, total) = (self.posterior.hypotheses(), self.posterior.total());
        let rows: Vec<_> = found.iter().map(|found| formula::probed(&found.formula)).collect();
        let expected = |index: usize| {
            let apart = rows.iter().zip(found).map(|(other, found)| {
                f64::from((rows[index] ^ *other).count()) * found.weight / total
            });
            (&found[index].formula[..], 1.0 - apart.sum::<f64>() / (PROBES * 52) as f64)
        };
        // A rule that is likelier than not gives the majority's verdict on every triple.
        let candidates = if found.first()?.weight > total / 2.0 { 1 } else { found.len().min(40) };
        (0..candidates).rev().map(expected).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The one-term rule that is wrong about the fewest cards; of those, the likeliest.
    pub fn best_single_term(&self) -> Rule {
        let errors = |&&(_, term): &&(f32, _)| {
            let wrong = |trial: &&Trial| {
                formula::accepts(&[Node::Term(term)], trial.triple) != trial.accepted
            };
            self.evidence.trials.iter().filter(wrong).count()
        };
        let ranked = self.prior.written().ranked(Role::Whole);
        rule(&[Node::Term(ranked.iter().min_by_key(errors).unwrap_or(&ranked[0]).1)])
    }
}

fn rule(nodes: &[Node]) -> Rule {
    let rule = |text: &str| Rule::parse(text).expect("a formula is a valid rule");
    let written = rule(&formula::text(nodes));
    if written.table().accepted() == TruthTable::TRIPLES { rule("True") } else { written }
}
