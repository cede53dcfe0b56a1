//! The table `submissions`, which is also the queue of checks.

use std::time::{Duration, SystemTime};

use agon_proto::v1::{Check, Findings, Submission, SubmissionState};
use prost::Message;

use crate::id::TournamentId;
use crate::store::{
    Connection, DAY_MS, Result, Row, StoreError, decode, millis, query, time, unix_ms,
};

/// Only this many of a bot's latest versions keep their trials.
const VERSIONS_WITH_TRIALS: u32 = 20;

const STATES: [(SubmissionState, &str); 4] = [
    (SubmissionState::Checking, "checking"),
    (SubmissionState::Passed, "passed"),
    (SubmissionState::Failed, "failed"),
    (SubmissionState::Unchecked, "unchecked"),
];

/// A stored submission, without its findings.
#[derive(Clone, Debug)]
pub struct Stored {
    pub id: i64,
    pub submission: Submission,
    pub check: Check,
    /// The leases that it has had, without those that were handed back.
    pub tries: usize,
}

fn read(row: &Row) -> Result<Stored> {
    let (id, state): (i64, &str) = (row.get("id")?, row.get("state")?);
    let state = STATES.iter().find(|(_, name)| *name == state);
    let state = state.ok_or_else(|| StoreError::Damaged("a submission has no state".into()))?.0;
    let check: Check = decode(row.get("terms")?)?;
    let tournament: Option<i64> = row.get("tournament")?;
    let submission = Submission {
        id: id.to_string(),
        name: row.get("name")?,
        owner: row.get("owner")?,
        game: agon_proto::reference::split(&check.game).0.into(),
        version: row.get("version")?,
        digest: row.get("digest")?,
        state: state.into(),
        state_reason: row.get("state_reason")?,
        tournament_id: tournament.map(|id| id.to_string()).unwrap_or_default(),
        create_time: Some(time(row.get("created_ms")?).into()),
        entered_as: row.get("entered_as")?,
        ..Submission::default()
    };
    Ok(Stored { id, submission, check, tries: row.get("tries")? })
}

/// What makes a submission a version of a bot.
pub struct Entry {
    /// `None` if it is to open one.
    pub ladder: Option<TournamentId>,
    pub arrived: SystemTime,
}

/// Adds a bot's next version, or with no `entry` a check alone, which is kept for a day.
pub async fn insert(
    connection: &mut Connection,
    owner: &str,
    digest: &str,
    entry: Option<&Entry>,
    check: &Check,
) -> Result<Stored> {
    let name = check.player.as_ref().map_or("", |player| &player.name);
    let last = query("SELECT COALESCE(MAX(version), 0) FROM submissions WHERE name = $1");
    let last: u32 = last.bind(name).fetch_one(connection).await?.at(0)?;
    let insert = query(
        "INSERT INTO submissions (name, owner, version, digest, tournament, terms, created_ms)
         VALUES ($1, $2, $3, $4, $5, $6, COALESCE($7, now_ms())) RETURNING *",
    );
    let insert = insert.bind((name, owner, entry.map_or(0, |_| last + 1), digest));
    let (ladder, arrived) = (entry.and_then(|it| it.ladder), entry.map(|it| unix_ms(it.arrived)));
    let insert = insert.bind((ladder, check.encode_to_vec(), arrived));
    let stored = read(&insert.fetch_one(connection).await?)?;

    let expire = query("DELETE FROM submissions WHERE version = 0 AND created_ms < now_ms() - $1");
    expire.bind(DAY_MS).execute(connection).await?;
    let thin = query(
        "DELETE FROM findings WHERE submission IN
             (SELECT id FROM submissions WHERE name = $1 AND version BETWEEN 1 AND $2)",
    );
    let oldest = stored.submission.version.saturating_sub(VERSIONS_WITH_TRIALS);
    thin.bind((name, oldest)).execute(connection).await?;
    Ok(stored)
}

