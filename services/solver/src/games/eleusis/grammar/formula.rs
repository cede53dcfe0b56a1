//! Formulas: terms joined by connectives, held in prefix order.

use agon_games::eleusis::Card;

use super::{
    bits::{Bits, mix},
    terms::{FULL_ROW, PROBES, TERMS, Term},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Node {
    Term(Term),
    Join(Join),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Join {
    And,
    Or,
    /// `if(c, a, not(a))`.
    Switch,
    /// `if(c, a, True)`.
    Demand,
    /// `if(c, a, b)`.
    If,
}

impl Join {
    pub(crate) const ALL: [Join; 5] = [Join::And, Join::Or, Join::Switch, Join::Demand, Join::If];

    pub(crate) fn arity(self) -> usize {
        if self == Join::If { 3 } else { 2 }
    }
}

/// The number of nodes in the formula with which `nodes` begins.
pub(crate) fn span(nodes: &[Node]) -> usize {
    let (mut length, mut open) = (0, 1);
    while open > 0 {
        open -= 1;
        if let Node::Join(join) = nodes[length] {
            open += join.arity();
        }
        length += 1;
    }
    length
}

/// The formulas that the first node joins.
pub(crate) fn parts(nodes: &[Node]) -> Vec<&[Node]> {
    let Node::Join(join) = nodes[0] else { return Vec::new() };
    let mut rest = &nodes[1..];
    let part = |_| {
        let (part, after) = rest.split_at(span(rest));
        rest = after;
        part
    };
    (0..join.arity()).map(part).collect()
}

/// The formula's verdicts, given those of its terms. `leaf` is told each term's place too.
pub(crate) fn evaluate<const WORDS: usize>(
    nodes: &[Node],
    mut leaf: impl FnMut(usize, Term) -> Bits<WORDS>,
) -> Bits<WORDS> {
    fn next<const WORDS: usize>(
        nodes: &[Node],
        at: &mut usize,
        leaf: &mut impl FnMut(usize, Term) -> Bits<WORDS>,
    ) -> Bits<WORDS> {
        *at += 1;
        let join = match nodes[*at - 1] {
            Node::Term(term) => return leaf(*at - 1, term),
            Node::Join(join) => join,
        };
        let (a, b) = (next(nodes, at, leaf), next(nodes, at, leaf));
        match join {
            Join::And => a & b,
            Join::Or => a | b,
            Join::Switch => !(a ^ b),
            Join::Demand => !a | b,
            Join::If => a & b | !a & next(nodes, at, leaf),
        }
    }
    next(nodes, &mut 0, &mut leaf)
}

pub(crate) fn accepts(nodes: &[Node], [previous2, previous, current]: [Card; 3]) -> bool {
    let row = evaluate(nodes, |_, term| Bits([TERMS.row(term, [previous2, previous])]));
    row.0[0] >> current.index() & 1 == 1
}

/// A formula's rows at the probes.
pub(crate) fn probed(nodes: &[Node]) -> Bits<PROBES> {
    evaluate(nodes, |_, term| TERMS.probed(term)) & Bits([FULL_ROW; PROBES])
}

pub(crate) fn hash(nodes: &[Node]) -> u64 {
    nodes.iter().fold(0, |hash, node| match *node {
        Node::Term(term) => mix(hash, term.0.into()),
        Node::Join(join) => mix(hash, !(join as u64)),
    })
}

/// The formula in the rule language.
pub(crate) fn text(nodes: &[Node]) -> String {
    let join = match nodes[0] {
        Node::Term(term) => return TERMS.text(term),
        Node::Join(join) => join,
    };
    let parts = parts(nodes);
    let texts: Vec<String> = parts.iter().map(|part| text(part)).collect();
    // `and` and `or` take any number of arguments, so one inside its like needs no call of its own.
    let flat = |name: &str| {
        let inner = |text: &str| Some(text.strip_prefix(name)?.strip_suffix(')')?.to_owned());
        let texts: Vec<_> = texts.iter().map(|text| inner(text).unwrap_or(text.clone())).collect();
        format!("{name}{})", texts.join(", "))
    };
    match (join, parts[1]) {
        (Join::And, _) => flat("and("),
        (Join::Or, _) => flat("or("),
        (Join::Switch, [Node::Term(term)]) if texts[1].len() < 60 => {
            format!("if({}, {})", texts.join(", "), TERMS.text(term.negated()))
        }
        (Join::Switch, _) => format!("equal({})", texts.join(", ")),
        (Join::Demand, _) => format!("if({}, True)", texts.join(", ")),
        (Join::If, _) => format!("if({})", texts.join(", ")),
    }
}
