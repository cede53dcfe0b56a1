//! Tops up a tournament's queue from its format, and finishes it when nothing is left.

use agon_proto::v1::{Format, TournamentState};
use agon_tournament::format::{Kind, Next};
use agon_tournament::played::EntrantId;
use tonic::Result;

use super::{Queue, dial_in};
use crate::context::off_thread;
use crate::id::{MatchId, TournamentId};
use crate::store::Connection;
use crate::store::lookup::load;
use crate::store::tables::corrections::save_set_aside;
use crate::store::tables::tournaments::{self, Row};
use crate::store::tables::{entrants, queue, results};
use crate::tournaments::{corrections, memory, openings, spec, tune, unfit};

impl Queue {
    /// Schedules more matches if every queued one is taken, and says whether any may be free now.
    ///
    /// The pairing is done outside the write lock, and thrown away if another league got there
    /// first.
    pub async fn plan(&self, id: TournamentId) -> Result<bool> {
        let _alone = self.planning.lock().await;
        let mut snapshot = self.context.store.read().await?;
        let row = load(&mut snapshot, id).await?;
        let counts = queue::counts(&mut snapshot, id).await?;
        let mut schedule = spec::schedule(&row.spec, row.entrants);
        if row.state == TournamentState::Finished
            || row.resting
            || schedule.waits_for_results() && counts.live + counts.failed > 0
        {
            return Ok(false);
        }
        let Some(passed_over) = dial_in::room(&mut snapshot, &row, &counts).await? else {
            return Ok(false);
        };
        let (mut played, mut unfinished) = (Vec::new(), Vec::new());
        if schedule.needs_results() || row.is_corrected() {
            played = results::all(&mut snapshot, &row).await?;
            unfinished = queue::pairings(&mut snapshot, id).await?;
            schedule.retired = unpaired(&mut snapshot, id, passed_over).await?;
        }
        let corrected = corrections::corrected(&mut snapshot, &row, &schedule).await?;
        let update = tune::Update::due(&mut snapshot, &row).await?;
        drop(snapshot);

        let (scheduled, idle) = (row.scheduled, schedule.retired.clone());
        let plan = move || match corrected {
            None => (schedule.next(scheduled, &played, &unfinished), None),
            Some(corrected) => {
                // Only in a knockout does a new result change which of the others count.
                let set_aside =
                    (schedule.kind == Kind::Knockout).then(|| corrected.set_aside(&played));
                (corrected.next(scheduled, &played, &unfinished), set_aside)
            }
        };
        let (next, set_aside) = off_thread(plan).await?;
        let mut pairings = match next {
            Next::Play(pairings) => pairings,
            Next::Done if counts.live == 0 => Vec::new(),
            Next::Wait if row.spec.format() == Format::Ladder => {
                return self.rest(&row, idle).await;
            }
            Next::Done | Next::Wait => return Ok(false),
        };
        openings::renumber(&row, &mut pairings);
        let mut snapshot = self.context.store.read().await?;
        let out_of_openings = memory::keep_unseen(&mut snapshot, &row, &mut pairings).await?;
        drop(snapshot);
        if out_of_openings.is_some() && counts.live > 0 {
            return Ok(false);
        }
        if let Some(needed) = pairings.iter().map(|pairing| pairing.opening).max() {
            self.tournaments.supply_openings(&row, needed).await?;
        }

        let mut transaction = self.context.store.write().await?;
        let mut now = load(&mut transaction, id).await?;
        let overtaken = (now.scheduled, now.entrants, now.revision)
            != (row.scheduled, row.entrants, row.revision);
        if overtaken || now.state == TournamentState::Finished {
            return Ok(overtaken);
        }
        let first = MatchId { tournament: id, number: now.scheduled };
        queue::push(&mut transaction, first, &pairings).await?;
        now.scheduled += pairings.len() as u32;
        if let Some(numbers) = set_aside {
            save_set_aside(&mut transaction, &mut now, &numbers).await?;
        }
        if let Some(update) = update {
            update.save(&mut transaction, &mut now).await?;
        }
        let is_held_up = now.state == TournamentState::Paused
            && (counts.failed > 0 || tune::only_forfeits(&now));
        if let Some(cause) = out_of_openings {
            stop(&mut transaction, &mut now, cause).await?;
        } else if !is_held_up && !queue::is_live(&mut transaction, id).await? {
            now.state = TournamentState::Finished;
            now.state_reason.clear();
            tracing::info!(tournament = %id, played = now.played, "tournament finished");
        }
        tournaments::save(&mut transaction, &now).await?;
        self.context.commit(transaction).await?;
        Ok(!pairings.is_empty())
    }

    /// Notes that a ladder has nothing to schedule, so that it is not read and rated at every call
    /// for a lease. That holds only if it is still as `planned`, with the same entrants `idle`.
    async fn rest(&self, planned: &Row, idle: Vec<EntrantId>) -> Result<bool> {
        let mut transaction = self.context.store.write().await?;
        let mut row = load(&mut transaction, planned.id).await?;
        let counts = queue::counts(&mut transaction, row.id).await?;
        let Some(passed_over) = dial_in::room(&mut transaction, &row, &counts).await? else {
            return Ok(false);
        };
        let marks = |row: &Row| (row.last_sequence, row.scheduled, row.entrants, row.revision);
        if marks(&row) == marks(planned)
            && unpaired(&mut transaction, row.id, passed_over).await? == idle
        {
            row.resting = true;
            if counts.live == 0 {
                unfit::forget(&mut row);
            }
            tournaments::save(&mut transaction, &row).await?;
            self.context.commit(transaction).await?;
            if counts.live == 0 {
                tracing::info!(tournament = %row.id, played = row.played, "resting");
            }
        }
        Ok(false)
    }
}

/// Those whom a ladder does not pair: the retired, and those that are `passed_over` for now.
async fn unpaired(
    connection: &mut Connection,
    id: TournamentId,
    passed_over: Vec<EntrantId>,
) -> Result<Vec<EntrantId>> {
    let entrants = (0..).zip(entrants::all(connection, id).await?);
    let retired = entrants.filter(|(_, entrant)| entrant.retired);
    Ok(retired.map(|(number, _)| number).chain(passed_over).collect())
}

/// Stops a tournament that has no opening left that it may deal. A test is then over, with what it
/// has learned. Any other is paused, since a withdrawal or a correction may let it go on.
async fn stop(connection: &mut Connection, row: &mut Row, cause: String) -> Result<()> {
    if row.spec.format() == Format::Sprt {
        let reason = format!("the test stopped because {cause}");
        tournaments::add_notice(connection, row.id, &format!("Undecided: {reason}.")).await?;
        (row.state, row.state_reason) = (TournamentState::Finished, reason);
    } else {
        (row.state, row.state_reason) = (TournamentState::Paused, cause);
    }
    Ok(())
}
