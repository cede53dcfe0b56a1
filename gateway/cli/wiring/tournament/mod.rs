//! Creates a tournament, has it played, and prints its result.

mod confirm;
pub mod correction;
pub mod follow;
pub mod host;
pub mod ladder;
mod late_programs;
pub mod results;
pub mod resume;
pub mod watch;
