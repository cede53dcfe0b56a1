//! Holds tournaments. A [`League`] keeps their results in a [`Store`], and leases their matches to
//! referees. It knows no game and runs no bot.
//!
//! Each folder owns its state, and uses only those above it in this table:
//!
//! | Folder | Owns |
//! |---|---|
//! | `store` | The tables and their queries |
//! | `access` | Tokens, and what each caller may see |
//! | `entrants` | Bots' names and versions, and which of them can play now |
//! | `tournaments` | A tournament's spec, openings, state and results |
//! | `queue` | Scheduled matches, their leases and their reports |
//! | `submissions` | Uploads and their checks |
//! | `dial_in` | The connections of dial-in bots |
//! | `overview` | The cached results that pages are drawn from |
//! | `season` | Deadlines, challenges, quotas, and all that deletes |

mod access;
mod analyses;
mod catalog;
mod context;
mod dial_in;
mod entrants;
mod id;
mod league;
mod live;
mod overview;
mod queue;
mod season;
mod service;
mod store;
mod submissions;
mod tournaments;

pub use league::League;
pub use store::{STORE_VERSION, Store, StoreError};
pub use tournaments::sprt::sprt_status;
