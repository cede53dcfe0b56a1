//! An admin's form for a new tournament.

use std::collections::HashSet;

use agon_proto::time::to_proto;
use agon_proto::v1::openings::Source;
use agon_proto::v1::{
    CreateTournamentRequest, Entrant, Format, Game, Limits, ListSubmissionsRequest, Openings,
    SprtSpec, Submission, SubmissionState, TournamentSpec, player,
};
use askama::Template;
use axum::Form;
use axum::extract::Query;
use axum::response::{IntoResponse, Response};

use super::head::format_name;
use crate::html::text;
use crate::http::error::{Error, Result};
use crate::http::form::Fields;
use crate::http::visitor::Visitor;
use crate::pages::layout::{Layout, render};
use crate::pages::roster;

const FORMATS: [Format; 6] = [
    Format::RoundRobin,
    Format::Swiss,
    Format::Knockout,
    Format::Gauntlet,
    Format::Ladder,
    Format::Sprt,
];

#[derive(Template)]
#[template(path = "tournament/create.html")]
struct Page<'a> {
    layout: Layout,
    fields: &'a Fields,
    games: &'a [Game],
    game: &'a Game,
    /// Each with whether it is chosen.
    formats: [(&'static str, bool); 6],
    /// Each bot's value, name and remark, and whether it is chosen.
    bots: Vec<(String, String, String, bool)>,
    refusal: Option<String>,
}

impl Page<'_> {
    fn option(&self, name: &str) -> String {
        self.fields.options().remove(name).unwrap_or_default()
    }
}

/// The latest version that passed of each bot that was lately uploaded for a game.
pub async fn uploaded(visitor: &Visitor, game: &str) -> Result<Vec<Submission>> {
    let request = ListSubmissionsRequest { page_size: 1000, ..Default::default() };
    let mut all =
        visitor.channels.league.submission().list_submissions(request).await?.into_inner();
    let mut names = HashSet::new();
    all.submissions.retain(|it| {
        it.game == game && it.state() == SubmissionState::Passed && names.insert(it.name.clone())
    });
    Ok(all.submissions)
}

async fn show(visitor: &Visitor, fields: &Fields, refusal: Option<String>) -> Result<Response> {
    let games = visitor.games().await?;
    let game = games.iter().find(|game| game.name == fields.text("game")).or(games.first());
    let game = game.ok_or_else(|| Error::not_found("the Rules server lists no game"))?;
    let built_in = roster::built_in(game)
        .map(|(it, words)| (format!("builtin:{it}"), it.into(), words.into()));
    let uploaded = uploaded(visitor, &game.name).await?.into_iter();
    let uploaded =
        uploaded.map(|it| (it.id, it.name, format!("version {} by {}", it.version, it.owner)));
    let bots = built_in.chain(uploaded).map(|(value, name, remark)| {
        let is_chosen = fields.all("bot").any(|chosen| chosen == value);
        (value, name, remark, is_chosen)
    });
    render(&Page {
        layout: visitor.layout(),
        fields,
        games: &games,
        game,
        formats: FORMATS.map(format_name).map(|name| (name, name == fields.text("format"))),
        bots: bots.collect(),
        refusal,
    })
}

pub async fn form(visitor: Visitor, Query(fields): Query<Fields>) -> Result<Response> {
    show(&visitor, &fields, None).await
}

pub async fn create(visitor: Visitor, Form(fields): Form<Fields>) -> Result<Response> {
    let created = async {
        let entrants = entrants(&visitor, &fields).await?;
        let request =
            CreateTournamentRequest { spec: Some(spec(&fields)?), entrants, ..Default::default() };
        Ok::<_, Error>(visitor.channels.league.league().create_tournament(request).await?)
    };
    match created.await {
        Ok(created) => Ok(super::back_to(created.into_inner().tournament).into_response()),
        Err(error) if error.status.is_client_error() => {
            let page = show(&visitor, &fields, Some(text::sentence(&error.message))).await?;
            Ok((error.status, page).into_response())
        }
        Err(error) => Err(error),
    }
}

async fn entrants(visitor: &Visitor, fields: &Fields) -> Result<Vec<Entrant>> {
    let uploaded = uploaded(visitor, fields.text("game")).await?;
    let typed = fields.text("more").lines().filter(|line| !line.trim().is_empty());
    typed.chain(fields.all("bot")).map(|text| entrant(text, &uploaded)).collect()
}

/// The entrant that a form names: by the id of an upload, or as the command line does.
pub fn entrant(text: &str, uploaded: &[Submission]) -> Result<Entrant> {
    let Some(upload) = uploaded.iter().find(|upload| upload.id == text) else {
        return Ok(Entrant { player: Some(roster::player(text)?), ..Entrant::default() });
    };
    let source = Some(player::Source::Bundle(upload.digest.clone()));
    Ok(Entrant {
        player: Some(agon_proto::v1::Player {
            name: upload.name.clone(),
            source,
            ..Default::default()
        }),
        content_hash: upload.digest.clone(),
        owner: upload.owner.clone(),
        ..Entrant::default()
    })
}

fn spec(fields: &Fields) -> Result<TournamentSpec> {
    let format = FORMATS.into_iter().find(|it| format_name(*it) == fields.text("format"));
    let move_time = fields.all("move_time").next().map(|text| {
        let refuse = |_| Error::invalid(format!("{text:?} is not a time: write it as 250ms or 5s"));
        humantime::parse_duration(text).map(to_proto).map_err(refuse)
    });
    let (elo0, elo1) =
        (fields.number("elo0")?.unwrap_or(0.0), fields.number("elo1")?.unwrap_or(10.0));
    Ok(TournamentSpec {
        name: fields.text("name").into(),
        game: fields.text("game").into(),
        options: fields.options(),
        seed: fields.number("seed")?,
        limits: Some(Limits { move_time: move_time.transpose()?, ..Limits::default() }),
        format: format.unwrap_or_default().into(),
        rounds: fields.number("rounds")?.unwrap_or(0),
        openings: Some(Openings { source: fields.number("opening")?.map(Source::RandomMoves) }),
        seats: fields.number("seats")?.unwrap_or(0),
        sprt: (format == Some(Format::Sprt)).then(|| SprtSpec {
            elo0,
            elo1,
            ..SprtSpec::default()
        }),
        ..TournamentSpec::default()
    })
}
