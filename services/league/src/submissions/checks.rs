//! Leases checks to referees, and enters the bots that pass.

use std::time::Duration;

use agon_proto::time::{from_proto, to_proto};
use agon_proto::v1::report_check_request::Report;
use agon_proto::v1::{
    CheckLease, Entrant, Findings, LeaseCheckRequest, ReportCheckRequest, SubmissionState,
};
use agon_runtime::{status, text};
use tokio::time::Instant;
use tonic::Result;

use super::Submissions;
use crate::context::{RETRY_DELAYS, stopping};
use crate::entrants::versions;
use crate::store::Connection;
use crate::store::lookup::find;
use crate::store::tables::submissions::{self, Stored};
use crate::store::tables::{names, tournaments};
use crate::tournaments::lifecycle::{self, Draft};
use crate::tournaments::{ladders, unfit};

const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// Checks are polled for, since a busy league's store changes thousands of times a second.
const POLL: Duration = Duration::from_millis(250);

impl Submissions {
    /// Leases a check, waiting for one as long as the request allows.
    pub(super) async fn await_check(
        &self,
        request: &LeaseCheckRequest,
    ) -> Result<Option<CheckLease>> {
        let deadline =
            Instant::now() + request.wait.map_or(Duration::ZERO, from_proto).min(LONGEST_WAIT);
        let skip_handed_back = request.skip_handed_back;
        while !self.context.stop.is_draining() {
            // Most looks find nothing, and need no write.
            if submissions::next_free(&mut *self.context.store.read().await?, skip_handed_back)
                .await?
                .is_some()
                && let Some(lease) = self.take_check(skip_handed_back).await?
            {
                return Ok(Some(lease));
            }
            if tokio::time::timeout_at(deadline, tokio::time::sleep(POLL)).await.is_err() {
                return Ok(None);
            }
        }
        Err(stopping())
    }

    async fn take_check(&self, skip_handed_back: bool) -> Result<Option<CheckLease>> {
        let mut transaction = self.context.store.write().await?;
        let mut lease = None;
        while lease.is_none()
            && let Some(mut stored) =
                submissions::next_free(&mut transaction, skip_handed_back).await?
        {
            // A lost lease counts as an attempt here, so that an upload which brings referees down
            // cannot do so for ever.
            if stored.tries > RETRY_DELAYS.len() {
                give_up(&mut transaction, stored, "its referees were lost").await?;
                continue;
            }
            stored.tries += 1;
            stored.submission.state_reason.clear();
            let token = format!("{:032x}", rand::random::<u128>());
            submissions::reserve(&mut transaction, &stored, Some(&token), self.lease_duration)
                .await?;
            let duration = Some(to_proto(self.lease_duration));
            lease = Some(CheckLease { token, check: Some(stored.check), duration });
        }
        transaction.commit().await?;
        Ok(lease)
    }

    /// Extends a lease, and says whether it still held.
    pub(super) async fn extend_check(&self, token: &str) -> Result<bool> {
        let mut transaction = self.context.store.write().await?;
        let Some(stored) = submissions::leased(&mut transaction, token).await? else {
            return Ok(false);
        };
        submissions::reserve(&mut transaction, &stored, Some(token), self.lease_duration).await?;
        transaction.commit().await?;
        Ok(true)
    }

    /// Ends a lease, and says whether it still held.
    pub(super) async fn end_check(&self, request: ReportCheckRequest) -> Result<bool> {
        let draft = self.ladder_to_open(&request).await?;
        let mut transaction = self.context.store.write().await?;
        let Some(mut stored) = submissions::leased(&mut transaction, &request.lease_token).await?
        else {
            return Ok(false);
        };
        let earlier_tries = stored.tries.saturating_sub(1);
        match (request.report, RETRY_DELAYS.get(earlier_tries)) {
            (Some(Report::Findings(found)), _) => {
                judge(&mut transaction, stored, &found, draft).await?
            }
            (Some(Report::Error(cause)), None) => give_up(&mut transaction, stored, &cause).await?,
            (Some(Report::Error(_)), Some(delay)) => {
                submissions::reserve(&mut transaction, &stored, None, *delay).await?;
            }
            (handed_back @ (Some(Report::Unfit(_)) | None), _) => {
                if let Some(Report::Unfit(cause)) = handed_back {
                    stored.submission.state_reason = unfit::reason(&cause);
                }
                stored.tries = earlier_tries;
                submissions::reserve(&mut transaction, &stored, None, Duration::ZERO).await?;
            }
        }
        self.context.commit(transaction).await?;
        Ok(true)
    }

