//! Handles a referee's report on a lease: stores its record once, or retries after its error.

use std::time::Duration;

use agon_proto::RECORD_VERSION;
use agon_proto::v1::report_match_request::Report;
use agon_proto::v1::{Format, MatchError, Record, ReportMatchRequest, TournamentState};
use agon_runtime::{status, text};
use agon_tournament::played::Played;
use agon_tournament::sprt::Pairs;
use tonic::{Code, Result};

use super::batches::Batches;
use super::{Queue, metrics};
use crate::context::RETRY_DELAYS;
use crate::entrants::versions::{self, Credit};
use crate::id::{Token, TournamentId};
use crate::store::Connection;
use crate::store::tables::queue::{self, Queued};
use crate::store::tables::tournaments::{self, Row};
use crate::store::tables::{entrants, forfeits, records, results};
use crate::tournaments::{sprt, unfit};

/// This many failed matches point to a cause that would fail all the rest too.
const MOST_FAILURES: u32 = 5;
/// The wait of a match whose dial-in bot was away, or whose referee was not fit for it.
const POSTPONEMENT: Duration = Duration::from_secs(1);

/// The reports that wait to be committed, by tournament.
pub type Reports = Batches<TournamentId, ReportMatchRequest, bool>;

impl Queue {
    /// Ends a lease, and says whether it still held.
    pub async fn report(&self, request: ReportMatchRequest) -> Result<bool> {
        if request.report.is_none() {
            return Err(status::invalid("report", "give a record or an error"));
        }
        let token = Token::read(&request.lease_token)?;
        let (this, id) = (self.clone(), token.id.tournament);
        let work = move |batch: Vec<_>| {
            let this = this.clone();
            async move { this.commit_each(id, &batch).await }
        };
        self.reports.join(id, request, work).await
    }

    /// Commits reports together, or if one of them is at fault, each by itself.
    async fn commit_each(
        &self,
        id: TournamentId,
        batch: &[ReportMatchRequest],
    ) -> Vec<Result<bool>> {
        match self.commit_all(id, batch).await {
            Ok(accepted) => accepted.into_iter().map(Ok).collect(),
            Err(error) if batch.len() == 1 || error.code() == Code::Unavailable => {
                vec![Err(error); batch.len()]
            }
            Err(_) => {
                let mut answers = Vec::new();
                for alone in batch.chunks(1) {
                    answers.push(self.commit_all(id, alone).await.map(|it| it.contains(&true)));
                }
                answers
            }
        }
    }

    async fn commit_all(
        &self,
        id: TournamentId,
        batch: &[ReportMatchRequest],
    ) -> Result<Vec<bool>> {
        let mut transaction = self.context.store.write_results().await?;
        // Every writer locks the tournament before its queue, so they cannot deadlock.
        let Some(mut row) = tournaments::get(&mut transaction, id).await? else {
            return Ok(vec![false; batch.len()]);
        };
        let (mut accepted, mut pairs) = (Vec::new(), self.sprt_pairs.take(id));
        for request in batch {
            accepted.push(settle(&mut transaction, &mut row, &mut pairs, request).await?);
        }
        let more_queued = queue::is_live(&mut transaction, id).await?;
        // The last results may show that a ladder cannot rest after all. So may any where a bot was
        // passed over for being behind.
        row.resting &= more_queued && !row.dials_in;
        tournaments::save(&mut transaction, &row).await?;
        self.context.commit(transaction).await?;
        self.sprt_pairs.keep(&row, pairs);
        for (request, _) in batch.iter().zip(&accepted).filter(|(_, accepted)| **accepted) {
            request.report.iter().for_each(metrics::count);
        }

        // The reports are safe by now, and if this fails, the next call for a lease does it again.
        if !more_queued && let Err(error) = self.plan(id).await {
            tracing::warn!(tournament = %id, "cannot schedule: {}", error.message());
        }
        Ok(accepted)
    }
}

