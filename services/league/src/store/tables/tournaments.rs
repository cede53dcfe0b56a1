//! The tables `tournaments` and `notices`.

use std::time::SystemTime;

use agon_proto::v1::{Game, LocalSetup, TournamentSpec, TournamentState};
use agon_ratings::Pentanomial;
use prost::Message;

use crate::id::TournamentId;
use crate::store::sql::Query;
use crate::store::{
    Connection, DAY_MS, Result, StoreError, decode, join, query, split, time, unix_ms,
};

/// A stored tournament.
#[derive(Clone, Debug)]
pub struct Row {
    pub id: TournamentId,
    pub created: SystemTime,
    pub spec: TournamentSpec,
    pub game: Game,
    pub local: Option<LocalSetup>,
    pub state: TournamentState,
    pub state_reason: String,
    pub entrants: usize,
    /// Whether any entrant dials in, so that its matches may have to wait.
    pub dials_in: bool,
    pub scheduled: u32,
    pub played: u32,
    pub last_sequence: i64,
    pub pentanomial: Pentanomial,
    /// Counts up whenever corrections may have changed which results count.
    pub revision: u32,
    /// Once it is corrected: the matches that it will have, where that is known.
    pub planned: Option<u32>,
    /// A ladder's deadline.
    pub closes: Option<SystemTime>,
    /// Whether a ladder has nothing more to schedule. Whatever could change that clears this.
    pub resting: bool,
    /// For a challenge: its ladder, and who asked for it.
    pub challenge: Option<(TournamentId, String)>,
    /// The sequence of the last record whose stderr has been deleted.
    pub logs_cleared: i64,
    /// In a tuning run: the pairs that it has learned from, and its values once there are any.
    pub tuned: (u32, Vec<f64>),
}

impl Row {
    pub fn is_corrected(&self) -> bool {
        self.revision > 0
    }
}

const STATES: [(TournamentState, &str); 3] = [
    (TournamentState::Running, "running"),
    (TournamentState::Paused, "paused"),
    (TournamentState::Finished, "finished"),
];

fn read(row: &crate::store::Row) -> Result<Row> {
    let state: &str = row.get("state")?;
    let state = STATES.iter().find(|(_, name)| *name == state);
    let counts: Vec<u64> = split(row.get("pentanomial")?)?;
    let ladder: Option<i64> = row.get("challenge_of")?;
    Ok(Row {
        id: TournamentId(row.get("id")?),
        created: time(row.get("created_ms")?),
        spec: decode(row.get("spec")?)?,
        game: decode(row.get("game")?)?,
        local: row.get::<Option<&[u8]>>("local_setup")?.map(decode).transpose()?,
        state: state.ok_or_else(|| StoreError::Damaged("a tournament has no state".into()))?.0,
        state_reason: row.get("state_reason")?,
        entrants: row.get("entrants")?,
        dials_in: row.get("dials_in")?,
        scheduled: row.get("scheduled")?,
        played: row.get("played")?,
        last_sequence: row.get("last_sequence")?,
        pentanomial: Pentanomial(counts.try_into().unwrap_or_default()),
        revision: row.get("revision")?,
        planned: row.get("planned")?,
        closes: row.get::<Option<u64>>("closes_ms")?.map(time),
        resting: row.get("resting")?,
        challenge: ladder.map(TournamentId).zip(Some(row.get("challenger")?)),
        logs_cleared: row.get("logs_cleared")?,
        tuned: (row.get("tuned_pairs")?, split(row.get("tuned_values")?)?),
    })
}

pub async fn insert(
    connection: &mut Connection,
    spec: &TournamentSpec,
    game: &Game,
    local: Option<&LocalSetup>,
) -> Result<Row> {
    let statement = query(
        "INSERT INTO tournaments (created_ms, spec, game, local_setup, state)
         VALUES (now_ms(), $1, $2, $3, 'running') RETURNING *",
    );
    let row = statement
        .bind((spec.encode_to_vec(), game.encode_to_vec(), local.map(Message::encode_to_vec)))
        .fetch_one(connection)
        .await?;
    read(&row)
}

