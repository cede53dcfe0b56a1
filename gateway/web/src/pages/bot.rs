//! A bot in a tournament: its versions, its results, its forfeits, its speed and its accuracy.

use agon_proto::time::from_proto;
use agon_proto::v1::{
    Accuracy, Format, GetConductRequest, GetConductResponse, GetMeetingsRequest,
    ListAccuraciesRequest, ListResultsRequest, Standing, Tally, Tournament,
};
use agon_report::figures::{self, NONE};
use askama::Template;
use axum::Router;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use axum::routing::get;

use super::layout::{Layout, render};
use super::tournament::head::{TournamentSummary, format_of, has_challenges};
use super::tournament::history::Ratings;
use super::tournament::links::{Links, Name, OnSite};
use super::tournament::match_list::MatchList;
use super::tournament::standings::Results;
use crate::html::paging::Pager;
use crate::http::error::{Error, Result};
use crate::http::form::Fields;
use crate::http::site::Site;
use crate::http::visitor::Visitor;

const OPPONENTS: usize = 25;
const VERSIONS: usize = 20;
const CHARTED: usize = 8;
const GAMES: u32 = 8;

pub fn routes() -> Router<Site> {
    Router::new().route("/tournaments/{id}/bots/{entrant}", get(page))
}

#[derive(Template)]
#[template(path = "bot.html")]
struct Page<'a> {
    layout: Layout,
    summary: TournamentSummary,
    entrant: u32,
    name: &'a str,
    owner: &'a str,
    is_retired: bool,
    is_disqualified: bool,
    /// Its name in a challenge, if this visitor may make one.
    challenge: Option<String>,
    /// Why it cannot be played here.
    unplayable: Option<String>,
    /// Each figure's name, its value, and what qualifies it.
    tiles: Vec<(&'static str, String, String)>,
    ratings: Option<Ratings>,
    opponents: Vec<ResultsRow>,
    pager: Pager,
    seats: Vec<ResultsRow>,
    versions: Vec<ResultsRow>,
    conduct: &'a GetConductResponse,
    /// Each percentile's name, its time, and that as a bar's length.
    times: Vec<(&'static str, String, String)>,
    accuracy: Option<Accuracy>,
    games: MatchList,
}

/// A row of results: against an opponent, in a seat, or of a version.
struct ResultsRow {
    name: Name,
    elo: String,
    share: String,
    results: Results,
    /// The address of those games.
    games: Option<String>,
}

impl ResultsRow {
    fn new(name: Name, elo: Option<f64>, tally: &Tally, games: Option<String>) -> Self {
        let elo = elo.map_or(NONE.into(), |elo| figures::signed(elo, 0));
        Self { name, elo, share: figures::share(tally), results: Results::new(tally), games }
    }
}

async fn page(
    visitor: Visitor,
    State(site): State<Site>,
    Path((id, entrant)): Path<(String, u32)>,
    Query(fields): Query<Fields>,
) -> Result<Response> {
    let tournament = visitor.tournament(&id).await?;
    let (id, league, links) = (&tournament.id, &visitor.channels.league, OnSite(&tournament.id));
    let own = tournament.entrants.get(entrant as usize);
    let own =
        own.ok_or_else(|| Error::not_found(format!("tournament {id} has no bot {entrant}")))?;
    let (standings, is_behind) = visitor.standings(id).await?;
    let standings = standings.standings;
    let row = standings.iter().find(|row| row.entrant == entrant).cloned().unwrap_or_default();

    let meetings = GetMeetingsRequest {
        tournament_id: id.clone(),
        entrants: vec![entrant],
        opponents: Vec::new(),
    };
    let conduct = GetConductRequest { tournament_id: id.clone(), entrant };
    let accuracy = ListAccuraciesRequest {
        tournament_id: id.clone(),
        entrant: Some(entrant),
        ..Default::default()
    };
    let games = ListResultsRequest {
        tournament_id: id.clone(),
        entrant: Some(entrant),
        page_size: GAMES,
        ..Default::default()
    };
    let (met, conduct, accuracies, games) = tokio::try_join!(
        async { Ok(league.overview().get_meetings(meetings).await?.into_inner().rows.pop()) },
        async { Ok(league.overview().get_conduct(conduct).await?.into_inner()) },
        async { Ok(league.analysis().list_accuracies(accuracy).await?.into_inner().accuracies) },
        visitor.results(games),
    )?;
    let accuracy = accuracies.first().and_then(|it| it.accuracy).filter(|it| it.percent.is_some());

    let name = |row: &Standing| Name::new(&row.name, row.entrant, &links);
    let met = met.unwrap_or_default().opponents;
    let met: Vec<_> = standings.iter().filter_map(|it| Some((it, met.get(&it.entrant)?))).collect();
    let href = |page| format!("?page={page}#opponents");
    let (shown, pager) = Pager::numbered(fields.page("page")?, OPPONENTS, met.len(), href);
    let opponents = met[shown].iter().map(|(theirs, tally)| {
        ResultsRow::new(name(theirs), theirs.elo, tally, links.games(entrant, theirs.entrant))
    });

    let versions = versions(&tournament, &standings, own.entry_name());
    let mut ratings = None;
    if format_of(&tournament) == Format::Ladder {
        ratings = Ratings::fetch(&visitor, id, &versions[..versions.len().min(CHARTED)]).await?;
    }
    let versions = versions.iter().take(VERSIONS).filter(|_| versions.len() > 1);
    let game = tournament.game.clone().unwrap_or_default();
    let seats = (0..).zip(&row.by_seat).filter(|_| row.by_seat.len() > 1).map(|(seat, tally)| {
        let text = figures::heading(&game.seat_name(seat));
        ResultsRow::new(Name { text, href: None }, None, tally, None)
    });

    let has_a_bot = tournament
        .entrants
        .iter()
        .any(|it| it != own && !it.retired && visitor.identity.owns(&it.owner));
    let may_challenge = has_challenges(&tournament) && has_a_bot && !own.disqualified;
    let summary = TournamentSummary::new(&tournament);
    render(&Page {
        layout: visitor.layout().live_if(summary.is_live || is_behind),
        summary,
        entrant,
        name: &own.name(),
        owner: &own.owner,
        is_retired: own.retired,
        is_disqualified: own.disqualified,
        challenge: may_challenge.then(|| own.versioned_name()),
        unplayable: site.reach(&game.name, own).await.err(),
        tiles: tiles(&row, standings.len(), accuracy.as_ref()),
        ratings,
        opponents: opponents.collect(),
        pager,
        seats: seats.collect(),
        versions: versions
            .map(|it| ResultsRow::new(name(it), it.elo, &it.tally.unwrap_or_default(), None))
            .collect(),
        times: times(&conduct),
        conduct: &conduct,
        accuracy,
        games,
    })
}

/// The rows of every version of a bot, the latest first.
fn versions<'a>(tournament: &Tournament, rows: &'a [Standing], name: &str) -> Vec<&'a Standing> {
    let entrant = |row: &Standing| tournament.entrants.get(row.entrant as usize);
    let mut rows: Vec<_> =
        rows.iter().filter(|row| entrant(row).is_some_and(|it| it.entry_name() == name)).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.entrant));
    rows
}

