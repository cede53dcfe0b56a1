//! A tournament from its creation to its end: its spec, openings and state, and reading its
//! results.

pub mod corrections;
pub mod describe;
pub mod ladders;
pub mod lifecycle;
pub mod memory;
pub mod openings;
pub mod queries;
mod same_rules;
pub mod spec;
pub mod sprt;
pub mod tune;
pub mod unfit;
mod watch;

use crate::context::Context;

#[derive(Clone, Debug)]
pub struct Tournaments {
    pub context: Context,
}
