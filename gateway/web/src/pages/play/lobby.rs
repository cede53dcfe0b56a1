//! Choosing a game and an opponent, and beginning the match.

use std::sync::Arc;
use std::time::Duration;

use agon_proto::time::to_proto;
use agon_proto::v1::player::Source;
use agon_proto::v1::{
    ApplyRequest, Game, Limits, Player, Record, RenderRequest, StartRequest, Tournament,
};
use agon_report::figures;
use askama::Template;
use axum::Form;
use axum::extract::{Query, State};
use axum::response::{Redirect, Response};
use tokio::sync::watch;

use crate::games;
use crate::http::error::{Error, Result};
use crate::http::form::Fields;
use crate::http::site::Site;
use crate::http::visitor::Visitor;
use crate::human::HumanGames;
use crate::human::session::{self, PlaySession};
use crate::pages::layout::{Layout, render};
use crate::pages::roster;
use crate::pages::tournament::head::TournamentSummary;

/// The form offers up to `ENTRANTS` opponents from each of a game's latest `TOURNAMENTS`.
const TOURNAMENTS: usize = 3;
const ENTRANTS: usize = 100;
/// Nothing is rated here, so a bot has as long as a referee lets any caller give it.
const MOVE_TIME: Duration = Duration::from_secs(60);
/// A game that is slower to show a position has no picture on its form.
const PICTURE_TIME: Duration = Duration::from_secs(3);
/// The form's values for playing both sides, and for playing with no opponent.
const BOTH_SIDES: &str = "both";
const ALONE: &str = "alone";

#[derive(Template)]
#[template(path = "play/lobby.html")]
struct Page {
    layout: Layout,
    choices: Vec<Choice>,
}

/// One game's form.
struct Choice {
    game: Game,
    picture: String,
    /// Each group's name, and its opponents' values and words.
    opponents: Vec<(String, Vec<(String, String)>)>,
    chosen: String,
    seats: Vec<String>,
}

/// Whether a tournament's entrant can be reached by a referee other than its own command's.
fn is_reachable(tournament: &Tournament, player: &Player, visitor: &Visitor) -> bool {
    let is_local = tournament.local.is_some() && visitor.has_referees;
    !(is_local && matches!(player.source, Some(Source::Gateway(_)))) && visitor.may_play(player)
}

/// The seats of a match against bots.
fn seat_count(game: &Game) -> u32 {
    game.min_seats.clamp(2, agon_proto::MAX_SEATS as u32)
}

/// Whether one person can play every seat, since none has anything to keep from another.
fn has_two_sides(game: &Game) -> bool {
    !game.has_secrets() && !game.is_simultaneous()
}

pub async fn page(visitor: Visitor, Query(fields): Query<Fields>) -> Result<Response> {
    let latest = visitor.latest_tournaments().await?;
    let (named, bot) = (fields.text("tournament"), fields.number::<usize>("bot")?);
    let named = if named.is_empty() { None } else { Some(visitor.tournament(named).await?) };
    let mut choices = Vec::new();
    // A tournament is played under its own version of a game program.
    let own_game = named.as_ref().and_then(|it| it.game.clone()).filter(|it| it.program.is_some());
    let games = match own_game {
        Some(game) => vec![game],
        None => visitor.games_with(&latest).await?,
    };
    for game in games {
        let is_of_game = |it: &&Tournament| it.game.as_ref().is_some_and(|it| it.name == game.name);
        let built_in = roster::built_in(&game)
            .map(|(it, words)| (format!("builtin:{it}"), format!("{it}: {words}")));
        let mut opponents = vec![("Built in".into(), built_in.collect())];
        let mut chosen = "builtin:best".to_owned();
        let tournaments = match &named {
            Some(named) if is_of_game(&named) => vec![named.clone()],
            Some(_) => continue,
            None => {
                let mut tournaments = Vec::new();
                for listed in latest.iter().filter(is_of_game).take(TOURNAMENTS) {
                    tournaments.push(visitor.tournament(&listed.id).await?);
                }
                tournaments
            }
        };
        for tournament in &tournaments {
            let value = |place| format!("{}/{place}", tournament.id);
            let entrants = tournament.entrants.iter().enumerate().filter(|(place, entrant)| {
                let can_play = entrant
                    .player
                    .as_ref()
                    .is_some_and(|it| is_reachable(tournament, it, &visitor));
                let may_play = entrant.player.as_ref().is_some_and(|it| visitor.may_play(it));
                bot == Some(*place) && may_play || bot.is_none() && can_play && !entrant.retired
            });
            let entrants: Vec<_> =
                entrants.take(ENTRANTS).map(|(place, it)| (value(place), it.name())).collect();
            opponents.extend(
                (!entrants.is_empty())
                    .then(|| (TournamentSummary::new(tournament).title, entrants)),
            );
            chosen = bot.map_or(chosen, value);
        }
        if game.max_seats == 1 {
            opponents.clear();
        }
        let no_bot = match game.min_seats {
            0 | 1 => Some((ALONE.into(), "Nobody: play alone".into())),
            _ => has_two_sides(&game)
                .then(|| (BOTH_SIDES.into(), "Yourself: play both sides".into())),
        };
        opponents.extend(no_bot.map(|it| ("No bot".into(), vec![it])));
        let seats = (0..seat_count(&game)).map(|seat| figures::heading(&game.seat_name(seat)));
        // A package takes seconds to load, which is too long for a list of games.
        let picture = match agon_proto::reference::package(&game.name) {
            Some(_) => None,
            None => {
                tokio::time::timeout(PICTURE_TIME, picture(&visitor, &game)).await.ok().flatten()
            }
        };
        let picture = picture.unwrap_or_default();
        choices.push(Choice { seats: seats.collect(), game, picture, opponents, chosen });
    }
    render(&Page { layout: visitor.layout(), choices })
}

