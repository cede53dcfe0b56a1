//! The exact search.

pub mod batch;
pub mod history;
pub mod instructions;
pub mod lanes;
pub mod order;
pub mod pairing;
pub mod parallel;
pub mod prover;
pub mod search;