    /// The ladder that a bot opens if it has passed, where it was submitted to none.
    async fn ladder_to_open(&self, request: &ReportCheckRequest) -> Result<Option<Draft>> {
        let leased =
            submissions::leased(&mut *self.context.store.read().await?, &request.lease_token)
                .await?;
        match (leased, &request.report) {
            (Some(Stored { submission, check, .. }), Some(Report::Findings(found)))
                if submission.version > 0
                    && submission.tournament_id.is_empty()
                    && found.failure().is_none() =>
            {
                self.tournaments.draft_ladder(&check.game).await.map(Some)
            }
            _ => Ok(None),
        }
    }
}

async fn give_up(connection: &mut Connection, mut stored: Stored, cause: &str) -> Result<()> {
    tracing::warn!(submission = stored.id, "cannot be checked: {cause}");
    stored.submission.set_state(SubmissionState::Unchecked);
    stored.submission.state_reason = text::excerpt(cause, 1000).into();
    Ok(submissions::settle(connection, &stored, &Findings::default()).await?)
}

async fn judge(
    connection: &mut Connection,
    mut stored: Stored,
    found: &Findings,
    draft: Option<Draft>,
) -> Result<()> {
    if let Some(failure) = found.failure() {
        stored.submission.set_state(SubmissionState::Failed);
        stored.submission.state_reason = text::excerpt(&failure, 1000).into();
    } else {
        stored.submission.set_state(SubmissionState::Passed);
        if let Some(draft) = draft {
            let ladder = match ladders::latest(connection, &stored.submission.game).await? {
                Some(opened_since) => opened_since,
                None => lifecycle::store(connection, draft).await?,
            };
            stored.submission.tournament_id = ladder.id.to_string();
        }
        connection.savepoint().await?;
        let entered = enter(connection, &stored).await;
        match versions::catch_refusal(connection, entered).await? {
            Ok(name) => stored.submission.entered_as = name,
            Err(cause) => stored.submission.state_reason = cause,
        }
    }
    tracing::info!(submission = stored.id, state = ?stored.submission.state(), "checked");
    Ok(submissions::settle(connection, &stored, found).await?)
}

/// Enters a bot that has passed, if it is for a ladder, and gives its name there.
async fn enter(connection: &mut Connection, stored: &Stored) -> Result<String> {
    let Stored { id, submission, check, .. } = stored;
    if submission.tournament_id.is_empty() {
        return Ok(String::new());
    }
    // It arrived in time, so it is entered even if the ladder has closed or finished since.
    let mut ladder = find(connection, &submission.tournament_id).await?;
    if names::owner(connection, &submission.name).await?.as_ref() != Some(&submission.owner) {
        return Err(status::precondition(&submission.name, "its name has been released"));
    }
    let present = submissions::latest(connection, &submission.name, Some(ladder.id), false).await?;
    if let Some(later) = present.filter(|present| present.id > *id) {
        let cause = format!("the later version {} was entered first", later.submission.version);
        return Err(status::precondition(&submission.name, cause));
    }
    let entrant = Entrant {
        player: check.player.clone(),
        content_hash: submission.digest.clone(),
        owner: submission.owner.clone(),
        version: 1,
        ..Entrant::default()
    };
    let entered = versions::enter(connection, &mut ladder, entrant).await?;
    tournaments::save(connection, &ladder).await?;
    Ok(entered.entrant.unwrap_or_default().name())
}
