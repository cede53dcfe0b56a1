//! Learns habits from examples of each source's rules.

use agon_games::eleusis::Rule;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{
    formula::{self, Join, Node},
    habits::{Counts, Habits, Source},
    playability::Playability,
    roles::Context,
    style::{PLAY_TOPICS, Style},
    terms::Term,
    translation::formula_of,
};

/// Whether a term was an echo depends on the habits, so they are counted again this many times.
const ROUNDS: usize = 5;
/// How many formulas are drawn to see how a grammar's rules play.
const DRAWS: usize = 4000;

impl Habits {
    /// Replaces one source's habits with those of these rules. A rule with an idea that the
    /// vocabulary lacks is left out.
    pub fn fit<'a>(&mut self, source: Source, rules: impl IntoIterator<Item = &'a Rule>) {
        let formulas: Vec<Vec<Node>> = rules.into_iter().filter_map(formula_of).collect();
        let mut counts = Counts::default();
        for _ in 0..ROUNDS {
            let style = Style::new(&std::mem::take(&mut counts));
            formulas.iter().for_each(|nodes| style.count(nodes, &mut counts));
        }

        let (style, mut random) = (Style::new(&counts), ChaCha8Rng::seed_from_u64(0));
        let drawn = (0..DRAWS).map(|_| {
            let mut nodes = Vec::new();
            draw(&style, Context::ROOT, &mut nodes, &mut random);
            nodes
        });
        let drawn: Vec<Vec<Node>> = drawn.collect();
        let each = [1.0, formulas.len() as f32 / DRAWS as f32];
        for ((topic, formulas), each) in PLAY_TOPICS.iter().zip([&formulas, &drawn]).zip(each) {
            let plays = formulas.iter().map(|nodes| Playability::of(&formula::probed(nodes)));
            for play in plays.filter(Playability::is_balanced) {
                counts.add(topic, &play.class.to_string(), each);
            }
        }
        self.0[source as usize] = counts;
    }
}

/// Appends a formula that is drawn by its chance.
fn draw(style: &Style, place: Context, nodes: &mut Vec<Node>, random: &mut ChaCha8Rng) {
    let joins = Join::ALL.into_iter().map(|join| (style.shape(place.role, Some(join)), join));
    if let Some(join) = pick(joins, random) {
        nodes.push(Node::Join(join));
        return (0..join.arity()).for_each(|it| draw(style, place.part(join, it), nodes, random));
    }
    let before: Option<Term> = nodes.iter().rev().find_map(|node| match *node {
        Node::Term(term) => Some(term),
        Node::Join(_) => None,
    });
    let ranked = style.ranked(place.role).iter();
    let terms = ranked.map(|&(_, term)| (style.term(place, before, term), term));
    let term = std::iter::repeat_with(|| pick(terms.clone(), random)).flatten().next();
    nodes.extend(term.map(Node::Term));
}

/// One of the choices by its chance, or none with the chance that is left over.
fn pick<T>(mut choices: impl Iterator<Item = (f32, T)>, random: &mut ChaCha8Rng) -> Option<T> {
    let mut left: f32 = random.random();
    choices.find_map(|(chance, choice)| {
        left -= chance;
        (left < 0.0).then_some(choice)
    })
}
