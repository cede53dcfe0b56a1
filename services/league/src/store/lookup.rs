//! Finds the tournament that a request names, or says which there are.

use agon_runtime::status;
use tonic::Result;

use super::Connection;
use super::tables::tournaments::{self, Row};
use crate::id::TournamentId;

/// The tournament that a request names. An empty id names the latest.
pub async fn find(connection: &mut Connection, id: &str) -> Result<Row> {
    if let Some(parsed) = TournamentId::parse(id)
        && let Some(row) = tournaments::get(connection, parsed).await?
    {
        return Ok(row);
    }
    match tournaments::list(connection, None, i64::MAX, 1).await?.pop() {
        // Only reading it by its id locks it.
        Some(latest) if id.is_empty() => {
            Ok(tournaments::get(connection, latest.id).await?.unwrap_or(latest))
        }
        Some(latest) => {
            let cause = format!("there is no tournament {id:?}; the latest is {}", latest.id);
            Err(status::not_found("tournament", id, cause))
        }
        None => Err(status::not_found("tournament", id, "there are no tournaments yet")),
    }
}

/// A tournament that is known to be there.
pub async fn load(connection: &mut Connection, id: TournamentId) -> Result<Row> {
    find(connection, &id.to_string()).await
}
