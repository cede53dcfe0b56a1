//! The table `records`.

use agon_proto::v1::Record;
use prost::Message;

use super::queue::Queued;
use crate::id::{MatchId, TournamentId};
use crate::store::sql::Query;
use crate::store::{Connection, Result, Row, decode, query};

/// A page ends once it holds this much, which keeps it within a gRPC client's usual 4 MiB.
const PAGE_BYTES: usize = 1 << 20;

/// A record and its place.
#[derive(Debug)]
pub struct Stored {
    pub number: u32,
    pub sequence: i64,
    pub round: u32,
    pub group: u32,
    pub record: Record,
}

fn read(row: &Row) -> Result<Stored> {
    Ok(Stored {
        number: row.get("number")?,
        sequence: row.get("sequence")?,
        round: row.get("round")?,
        group: row.get("match_group")?,
        record: decode(row.get("record")?)?,
    })
}

pub async fn insert(
    connection: &mut Connection,
    queued: &Queued,
    sequence: i64,
    record: &Record,
) -> Result<()> {
    let statement = query("INSERT INTO records VALUES ($1, $2, $3, $4, $5, $6)");
    statement
        .bind((
            queued.id,
            sequence,
            queued.pairing.round,
            queued.pairing.group,
            record.encode_to_vec(),
        ))
        .execute(connection)
        .await
        .map(drop)
}

pub async fn get(connection: &mut Connection, id: MatchId) -> Result<Option<Stored>> {
    let statement = query("SELECT * FROM records WHERE tournament = $1 AND number = $2");
    let row = statement.bind(id).fetch_optional(connection).await?;
    row.as_ref().map(read).transpose()
}

/// Up to `count` records in scheduled order, from number `first`.
pub async fn scheduled_from(
    connection: &mut Connection,
    id: TournamentId,
    first: u32,
    count: usize,
) -> Result<Vec<Stored>> {
    let statement = query(
        "SELECT * FROM records WHERE tournament = $1 AND number >= $2 ORDER BY number LIMIT $3",
    );
    page(connection, statement.bind((id, first, count))).await
}

/// Up to `count` records in the order of storing, from the one after `sequence`.
pub async fn stored_after(
    connection: &mut Connection,
    id: TournamentId,
    sequence: i64,
    count: usize,
) -> Result<Vec<Stored>> {
    let statement = query(
        "SELECT * FROM records WHERE tournament = $1 AND sequence > $2 ORDER BY sequence LIMIT $3",
    );
    page(connection, statement.bind((id, sequence, count))).await
}

/// Whether there is a record after number `last`.
pub async fn any_after(connection: &mut Connection, id: TournamentId, last: u32) -> Result<bool> {
    let statement = query("SELECT 1 FROM records WHERE tournament = $1 AND number > $2 LIMIT 1");
    Ok(statement.bind((id, last)).fetch_optional(connection).await?.is_some())
}

async fn page(connection: &mut Connection, statement: Query) -> Result<Vec<Stored>> {
    statement.fetch_page(connection, PAGE_BYTES).await?.iter().map(read).collect()
}

/// Saves a record from which something has been removed.
pub async fn replace(
    connection: &mut Connection,
    tournament: TournamentId,
    stored: &Stored,
) -> Result<()> {
    let update = query("UPDATE records SET record = $3 WHERE tournament = $1 AND number = $2");
    let update = update.bind((tournament, stored.number, stored.record.encode_to_vec()));
    update.execute(connection).await.map(drop)
}
