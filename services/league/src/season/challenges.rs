//! Games on demand between a ladder's bots. They are a round robin of their own, with their own
//! seed, so they change no rating and tell nothing of the ladder's secrets.

use agon_proto::v1::openings::Source as OpeningSource;
use agon_proto::v1::player::Source;
use agon_proto::v1::{
    CreateChallengeRequest, Entrant, Format, Role, Tournament, TournamentSpec, TournamentState,
};
use agon_runtime::{status, text};
use rand::seq::SliceRandom;
use tonic::Result;

use crate::access::Member;
use crate::entrants::roster;
use crate::id::TournamentId;
use crate::store::Connection;
use crate::store::lookup::{find, load};
use crate::store::tables::requests::RequestKey;
use crate::store::tables::tournaments::{self, Row};
use crate::store::tables::{bot_connections, bundles, entrants, settings};
use crate::tournaments::describe::describe;
use crate::tournaments::ladders::refuse;
use crate::tournaments::{Tournaments, lifecycle};

const MAX_ROUNDS: u32 = 5;

pub async fn create(
    league: &Tournaments,
    request: &CreateChallengeRequest,
    by: &Member,
) -> Result<Tournament> {
    let key = RequestKey::new(&by.identity, &request.request_id, request)?;
    if request.rounds > MAX_ROUNDS {
        return Err(status::invalid(
            "rounds",
            format!("a challenge has at most {MAX_ROUNDS} rounds"),
        ));
    }
    let mut snapshot = league.context.store.read().await?;
    if let Some(earlier) = key.made(&mut snapshot).await? {
        return shown(&mut snapshot, TournamentId(earlier), by).await;
    }
    let ladder = find(&mut snapshot, &request.tournament_id).await?;
    check_quota(&mut snapshot, by).await?;
    let table = table(&mut snapshot, &ladder, request, by).await?;
    drop(snapshot);
    let draft = league.draft(spec(&ladder, &table, request.rounds), table, None).await?;

    let mut transaction = league.context.store.write().await?;
    if let Some(earlier) = key.made(&mut transaction).await? {
        return shown(&mut transaction, TournamentId(earlier), by).await;
    }
    check_quota(&mut transaction, by).await?;
    // It may have been deleted meanwhile.
    load(&mut transaction, ladder.id).await?;
    let mut row = lifecycle::store(&mut transaction, draft).await?;
    row.challenge = Some((ladder.id, by.identity.name.clone()));
    tournaments::save(&mut transaction, &row).await?;
    key.note(&mut transaction, row.id.0).await?;
    let tournament = shown(&mut transaction, row.id, by).await?;
    league.context.commit(transaction).await?;
    tracing::info!(tournament = %row.id, ladder = %ladder.id, by = by.identity.name, "challenge made");
    Ok(tournament)
}

async fn shown(connection: &mut Connection, id: TournamentId, by: &Member) -> Result<Tournament> {
    let row = load(connection, id).await?;
    let mut tournament = describe(connection, &row, by.caller).await?;
    by.redact_tournament(connection, &row, &mut tournament).await?;
    Ok(tournament)
}

async fn check_quota(connection: &mut Connection, by: &Member) -> Result<()> {
    let (name, most) = (&by.identity.name, settings::get(connection).await?.challenges_a_day());
    if by.identity.role() == Role::Admin
        || tournaments::challenges_today(connection, name).await? < most
    {
        return Ok(());
    }
    let cause =
        format!("{name} has reached the limit of {most} challenges in a day: try again later");
    Err(status::exhausted(cause, None))
}

/// The entrants of a challenge, each under the name that it has in the ladder's standings.
async fn table(
    connection: &mut Connection,
    ladder: &Row,
    request: &CreateChallengeRequest,
    by: &Member,
) -> Result<Vec<Entrant>> {
    if ladder.spec.format() != Format::Ladder || ladder.local.is_some() {
        let cause =
            format!("tournament {} is not a ladder that a league's referees play", ladder.id);
        return Err(status::precondition(&request.tournament_id, cause));
    }
    match ladder.state {
        TournamentState::Running => {}
        TournamentState::Paused => return Err(refuse(ladder, "is paused")),
        _ => return Err(refuse(ladder, "has finished")),
    }
    let (all, seats) = (entrants::all(connection, ladder.id).await?, ladder.spec.seats as usize);
    if !(1..seats).contains(&request.opponents.len()) {
        let cause = format!(
            "name an opponent, and no more than the {} that a game has room for",
            seats - 1
        );
        return Err(status::invalid("opponents", cause));
    }
    let online = bot_connections::open(connection, &ladder.spec.game).await?;
    let is_offline = |it: &Entrant| matches!(it.source(), Some(Source::DialIn(bot)) if !online.contains_key(bot));
    let mut present: Vec<_> = all.iter().filter(|it| !it.retired && !it.disqualified).collect();

    let mut table = Vec::new();
    for name in [&request.bot].into_iter().chain(&request.opponents) {
        let entrant = Entrant::named(&all, name).ok_or_else(|| {
            let names: Vec<_> = present.iter().map(|it| it.entry_name()).collect();
            status::not_found("entrant", name, text::unknown("bot", name, &names))
        })?;
        // Of any other kind of bot, only the present version can be reached.
        let is_kept = match entrant.source() {
            Some(Source::Bundle(digest)) => bundles::has(connection, digest).await?,
            _ => !entrant.retired,
        };
        let cause = match () {
            () if table.contains(&entrant) => {
                "is named twice: a bot can meet another version of itself, as NAME@1"
            }
            () if entrant.disqualified => "is disqualified",
            () if !is_kept => "can no longer be played",
            () if is_offline(entrant) => "is offline",
            () => "",
        };
        if !cause.is_empty() {
            return Err(status::precondition(name, format!("{} {cause}", entrant.name())));
        }
        table.push(entrant);
    }
    by.may_change(table[0])?;
    present.retain(|it| !table.contains(it) && !is_offline(it));
    present.shuffle(&mut rand::rng());
    table.extend(present.into_iter().take(seats - table.len()));
    let renamed = |it: &Entrant| Entrant {
        player: Some(roster::player(it.clone())),
        version: 1,
        retired: false,
        ..it.clone()
    };
    Ok(table.into_iter().map(renamed).collect())
}

/// The ladder's terms, without its seed, its secret options or its file of openings.
fn spec(ladder: &Row, table: &[Entrant], rounds: u32) -> TournamentSpec {
    let TournamentSpec { mut options, limits, seats, openings, .. } = ladder.spec.clone();
    ladder.game.hide_secret_options(&mut options);
    let names: Vec<_> = table.iter().map(Entrant::name).collect();
    TournamentSpec {
        name: text::excerpt(&format!("{} against {}", names[0], names[1..].join(", ")), 200).into(),
        game: ladder.game.reference(),
        options,
        limits,
        seats,
        rounds: rounds.max(1),
        openings: openings.filter(|it| !matches!(it.source, Some(OpeningSource::File(_)))),
        ..TournamentSpec::default()
    }
}
