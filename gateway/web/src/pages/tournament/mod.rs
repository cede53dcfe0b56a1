//! The pages of tournaments.

pub mod bracket;
mod challenges;
pub mod corrections;
mod create;
pub mod crosstable;
pub mod head;
pub mod history;
pub mod links;
mod list;
pub mod match_list;
mod overview;
pub mod projector;
mod sprt;
pub mod standings;
mod tuning;

use agon_proto::v1::{
    GetOverviewRequest, GetStandingsResponse, PauseTournamentRequest, ResumeTournamentRequest,
    Tournament,
};
use axum::Router;
use axum::extract::Path;
use axum::response::Redirect;
use axum::routing::{get, post};

use crate::http::error::Result;
use crate::http::site::Site;
use crate::http::visitor::Visitor;

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/", get(list::page))
        .route("/tournaments/new", get(create::form).post(create::create))
        .route("/tournaments/{id}", get(overview::page))
        .route("/tournaments/{id}/crosstable", get(overview::crosstable))
        .route("/tournaments/{id}/games", get(match_list::page))
        .route("/tournaments/{id}/challenges", get(challenges::page).post(challenges::create))
        .route("/tournaments/{id}/corrections", get(corrections::page).post(corrections::correct))
        .route("/tournaments/{id}/projector", get(projector::page))
        .route("/tournaments/{id}/pause", post(pause))
        .route("/tournaments/{id}/resume", post(resume))
}

impl Visitor {
    pub async fn tournament(&self, id: &str) -> Result<Tournament> {
        Ok(self.channels.league.get_tournament(id).await?)
    }

    /// A tournament's standings, and whether they are behind it.
    pub async fn standings(&self, id: &str) -> Result<(GetStandingsResponse, bool)> {
        let request = GetOverviewRequest { tournament_id: id.into() };
        let overview = self.channels.league.overview().get_overview(request).await?.into_inner();
        Ok((overview.standings.unwrap_or_default(), overview.behind))
    }
}

fn back_to(tournament: Option<Tournament>) -> Redirect {
    Redirect::to(&format!("/tournaments/{}", tournament.unwrap_or_default().id))
}

async fn pause(visitor: Visitor, Path(tournament_id): Path<String>) -> Result<Redirect> {
    let request = PauseTournamentRequest { tournament_id };
    let paused = visitor.channels.league.league().pause_tournament(request).await?;
    Ok(back_to(paused.into_inner().tournament))
}

async fn resume(visitor: Visitor, Path(tournament_id): Path<String>) -> Result<Redirect> {
    let request = ResumeTournamentRequest { tournament_id, ..Default::default() };
    let resumed = visitor.channels.league.league().resume_tournament(request).await?;
    Ok(back_to(resumed.into_inner().tournament))
}
