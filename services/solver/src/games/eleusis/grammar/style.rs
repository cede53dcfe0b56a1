//! One source's way of making rules: a grammar in which every choice has a chance.
//!
//! Each node is a choice, so a longer formula is less likely. A term's chance depends on its role,
//! and on the term before it, since people repeat themselves: higher after red, lower after black.
//! Where a role has few counts, it leans on those of its group.

use super::{
    formula::{Join, Node},
    habits::Counts,
    playability::PlayClass,
    roles::{Context, ROLES, Role, visit},
    terms::{SUBJECTS, TERMS, Term},
};

const SHAPES: [&str; 6] = ["and", "or", "switch", "demand", "if", "term"];
/// What a term takes over from the one before, if both are about as many cards.
const ECHOES: [&str; 3] = ["nothing", "family", "test"];
/// How a term's cards compare with those of the one before.
const LIKENESS: [&str; 2] = ["other-cards", "same-cards"];
const SIGNS: [&str; 2] = ["plain", "negated"];
/// The topics that count the classes of play: in the source's rules, and in as many formulas drawn
/// from its grammar.
pub(super) const PLAY_TOPICS: [&str; 2] = ["play seen", "play expected"];

pub(crate) struct Style {
    roles: Vec<RoleChances>,
    terms: Vec<Traits>,
    /// Each family's terms, with their tests' shares of it, likeliest first.
    kin: Vec<Vec<(f32, Term)>>,
    likings: [f32; PlayClass::COUNT],
}

struct Traits {
    subject: usize,
    family: usize,
    share: f32,
}

struct RoleChances {
    shapes: Vec<f32>,
    /// The chances of the echoes, by likeness.
    echoes: [Vec<f32>; 2],
    /// The chances of the subjects after each subject, and last where no term comes before.
    subjects: [Vec<f32>; 7],
    /// A family's chance among those with as many cards.
    families: Vec<f32>,
    /// For each family, the chances that a term is plain and that it is negated.
    signs: Vec<[f32; 2]>,
    /// Every term with its chance when it is fresh, likeliest first.
    ranked: Vec<(f32, Term)>,
    /// Minus the logarithm of that chance, by term.
    costs: Vec<f32>,
}

impl Style {
    pub(crate) fn new(counts: &Counts) -> Style {
        let mut shares = Vec::new();
        for tests in TERMS.tests.chunk_by(|a, b| a.family == b.family) {
            let topic = format!("test {}", TERMS.families[tests[0].family].name);
            let places: Vec<String> = tests.iter().map(|test| test.place.to_string()).collect();
            let expected: Vec<f32> = tests.iter().map(|test| test.share).collect();
            shares.extend(counts.chances(&topic, &places, &expected, 30.0));
        }
        let traits = |term: Term| Traits {
            subject: TERMS.subject(term),
            family: TERMS.tests[term.test()].family,
            share: shares[term.test()],
        };
        let terms: Vec<Traits> = TERMS.all().map(traits).collect();
        let kin = |family| {
            let members = TERMS.all().zip(&terms).filter(|(_, traits)| traits.family == family);
            ranked(members.map(|(term, traits)| (traits.share, term)))
        };
        let liking = |class| {
            let [seen, expected] =
                PLAY_TOPICS.map(|topic| counts.count(topic, &PlayClass(class).to_string()));
            (seen + 1.0) / (expected + 1.0)
        };
        Style {
            roles: ROLES.iter().map(|names| RoleChances::new(counts, *names, &terms)).collect(),
            kin: (0..TERMS.families.len()).map(kin).collect(),
            likings: std::array::from_fn(liking),
            terms,
        }
    }

    /// How many times likelier a rule that plays in this way is than its formula alone says.
    pub(crate) fn liking(&self, class: PlayClass) -> f64 {
        self.likings[class.0].into()
    }

    /// The chance that a join, or else a single term, stands in this role.
    pub(crate) fn shape(&self, role: Role, join: Option<Join>) -> f32 {
        self.roles[role as usize].shapes[join.map_or(5, |join| join as usize)]
    }

    pub(crate) fn ranked(&self, role: Role) -> &[(f32, Term)] {
        &self.roles[role as usize].ranked
    }

