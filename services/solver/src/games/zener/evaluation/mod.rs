//! The learned evaluation and move policy.

pub(super) mod evaluator;
pub mod features;
pub mod network;
pub mod policy;
mod simd;
pub mod value;