/// Ends one lease, and says whether it was still valid.
async fn settle(
    connection: &mut Connection,
    row: &mut Row,
    pairs: &mut Pairs,
    request: &ReportMatchRequest,
) -> Result<bool> {
    let Some(Token { id, secret }) = Token::parse(&request.lease_token) else { return Ok(false) };
    let Some(queued) = queue::take(connection, id, secret).await? else { return Ok(false) };
    tracing::debug!(match_id = %id, "reported");
    let mut credit = Credit::Given;
    for (seat, hash) in &request.content_hashes {
        let Some(entrant) = queued.pairing.seats.get(*seat as usize) else { continue };
        let noted = versions::note_content(connection, row, *entrant, hash.clone()).await?;
        if !matches!((&credit, &noted), (Credit::Dropped, _) | (_, Credit::Given)) {
            credit = noted;
        }
    }
    match (credit, &request.report) {
        (Credit::Given, Some(Report::Record(record))) => {
            keep(connection, row, &queued, record).await?;
            sprt::count(connection, row, pairs, id.number).await?;
        }
        (Credit::Given, Some(Report::Error(error))) => {
            retry(connection, row, queued, error).await?
        }
        (Credit::Refused(message), _) => {
            retry(connection, row, queued, &MatchError { message, ..MatchError::default() })
                .await?;
        }
        (Credit::Dropped, _) | (_, None) => {}
    }
    Ok(true)
}

async fn keep(
    connection: &mut Connection,
    row: &mut Row,
    queued: &Queued,
    record: &Record,
) -> Result<()> {
    let refuse = |cause: String| Err(status::invalid("record", cause));
    let seats = &queued.pairing.seats;
    if record.version != RECORD_VERSION {
        return refuse(format!("this league stores records of version {RECORD_VERSION} only"));
    }
    if record.id != queued.id.to_string() || record.players.len() != seats.len() {
        return refuse(format!("this is not a record of match {}", queued.id));
    }
    let Some(outcome) = record.outcome.as_ref().filter(|outcome| outcome.is_sound(seats.len()))
    else {
        return refuse("a record needs a rank and a finite score for each seat".into());
    };

    let played = Played::new(queued.id.number, &queued.pairing, record, row.game.seeded);
    row.played += 1;
    row.last_sequence += 1;
    results::insert(connection, row.id, &played, outcome).await?;
    records::insert(connection, queued, row.last_sequence, record).await?;
    forfeits::insert(connection, queued, record).await?;
    unfit::forget(row);
    Ok(())
}

async fn retry(
    connection: &mut Connection,
    row: &mut Row,
    mut queued: Queued,
    error: &MatchError,
) -> Result<()> {
    if error.postponed {
        if error.unfit {
            unfit::note(row, &error.message);
        }
        return Ok(queue::put_back(connection, &queued, POSTPONEMENT, None).await?);
    }
    for seat in &queued.pairing.seats {
        // A retired bot's bundle may be gone, and its result is not needed, so the match is
        // dropped.
        if error.permanent && entrants::get(connection, row.id, *seat).await?.retired {
            return Ok(());
        }
    }
    let delay = RETRY_DELAYS.get(queued.tries as usize).filter(|_| !error.permanent);
    queued.tries += 1;
    if let Some(delay) = delay {
        return Ok(queue::put_back(connection, &queued, *delay, None).await?);
    }
    let failure = format!("match {}: {}", queued.id, text::excerpt(&error.message, 1000));
    tracing::warn!(match_id = %queued.id, "given up: {}", error.message);
    queue::put_back(connection, &queued, Duration::ZERO, Some(&failure)).await?;

    let needs_it =
        matches!(row.spec.format(), Format::Swiss | Format::Knockout | Format::Sprt | Format::Tune);
    let failed = queue::counts(connection, row.id).await?.failed;
    if error.permanent || needs_it || failed >= MOST_FAILURES {
        row.state = TournamentState::Paused;
        row.state_reason = format!("a match could not be played ({failure})");
        tracing::info!(tournament = %row.id, "paused, since {}", row.state_reason);
    }
    Ok(())
}
