//! Lists every formula that fits the cards and is at least so likely, by iterative deepening.
//!
//! The cards steer the search: the first part of an `and` must hold on every accepted card, the
//! second need only be right where the first holds, and so on. So few misfits are ever built.

use super::search::{Goal, Search};
use crate::games::eleusis::grammar::{
    bits::Bits,
    formula::{Join, Node},
    roles::{Context, Role},
    style::Style,
    terms::Term,
};

/// A term that is yet to be chosen is taken to be at most this many times as likely as the likeliest
/// fresh one.
const BEST_TERM: f32 = 1.5;
/// About the most by which sharing its cards with the term before raises a term's chance.
const ECHO: f32 = 2.0;
/// Each pass takes in formulas that are this many times less likely.
const DEEPENING: f64 = 5.0;

/// Lists formulas down to the chance `floor`, then lower. It leaves `floor` at the last pass.
pub(crate) fn enumerate<const WORDS: usize>(search: &mut Search<WORDS>, floor: &mut f64) {
    loop {
        for (_, share, style) in search.prior.sources() {
            let goal = search.goal;
            let best_term = f64::from(BEST_TERM * style.ranked(Role::Else)[0].0);
            let mut pass = Pass { search, style, best_term, nodes: Vec::new(), floor: *floor };
            let start = Partial { chance: share, pending: 1.0, before: None };
            pass.grow(goal, Context::ROOT, start, &mut |pass, _, whole| {
                pass.search.record(&pass.nodes, whole.chance);
            });
        }
        if search.is_spent() || *floor < search.posterior.floor() {
            return;
        }
        *floor /= DEEPENING;
    }
}

struct Pass<'a, 'b, const WORDS: usize> {
    search: &'a mut Search<'b, WORDS>,
    style: &'b Style,
    /// About the most chance that a term which is yet to be chosen can have.
    best_term: f64,
    /// The formula so far.
    nodes: Vec<Node>,
    floor: f64,
}

#[derive(Clone, Copy)]
struct Partial {
    /// The chance of the choices made.
    chance: f64,
    /// The most chance that the parts after the present one can have.
    pending: f64,
    before: Option<Term>,
}

type Then<'t, 'a, 'b, const WORDS: usize> =
    &'t mut dyn FnMut(&mut Pass<'a, 'b, WORDS>, Bits<WORDS>, Partial);

impl<'a, 'b, const WORDS: usize> Pass<'a, 'b, WORDS> {
    /// Appends each formula that meets the goal in turn, and calls `then` with its verdicts.
    fn grow(
        &mut self,
        goal: Goal<WORDS>,
        place: Context,
        so_far: Partial,
        then: Then<'_, 'a, 'b, WORDS>,
    ) {
        self.terms(goal, place, so_far, then);
        for join in Join::ALL {
            let chance = so_far.chance * f64::from(self.style.shape(place.role, Some(join)));
            let least = self.best_term.powi(join.arity() as i32);
            if chance * so_far.pending * least >= self.floor && !self.search.is_spent() {
                self.nodes.push(Node::Join(join));
                self.join(join, goal, place, Partial { chance, ..so_far }, then);
                self.nodes.pop();
            }
        }
    }

    fn join(
        &mut self,
        join: Join,
        Goal { want, care }: Goal<WORDS>,
        place: Context,
        so_far: Partial,
        then: Then<'_, 'a, 'b, WORDS>,
    ) {
        let pending = [1.0, self.best_term, self.best_term * self.best_term];
        let leaving = |partial: Partial, parts: usize| Partial {
            pending: so_far.pending * pending[parts],
            ..partial
        };
        let first = match join {
            Join::And => Goal { want, care: care & want },
            Join::Or => Goal { want, care: care & !want },
            Join::Demand => Goal { want: !want, care: care & !want },
            Join::Switch | Join::If => Goal { want, care: Bits::NONE },
        };
        let later = join.arity() - 1;
        self.grow(first, place.part(join, 0), leaving(so_far, later), &mut |pass, a, partial| {
            let second = match join {
                Join::Or => Goal { want, care: care & !a },
                Join::Switch => Goal { want: !(want ^ a), care },
                Join::And | Join::Demand | Join::If => Goal { want, care: care & a },
            };
            let partial = leaving(partial, later - 1);
            pass.grow(second, place.part(join, 1), partial, &mut |pass, b, partial| match join {
                Join::And => then(pass, a & b, partial),
                Join::Or => then(pass, a | b, partial),
                Join::Switch => then(pass, !(a ^ b), partial),
                Join::Demand => then(pass, !a | b, partial),
                Join::If => pass.grow(
                    Goal { want, care: care & !a },
                    place.part(join, 2),
                    leaving(partial, 0),
                    &mut |pass, c, partial| then(pass, a & b | !a & c, partial),
                ),
            });
        });
    }

    fn terms(
        &mut self,
        goal: Goal<WORDS>,
        place: Context,
        so_far: Partial,
        then: Then<'_, 'a, 'b, WORDS>,
    ) {
        let style = self.style;
        let chance = so_far.chance * f64::from(style.shape(place.role, None));
        let need = (self.floor / (chance * so_far.pending)) as f32;
        let mut offer = |pass: &mut Self, term: Term| {
            let own = style.term(place, so_far.before, term);
            pass.search.charge(10);
            if own >= need && own > 0.0 && !pass.search.is_spent() {
                let chance = chance * f64::from(own);
                pass.nodes.push(Node::Term(term));
                let verdicts = pass.search.verdicts[term.index()];
                then(pass, verdicts, Partial { chance, before: Some(term), ..so_far });
                pass.nodes.pop();
            }
        };
        let fits = |pass: &Self, term: Term| {
            pass.search.verdicts[term.index()].matches(&goal.want, &goal.care)
        };
        let common = need / if place.unsigned { 2.0 * ECHO } else { ECHO };
        let mut tried = 20;
        for &(_, term) in style.ranked(place.role).iter().take_while(|ranked| ranked.0 >= common) {
            tried += 1;
            if fits(self, term) {
                offer(self, term);
            }
        }
        // A rare term may yet be likely after one of its family.
        let kin = so_far.before.map_or(&[][..], |before| style.kin(before));
        for &(_, term) in kin.iter().take_while(|kin| kin.0 >= need) {
            tried += 1;
            if fits(self, term) && style.costs(place.role)[term.index()] > -common.ln() {
                offer(self, term);
            }
        }
        self.search.charge(tried);
    }
}
