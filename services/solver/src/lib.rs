//! Values positions, and plays as Agon's built-in bots.
//!
//! ```
//! use agon_proto::v1::{Opening, SolveRequest, solve_request::Position};
//! use agon_runtime::Services;
//!
//! # #[tokio::main] async fn main() -> Result<(), tonic::Status> {
//! let mut solver = Services::default().solver(agon_solver::Solver::default()).channel().solver();
//! let opening = Opening { moves: vec!["3344".into()], ..Default::default() };
//! let position = Some(Position::Opening(opening));
//! let request = SolveRequest { game: "connect4".into(), position, ..Default::default() };
//!
//! let (mut answers, mut value) = (solver.solve(request).await?.into_inner(), None);
//! while let Some(answer) = answers.message().await? {
//!     value = answer.value;
//! }
//! assert_eq!(value.and_then(|value| value.moves_left), Some(3));
//! # Ok(()) }
//! ```

mod analysis;
mod budget;
// This and `games` are public only for the benchmarks and the programs in `examples/`: the services
// are the interface.
#[doc(hidden)]
pub mod checkpoint;
mod duel;
mod engine;
#[doc(hidden)]
pub mod games;
mod hash;
mod memory_hints;
mod program;
mod service;

pub use engine::Detail;
pub use service::Solver;
pub use service::memory::LEAST_MEMORY;
