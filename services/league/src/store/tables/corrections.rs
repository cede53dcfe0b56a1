//! The tables `corrections` and `set_aside`.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use agon_proto::v1::Correction;
use prost::Message;

use super::tournaments::Row;
use crate::id::TournamentId;
use crate::store::{Connection, Result, decode, query};

/// Adds a correction, or replaces the one that has its number.
pub async fn save(
    connection: &mut Connection,
    id: TournamentId,
    number: usize,
    correction: &Correction,
) -> Result<()> {
    let statement = query(
        "INSERT INTO corrections VALUES ($1, $2, $3)
         ON CONFLICT (tournament, number) DO UPDATE SET correction = excluded.correction",
    );
    statement.bind((id, number, correction.encode_to_vec())).execute(connection).await.map(drop)
}

/// A tournament's corrections, the earliest first.
pub async fn all(connection: &mut Connection, row: &Row) -> Result<Vec<Correction>> {
    if !row.is_corrected() {
        return Ok(Vec::new());
    }
    let statement =
        query("SELECT correction FROM corrections WHERE tournament = $1 ORDER BY number");
    statement.bind(row.id).fetch_all(connection).await?.iter().map(|it| decode(it.at(0)?)).collect()
}

/// Those of these matches that are set aside.
pub async fn set_aside(
    connection: &mut Connection,
    row: &Row,
    numbers: RangeInclusive<u32>,
) -> Result<HashSet<u32>> {
    if !row.is_corrected() {
        return Ok(HashSet::new());
    }
    let statement =
        query("SELECT number FROM set_aside WHERE tournament = $1 AND number BETWEEN $2 AND $3");
    let found = statement.bind((row.id, *numbers.start(), *numbers.end())).fetch_all(connection);
    found.await?.iter().map(|it| it.at(0)).collect()
}

/// Makes these the matches that are set aside, and counts up the row's revision for the caller to save.
pub async fn save_set_aside(
    connection: &mut Connection,
    row: &mut Row,
    numbers: &[u32],
) -> Result<()> {
    row.revision += 1;
    query("DELETE FROM set_aside WHERE tournament = $1").bind(row.id).execute(connection).await?;
    let statement = query(connection.either(
        "INSERT INTO set_aside SELECT $1, value FROM json_each($2)",
        "INSERT INTO set_aside SELECT $1, value::bigint FROM jsonb_array_elements_text($2::jsonb)",
    ));
    statement.bind((row.id, format!("{numbers:?}"))).execute(connection).await.map(drop)
}
