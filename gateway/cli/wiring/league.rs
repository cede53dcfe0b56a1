//! What several commands ask a league, and lists that come in pages.

use std::time::Duration;

use agon_proto::v1::{
    CrosstableRow, EntrantAccuracy, GetCrosstableRequest, ListAccuraciesRequest, Progress,
    Submission, SubmissionState, Tournament,
};
use agon_runtime::{Channel, status};
use tokio::time::{Instant, sleep};
use tonic::Code;

use crate::ui::failure::Result;
use crate::ui::terminal::{self, plain};

const POLL: Duration = Duration::from_millis(200);
/// After this long the user is told what is being waited for, and it is asked for less often.
const SLOW: Duration = Duration::from_secs(15);
/// How often a call that is safe to repeat is made, where a league is lost in the middle of it.
const TRIES: u32 = 4;

/// Makes a call that is safe to repeat, and again if it was cut off or the league was held up. An
/// address at which nothing answers is an error at once.
pub async fn insist<T>(call: impl AsyncFn() -> tonic::Result<T>) -> tonic::Result<T> {
    for _ in 1..TRIES {
        match call().await {
            Err(error) if error.code() == Code::Unavailable && !status::is_unconnected(&error) => {
                terminal::note(plain(&format!("Trying again: {}", error.message())));
                sleep(POLL).await;
            }
            answer => return answer,
        }
    }
    call().await
}

/// Every item of a list. `fetch` turns a page's token into its items and the next page's token.
pub async fn all_pages<T>(
    fetch: impl AsyncFn(String) -> tonic::Result<(Vec<T>, String)>,
) -> Result<Vec<T>> {
    let (mut all, mut token) = (Vec::new(), String::new());
    loop {
        let (items, next) = fetch(token).await?;
        // Someone else's server could hand out empty pages for ever.
        let is_last = next.is_empty() || items.is_empty();
        all.extend(items);
        if is_last {
            return Ok(all);
        }
        token = next;
    }
}

pub async fn crosstable(league: &Channel, id: &str) -> Result<Vec<CrosstableRow>> {
    all_pages(async |page_token| {
        let request = GetCrosstableRequest { tournament_id: id.into(), page_size: 100, page_token };
        let page = league.league().get_crosstable(request).await?.into_inner();
        Ok((page.rows, page.next_page_token))
    })
    .await
}

pub async fn accuracies(league: &Channel, id: &str) -> Result<Vec<EntrantAccuracy>> {
    all_pages(async |page_token| {
        let request =
            ListAccuraciesRequest { tournament_id: id.into(), page_token, ..Default::default() };
        let page = league.analysis().list_accuracies(request).await?.into_inner();
        Ok((page.accuracies, page.next_page_token))
    })
    .await
}

/// Waits until a submission's check has ended.
pub async fn checked_submission(league: &Channel, id: &str) -> Result<Submission> {
    let (began, mut is_slow) = (Instant::now(), false);
    let mut last_reason = String::new();
    loop {
        match league.get_submission(id).await {
            Ok(submission) if submission.state() != SubmissionState::Checking => {
                return Ok(submission);
            }
            Ok(Submission { state_reason, .. })
                if !["", &last_reason].contains(&&*state_reason) =>
            {
                terminal::warn(&plain(&state_reason));
                last_reason = state_reason;
            }
            Err(error) if error.code() != Code::Unavailable => return Err(error.into()),
            _ => {}
        }
        if began.elapsed() > SLOW && !std::mem::replace(&mut is_slow, true) {
            terminal::note(plain(&format!(
                "Waiting for a referee. The check goes on if you leave: `agon submissions {id}` shows it."
            )));
        }
        sleep(if is_slow { 10 * POLL } else { POLL }).await;
    }
}

/// Waits until a tournament's progress `is_there`. A league that goes away is waited for.
pub async fn tournament_when(
    league: &Channel,
    id: &str,
    is_there: impl Fn(&Progress) -> bool,
) -> Result<Tournament> {
    let began = Instant::now();
    loop {
        match league.get_tournament(id).await {
            Ok(tournament) if tournament.progress.as_ref().is_some_and(&is_there) => {
                return Ok(tournament);
            }
            Err(error) if error.code() != Code::Unavailable => return Err(error.into()),
            _ => sleep(if began.elapsed() > SLOW { 10 * POLL } else { POLL }).await,
        }
    }
}