pub async fn get(connection: &mut Connection, id: i64) -> Result<Option<Stored>> {
    let found = query("SELECT * FROM submissions WHERE id = $1").bind(id);
    found.fetch_optional(connection).await?.as_ref().map(read).transpose()
}

pub async fn findings(connection: &mut Connection, id: i64) -> Result<Findings> {
    let found = query("SELECT findings FROM findings WHERE submission = $1").bind(id);
    found.fetch_optional(connection).await?.map_or(Ok(Findings::default()), |it| decode(it.at(0)?))
}

/// Up to `count` versions of bots, from `newest` down. An empty name or owner is any.
pub async fn list(
    connection: &mut Connection,
    (name, owner): (&str, &str),
    newest: i64,
    count: usize,
) -> Result<Vec<Stored>> {
    let found = query(
        "SELECT * FROM submissions
         WHERE id <= $1 AND version > 0 AND ($2 = '' OR name = $2) AND ($3 = '' OR owner = $3)
         ORDER BY id DESC LIMIT $4",
    );
    let found = found.bind((newest, name, owner, count));
    found.fetch_all(connection).await?.iter().map(read).collect()
}

/// A bot's latest version for a ladder that has been entered, or that still may be if `or_waiting`.
pub async fn latest(
    connection: &mut Connection,
    name: &str,
    ladder: Option<TournamentId>,
    or_waiting: bool,
) -> Result<Option<Stored>> {
    let found = query(
        "SELECT * FROM submissions
         WHERE name = $1 AND version > 0 AND COALESCE(tournament, 0) = $2
             AND (entered_as <> '' OR $3 AND state = 'checking')
         ORDER BY id DESC LIMIT 1",
    );
    let found = found.bind((name, ladder.map_or(0, |id| id.0), or_waiting));
    found.fetch_optional(connection).await?.as_ref().map(read).transpose()
}

/// How many of an owner's checks wait, and how many were asked for in the last day.
pub async fn usage(connection: &mut Connection, owner: &str) -> Result<(u64, u64)> {
    let counted = query(
        "SELECT COUNT(*) FILTER (WHERE state = 'checking'),
                COUNT(*) FILTER (WHERE created_ms >= now_ms() - $2)
         FROM submissions WHERE owner = $1",
    );
    let row = counted.bind((owner, DAY_MS)).fetch_one(connection).await?;
    Ok((row.at(0)?, row.at(1)?))
}

/// How many versions are to enter a ladder if they pass: an owner's, or with an empty name anyone's.
pub async fn waiting_for(
    connection: &mut Connection,
    ladder: TournamentId,
    owner: &str,
) -> Result<u32> {
    let counted = query(
        "SELECT COUNT(*) FROM submissions
         WHERE state = 'checking' AND tournament = $1 AND $2 IN (owner, '')",
    );
    counted.bind((ladder, owner)).fetch_one(connection).await?.at(0)
}

/// The first `count` checks that have not ended.
pub async fn waiting(connection: &mut Connection, count: usize) -> Result<Vec<Stored>> {
    let found = query("SELECT * FROM submissions WHERE state = 'checking' ORDER BY id LIMIT $1");
    found.bind(count).fetch_all(connection).await?.iter().map(read).collect()
}

/// A bot's earliest version for a ladder that waits for its check, in no referee's hands.
pub async fn first_waiting(
    connection: &mut Connection,
    name: &str,
    ladder: TournamentId,
) -> Result<Option<Stored>> {
    let found = query(
        "SELECT * FROM submissions
         WHERE state = 'checking' AND name = $1 AND tournament = $2 AND token IS NULL
         ORDER BY id LIMIT 1",
    );
    found.bind((name, ladder)).fetch_optional(connection).await?.as_ref().map(read).transpose()
}

/// The bundles that have been submitted to a ladder.
pub async fn digests(connection: &mut Connection, ladder: TournamentId) -> Result<Vec<String>> {
    let found = query("SELECT digest FROM submissions WHERE tournament = $1").bind(ladder);
    found.fetch_all(connection).await?.iter().map(|row| row.at(0)).collect()
}

