//! gRPC conventions that clients and servers share: errors, paging, deadlines and message sizes.

use std::time::Duration;

pub mod contract;
pub mod deadline;
pub mod page;
pub mod status;

/// The largest message that a server or a client accepts.
pub const MAX_MESSAGE_BYTES: usize = 16 << 20;
/// How often a stream that may be quiet for long carries a message. Proxies close idle streams,
/// some after as little as 15 s, and do not pass HTTP/2's pings on.
pub const HEARTBEAT: Duration = Duration::from_secs(5);
