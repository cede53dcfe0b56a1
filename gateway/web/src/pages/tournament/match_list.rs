//! A tournament's games, the latest first, of anyone or between two bots.

use agon_proto::v1::{Ending, ListResultsRequest};
use agon_report::figures;
use askama::Template;
use axum::extract::{Path, Query};
use axum::response::Response;

use super::head::Head;
use crate::html::paging::Pager;
use crate::http::error::{Error, Result};
use crate::http::form::Fields;
use crate::http::visitor::Visitor;
use crate::pages::layout::{Layout, render};
use crate::viewer::MatchRow;

const ENDINGS: [(&str, Ending); 4] = [
    ("won", Ending::Won),
    ("drawn", Ending::Drawn),
    ("lost", Ending::Lost),
    ("forfeited", Ending::Forfeited),
];

/// Stands among the endings for the games that corrections have set aside.
const SET_ASIDE: &str = "set-aside";

/// The content of a `.card`.
#[derive(Default, Template)]
#[template(path = "tournament/games.html")]
pub struct MatchList {
    pub lines: Vec<MatchRow>,
    pub total: u64,
    pub next_page_token: String,
}

impl Visitor {
    pub async fn results(&self, request: ListResultsRequest) -> Result<MatchList> {
        let listed = self.channels.league.overview().list_results(request).await?.into_inner();
        let lines = listed.results.into_iter().map(|result| {
            let href = format!("/games/{}", result.match_id);
            MatchRow::new(result, Some(href))
        });
        let (total, next_page_token) = (listed.total_size, listed.next_page_token);
        Ok(MatchList { lines: lines.collect(), total, next_page_token })
    }
}

/// The games that a page's address asks for.
pub fn request(id: &str, fields: &Fields) -> Result<ListResultsRequest> {
    let ending = ENDINGS.into_iter().find(|(name, _)| *name == fields.text("result"));
    if ending.is_none() && !["", SET_ASIDE].contains(&fields.text("result")) {
        let known: Vec<_> = ENDINGS.iter().map(|it| it.0).chain([SET_ASIDE]).collect();
        return Err(Error::invalid(agon_runtime::text::unknown(
            "result",
            fields.text("result"),
            &known,
        )));
    }
    Ok(ListResultsRequest {
        tournament_id: id.into(),
        page_size: 0,
        page_token: fields.text("from").into(),
        entrant: fields.number("bot")?,
        opponent: fields.number("opponent")?,
        ending: ending.map_or(0, |(_, ending)| ending.into()),
        set_aside: fields.text("result") == SET_ASIDE,
    })
}

/// A filter's field and label, and each choice's value and words and whether it is the chosen one.
type Filter = (&'static str, &'static str, Vec<(String, String, bool)>);

#[derive(Template)]
#[template(path = "tournament/games_page.html")]
struct Page {
    layout: Layout,
    head: Head,
    filters: [Filter; 3],
    count: String,
    games: MatchList,
    pager: Pager,
}

pub async fn page(
    visitor: Visitor,
    Path(id): Path<String>,
    Query(fields): Query<Fields>,
) -> Result<Response> {
    let tournament = visitor.tournament(&id).await?;
    let request = request(&tournament.id, &fields)?;
    let (ListResultsRequest { entrant, opponent, set_aside, .. }, ending) =
        (request.clone(), request.ending());
    let games = visitor.results(request).await?;

    let bots = |chosen: Option<u32>| {
        let bots = (0..).zip(&tournament.entrants);
        let mut bots: Vec<_> = bots
            .map(|(place, it)| (format!("{place}"), it.name(), chosen == Some(place)))
            .collect();
        bots.sort_by_cached_key(|(_, name, _)| name.to_lowercase());
        bots
    };
    let endings = ENDINGS.map(|it| (it.0.into(), figures::heading(it.0), ending == it.1));
    let aside = (SET_ASIDE.into(), "Set aside".into(), set_aside);
    let endings = endings.into_iter().chain((!tournament.corrections.is_empty()).then_some(aside));
    let filters = [
        ("bot", "Bot", bots(entrant)),
        ("opponent", "Against", bots(opponent)),
        ("result", "Result", endings.collect()),
    ];
    let chosen = filters.iter().filter_map(|(field, _, choices)| {
        Some(format!("{field}={}&", choices.iter().find(|choice| choice.2)?.0))
    });
    let address = format!("/tournaments/{}/games?{}", tournament.id, chosen.collect::<String>());
    let head = Head::new(&visitor, &tournament, "/games");
    let (_, is_behind) = visitor.standings(&tournament.id).await?;
    render(&Page {
        layout: head.layout(&visitor, is_behind),
        head,
        filters,
        count: figures::count(games.total, "game"),
        pager: Pager::by_tokens(&address, fields.text("from"), &games.next_page_token),
        games,
    })
}
