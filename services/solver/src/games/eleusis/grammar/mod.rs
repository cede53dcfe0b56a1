//! The rules that are considered, and how likely each is before any card is seen.

pub mod bits;
pub mod fit;
pub mod formula;
pub mod habits;
pub mod playability;
pub mod prior;
pub mod roles;
pub mod style;
pub mod terms;
pub mod translation;
pub mod vocabulary;
