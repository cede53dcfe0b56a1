//! The search for play and for estimates.

mod correction;
mod depth;
pub mod in_flight;
pub mod root_search;
pub mod search;
pub mod table;
mod tuning;
