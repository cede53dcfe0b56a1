//! `SeasonService`: what a league needs to run for weeks.

mod challenges;
mod deadline;
mod deletion;
mod erasure;
mod release;
mod retention;
mod settings;

use std::time::Duration;

use agon_proto::v1::season_service_server::SeasonService;
use agon_proto::v1::{self, TournamentState};
use agon_runtime::{TokenVerifier, identity};
use tonic::{Request, Response, Result, Status};

use crate::access::Member;
use crate::context::{Answer, Context};
use crate::store::tables::{self, submissions, tournaments};
use crate::submissions::redact_digest;
use crate::tournaments::Tournaments;
use crate::tournaments::describe::outline;

const TIDY_EVERY: Duration = Duration::from_secs(60);
/// The most checks, and the most tournaments, that the queue lists.
const LISTED: usize = 100;

pub struct Season {
    context: Context,
    tournaments: Tournaments,
    verifier: TokenVerifier,
}

impl Season {
    pub fn new(context: Context, verifier: TokenVerifier) -> Self {
        Self { tournaments: Tournaments { context: context.clone() }, context, verifier }
    }
}

pub async fn keep_tidy(context: &Context) {
    while !context.stop.is_draining() {
        let tidied =
            async { deletion::sweep(context).await.and(retention::enforce(context).await) };
        if let Err(error) = tidied.await {
            tracing::warn!("cannot delete what is due: {}", error.message());
        }
        tokio::time::sleep(TIDY_EVERY).await;
    }
}

/// Does work that takes many transactions, and that goes on if its caller leaves.
async fn to_the_end<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work).await.map_err(|error| Status::internal(error.to_string()))?
}

#[tonic::async_trait]
impl SeasonService for Season {
    async fn close_ladder(
        &self,
        request: Request<v1::CloseLadderRequest>,
    ) -> Answer<v1::CloseLadderResponse> {
        let tournament =
            deadline::set(&self.context, request.get_ref(), &Member::of(&request)).await?;
        Ok(Response::new(v1::CloseLadderResponse { tournament: Some(tournament) }))
    }

    async fn create_challenge(
        &self,
        request: Request<v1::CreateChallengeRequest>,
    ) -> Answer<v1::CreateChallengeResponse> {
        let by = Member::of(&request);
        let tournament = challenges::create(&self.tournaments, request.get_ref(), &by).await?;
        Ok(Response::new(v1::CreateChallengeResponse { tournament: Some(tournament) }))
    }

    async fn get_queue(
        &self,
        request: Request<v1::GetQueueRequest>,
    ) -> Answer<v1::GetQueueResponse> {
        let (member, mut snapshot) = (Member::of(&request), self.context.store.read().await?);
        let checks = submissions::waiting(&mut snapshot, LISTED).await?.into_iter();
        let mut queue = v1::GetQueueResponse {
            checks: checks.map(|it| redact_digest(&member.identity, it.submission)).collect(),
            check_count: submissions::unsettled(&mut snapshot).await? as u32,
            tournaments: Vec::new(),
        };
        let mut rows = tournaments::unfinished(&mut snapshot).await?;
        rows.retain(|row| row.state == TournamentState::Running);
        rows.sort_by_key(|row| (row.challenge.is_none(), row.id.0));
        for row in rows.iter().take(LISTED) {
            let mut tournament = outline(&mut snapshot, row, member.caller).await?;
            member.redact_tournament(&mut snapshot, row, &mut tournament).await?;
            queue.tournaments.push(tournament);
        }
        Ok(Response::new(queue))
    }

    async fn delete_tournament(
        &self,
        request: Request<v1::DeleteTournamentRequest>,
    ) -> Answer<v1::DeleteTournamentResponse> {
        let (context, by, id) =
            (self.context.clone(), identity(&request), request.into_inner().tournament_id);
        let deleting = async move {
            deletion::delete(&context, &id).await?;
            tracing::info!(tournament = id, by = by.name, "deleted");
            Ok(())
        };
        to_the_end(deleting).await?;
        Ok(Response::new(v1::DeleteTournamentResponse {}))
    }

    async fn delete_entrant(
        &self,
        request: Request<v1::DeleteEntrantRequest>,
    ) -> Answer<v1::DeleteEntrantResponse> {
        let (context, by, request) =
            (self.context.clone(), identity(&request), request.into_inner());
        let found = erasure::survey(&context, &request.name).await?;
        if !request.validate_only {
            let verifier = self.verifier.clone();
            to_the_end(async move { erasure::erase(&context, &verifier, &request.name).await })
                .await?;
            tracing::info!(by = by.name, "an entrant's data was removed");
        }
        Ok(Response::new(found))
    }

    async fn release_name(
        &self,
        request: Request<v1::ReleaseNameRequest>,
    ) -> Answer<v1::ReleaseNameResponse> {
        let name = &request.get_ref().name;
        let released = release::release(&self.context, name).await?;
        tracing::info!(
            bot = name,
            owner = released.owner,
            by = identity(&request).name,
            "name released"
        );
        Ok(Response::new(released))
    }

    async fn get_settings(
        &self,
        _: Request<v1::GetSettingsRequest>,
    ) -> Answer<v1::GetSettingsResponse> {
        let settings = tables::settings::get(&mut *self.context.store.read().await?).await?;
        Ok(Response::new(v1::GetSettingsResponse { settings: Some(settings) }))
    }

    async fn update_settings(
        &self,
        request: Request<v1::UpdateSettingsRequest>,
    ) -> Answer<v1::UpdateSettingsResponse> {
        let (context, changes) =
            (self.context.clone(), request.get_ref().settings.unwrap_or_default());
        let settings = settings::update(&context, changes).await?;
        tracing::info!(by = identity(&request).name, "settings changed");
        to_the_end(async move { retention::enforce(&context).await }).await?;
        Ok(Response::new(v1::UpdateSettingsResponse { settings: Some(settings) }))
    }
}