/// Each of a bot's main figures: its name, its value, and what qualifies it.
pub fn tiles(
    row: &Standing,
    field: usize,
    accuracy: Option<&Accuracy>,
) -> Vec<(&'static str, String, String)> {
    let Tally { wins, draws, losses } = row.tally.unwrap_or_default();
    let [wins, draws, losses] = [wins, draws, losses].map(figures::grouped);
    let percent = accuracy.and_then(|accuracy| accuracy.percent);
    vec![
        (
            "Rank",
            Some(row.rank).filter(|it| *it > 0).map_or(NONE.into(), figures::grouped),
            format!("of {}", figures::grouped(field)),
        ),
        (
            "Elo",
            row.elo.map_or(NONE.into(), |elo| figures::signed(elo, 0)),
            row.elo_error.map_or("not rated yet".into(), |error| format!("±{error:.0} at 95%")),
        ),
        (
            "Score",
            figures::share(&row.tally.unwrap_or_default()),
            format!("{wins} won, {draws} drawn, {losses} lost"),
        ),
        (
            "Games",
            figures::grouped(row.games),
            format!("{} forfeited", figures::grouped(row.forfeits)),
        ),
        (
            "Accuracy",
            percent.map_or(NONE.into(), |percent| format!("{percent:.0}%")),
            format!("{} analysed", figures::count(accuracy.map_or(0, |it| it.games), "game")),
        ),
    ]
}

fn times(conduct: &GetConductResponse) -> Vec<(&'static str, String, String)> {
    let at = |percentile: usize| conduct.move_times.get(percentile).copied().map(from_proto);
    let slowest = at(100).unwrap_or_default().as_secs_f64();
    let named =
        [("Quickest", 0), ("Median", 50), ("9 in 10", 90), ("99 in 100", 99), ("Slowest", 100)];
    let line = |(name, percentile)| {
        let time = at(percentile)?;
        Some((name, figures::time(time), figures::length(time.as_secs_f64(), slowest)))
    };
    named.into_iter().filter_map(line).collect()
}
