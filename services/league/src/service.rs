//! `LeagueService`, which passes each call to the tournaments, the entrants or the queue.

use agon_proto::v1;
use agon_proto::v1::league_service_server::LeagueService;
use agon_runtime::identity;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Result};

use crate::access::{Caller, Member};
use crate::context::Answer;
use crate::entrants::Entrants;
use crate::queue::Queue;
use crate::tournaments::Tournaments;

pub struct LeagueApi {
    pub tournaments: Tournaments,
    pub entrants: Entrants,
    pub queue: Queue,
}

/// Logs who has changed a tournament.
fn log_change(change: &str, tournament: Option<&v1::Tournament>, by: &v1::Identity) {
    tracing::info!(tournament = tournament.map(|it| it.id.as_str()), by = by.name, "{change}");
}

fn with_caller<T>(request: Request<T>) -> (Caller, T) {
    (Caller::of(&request), request.into_inner())
}

#[tonic::async_trait]
impl LeagueService for LeagueApi {
    type WatchTournamentStream = ReceiverStream<Result<v1::WatchTournamentResponse>>;

    async fn create_tournament(
        &self,
        request: Request<v1::CreateTournamentRequest>,
    ) -> Answer<v1::CreateTournamentResponse> {
        let member = Member::of(&request);
        let tournament = self.tournaments.create(request.into_inner(), member).await?;
        Ok(Response::new(v1::CreateTournamentResponse { tournament: Some(tournament) }))
    }

    async fn get_tournament(
        &self,
        request: Request<v1::GetTournamentRequest>,
    ) -> Answer<v1::GetTournamentResponse> {
        let (member, request) = (Member::of(&request), request.into_inner());
        let tournament = self.tournaments.get(&request.tournament_id, &member).await?;
        Ok(Response::new(v1::GetTournamentResponse { tournament: Some(tournament) }))
    }

    async fn list_tournaments(
        &self,
        request: Request<v1::ListTournamentsRequest>,
    ) -> Answer<v1::ListTournamentsResponse> {
        self.tournaments.list(request.get_ref(), &Member::of(&request)).await.map(Response::new)
    }

    async fn watch_tournament(
        &self,
        request: Request<v1::WatchTournamentRequest>,
    ) -> Answer<Self::WatchTournamentStream> {
        self.tournaments.watch(request.get_ref(), Member::of(&request)).await.map(Response::new)
    }

    async fn pause_tournament(
        &self,
        request: Request<v1::PauseTournamentRequest>,
    ) -> Answer<v1::PauseTournamentResponse> {
        let (by, (caller, request)) = (identity(&request), with_caller(request));
        let tournament = self.tournaments.pause(&request.tournament_id, caller).await?;
        log_change("told to pause", Some(&tournament), &by);
        Ok(Response::new(v1::PauseTournamentResponse { tournament: Some(tournament) }))
    }

    async fn resume_tournament(
        &self,
        request: Request<v1::ResumeTournamentRequest>,
    ) -> Answer<v1::ResumeTournamentResponse> {
        let (by, (caller, request)) = (identity(&request), with_caller(request));
        let resumed = self.tournaments.resume(request, caller).await?;
        log_change("told to resume", resumed.tournament.as_ref(), &by);
        Ok(Response::new(resumed))
    }

    async fn finish_tournament(
        &self,
        request: Request<v1::FinishTournamentRequest>,
    ) -> Answer<v1::FinishTournamentResponse> {
        let (by, (caller, request)) = (identity(&request), with_caller(request));
        let tournament = self.tournaments.finish(&request.tournament_id, caller).await?;
        log_change("told to finish", Some(&tournament), &by);
        Ok(Response::new(v1::FinishTournamentResponse { tournament: Some(tournament) }))
    }

    async fn add_entrant(
        &self,
        request: Request<v1::AddEntrantRequest>,
    ) -> Answer<v1::AddEntrantResponse> {
        let (member, request) = (Member::of(&request), request.into_inner());
        if !self.tournaments.is_ladder(&request.tournament_id).await? {
            return self.tournaments.enter_late(request, &member).await.map(Response::new);
        }
        let entrant = request.entrant.unwrap_or_default();
        self.entrants.enter(&request.tournament_id, entrant, member.caller).await.map(Response::new)
    }

    async fn disqualify_entrant(
        &self,
        request: Request<v1::DisqualifyEntrantRequest>,
    ) -> Answer<v1::DisqualifyEntrantResponse> {
        let member = Member::of(&request);
        self.tournaments.disqualify(request.into_inner(), &member).await.map(Response::new)
    }

    async fn rerun_entrant(
        &self,
        request: Request<v1::RerunEntrantRequest>,
    ) -> Answer<v1::RerunEntrantResponse> {
        let member = Member::of(&request);
        self.tournaments.rerun(request.into_inner(), &member).await.map(Response::new)
    }

    async fn retire_entrant(
        &self,
        request: Request<v1::RetireEntrantRequest>,
    ) -> Answer<v1::RetireEntrantResponse> {
        let (member, request) = (Member::of(&request), request.into_inner());
        let entrant =
            self.entrants.withdraw(&request.tournament_id, &request.name, &member).await?;
        let by = member.identity.name;
        tracing::info!(tournament = request.tournament_id, bot = request.name, by, "withdrawn");
        Ok(Response::new(v1::RetireEntrantResponse { entrant: Some(entrant) }))
    }

    async fn get_standings(
        &self,
        request: Request<v1::GetStandingsRequest>,
    ) -> Answer<v1::GetStandingsResponse> {
        self.tournaments.standings(request.get_ref()).await.map(Response::new)
    }

    async fn get_crosstable(
        &self,
        request: Request<v1::GetCrosstableRequest>,
    ) -> Answer<v1::GetCrosstableResponse> {
        self.tournaments.crosstable(request.get_ref()).await.map(Response::new)
    }

    async fn get_record(
        &self,
        request: Request<v1::GetRecordRequest>,
    ) -> Answer<v1::GetRecordResponse> {
        let (member, request) = (Member::of(&request), request.into_inner());
        self.tournaments.record(&request.match_id, &member).await.map(Response::new)
    }

    async fn list_records(
        &self,
        request: Request<v1::ListRecordsRequest>,
    ) -> Answer<v1::ListRecordsResponse> {
        self.tournaments.records(request.get_ref(), &Member::of(&request)).await.map(Response::new)
    }

    async fn lease_match(
        &self,
        request: Request<v1::LeaseMatchRequest>,
    ) -> Answer<v1::LeaseMatchResponse> {
        let lease = self.queue.lease(request.get_ref(), Caller::of(&request)).await?;
        Ok(Response::new(v1::LeaseMatchResponse { lease }))
    }

    async fn renew_leases(
        &self,
        request: Request<v1::RenewLeasesRequest>,
    ) -> Answer<v1::RenewLeasesResponse> {
        let lost_tokens = self.queue.renew(request.into_inner().lease_tokens).await?;
        Ok(Response::new(v1::RenewLeasesResponse { lost_tokens }))
    }

    async fn report_match(
        &self,
        request: Request<v1::ReportMatchRequest>,
    ) -> Answer<v1::ReportMatchResponse> {
        let accepted = self.queue.report(request.into_inner()).await?;
        Ok(Response::new(v1::ReportMatchResponse { accepted }))
    }

    async fn release_leases(
        &self,
        request: Request<v1::ReleaseLeasesRequest>,
    ) -> Answer<v1::ReleaseLeasesResponse> {
        let released = self.queue.release(&request.get_ref().worker).await?;
        Ok(Response::new(v1::ReleaseLeasesResponse { released }))
    }
}
