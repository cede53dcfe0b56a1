//! `OverviewService`, which answers the pages from a cached [`ResultsSnapshot`] of each tournament.

mod bracket;
mod cache;
mod conduct;
mod history;
mod listing;
mod snapshot;

use std::sync::Arc;

use agon_proto::v1::overview_service_server::OverviewService;
use agon_proto::v1::{self, Moment};
use agon_runtime::status;
use agon_tournament::standings;
use tonic::{Request, Response, Result};

use self::cache::SnapshotCache;
use self::snapshot::ResultsSnapshot;
use crate::access::Member;
use crate::context::{Answer, Context, off_thread};
use crate::id::MatchId;
use crate::store::tables::records;

const MAX_ENTRANTS: usize = 100;

#[derive(Clone, Debug)]
pub struct Overview {
    context: Context,
    cache: Arc<SnapshotCache>,
}

impl Overview {
    pub fn new(context: Context) -> Self {
        Self { context, cache: Arc::default() }
    }
}

fn check_entrants(entrants: &[u32]) -> Result<()> {
    if entrants.len() > MAX_ENTRANTS {
        return Err(status::invalid("entrants", format!("name at most {MAX_ENTRANTS} at once")));
    }
    Ok(())
}

#[tonic::async_trait]
impl OverviewService for Overview {
    async fn get_overview(
        &self,
        request: Request<v1::GetOverviewRequest>,
    ) -> Answer<v1::GetOverviewResponse> {
        let (cached, behind) = self.snapshot(&request.get_ref().tournament_id).await?;
        let standings = Some(cached.standings.clone());
        Ok(Response::new(v1::GetOverviewResponse { standings, behind }))
    }

    async fn get_meetings(
        &self,
        request: Request<v1::GetMeetingsRequest>,
    ) -> Answer<v1::GetMeetingsResponse> {
        let v1::GetMeetingsRequest { tournament_id, entrants, opponents } = request.into_inner();
        check_entrants(&entrants)?;
        let (cached, _) = self.snapshot(&tournament_id).await?;
        let block =
            move || standings::crosstable(&cached.field, &cached.played, &entrants, &opponents);
        Ok(Response::new(v1::GetMeetingsResponse { rows: off_thread(block).await? }))
    }

    async fn list_results(
        &self,
        request: Request<v1::ListResultsRequest>,
    ) -> Answer<v1::ListResultsResponse> {
        self.results(request.into_inner()).await.map(Response::new)
    }

    async fn get_bracket(
        &self,
        request: Request<v1::GetBracketRequest>,
    ) -> Answer<v1::GetBracketResponse> {
        let (cached, _) = self.snapshot(&request.get_ref().tournament_id).await?;
        Ok(Response::new(v1::GetBracketResponse { stages: cached.bracket.clone() }))
    }

    async fn get_history(
        &self,
        request: Request<v1::GetHistoryRequest>,
    ) -> Answer<v1::GetHistoryResponse> {
        let member = Member::of(&request);
        let v1::GetHistoryRequest { tournament_id, entrants } = request.into_inner();
        check_entrants(&entrants)?;
        let (cached, _) = self.snapshot(&tournament_id).await?;
        let mut snapshot = self.context.store.read().await?;
        let shows_parameters = member.owns_tuning(&mut snapshot, &cached.row).await?;
        let mut moments = Vec::new();
        for checkpoint in &cached.history {
            let rated =
                |entrant: &u32| Some((*entrant, (*checkpoint.ratings.get(*entrant as usize)?)?));
            let mut time = None;
            if let Some(last) = cached.played[..checkpoint.games].last()
                && !checkpoint.ratings.is_empty()
            {
                let id = MatchId { tournament: cached.row.id, number: last.number };
                time = records::get(&mut snapshot, id).await?.and_then(|it| it.record.end_time);
            }
            let ratings = entrants.iter().filter_map(rated).collect();
            moments.push(Moment {
                games: checkpoint.games as u64,
                time,
                ratings,
                llr: checkpoint.llr,
                parameters: if shows_parameters {
                    checkpoint.parameters.clone()
                } else {
                    Vec::new()
                },
            });
        }
        Ok(Response::new(v1::GetHistoryResponse { moments }))
    }

    async fn get_conduct(
        &self,
        request: Request<v1::GetConductRequest>,
    ) -> Answer<v1::GetConductResponse> {
        let (member, request) = (Member::of(&request), request.into_inner());
        self.conduct(&request.tournament_id, request.entrant, &member).await.map(Response::new)
    }
}
