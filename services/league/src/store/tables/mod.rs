//! The queries, in a file for each table or each group of tables.

pub mod analyses;
pub mod bot_connections;
pub mod bundles;
pub mod corrections;
pub mod deleted;
pub mod entrants;
pub mod forfeits;
pub mod games;
pub mod live;
pub mod names;
pub mod openings;
pub mod queue;
pub mod records;
pub mod requests;
pub mod results;
pub mod settings;
pub mod submissions;
pub mod summary;
pub mod tokens;
pub mod tournaments;