pub async fn delete_of_owner(connection: &mut Connection, owner: &str) -> Result<()> {
    query("DELETE FROM submissions WHERE owner = $1")
        .bind(owner)
        .execute(connection)
        .await
        .map(drop)
}

/// Some submissions from before `cutoff` whose findings still have their stderr.
pub async fn with_logs(connection: &mut Connection, cutoff: SystemTime) -> Result<Vec<i64>> {
    let found = query(
        "SELECT id FROM submissions JOIN findings ON submission = id
         WHERE has_logs AND created_ms < $1 LIMIT 100",
    );
    found.bind(unix_ms(cutoff)).fetch_all(connection).await?.iter().map(|row| row.at(0)).collect()
}

pub async fn save_without_logs(
    connection: &mut Connection,
    id: i64,
    found: &Findings,
) -> Result<()> {
    let update = query("UPDATE findings SET findings = $2, has_logs = FALSE WHERE submission = $1");
    update.bind((id, found.encode_to_vec())).execute(connection).await.map(drop)
}

/// How many checks wait for a referee, or are being made.
pub async fn unsettled(connection: &mut Connection) -> Result<usize> {
    let counted = query("SELECT COUNT(*) FROM submissions WHERE state = 'checking'");
    counted.fetch_one(connection).await?.at(0)
}

/// Why a referee has handed back one of the checks for a ladder. Empty if none has.
pub async fn waiting_reason(connection: &mut Connection, ladder: TournamentId) -> Result<String> {
    let found = query(
        "SELECT COALESCE(MAX(state_reason), '') FROM submissions
         WHERE state = 'checking' AND tournament = $1",
    );
    found.bind(ladder).fetch_one(connection).await?.at(0)
}

/// The check that has waited longest and that no referee holds.
pub async fn next_free(
    connection: &mut Connection,
    skip_handed_back: bool,
) -> Result<Option<Stored>> {
    let found = query(
        "SELECT * FROM submissions WHERE state = 'checking' AND available_ms <= now_ms()
             AND (NOT $1 OR state_reason = '')
         ORDER BY id LIMIT 1",
    );
    found.bind(skip_handed_back).fetch_optional(connection).await?.as_ref().map(read).transpose()
}

/// The check that is leased under this token.
pub async fn leased(connection: &mut Connection, token: &str) -> Result<Option<Stored>> {
    let found = query("SELECT * FROM submissions WHERE state = 'checking' AND token = $1");
    found.bind(token).fetch_optional(connection).await?.as_ref().map(read).transpose()
}

/// Saves a check's tries and why it waits, and keeps it from other referees for a time, under a
/// lease or none.
pub async fn reserve(
    connection: &mut Connection,
    stored: &Stored,
    token: Option<&str>,
    time: Duration,
) -> Result<()> {
    let update = query(
        "UPDATE submissions SET tries = $2, token = $3, available_ms = now_ms() + $4, state_reason = $5
         WHERE id = $1",
    );
    let update = update.bind((stored.id, stored.tries, token, millis(time)));
    update.bind(&stored.submission.state_reason).execute(connection).await.map(drop)
}

/// Saves how a check has ended.
pub async fn settle(connection: &mut Connection, stored: &Stored, found: &Findings) -> Result<()> {
    let Stored { id, submission, .. } = stored;
    let state = STATES.iter().find(|(state, _)| *state == submission.state()).map(|it| it.1);
    let update = query(
        "UPDATE submissions SET state = $2, state_reason = $3, entered_as = $4, tournament = $5,
             token = NULL
         WHERE id = $1",
    );
    let update = update.bind((*id, state, &submission.state_reason));
    update
        .bind((&submission.entered_as, TournamentId::parse(&submission.tournament_id)))
        .execute(connection)
        .await?;
    let insert = query("INSERT INTO findings (submission, findings) VALUES ($1, $2)").bind(*id);
    insert.bind(found.encode_to_vec()).execute(connection).await.map(drop)
}
