//! `SubmissionService`: uploaded bots, their checks and their versions.

mod build_claims;
mod bundles;
mod checks;
mod intake;
mod quota;

use std::sync::Arc;
use std::time::Duration;

use agon_proto::v1;
use agon_proto::v1::submission_service_server::SubmissionService;
use agon_runtime::{identity, page, status};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Result, Streaming};

use self::quota::UploadsInFlight;
use crate::context::{Answer, Context};
use crate::store::tables::submissions;
use crate::tournaments::Tournaments;

#[derive(Clone, Debug)]
pub struct Submissions {
    context: Context,
    tournaments: Tournaments,
    pub lease_duration: Duration,
    uploads: Arc<UploadsInFlight>,
}

impl Submissions {
    pub fn new(context: Context, lease_duration: Duration) -> Self {
        let tournaments = Tournaments { context: context.clone() };
        Self { context, tournaments, lease_duration, uploads: Arc::default() }
    }
}

/// Hides the digest of someone else's bot until it is entered, since anyone who knows a digest can
/// play against that bundle.
pub fn redact_digest(caller: &v1::Identity, mut submission: v1::Submission) -> v1::Submission {
    if submission.entered_as.is_empty() && !caller.owns(&submission.owner) {
        submission.digest.clear();
    }
    submission
}

#[tonic::async_trait]
impl SubmissionService for Submissions {
    type FetchBundleStream = ReceiverStream<Result<v1::FetchBundleResponse>>;

    async fn upload_bundle(
        &self,
        request: Request<Streaming<v1::UploadBundleRequest>>,
    ) -> Answer<v1::UploadBundleResponse> {
        self.upload(identity(&request), request.into_inner()).await.map(Response::new)
    }

    async fn submit_bot(
        &self,
        request: Request<v1::SubmitBotRequest>,
    ) -> Answer<v1::SubmitBotResponse> {
        let submission = self.submit(identity(&request), request.into_inner()).await?;
        Ok(Response::new(v1::SubmitBotResponse { submission: Some(submission) }))
    }

    async fn check_bot(
        &self,
        request: Request<v1::CheckBotRequest>,
    ) -> Answer<v1::CheckBotResponse> {
        let submission = self.only_check(identity(&request), request.into_inner()).await?;
        Ok(Response::new(v1::CheckBotResponse { submission: Some(submission) }))
    }

    async fn get_submission(
        &self,
        request: Request<v1::GetSubmissionRequest>,
    ) -> Answer<v1::GetSubmissionResponse> {
        let (caller, id) = (identity(&request), &request.get_ref().submission_id);
        let mut snapshot = self.context.store.read().await?;
        let stored = submissions::get(&mut snapshot, id.trim().parse().unwrap_or(0)).await?;
        let unknown =
            || status::not_found("submission", id, format!("there is no submission {id:?}"));
        let submissions::Stored { id, mut submission, .. } = stored.ok_or_else(unknown)?;
        if caller.owns(&submission.owner) {
            let found = submissions::findings(&mut snapshot, id).await?;
            (submission.trials, submission.cannot_start) = (found.trials, found.cannot_start);
        }
        Ok(Response::new(v1::GetSubmissionResponse {
            submission: Some(redact_digest(&caller, submission)),
        }))
    }

    async fn list_submissions(
        &self,
        request: Request<v1::ListSubmissionsRequest>,
    ) -> Answer<v1::ListSubmissionsResponse> {
        let v1::ListSubmissionsRequest { page_size, page_token, name, owner } = request.get_ref();
        let caller = identity(&request);
        let size = page::size(*page_size, 100, 1000);
        let newest = page::place(page_token)?.map_or(i64::MAX, i64::from);
        let mut snapshot = self.context.store.read().await?;
        let mut found = submissions::list(&mut snapshot, (name, owner), newest, size + 1).await?;
        let next = found.split_off(size.min(found.len())).pop();
        Ok(Response::new(v1::ListSubmissionsResponse {
            submissions: found
                .into_iter()
                .map(|stored| redact_digest(&caller, stored.submission))
                .collect(),
            next_page_token: next.map(|stored| stored.id.to_string()).unwrap_or_default(),
        }))
    }

    async fn fetch_bundle(
        &self,
        request: Request<v1::FetchBundleRequest>,
    ) -> Answer<Self::FetchBundleStream> {
        self.fetch(request.into_inner()).await.map(Response::new)
    }

    async fn store_build(
        &self,
        request: Request<Streaming<v1::StoreBuildRequest>>,
    ) -> Answer<v1::StoreBuildResponse> {
        self.keep_build(request.into_inner()).await?;
        Ok(Response::new(v1::StoreBuildResponse {}))
    }

    async fn lease_check(
        &self,
        request: Request<v1::LeaseCheckRequest>,
    ) -> Answer<v1::LeaseCheckResponse> {
        let lease = self.await_check(request.get_ref()).await?;
        Ok(Response::new(v1::LeaseCheckResponse { lease }))
    }

    async fn renew_check(
        &self,
        request: Request<v1::RenewCheckRequest>,
    ) -> Answer<v1::RenewCheckResponse> {
        let held = self.extend_check(&request.get_ref().lease_token).await?;
        Ok(Response::new(v1::RenewCheckResponse { held }))
    }

    async fn report_check(
        &self,
        request: Request<v1::ReportCheckRequest>,
    ) -> Answer<v1::ReportCheckResponse> {
        let accepted = self.end_check(request.into_inner()).await?;
        Ok(Response::new(v1::ReportCheckResponse { accepted }))
    }
}
