//! Options that several commands have, and that need no service.

pub mod credentials;
pub mod listen;
pub mod matches;
pub mod moment;
pub mod sandbox;
pub mod spec;
