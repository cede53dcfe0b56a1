//! Calls to services, over the network or in this process.

pub mod channel;
mod lookups;
mod plain_http;
pub mod records;
pub mod remote;
pub mod shortcut;
