//! Agon's gRPC contract: the messages, clients and servers of the package `agon.v1`.
//!
//! ```
//! use agon_proto::v1::{Fault, FaultKind};
//!
//! let fault = Fault::new(FaultKind::Timeout, "no answer after 5s");
//! assert_eq!(fault.kind().name(), "timeout");
//! ```

mod check;
mod codec;
mod fault;
mod grade;
pub mod grid;
mod limits;
mod lists;
pub mod parameters;
mod privacy;
mod record;
pub mod reference;
pub mod seed;
mod standing;
pub mod time;
mod turn;
pub mod values;

/// The generated code.
#[allow(missing_docs, clippy::all, clippy::unwrap_used)]
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/agon.v1.rs"));
}

pub use grade::ANALYSIS_VERSION;
pub use limits::{InvalidLimit, MAX_MOVE_BYTES, MAX_MOVES, MAX_SEATS};
pub use lists::MAX_ITEMS;
pub use privacy::SeatAccess;
pub use record::{RECORD_VERSION, tournament_of};
pub use turn::{legal_move, whole_turns};

/// The contract as an encoded `FileDescriptorSet`, for reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// Each `.proto` file's path, such as `agon/v1/rules.proto`, and its text.
pub const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// The header in which a league's replica names another that holds a connection of a dial-in bot.
pub const RELAY_HEADER: &str = "agon-relay";
/// The header in which it says for how many microseconds a bot that has hung up had its turn.
pub const ELAPSED_HEADER: &str = "agon-elapsed-us";

/// The reserved move that takes a seat out of a match, and the reason that Rules then gives.
pub const FORFEIT: &str = "forfeit";
