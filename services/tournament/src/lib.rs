//! Who plays whom, and who leads: pure functions of a tournament's results, with no store and no
//! async.
//!
//! ```
//! use agon_tournament::format::{Kind, Schedule};
//!
//! let schedule =
//!     Schedule { kind: Kind::RoundRobin, entrants: 4, seats: 2, rounds: 0, seed: 1, retired: vec![], rest_after: 0 };
//! // Each pair plays once from each side.
//! assert_eq!(schedule.resolve().unwrap().planned(), Some(12));
//! ```

pub mod format;
pub mod pairwise;
pub mod played;
pub mod sprt;
pub mod standings;
pub mod tune;
