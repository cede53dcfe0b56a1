//! Terms: each test of the vocabulary, applied to each choice of cards, and negated or not.

use std::{collections::HashMap, sync::LazyLock};

use agon_games::eleusis::{Card, Rule};

use super::{
    bits::Bits,
    vocabulary::{Family, families},
};

/// A row holds a verdict for each of the 52 cards.
pub(crate) const FULL_ROW: u64 = (1 << 52) - 1;
/// How many pairs of earlier cards stand in for all 2,704 when rules are compared.
pub(crate) const PROBES: usize = 16 * 13;
/// The cards that a term is about: three choices of one, then three of two.
pub(crate) const SUBJECTS: [(&str, &str); 6] = [
    ("current", ""),
    ("previous", ""),
    ("previous2", ""),
    ("current", "previous"),
    ("current", "previous2"),
    ("previous", "previous2"),
];

pub(crate) static TERMS: LazyLock<Terms> = LazyLock::new(Terms::new);

/// Six terms to a test: three subjects, each as it is and then negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Term(pub(crate) u16);

pub(crate) struct Test {
    pub(crate) family: usize,
    /// Its place in its family, from 0.
    pub(crate) place: usize,
    /// Its share of its family, before anything is learnt.
    pub(crate) share: f32,
    binary: bool,
    texts: [String; 2],
    /// For each earlier card, the later cards that pass.
    rows: [u64; 52],
}

pub(crate) struct Terms {
    pub(crate) families: Vec<Family>,
    pub(crate) tests: Vec<Test>,
    /// The rows of each term that is not negated, at the probes.
    probed: Vec<Bits<PROBES>>,
}

impl Term {
    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }

    pub(crate) fn test(self) -> usize {
        self.index() / 6
    }

    pub(crate) fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub(crate) fn negated(self) -> Term {
        Term(self.0 ^ 1)
    }
}

impl Terms {
    fn new() -> Terms {
        let families = families();
        let mut tests: Vec<Test> = Vec::new();
        let mut known = HashMap::new();
        for (index, family) in families.iter().enumerate() {
            let first = tests.len();
            for phrase in &family.phrases {
                let rows = rows(&phrase.text);
                // A test and its opposite share a key. The first way to say either is kept.
                let key = rows.map(|row| if rows[0] & 1 == 1 { row ^ FULL_ROW } else { row });
                let lone = rows.iter().all(|&row| row == rows[0]);
                if key == [0; 52] || lone == family.binary {
                    continue;
                }
                let place = *known.entry(key).or_insert(tests.len());
                if place == tests.len() {
                    let negated = || format!("not({})", phrase.text);
                    let texts =
                        [phrase.text.clone(), phrase.opposite.clone().unwrap_or_else(negated)];
                    tests.push(Test {
                        family: index,
                        place: place - first,
                        share: 0.0,
                        binary: family.binary,
                        texts,
                        rows,
                    });
                }
                if place >= first {
                    tests[place].share += phrase.weight;
                }
            }
            let total: f32 = tests[first..].iter().map(|test| test.share).sum();
            tests[first..].iter_mut().for_each(|test| test.share /= total);
        }
        let mut terms = Terms { families, tests, probed: Vec::new() };
        let probe = |term| Bits(PROBE_PAIRS.map(|pair| terms.row(term, pair)));
        terms.probed = terms.all().step_by(2).map(probe).collect();
        terms
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = Term> + use<> {
        (0..self.tests.len() as u16 * 6).map(Term)
    }

    /// The term's place in [`SUBJECTS`].
    pub(crate) fn subject(&self, term: Term) -> usize {
        term.index() / 2 % 3 + 3 * usize::from(self.tests[term.test()].binary)
    }

    /// The cards for which the term holds after `[previous2, previous]`.
    #[inline]
    pub(crate) fn row(&self, term: Term, pair: [Card; 2]) -> u64 {
        let [previous2, previous] = pair.map(Card::index);
        let rows = &self.tests[term.test()].rows;
        let spread = |row: u64, card: usize| (row >> card & 1) * FULL_ROW;
        let row = match self.subject(term) {
            0 | 3 => rows[previous],
            4 => rows[previous2],
            2 => spread(rows[0], previous2),
            _ => spread(rows[previous2], previous),
        };
        if term.is_negated() { row ^ FULL_ROW } else { row }
    }

    /// The term's rows at the probes. The bits above a row mean nothing.
    pub(crate) fn probed(&self, term: Term) -> Bits<PROBES> {
        let rows = self.probed[term.index() / 2];
        if term.is_negated() { !rows } else { rows }
    }

    pub(crate) fn text(&self, term: Term) -> String {
        let (x, y) = SUBJECTS[self.subject(term)];
        self.tests[term.test()].texts[term.index() % 2].replace("$x", x).replace("$y", y)
    }
}

/// The game's own evaluator gives a phrase its meaning, so what is stated is what was meant.
fn rows(phrase: &str) -> [u64; 52] {
    let text = phrase.replace("$x", "current").replace("$y", "previous");
    let table = Rule::parse(&text).expect("the vocabulary is valid").table();
    Card::DECK.map(|previous| table.row(previous, previous))
}

/// Every pair of suits meets every value in each place, and every gap between two values.
pub(crate) static PROBE_PAIRS: LazyLock<[[Card; 2]; PROBES]> = LazyLock::new(|| {
    std::array::from_fn(|index| {
        let (suits, value) = (index / 13, index % 13);
        let partner = (value * (2 + suits % 11) + suits * 5) % 13;
        [Card::DECK[suits / 4 * 13 + value], Card::DECK[suits % 4 * 13 + partner]]
    })
});
