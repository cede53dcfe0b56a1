//! A ladder's challenges, and an entrant's form for another.

use agon_proto::v1::{CreateChallengeRequest, Entrant, ListTournamentsRequest};
use askama::Template;
use axum::Form;
use axum::extract::{Path, Query};
use axum::response::{IntoResponse, Response};

use super::head::{Head, TournamentSummary};
use crate::html::paging::Pager;
use crate::html::text;
use crate::http::error::{Error, Result};
use crate::http::form::Fields;
use crate::http::visitor::Visitor;
use crate::pages::layout::{Layout, render};

const PAGE_SIZE: u32 = 30;

/// A select's field and label, and its choices' values and words.
type Select = (&'static str, &'static str, Vec<(String, String)>);

#[derive(Template)]
#[template(path = "tournament/challenges.html")]
struct Page<'a> {
    layout: Layout,
    head: Head,
    selects: [Select; 2],
    fields: &'a Fields,
    refusal: Option<String>,
    tournaments: Vec<TournamentSummary>,
    pager: Pager,
}

async fn show(
    visitor: &Visitor,
    id: &str,
    fields: &Fields,
    refusal: Option<String>,
) -> Result<Response> {
    let (ladder, from) = (visitor.tournament(id).await?, fields.text("from"));
    let request = ListTournamentsRequest {
        page_size: PAGE_SIZE,
        page_token: from.into(),
        challenges_of: ladder.id.clone(),
    };
    let listed = visitor.channels.league.league().list_tournaments(request).await?.into_inner();
    let choices = |is_offered: &dyn Fn(&Entrant) -> bool| {
        let offered = ladder.entrants.iter().filter(|it| !it.disqualified && is_offered(it));
        let mut choices: Vec<_> = offered.map(|it| (it.versioned_name(), it.name())).collect();
        choices.sort_by_cached_key(|(_, name)| name.to_lowercase());
        choices
    };
    let mine = choices(&|it| !it.retired && visitor.identity.owns(&it.owner));
    let theirs = choices(&|it| {
        !it.retired
            || it.owner == visitor.identity.name
            || it.versioned_name() == fields.text("opponent")
    });
    let challenges: Vec<_> = listed.tournaments.iter().map(TournamentSummary::new).collect();
    render(&Page {
        layout: visitor
            .layout()
            .live_if(refusal.is_none() && challenges.iter().any(|it| it.is_live)),
        head: Head::new(visitor, &ladder, "/challenges"),
        selects: [("bot", "Your bot", mine), ("opponent", "Against", theirs)],
        fields,
        refusal,
        tournaments: challenges,
        pager: Pager::by_tokens("?", from, &listed.next_page_token),
    })
}

pub async fn page(
    visitor: Visitor,
    Path(id): Path<String>,
    Query(fields): Query<Fields>,
) -> Result<Response> {
    show(&visitor, &id, &fields, None).await
}

pub async fn create(
    visitor: Visitor,
    Path(id): Path<String>,
    Form(fields): Form<Fields>,
) -> Result<Response> {
    let request = CreateChallengeRequest {
        tournament_id: id.clone(),
        bot: fields.text("bot").into(),
        opponents: fields.all("opponent").map(String::from).collect(),
        rounds: fields.number("rounds")?.unwrap_or(1),
        request_id: String::new(),
    };
    match visitor.channels.league.season().create_challenge(request).await.map_err(Error::from) {
        Ok(made) => Ok(super::back_to(made.into_inner().tournament).into_response()),
        Err(error) if error.status.is_client_error() => {
            let page = show(&visitor, &id, &fields, Some(text::sentence(&error.message))).await?;
            Ok((error.status, page).into_response())
        }
        Err(error) => Err(error),
    }
}
