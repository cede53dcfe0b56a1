//! A referee is *unfit* for work if it cannot run its uploaded bots, or reach its rules or solver.
//! It hands that work back, and those who wait for it are told why. The reason is kept as the
//! `state_reason` of a submission or of a running tournament.

use agon_proto::v1::{Format, TournamentState};
use agon_runtime::text;
use tonic::Result;

use crate::store::Connection;
use crate::store::tables::queue::QueueCounts;
use crate::store::tables::submissions;
use crate::store::tables::tournaments::Row;

/// What to say of work that a referee has handed back for this cause.
pub fn reason(cause: &str) -> String {
    format!("waiting for a referee that can run it ({})", text::excerpt(cause, 1000))
}

/// Notes that one of a tournament's matches was handed back.
pub fn note(row: &mut Row, cause: &str) {
    if row.state == TournamentState::Running {
        row.state_reason = reason(cause);
    }
}

/// Clears that reason, since a match has been played or none waits. The next that is handed back sets it again.
pub fn forget(row: &mut Row) {
    if row.state == TournamentState::Running {
        row.state_reason.clear();
    }
}

/// Why a tournament plays nothing, if that is for want of a fit referee.
pub async fn waiting_reason(
    connection: &mut Connection,
    row: &Row,
    counts: &QueueCounts,
) -> Result<String> {
    if row.state != TournamentState::Running || counts.running > 0 {
        return Ok(String::new());
    }
    if counts.live > 0 && !row.state_reason.is_empty() {
        return Ok(row.state_reason.clone());
    }
    match row.spec.format() {
        Format::Ladder => Ok(submissions::waiting_reason(connection, row.id).await?),
        _ => Ok(String::new()),
    }
}