/// A position from the middle of some game, to put on a game's form.
async fn picture(visitor: &Visitor, game: &Game) -> Option<String> {
    /// Which of the legal moves is made each time, counted from the middle one.
    const CHOICES: [isize; 12] = [0, 0, 1, -1, -1, 2, 0, -2, 1, 1, -1, 0];
    let rules = &visitor.channels.rules;
    let start = StartRequest { game: game.reference(), seed: 1, ..Default::default() };
    let mut step = rules.rules().start(start).await.ok()?.into_inner().step?;
    for choice in CHOICES {
        let place = (step.legal_moves.len() / 2).saturating_add_signed(choice);
        let Some(text) = step.legal_moves.get(place).or(step.legal_moves.first()) else { break };
        let request =
            ApplyRequest { game: game.reference(), state: step.state, r#move: text.clone() };
        step = rules.rules().apply(request).await.ok()?.into_inner().step?;
    }
    // A spectator may be shown none of a hand of cards.
    let seat = (game.program.is_some() && game.hidden_state).then_some(0);
    let request = RenderRequest { game: game.reference(), state: step.state, seat, color: false };
    let seen = rules.rules().render(request).await.ok()?.into_inner();
    games::picture(game, seen.view.as_ref(), &seen.text).ok()
}

/// The bot that a form names: `3/7` is entrant 7 of tournament 3.
async fn opponent(visitor: &Visitor, site: &Site, text: &str) -> Result<Player> {
    let entered =
        text.split_once('/').and_then(|(id, place)| Some((id, place.parse::<usize>().ok()?)));
    let Some((id, place)) = entered else { return roster::player(text) };
    let tournament = visitor.tournament(id).await?;
    let entrant = tournament.entrants.get(place);
    let entrant =
        entrant.ok_or_else(|| Error::not_found(format!("tournament {id} has no bot {place}")))?;
    let game = tournament.spec.as_ref().map_or("", |spec| &spec.game);
    site.reach(game, entrant).await.map_err(Error::not_found)
}

pub async fn begin(
    visitor: Visitor,
    State(site): State<Site>,
    Form(fields): Form<Fields>,
) -> Result<Redirect> {
    let game = visitor.channels.rules.get_game(fields.text("game")).await?;
    let person = |name: String| Player {
        name,
        source: Some(Source::Address(HumanGames::ADDRESS.into())),
        untimed: true,
        ..Default::default()
    };
    let name = visitor.layout().account.map_or("Human".into(), |(name, _)| name);
    let count = seat_count(&game);
    let named = fields.all("other").next().unwrap_or(fields.text("opponent"));
    let (players, seats) = match named {
        ALONE => (vec![person(name.clone())], vec![0]),
        BOTH_SIDES if has_two_sides(&game) => {
            let sides = (0..count).map(|seat| person(figures::heading(&game.seat_name(seat))));
            (sides.collect(), (0..count).collect())
        }
        named => {
            let seat = fields.number::<u32>("seat")?.unwrap_or_else(rand::random) % count;
            let bot = opponent(&visitor, &site, named).await?;
            if !visitor.may_play(&bot) {
                let cause = format!("your role does not allow a game against {}", bot.name);
                return Err(tonic::Status::permission_denied(cause).into());
            }
            let mut players = vec![bot; count as usize];
            players[seat as usize] = person(name.clone());
            (players, vec![seat])
        }
    };
    let seed = agon_proto::seed::fresh();
    let request = StartRequest {
        game: game.reference(),
        options: fields.options(),
        seed,
        seats: players.len() as u32,
        session: false,
    };
    let record = Record {
        game: game.name.clone(),
        game_digest: game.digest().into(),
        options: visitor.channels.rules.rules().start(request).await?.into_inner().options,
        seed,
        limits: Some(Limits { move_time: Some(to_proto(MOVE_TIME)), ..Limits::default() }),
        players: players.iter().map(|player| player.name.clone()).collect(),
        ..Record::default()
    };
    let (owner, state) =
        (visitor.identity.name.clone(), watch::Sender::new(session::State::new(record)));
    // A session outlasts its request, so it keeps only the fields that were read.
    let form_fields = fields.only(&["game", "opponent", "other", "seat"]);
    let session = Arc::new(PlaySession { owner, game, players, seats, form_fields, state });
    let key = site.settings.human_games.add(session.clone());
    session.resume(&visitor.channels.referee);
    Ok(Redirect::to(&format!("/play/{key}")))
}
