//! A tournament's standings with whatever its format adds, and its crosstable.

use agon_proto::v1::{
    Format, GetBracketRequest, GetMeetingsRequest, ListLiveMatchesRequest, ListResultsRequest,
    ListedLiveMatch, Standing,
};
use agon_report::figures;
use askama::Template;
use axum::extract::{Path, Query};
use axum::response::Response;

use super::bracket::Bracket;
use super::crosstable::Crosstable;
use super::head::{self, Head};
use super::history::Ratings;
use super::links::OnSite;
use super::sprt::SprtPanel;
use super::standings::Standings;
use super::tuning::TuningPanel;
use crate::html::paging::Pager;
use crate::http::error::Result;
use crate::http::form::Fields;
use crate::http::visitor::Visitor;
use crate::pages::layout::{Layout, render};
use crate::viewer::MatchRow;

const ROWS: usize = 50;
/// The rows and the columns of one page of a crosstable.
const BLOCK: usize = 32;
const CHARTED: usize = 8;
const LISTED: u32 = 6;

#[derive(Template)]
#[template(path = "tournament/overview.html")]
struct Page {
    layout: Layout,
    head: Head,
    test: Option<SprtPanel>,
    tuning: Option<TuningPanel>,
    bracket: Option<Bracket>,
    ratings: Option<Ratings>,
    standings: Standings,
    remarks: Vec<String>,
    pager: Pager,
    live: Vec<ListedLiveMatch>,
    latest: Vec<MatchRow>,
    facts: Vec<(String, String)>,
}

pub async fn page(
    visitor: Visitor,
    Path(id): Path<String>,
    Query(fields): Query<Fields>,
) -> Result<Response> {
    let tournament = visitor.tournament(&id).await?;
    let (id, league) = (&tournament.id, &visitor.channels.league);
    let (standings, is_behind) = visitor.standings(id).await?;
    let href = |page| format!("?page={page}");
    let (shown, pager) =
        Pager::numbered(fields.page("page")?, ROWS, standings.standings.len(), href);

    let (mut bracket, mut ratings) = (None, None);
    match head::format_of(&tournament) {
        Format::Knockout => {
            let request = GetBracketRequest { tournament_id: id.clone() };
            let stages = league.overview().get_bracket(request).await?.into_inner().stages;
            let root = fields.number("stage")?.zip(fields.number("tie")?);
            bracket = Bracket::new(&tournament, &stages, root, &OnSite(id));
        }
        Format::Ladder => {
            let is_active = |row: &&Standing| {
                tournament.entrants.get(row.entrant as usize).is_some_and(|it| !it.retired)
            };
            let leaders = standings.standings[shown.clone()].iter().filter(is_active).take(CHARTED);
            ratings = Ratings::fetch(&visitor, id, &leaders.collect::<Vec<_>>()).await?;
        }
        _ => {}
    }
    let request = ListLiveMatchesRequest {
        tournament_id: id.clone(),
        page_size: LISTED,
        ..Default::default()
    };
    let live = league.live().list_live_matches(request).await?.into_inner().matches;
    let request =
        ListResultsRequest { tournament_id: id.clone(), page_size: LISTED, ..Default::default() };

    let mut remarks = agon_report::standings::remarks(&standings);
    if is_behind {
        remarks.push(format!(
            "These standings are after {}.",
            figures::count(standings.games, "game")
        ));
    }
    let head = Head::new(&visitor, &tournament, "");
    render(&Page {
        layout: head.layout(&visitor, is_behind),
        head,
        test: SprtPanel::fetch(&visitor, &tournament).await?,
        tuning: TuningPanel::fetch(&visitor, &tournament).await?,
        bracket,
        ratings,
        standings: Standings::new(&tournament, &standings, shown, &OnSite(id)),
        remarks,
        pager,
        live,
        latest: visitor.results(request).await?.lines,
        facts: head::facts(&tournament),
    })
}

#[derive(Template)]
#[template(path = "tournament/crosstable_page.html")]
struct CrosstablePage {
    layout: Layout,
    head: Head,
    crosstable: Crosstable,
    pagers: [Pager; 2],
}

pub async fn crosstable(
    visitor: Visitor,
    Path(id): Path<String>,
    Query(fields): Query<Fields>,
) -> Result<Response> {
    let tournament = visitor.tournament(&id).await?;
    let (standings, is_behind) = visitor.standings(&tournament.id).await?;
    let standings = standings.standings;
    let (down, across) = (fields.page("rows")?, fields.page("columns")?);
    let href = |rows, columns| format!("?rows={rows}&columns={columns}");
    let (rows, row_pager) = Pager::numbered(down, BLOCK, standings.len(), |it| href(it, across));
    let (columns, column_pager) =
        Pager::numbered(across, BLOCK, standings.len(), |it| href(down, it));

    let [entrants, opponents] = [&rows, &columns]
        .map(|places| standings[places.clone()].iter().map(|row| row.entrant).collect());
    let request = GetMeetingsRequest { tournament_id: tournament.id.clone(), entrants, opponents };
    let met = visitor.channels.league.overview().get_meetings(request).await?.into_inner().rows;
    let head = Head::new(&visitor, &tournament, "/crosstable");
    render(&CrosstablePage {
        layout: head.layout(&visitor, is_behind),
        head,
        crosstable: Crosstable::new(&standings, &met, rows, columns, &OnSite(&tournament.id)),
        pagers: [row_pager.of("Rows"), column_pager.of("Columns")],
    })
}