    pub(crate) fn costs(&self, role: Role) -> &[f32] {
        &self.roles[role as usize].costs
    }

    pub(crate) fn kin(&self, term: Term) -> &[(f32, Term)] {
        &self.kin[self.terms[term.index()].family]
    }

    /// The chance of a term, given that one stands here and that `before` was the last.
    #[inline]
    pub(crate) fn term(&self, place: Context, before: Option<Term>, term: Term) -> f32 {
        self.echoes(place, before, term).iter().sum()
    }

    /// That chance, split by what the term takes over from the one before.
    #[inline]
    fn echoes(&self, place: Context, before: Option<Term>, term: Term) -> [f32; 3] {
        let (role, this) = (&self.roles[place.role as usize], &self.terms[term.index()]);
        let last = before.map(|before| &self.terms[before.index()]);
        let sign = if place.unsigned {
            f32::from(!term.is_negated())
        } else {
            role.signs[this.family][term.index() % 2]
        };
        let chance = role.subjects[last.map_or(6, |last| last.subject)][this.subject] * sign;
        let fresh = chance * role.families[this.family] * this.share;
        let Some(last) = last.filter(|last| last.subject / 3 == this.subject / 3) else {
            return [fresh, 0.0, 0.0];
        };
        let same_test = before.map(Term::test) == Some(term.test());
        let same_cards = last.subject == this.subject;
        let echoes = &role.echoes[usize::from(same_cards)];
        let kin = f32::from(last.family == this.family) * chance * this.share;
        match (same_cards, same_test) {
            (false, _) => {
                [echoes[0] * fresh, echoes[1] * kin, echoes[2] * f32::from(same_test) * chance]
            }
            // No one says the same thing twice running, so the rest of the family shares its chance.
            (true, true) => [1e-3 * fresh, 0.0, 0.0],
            (true, false) if last.share == 1.0 => [fresh, 0.0, 0.0],
            (true, false) => [echoes[0] * fresh, echoes[1] * kin / (1.0 - last.share), 0.0],
        }
    }

    /// The chance of a formula.
    pub(crate) fn chance(&self, nodes: &[Node]) -> f64 {
        let (mut chance, mut before) = (1.0, None);
        visit(nodes, |index, place| match nodes[index] {
            Node::Join(join) => chance *= f64::from(self.shape(place.role, Some(join))),
            Node::Term(term) => {
                let own = self.term(place, before, term);
                chance *= f64::from(self.shape(place.role, None) * own);
                before = Some(term);
            }
        });
        chance
    }

    /// Counts the choices that make a formula. A term that may be an echo is counted in part as one.
    pub(super) fn count(&self, nodes: &[Node], counts: &mut Counts) {
        let mut before = None::<Term>;
        visit(nodes, |index, place| {
            let (role, signed, group) = ROLES[place.role as usize];
            let mut add = |topic: &str, within: &[&str], choice: &str, count: f32| {
                within.iter().for_each(|it| counts.add(&format!("{topic} {it}"), choice, count));
            };
            let shape = if let Node::Join(join) = nodes[index] { join as usize } else { 5 };
            add("shape", &[group, role], SHAPES[shape], 1.0);
            let Node::Term(term) = nodes[index] else { return };
            let (traits, chance) = (&self.terms[term.index()], self.term(place, before, term));
            let (family, cards) = (&TERMS.families[traits.family], subject_name(traits.subject));
            let shares = self.echoes(place, before, term).map(|part| part / chance);
            add("cards", &[group, role], &cards, 1.0);
            if let Some(last) = before.map(|before| &self.terms[before.index()]) {
                add(
                    "cards",
                    &[&format!("{role} after {}", subject_name(last.subject))],
                    &cards,
                    1.0,
                );
                let same_cards = last.subject == traits.subject;
                if last.subject / 3 == traits.subject / 3 && !(same_cards && last.share == 1.0) {
                    let topic = format!("echo {}", LIKENESS[usize::from(same_cards)]);
                    for (echo, share) in ECHOES.iter().zip(shares) {
                        add(&topic, &[role], echo, share);
                    }
                }
            }
            add("family", &["anywhere", group, role], family.name, shares[0]);
            let test = TERMS.tests[term.test()].place.to_string();
            add("test", &[family.name], &test, shares[0] + shares[1]);
            if !place.unsigned && !family.even_handed {
                let topic = format!("sign {}", family.name);
                add(&topic, &["anywhere", signed], SIGNS[term.index() % 2], 1.0);
            }
            before = Some(term);
        });
    }
}

