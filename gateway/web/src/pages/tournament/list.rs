//! The front page: every tournament, the latest first.

use agon_proto::v1::ListTournamentsRequest;
use askama::Template;
use axum::extract::Query;
use axum::response::Response;

use super::head::TournamentSummary;
use crate::html::paging::Pager;
use crate::http::error::Result;
use crate::http::form::Fields;
use crate::http::visitor::Visitor;
use crate::pages::layout::{Layout, render};

const PAGE_SIZE: u32 = 30;

#[derive(Template)]
#[template(path = "tournament/list.html")]
struct Page {
    layout: Layout,
    may_create: bool,
    tournaments: Vec<TournamentSummary>,
    pager: Pager,
}

pub async fn page(visitor: Visitor, Query(fields): Query<Fields>) -> Result<Response> {
    let from = fields.text("from");
    let request = ListTournamentsRequest {
        page_size: PAGE_SIZE,
        page_token: from.into(),
        ..Default::default()
    };
    let listed = visitor.channels.league.league().list_tournaments(request).await?.into_inner();
    let tournaments: Vec<_> = listed.tournaments.iter().map(TournamentSummary::new).collect();
    render(&Page {
        layout: visitor.layout().live_if(tournaments.iter().any(|it| it.is_live)),
        may_create: visitor.is_admin() && visitor.has_referees,
        tournaments,
        pager: Pager::by_tokens("/?", from, &listed.next_page_token),
    })
}
