//! What Rules servers and their clients share, such as noticing that rules have changed.

mod fingerprint;
pub mod openings;
pub mod replay;
pub mod view;
mod without_programs;
