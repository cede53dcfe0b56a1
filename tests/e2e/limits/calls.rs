//! The limits on what a call may hold, whoever makes it.

use agon_proto::v1::player::Source;
use agon_proto::v1::*;
use agon_runtime::Channel;
use prost::Message;

use super::{Tried, called, each_holds, padded, zener_moves};
use crate::harness::Folder;

pub fn player(name: impl ToString) -> Player {
    Player {
        name: name.to_string(),
        source: Some(Source::Builtin("random".into())),
        ..Default::default()
    }
}

/// Plays a match to its end.
pub fn plays(channel: &Channel, id: String, limits: Limits) -> Tried {
    plays_as(channel, "ada", id, limits)
}

fn plays_as(channel: &Channel, name: &str, id: String, limits: Limits) -> Tried {
    let (game, players) = ("connect4".into(), vec![player(name), player("bob")]);
    let spec = Match { id, game, players, limits: Some(limits), opening: None };
    called(async {
        let request = PlayMatchRequest { r#match: Some(spec) };
        let mut events = channel.referee().play_match(request).await?.into_inner();
        while events.message().await?.is_some() {}
        Ok(())
    })
}

/// The message of exactly `length` bytes that `make` gives for some padding.
pub fn sized<M: Message>(length: usize, make: impl Fn(String) -> M) -> M {
    let around = make("x".repeat(length - 100)).encoded_len() - (length - 100);
    let paddings = (0..4).map(|shift| "x".repeat(length - around + shift - 1));
    paddings.map(make).find(|message| message.encoded_len() == length).unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn the_rules_and_the_referee_hold_to_their_limits() {
    let (_server, url) = Folder::new().serve("rules referee");
    let server = Channel::to(&url).unwrap();
    let draw = |count: usize, moves: usize| {
        let (game, count, moves) = ("connect4".into(), count as u32, moves as u32);
        let request = DrawOpeningsRequest { game, count, moves, ..Default::default() };
        called(server.rules().draw_openings(request))
    };
    each_holds(&[
        ("Openings drawn in one call", "InvalidArgument", &|n| draw(n, 1)),
        ("Moves in a random opening", "InvalidArgument", &|n| draw(1, n)),
        ("Openings read in one call", "InvalidArgument", &|n| {
            let (game, lines) = ("connect4".into(), vec!["4".into(); n]);
            let request = ParseOpeningsRequest { game, lines, ..Default::default() };
            called(server.rules().parse_openings(request))
        }),
        ("Moves in an opening or a position", "InvalidArgument", &|n| {
            let opening = Some(Opening { moves: zener_moves(n), ..Default::default() });
            let request = ReplayRequest { game: "zener".into(), opening, ..Default::default() };
            called(server.rules().replay(request))
        }),
        ("An option's value", "InvalidArgument", &|n| {
            let (game, options) = ("connect4".into(), [("width".into(), padded("7", n))].into());
            called(server.rules().start(StartRequest { game, options, ..Default::default() }))
        }),
        ("A player's name in a match", "InvalidArgument", &|n| {
            plays_as(&server, &"a".repeat(n), String::new(), Limits::default())
        }),
        ("A match's id", "InvalidArgument", &|n| plays(&server, "m".repeat(n), Limits::default())),
    ]);
}

#[tokio::test(flavor = "multi_thread")]
async fn tournaments_and_leases_hold_to_their_limits() {
    let folder = Folder::new();
    let (_server, url) = folder.serve("league");
    let server = Channel::to(&url).unwrap();
    let entrant = |name: String| Entrant { player: Some(player(name)), ..Default::default() };
    let field =
        |count| (0..count).map(|number| entrant(format!("bot {number}"))).collect::<Vec<_>>();
    let create = |name: String, rounds: usize, entrants| {
        let (game, rounds) = ("connect4".into(), rounds as u32);
        let spec = Some(TournamentSpec { name, game, rounds, ..Default::default() });
        called(server.league().create_tournament(CreateTournamentRequest {
            spec,
            entrants,
            ..Default::default()
        }))
    };
    let enter = |first| create(String::new(), 1, vec![first, entrant("bob".into())]);
    let lease = |worker: String, avoided: usize| {
        let avoided_tournament_ids = (1..=avoided).map(|id| id.to_string()).collect();
        let request = LeaseMatchRequest { worker, avoided_tournament_ids, ..Default::default() };
        async { server.league().lease_match(request).await }
    };
    create(String::new(), 1, field(2)).unwrap();
    let held = lease("worker".into(), 0).await.unwrap().into_inner().lease.unwrap();
    each_holds(&[
        ("A match in play, as published", "InvalidArgument", &|n| {
            let record = Record { id: held.r#match.clone().unwrap().id, ..Default::default() };
            let shown =
                sized(n, |drawing| LiveMatch { record: Some(record.clone()), view: None, drawing });
            let request =
                PublishMatchRequest { lease_token: held.token.clone(), r#match: Some(shown) };
            called(server.live().publish_match(request))
        }),
        ("A worker's name", "InvalidArgument", &|n| called(lease("w".repeat(n), 0))),
        ("Tournaments that a worker avoids", "InvalidArgument", &|n| called(lease("w".into(), n))),
        ("Leases renewed in one call", "InvalidArgument", &|n| {
            called(
                server
                    .league()
                    .renew_leases(RenewLeasesRequest { lease_tokens: vec!["lost".into(); n] }),
            )
        }),
        ("A tournament's name", "InvalidArgument", &|n| create("t".repeat(n), 1, field(2))),
        ("An entrant's name", "InvalidArgument", &|n| enter(entrant("a".repeat(n)))),
        ("An entrant's name, command and folder together", "InvalidArgument", &|n| {
            enter(sized(n, |bot| {
                let player = Player { source: Some(Source::Gateway(bot)), ..player("ada") };
                Entrant { player: Some(player), ..Default::default() }
            }))
        }),
        ("Games in a tournament", "rounds", &|n| create(String::new(), n / 2, field(2))),
        ("Entrants, without a ladder's retired versions", "entrants", &|n| {
            create(String::new(), 1, field(n))
        }),
        ("Entrants named to `OverviewService`", "InvalidArgument", &|n| {
            let request =
                GetMeetingsRequest { entrants: (0..n as u32).collect(), ..Default::default() };
            called(server.overview().get_meetings(request))
        }),
    ]);
}