/// In a transaction that writes, this locks the row until the end.
pub async fn get(connection: &mut Connection, id: TournamentId) -> Result<Option<Row>> {
    if !connection.locks_rows() {
        return peek(connection, id).await;
    }
    let statement =
        query("SELECT * FROM tournaments WHERE id = $1 AND state <> 'deleted' FOR NO KEY UPDATE")
            .bind(id);
    statement.fetch_optional(connection).await?.as_ref().map(read).transpose()
}

/// The same with no lock, for a transaction that will not save it.
pub async fn peek(connection: &mut Connection, id: TournamentId) -> Result<Option<Row>> {
    let statement =
        query("SELECT * FROM tournaments WHERE id = $1 AND state <> 'deleted'").bind(id);
    statement.fetch_optional(connection).await?.as_ref().map(read).transpose()
}

/// The tournaments that referees play and that have not finished, the latest first.
pub async fn unfinished(connection: &mut Connection) -> Result<Vec<Row>> {
    let statement = query(
        "SELECT * FROM tournaments WHERE state IN ('running', 'paused') AND local_setup IS NULL
         ORDER BY id DESC",
    );
    statement.fetch_all(connection).await?.iter().map(read).collect()
}

/// Up to `count` tournaments, or challenges of a `ladder`, the latest first, from `newest` down.
pub async fn list(
    connection: &mut Connection,
    ladder: Option<TournamentId>,
    newest: i64,
    count: usize,
) -> Result<Vec<Row>> {
    let statement = match ladder {
        None => query(
            "SELECT * FROM tournaments WHERE challenge_of IS NULL AND id <= $1 AND state <> 'deleted'
             ORDER BY id DESC LIMIT $2",
        ),
        Some(ladder) => query(
            "SELECT * FROM tournaments WHERE challenge_of = $1 AND id <= $2 AND state <> 'deleted'
             ORDER BY id DESC LIMIT $3",
        )
        .bind(ladder),
    };
    statement.bind((newest, count)).fetch_all(connection).await?.iter().map(read).collect()
}

async fn ids(connection: &mut Connection, statement: Query) -> Result<Vec<TournamentId>> {
    statement.fetch_all(connection).await?.iter().map(|row| row.at(0).map(TournamentId)).collect()
}

/// Every tournament and challenge.
pub async fn all(connection: &mut Connection) -> Result<Vec<TournamentId>> {
    ids(connection, query("SELECT id FROM tournaments WHERE state <> 'deleted' ORDER BY id")).await
}

/// Those that may have a record from before `cutoff` with its stderr.
pub async fn with_logs(
    connection: &mut Connection,
    cutoff: SystemTime,
) -> Result<Vec<TournamentId>> {
    let statement =
        query("SELECT id FROM tournaments WHERE created_ms < $1 AND logs_cleared < last_sequence");
    ids(connection, statement.bind(unix_ms(cutoff))).await
}

/// The running tournaments that any referee may play, each with whether it is a challenge. A resting
/// ladder whose last matches may be waiting for dial-in bots is among them only `with_awaiting`.
pub async fn on_offer(
    connection: &mut Connection,
    with_awaiting: bool,
) -> Result<Vec<(TournamentId, bool)>> {
    let found = query(
        "SELECT id, challenge_of IS NOT NULL FROM tournaments
         WHERE state = 'running' AND local_setup IS NULL
             AND (NOT resting
                 OR ($1 OR NOT dials_in) AND EXISTS (SELECT 1 FROM queue WHERE tournament = id))
         ORDER BY id",
    );
    let rows = found.bind(with_awaiting).fetch_all(connection).await?;
    rows.iter().map(|row| Ok((TournamentId(row.at(0)?), row.at(1)?))).collect()
}