impl RoleChances {
    fn new(counts: &Counts, (role, signed, group): (&str, &str, &str), terms: &[Traits]) -> Self {
        // Each step's chances are what the next expects, and are worth so many counts there.
        let refined = |topic: &str, names: &[&str], start: &[f32], steps: &[(&str, f32)]| {
            steps.iter().fold(start.to_vec(), |expected, (within, worth)| {
                counts.chances(&format!("{topic} {within}"), names, &expected, *worth)
            })
        };
        let shapes = match group {
            "wholes" => [2.0, 2.0, 2.0, 2.0, 2.0, 5.0],
            "conditions" => [0.5, 0.5, 0.05, 0.01, 0.01, 10.0],
            _ => [1.0, 1.0, 0.2, 0.2, 0.4, 10.0],
        };
        // A condition is usually about the earlier cards, and anything else about the current one.
        let cards = match group {
            "wholes" => [3.0, 0.01, 0.01, 3.0, 1.0, 0.01],
            "conditions" => [1.0, 3.0, 0.6, 0.6, 0.2, 1.0],
            _ => [3.0, 0.2, 0.1, 3.0, 1.0, 0.1],
        };
        let names = [0, 1, 2, 3, 4, 5].map(subject_name);
        let names = names.each_ref().map(String::as_str);
        let usual = refined("cards", &names, &cards, &[(group, 7.0), (role, 8.0)]);
        let subjects = std::array::from_fn(|last| {
            let Some(name) = names.get(last) else { return usual.clone() };
            refined("cards", &names, &usual, &[(&format!("{role} after {name}"), 6.0)])
        });
        // The families of one card come before those of two.
        let families = TERMS.families.chunk_by(|a, b| a.binary == b.binary).flat_map(|families| {
            let (names, start): (Vec<_>, Vec<_>) =
                families.iter().map(|family| (family.name, family.weight)).unzip();
            refined("family", &names, &start, &[("anywhere", 20.0), (group, 30.0), (role, 30.0)])
        });
        let families: Vec<f32> = families.collect();
        let signs = TERMS.families.iter().map(|family| {
            let start = [if family.even_handed { 1.0 } else { 2.0 }, 1.0];
            let steps = [("anywhere", 5.0), (signed, 4.0)];
            let chances = refined(&format!("sign {}", family.name), &SIGNS, &start, &steps);
            [chances[0], chances[1]]
        });
        let signs: Vec<[f32; 2]> = signs.collect();
        let echoes = [(LIKENESS[0], [2.0, 1.0, 1.0]), (LIKENESS[1], [3.0, 1.0, 0.0])];
        let fresh = terms.iter().enumerate().map(|(index, term)| {
            usual[term.subject] * families[term.family] * term.share * signs[term.family][index % 2]
        });
        RoleChances {
            shapes: refined("shape", &SHAPES, &shapes, &[(group, 12.0), (role, 12.0)]),
            echoes: echoes.map(|(cards, start)| {
                refined(&format!("echo {cards}"), &ECHOES, &start, &[(role, 4.0)])
            }),
            ranked: ranked(fresh.clone().zip(TERMS.all())),
            costs: fresh.map(|chance| -chance.ln()).collect(),
            subjects,
            families,
            signs,
        }
    }
}

fn subject_name(subject: usize) -> String {
    let (x, y) = SUBJECTS[subject];
    if y.is_empty() { x.into() } else { format!("{x}+{y}") }
}

fn ranked(terms: impl Iterator<Item = (f32, Term)>) -> Vec<(f32, Term)> {
    let mut terms: Vec<_> = terms.collect();
    terms.sort_by(|a, b| b.0.total_cmp(&a.0));
    terms
}
