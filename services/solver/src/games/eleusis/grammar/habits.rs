//! The data behind the prior: how often the rules of each source make each choice of the grammar.

use std::{collections::BTreeMap, fmt};

/// Where a secret comes from. Each source has habits of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The game drew it, as an easy rule.
    Easy,
    /// The game drew it, as a medium rule.
    Medium,
    /// The game drew it, as a hard rule.
    Hard,
    /// Someone made it up.
    Written,
}

impl Source {
    pub(crate) const ALL: [Source; 4] =
        [Source::Easy, Source::Medium, Source::Hard, Source::Written];

    fn name(self) -> &'static str {
        ["easy", "medium", "hard", "written"][self as usize]
    }
}

/// Counts of the grammar's choices, such as "a condition is about the previous card", from which a
/// [`Prior`](crate::games::eleusis::Prior) is made. They hold no rule. They display as a line for
/// each source and topic.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Habits(pub(crate) [Counts; Source::ALL.len()]);

/// One source's counts, by topic and then by choice.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Counts(BTreeMap<String, BTreeMap<String, f32>>);

impl Habits {
    /// The counts that the built-in bots use.
    pub fn built_in() -> Habits {
        let mut habits = Habits::default();
        for line in include_str!("habits.tsv").lines() {
            let fields: Vec<&str> = line.split('\t').collect();
            let source = Source::ALL.iter().position(|source| source.name() == fields[0]);
            let counts = &mut habits.0[source.expect("a line begins with a source")];
            for (choice, count) in fields[2..].iter().filter_map(|field| field.split_once('=')) {
                counts.add(fields[1], choice, count.parse().expect("a count is a number"));
            }
        }
        habits
    }
}

impl Counts {
    pub(crate) fn add(&mut self, topic: &str, choice: &str, count: f32) {
        *self.0.entry(topic.into()).or_default().entry(choice.into()).or_default() += count;
    }

    pub(crate) fn count(&self, topic: &str, choice: &str) -> f32 {
        self.0.get(topic).and_then(|choices| choices.get(choice)).copied().unwrap_or(0.0)
    }

    /// The chance of each choice, from its count and from the `expected` weights, which together
    /// are worth `worth` counts.
    pub(crate) fn chances(
        &self,
        topic: &str,
        choices: &[impl AsRef<str>],
        expected: &[f32],
        worth: f32,
    ) -> Vec<f32> {
        let scale = worth / expected.iter().sum::<f32>();
        let counts = choices.iter().map(|choice| self.count(topic, choice.as_ref()));
        let weights: Vec<f32> = counts.zip(expected).map(|(it, base)| it + scale * base).collect();
        let total: f32 = weights.iter().sum();
        weights.iter().map(|weight| weight / total).collect()
    }
}

impl fmt::Display for Habits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (source, counts) in Source::ALL.iter().zip(&self.0) {
            for (topic, choices) in &counts.0 {
                let counted = choices.iter().filter(|(_, count)| **count >= 0.05);
                let fields: String =
                    counted.map(|(it, count)| format!("\t{it}={count:.1}")).collect();
                if !fields.is_empty() {
                    writeln!(f, "{}\t{topic}{fields}", source.name())?;
                }
            }
        }
        Ok(())
    }
}
