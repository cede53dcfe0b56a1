//! How likely a rule is before any card is seen: a mixture of the styles of its possible sources.

use std::sync::{Arc, LazyLock};

use agon_games::eleusis::Difficulty;

use super::{
    formula::Node,
    habits::{Habits, Source},
    playability::Playability,
    style::Style,
};

/// The chance of every formula, given the [`Habits`] of those who make rules.
#[derive(Clone)]
pub struct Prior {
    styles: Arc<[Style; Source::ALL.len()]>,
    /// The chance that the secret comes from each source.
    shares: [f64; Source::ALL.len()],
}

/// The sources' chances in a game with this `difficulty` option. A written rule overrides the option
/// unseen, so it is never ruled out; and a game with one usually leaves the option at `Mixed`.
fn shares(difficulty: Difficulty) -> [f64; Source::ALL.len()] {
    match difficulty {
        Difficulty::Easy => [0.99, 0.0, 0.0, 0.01],
        Difficulty::Medium => [0.0, 0.99, 0.0, 0.01],
        // Each hard rule is so unlikely that a larger share would let simple rules outweigh it.
        Difficulty::Hard => [0.0, 0.0, 0.999, 0.001],
        Difficulty::Mixed => [0.1, 0.15, 0.25, 0.5],
    }
}

impl Prior {
    /// The prior of someone who has seen these habits, and has been told nothing of the secret.
    pub fn new(habits: &Habits) -> Prior {
        let styles = Arc::new(habits.0.each_ref().map(Style::new));
        Prior { styles, shares: shares(Difficulty::Mixed) }
    }

    /// The prior of the built-in habits.
    pub fn built_in() -> Prior {
        static BUILT_IN: LazyLock<Prior> = LazyLock::new(|| Prior::new(&Habits::built_in()));
        BUILT_IN.clone()
    }

    /// This prior, for a seat that has been told the game's `difficulty` option.
    pub fn told(self, difficulty: Difficulty) -> Prior {
        Prior { shares: shares(difficulty), ..self }
    }

    /// Each possible source, with its chance and its style.
    pub(crate) fn sources(&self) -> impl Iterator<Item = (Source, f64, &Style)> {
        let each = Source::ALL.map(|it| (it, self.shares[it as usize], &self.styles[it as usize]));
        each.into_iter().filter(|&(_, share, _)| share > 0.0)
    }

    /// The widest style, in which any formula has a fair chance.
    pub(crate) fn written(&self) -> &Style {
        &self.styles[Source::Written as usize]
    }

    /// A formula's weight, given that it fits the board.
    pub(crate) fn weight(&self, nodes: &[Node], play: &Playability) -> f64 {
        let from = |(source, share, style): (Source, f64, &Style)| {
            let balance = match play.accepted {
                _ if play.is_balanced() => 1.0,
                _ if source != Source::Written => 0.0,
                0.05..0.96 => 0.15,
                _ => 0.03,
            };
            share * balance * style.liking(play.class) * style.chance(nodes)
        };
        // The starters were drawn from the triples that it accepts, which favors a narrow rule.
        let starters = 0.5 / play.accepted.max(0.01);
        starters * self.sources().map(from).sum::<f64>()
    }
}
