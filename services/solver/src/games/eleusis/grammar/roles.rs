//! The places where a formula can stand in a larger one.

use super::formula::{Join, Node};

/// What a formula does in the one that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Whole,
    Condition,
    /// The second part of an `and` or an `or` in a condition.
    NextCondition,
    Then,
    Else,
    /// The `a` of `if(c, a, not(a))`.
    Switched,
    /// The `a` of `if(c, a, True)`.
    Demanded,
    AndFirst,
    AndNext,
    OrFirst,
    OrNext,
}

/// Each role's name, the name under which its signs are counted, and the group that it is in.
pub(crate) const ROLES: [(&str, &str, &str); 11] = [
    ("whole", "whole", "wholes"),
    ("condition", "condition", "conditions"),
    ("next-condition", "condition", "conditions"),
    ("then", "then", "parts"),
    ("else", "else", "parts"),
    ("switched", "switched", "parts"),
    ("demanded", "demanded", "parts"),
    ("and-first", "and", "parts"),
    ("and-next", "and", "parts"),
    ("or-first", "or", "parts"),
    ("or-next", "or", "parts"),
];

/// A role, and whether a term there is never negated because swapping the branches says the same.
#[derive(Clone, Copy)]
pub(crate) struct Context {
    pub(crate) role: Role,
    pub(crate) unsigned: bool,
}

impl Context {
    pub(crate) const ROOT: Context = Context { role: Role::Whole, unsigned: false };

    /// The place of a part of a formula that stands here.
    pub(crate) fn part(self, join: Join, index: usize) -> Context {
        let in_condition = matches!(self.role, Role::Condition | Role::NextCondition);
        let role = match join {
            _ if in_condition => [Role::Condition, Role::NextCondition][index.min(1)],
            Join::And => [Role::AndFirst, Role::AndNext][index],
            Join::Or => [Role::OrFirst, Role::OrNext][index],
            Join::Switch => [Role::Condition, Role::Switched][index],
            Join::Demand => [Role::Condition, Role::Demanded][index],
            Join::If => [Role::Condition, Role::Then, Role::Else][index],
        };
        Context { role, unsigned: index == 0 && matches!(join, Join::Switch | Join::If) }
    }
}

/// Shows each node's index and place, in order.
pub(crate) fn visit(nodes: &[Node], mut see: impl FnMut(usize, Context)) {
    fn next(nodes: &[Node], at: &mut usize, place: Context, see: &mut impl FnMut(usize, Context)) {
        see(*at, place);
        *at += 1;
        if let Node::Join(join) = nodes[*at - 1] {
            (0..join.arity()).for_each(|index| next(nodes, at, place.part(join, index), see));
        }
    }
    next(nodes, &mut 0, Context::ROOT, &mut see);
}
