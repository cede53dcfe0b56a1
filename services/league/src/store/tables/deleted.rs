//! Deletes a tournament from every table. It vanishes in one transaction, which leaves its row blank
//! so that its id is not used again. Its games then go a few at a time, so that no other write waits.

use super::{queue, results};
use crate::id::TournamentId;
use crate::store::{Connection, Result, query};

/// How many matches go in one transaction.
const BATCH: u32 = 500;

/// Hides a tournament, and deletes all of it but its games.
pub async fn mark(connection: &mut Connection, id: TournamentId) -> Result<()> {
    let blank = query(
        "UPDATE tournaments SET state = 'deleted', spec = $2, game = $2, local_setup = NULL,
             state_reason = '', last_sequence = 0, challenger = ''
         WHERE id = $1",
    );
    blank.bind((id, Vec::new())).execute(connection).await?;
    queue::cancel(connection, id, None).await?;
    for statement in [
        "DELETE FROM line_seats WHERE tournament = $1",
        "DELETE FROM submissions WHERE tournament = $1",
        "DELETE FROM entrants WHERE tournament = $1",
        "DELETE FROM notices WHERE tournament = $1",
        "DELETE FROM corrections WHERE tournament = $1",
        "DELETE FROM set_aside WHERE tournament = $1",
        "DELETE FROM openings WHERE tournament = $1",
        "DELETE FROM opening_supplies WHERE tournament = $1",
    ] {
        query(statement).bind(id).execute(connection).await?;
    }
    Ok(())
}

/// A deleted tournament that still has games, and the number after its last.
pub async fn unswept(connection: &mut Connection) -> Result<Option<(TournamentId, u32)>> {
    let found = query(
        "SELECT id, scheduled FROM tournaments WHERE state = 'deleted' AND scheduled > 0 LIMIT 1",
    );
    let found = found.fetch_optional(connection).await?;
    found.map(|row| Ok((TournamentId(row.at(0)?), row.at(1)?))).transpose()
}

/// Deletes some of those games, and says whether there were any.
pub async fn sweep(connection: &mut Connection) -> Result<bool> {
    let Some((id, end)) = unswept(connection).await? else { return Ok(false) };
    let first = end.saturating_sub(BATCH);
    results::discard_from(connection, id, first).await?;
    let update = query("UPDATE tournaments SET scheduled = $2 WHERE id = $1");
    update.bind((id, first)).execute(connection).await.map(|_| true)
}
