//! The Eleusis solver: Bayesian inference over rules, with cards chosen for their expected
//! information.

mod card_choice;
mod engine;
mod grammar;
mod inference;
mod review;
mod scientist;

pub(crate) use engine::Eleusis;
pub use grammar::habits::{Habits, Source};
pub use grammar::prior::Prior;
pub use scientist::{Scientist, Situation};
