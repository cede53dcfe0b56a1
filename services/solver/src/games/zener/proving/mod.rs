//! The searches that prove wins and losses.

pub mod lower_bound;
pub mod proof_number;
pub mod proof_table;
pub mod proofs;
pub mod prover;
pub mod survey;
