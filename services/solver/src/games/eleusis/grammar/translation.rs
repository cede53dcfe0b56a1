//! Translates a rule into a formula, part by part as its author wrote it.

use std::{collections::HashMap, sync::LazyLock};

use agon_games::eleusis::Rule;

use super::{
    bits::Bits,
    formula::{self, Join, Node},
    terms::{PROBE_PAIRS, PROBES, TERMS, Term},
};

/// A longer formula spells out, case by case, an idea for which there is no term.
const MAX_NODES: usize = 15;

static BY_MEANING: LazyLock<HashMap<Bits<PROBES>, Term>> = LazyLock::new(|| {
    TERMS.all().map(|term| (formula::probed(&[Node::Term(term)]), term)).collect()
});

/// The rule as a formula, if the vocabulary has its ideas.
pub(crate) fn formula_of(rule: &Rule) -> Option<Vec<Node>> {
    translate(&rule.to_string(), MAX_NODES)
}

/// Translates a rule in its usual spelling into at most `room` nodes.
fn translate(text: &str, room: usize) -> Option<Vec<Node>> {
    let rows = probed(text).filter(|_| room > 0)?;
    if let Some(&term) = BY_MEANING.get(&rows) {
        return Some(vec![Node::Term(term)]);
    }
    let joined = |join, parts: &[&str]| {
        parts.iter().try_fold(vec![Node::Join(join)], |mut nodes, part| {
            nodes.extend(translate(part, room - nodes.len())?);
            Some(nodes)
        })
    };
    let not = |text: &str| format!("not({text})");
    // The condition of a choice is never negated, since swapping the branches says the same.
    let is_negated = |text| {
        probed(text).and_then(|rows| BY_MEANING.get(&rows)).is_some_and(|term| term.is_negated())
    };
    let (name, arguments) = call(text)?;
    match (name, &arguments[..]) {
        ("and" | "or", &[first, ref rest @ ..]) => {
            let rest = match rest {
                [only] => (*only).to_owned(),
                _ => format!("{name}({})", rest.join(", ")),
            };
            joined(if name == "and" { Join::And } else { Join::Or }, &[first, &rest])
        }
        ("if", &[c, a] | &[c, a, "True"]) => joined(Join::Demand, &[c, a]),
        ("if", &[c, a, b]) if is_negated(c) => translate(&format!("if(not({c}), {b}, {a})"), room),
        ("if", &[c, a, b]) if probed(a) == probed(&not(b)) => joined(Join::Switch, &[c, a]),
        ("if", &[c, a, b]) => joined(Join::If, &[c, a, b]),
        ("equal", &[c, a]) => translate(&format!("if({c}, {a}, not({a}))"), room),
        ("not", &[inner]) => {
            let (name, arguments) = call(inner)?;
            let each = arguments.iter().map(|part| not(part)).collect::<Vec<_>>().join(", ");
            let opposite = match (name, &arguments[..]) {
                ("not", &[plain]) => plain.to_owned(),
                ("and", _) => format!("or({each})"),
                ("or", _) => format!("and({each})"),
                ("equal", &[a, b]) => format!("equal({a}, not({b}))"),
                ("if", &[c, a, b]) => format!("if({c}, not({a}), not({b}))"),
                _ => return None,
            };
            translate(&opposite, room)
        }
        _ => None,
    }
}

/// The rows at the probes, if the text is a rule.
fn probed(text: &str) -> Option<Bits<PROBES>> {
    let table = Rule::parse(text).ok()?.table();
    Some(Bits(PROBE_PAIRS.map(|[previous2, previous]| table.row(previous2, previous))))
}

/// The name and the arguments of the outermost call.
fn call(text: &str) -> Option<(&str, Vec<&str>)> {
    let (name, arguments) = text.strip_suffix(')')?.split_once('(')?;
    let mut depth = 0;
    let is_separator = |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    };
    Some((name, arguments.split(is_separator).map(str::trim).collect()))
}

#[cfg(test)]
mod tests {
    use agon_games::eleusis::Difficulty;

    use super::*;

    #[test]
    fn a_translation_means_what_the_rule_does() {
        let written = [
            "not(and(odd(current), or(is_royal(previous), equal(suit(current), H), even(previous2))))",
            "not(equal(odd(previous), equal(color(current), R)))",
            "not(if(not(is_royal(previous)), odd(current), equal(suit(current), H)))",
            "if(odd(previous), is_royal(current))",
        ];
        let written = written.map(|text| Rule::parse(text).expect("a rule"));
        for rule in (0..100).map(|seed| Rule::draw(Difficulty::Mixed, seed)).chain(written) {
            let nodes = formula_of(&rule).unwrap_or_else(|| panic!("no formula for {rule}"));
            assert_eq!(Some(formula::probed(&nodes)), probed(&rule.to_string()), "{rule}");
        }
    }
}
