//! The rules that the scientist learns from, and those that are held out to score it.

use agon_games::eleusis::{Difficulty, Rule};
use agon_solver::games::eleusis::{Habits, Source};

/// Drawn rules are learnt from these seeds, which no run of the benchmark plays.
const TRAINING_SEEDS: std::ops::Range<u64> = 1 << 31..(1 << 31) + 1000;

/// A row of `rules.tsv`.
pub struct Written {
    pub rule: Rule,
    pub held_out: bool,
}

/// The model-labelled rules. A hash of its text holds a rule out with a chance of one in three,
/// unless it is marked as equal to a rule of the corpus, which shaped the vocabulary.
pub fn written() -> Vec<Written> {
    let read = |line: &str| {
        let fields: Vec<&str> = line.split('\t').collect();
        let [_kind, in_corpus, _meaning, text] = fields[..] else { panic!("not a row: {line}") };
        let held_out = in_corpus == "no" && agon_proto::seed::derive(0, text, 0).is_multiple_of(3);
        Written { rule: text.parse().expect("a rule"), held_out }
    };
    include_str!("rules.tsv").lines().skip(1).map(read).collect()
}

/// The habits of the written rules that are not held out, and of drawn ones.
pub fn fitted_habits() -> Habits {
    let mut habits = Habits::default();
    habits.fit(Source::Written, written().iter().filter(|it| !it.held_out).map(|it| &it.rule));
    for (source, difficulty) in [
        (Source::Easy, Difficulty::Easy),
        (Source::Medium, Difficulty::Medium),
        (Source::Hard, Difficulty::Hard),
    ] {
        let drawn: Vec<Rule> = TRAINING_SEEDS.map(|seed| Rule::draw(difficulty, seed)).collect();
        habits.fit(source, &drawn);
    }
    habits
}