/// How many challenges someone has asked for in the last day.
pub async fn challenges_today(connection: &mut Connection, challenger: &str) -> Result<u64> {
    let counted = query(
        "SELECT COUNT(*) FROM tournaments WHERE challenger = $1 AND created_ms >= now_ms() - $2",
    );
    counted.bind((challenger, DAY_MS)).fetch_one(connection).await?.at(0)
}

/// Has the ladders with dial-in bots look again at who can play.
pub async fn wake_for_dial_in(connection: &mut Connection) -> Result<()> {
    let update = query(
        "UPDATE tournaments SET resting = FALSE WHERE state <> 'finished' AND resting AND dials_in",
    );
    update.execute(connection).await.map(drop)
}

/// Saves all that can change. The row must have been read in the same transaction.
pub async fn save(connection: &mut Connection, row: &Row) -> Result<()> {
    let local = row.local.as_ref().map(Message::encode_to_vec);
    let state = STATES.iter().find(|(state, _)| *state == row.state).map(|(_, name)| *name);
    let pentanomial = join(&row.pentanomial.0);
    let (ladder, challenger) = row.challenge.clone().unzip();
    let statement = query(
        "UPDATE tournaments SET local_setup = $2, state = $3, state_reason = $4, entrants = $5,
             scheduled = $6, played = $7, last_sequence = $8, pentanomial = $9, dials_in = $10,
             revision = $11, planned = $12, closes_ms = $13, resting = $14, challenge_of = $15,
             challenger = $16, logs_cleared = $17
         WHERE id = $1",
    );
    statement
        .bind((row.id, local, state, &row.state_reason, row.entrants))
        .bind((row.scheduled, row.played, row.last_sequence, pentanomial, row.dials_in))
        .bind((row.revision, row.planned, row.closes.map(unix_ms), row.resting))
        .bind((ladder, challenger.unwrap_or_default(), row.logs_cleared))
        .execute(connection)
        .await
        .map(drop)
}

/// Saves the spec and the description of the game, which [`save`] leaves as they are.
pub async fn save_terms(connection: &mut Connection, row: &Row) -> Result<()> {
    let statement = query("UPDATE tournaments SET spec = $2, game = $3 WHERE id = $1").bind(row.id);
    statement
        .bind((row.spec.encode_to_vec(), row.game.encode_to_vec()))
        .execute(connection)
        .await
        .map(drop)
}

/// Saves a tuning run's values, which [`save`] leaves as they are.
pub async fn save_tuned(connection: &mut Connection, row: &Row) -> Result<()> {
    let statement =
        query("UPDATE tournaments SET tuned_pairs = $2, tuned_values = $3 WHERE id = $1");
    statement.bind((row.id, row.tuned.0, join(&row.tuned.1))).execute(connection).await.map(drop)
}

/// Adds a notice, unless the tournament already has it.
pub async fn add_notice(connection: &mut Connection, id: TournamentId, notice: &str) -> Result<()> {
    let statement = query("INSERT INTO notices VALUES ($1, $2, now_ms()) ON CONFLICT DO NOTHING");
    statement.bind((id, notice)).execute(connection).await.map(drop)
}

pub async fn notices(connection: &mut Connection, id: TournamentId) -> Result<Vec<String>> {
    let notices = query(
        "SELECT notice FROM notices WHERE tournament = $1 ORDER BY created_ms, notice LIMIT 1000",
    );
    notices.bind(id).fetch_all(connection).await?.iter().map(|row| row.at(0)).collect()
}

pub async fn replace_notice(
    connection: &mut Connection,
    id: TournamentId,
    old: &str,
    new: &str,
) -> Result<()> {
    let update = query("UPDATE notices SET notice = $3 WHERE tournament = $1 AND notice = $2");
    update.bind((id, old, new)).execute(connection).await.map(drop)
}
