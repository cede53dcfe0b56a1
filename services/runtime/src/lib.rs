//! What every Agon server shares: listening, access, health, telemetry, limits and stopping.
//!
//! A [`Channel`] reaches services over the network or in this process, through the same clients and
//! handlers. A handler can tell which with [`is_in_process`]. A call from this process is an
//! admin's and needs no token, and the league allows it more than any call from the network.
//!
//! ```
//! use agon_proto::v1::ListGamesRequest;
//! use agon_runtime::Services;
//!
//! # #[tokio::main] async fn main() {
//! let channel = Services::default().channel();
//! let answer = channel.rules().list_games(ListGamesRequest::default()).await;
//! assert_eq!(answer.unwrap_err().code(), tonic::Code::Unimplemented);
//! # }
//! ```

mod client;
mod gate;
mod grpc;
mod net;
mod replay_size;
mod rules;
mod server;
mod stop;
pub mod telemetry;
pub mod text;
mod turn_timer;
pub mod worker_name;

pub use client::channel::Channel;
pub use client::records::Records;
pub use client::shortcut::{SeatAnswers, SeatRequests, Seats};
pub use gate::{
    Authority, Limits, TokenVerifier, identity, is_in_process, is_open, open_admission, role_name,
};
pub use grpc::deadline::patience;
pub use grpc::{HEARTBEAT, MAX_MESSAGE_BYTES, page, status};
pub use net::accept::Peer;
pub use net::dial::BadAddress;
pub use net::tls;
pub use rules::{openings, replay, view};
pub use server::browser::Origin;
pub use server::health::Health;
pub use server::services::Services;
pub use server::{ListenError, Listener, ListenerOptions};
pub use stop::Stop;
pub use telemetry::metrics;
pub use turn_timer::TurnTimer;
