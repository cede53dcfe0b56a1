//! Describes a stored tournament and its progress to a caller.

use agon_proto::v1::{Challenge, Format, LocalSetup, Progress, Tournament, TournamentState};
use agon_runtime::worker_name::has_ended;
use tonic::Result;

use super::{spec, sprt, tune, unfit};
use crate::access::Caller;
use crate::entrants::availability;
use crate::store::tables::tournaments::{self, Row};
use crate::store::tables::{corrections, entrants, queue, submissions};
use crate::store::{self, Connection};

pub async fn progress(connection: &mut Connection, row: &Row) -> Result<Progress> {
    let counts = queue::counts(connection, row.id).await?;
    let planned = match row.state {
        TournamentState::Finished => Some(u64::from(row.played + counts.failed)),
        _ if row.is_corrected() => row.planned.map(u64::from),
        _ => spec::schedule(&row.spec, row.entrants).planned(),
    };
    let workers = queue::workers(connection, row.id).await?;
    let is_abandoned = |local: &LocalSetup| {
        has_ended(&local.worker) != Some(false)
            && (counts.running == 0 || workers.iter().all(|it| has_ended(it) == Some(true)))
    };
    let awaited = availability::awaited(connection, row, &counts).await?;
    let is_ladder = row.spec.format() == Format::Ladder;
    Ok(Progress {
        resting: row.state == TournamentState::Running
            && row.resting
            && (counts.live == 0 || !awaited.is_empty()),
        closed: match row.closes {
            Some(closes) => closes <= store::now(connection).await?,
            None => false,
        },
        checks: if is_ladder { submissions::waiting_for(connection, row.id, "").await? } else { 0 },
        stopped: row.state == TournamentState::Running
            && row.local.as_ref().is_some_and(is_abandoned),
        awaited,
        state: row.state.into(),
        state_reason: match row.state {
            TournamentState::Paused => row.state_reason.clone(),
            _ => String::new(),
        },
        waiting_reason: unfit::waiting_reason(connection, row, &counts).await?,
        played: row.played.into(),
        planned,
        running: counts.running,
        failed: counts.failed,
        failure: counts.failure,
        sprt: sprt::status(row),
        tune: tune::status(row),
        workers,
    })
}

/// A tournament as a list shows it, without its entrants.
pub async fn outline(connection: &mut Connection, row: &Row, caller: Caller) -> Result<Tournament> {
    let mut tournament = Tournament {
        id: row.id.to_string(),
        spec: Some(row.spec.clone()),
        game: Some(row.game.clone()),
        entrants: Vec::new(),
        entrant_count: row.entrants as u32,
        progress: Some(progress(connection, row).await?),
        notices: tournaments::notices(connection, row.id).await?,
        create_time: Some(row.created.into()),
        local: row.local.clone(),
        corrections: Vec::new(),
        close_time: row.closes.map(Into::into),
        challenge: (row.challenge.clone())
            .map(|(ladder, challenger)| Challenge { ladder_id: ladder.to_string(), challenger }),
    };
    caller.redact_tournament(&mut tournament, caller.must_withhold_secrets(connection, row).await?);
    Ok(tournament)
}

/// All that `caller` may know of a tournament.
pub async fn describe(
    connection: &mut Connection,
    row: &Row,
    caller: Caller,
) -> Result<Tournament> {
    let mut entrants = entrants::all(connection, row.id).await?;
    entrants.iter_mut().for_each(|entrant| caller.redact_entrant(entrant));
    let corrections = corrections::all(connection, row).await?;
    Ok(Tournament { entrants, corrections, ..outline(connection, row, caller).await? })
}
