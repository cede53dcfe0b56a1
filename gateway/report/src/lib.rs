//! What people are shown, worked out once for the terminal, the pages and the exports. It also reads
//! and writes files of results. It makes no calls, and knows no game.
//!
//! ```
//! use agon_proto::v1::{Outcome, SeatResult};
//! use agon_report::MatchResult;
//!
//! let seats = [1, 2, 1].map(|rank| SeatResult { rank, ..Default::default() }).into();
//! let result = MatchResult::of(&Outcome { seats, ..Default::default() });
//! assert_eq!(result.words(|seat| ["ada", "bob", "cy"][seat].into()), "ada and cy share first place");
//! ```

pub mod check;
pub mod corrections;
mod csv_cell;
pub mod export;
pub mod figures;
pub mod import;
pub mod json;
mod match_result;
pub mod positions;
pub mod queue;
pub mod roster;
pub mod standings;
pub mod submission;
pub mod text_file;
pub mod tournament;
pub mod tuning;
pub mod values;

pub use match_result::{MatchResult, SeatResult};
