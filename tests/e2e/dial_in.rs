//! Bots that dial in: waited for, passed over, relayed by any replica, and forgiven a short drop.

use agon_proto::v1::join_request::Event as Said;
use agon_proto::v1::join_response::Event as Told;
use agon_proto::v1::{
    EnterLadderRequest, Hello, JoinRequest, JoinResponse, ListOnlineBotsRequest, PlayResponse, Turn,
};
use agon_runtime::Channel;
use rustix::process::Signal;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Streaming;

use crate::arena::{ADMIN, Arena, TLS};
use crate::harness::until;

fn nobody_forfeited(result: &Value) -> bool {
    result["standings"].as_array().unwrap().iter().all(|row| row["forfeits"] == 0)
}

/// One stream of the bot `ada`, which hangs up when it is dropped.
pub struct Line(mpsc::UnboundedSender<JoinRequest>, pub Streaming<JoinResponse>);

impl Line {
    pub async fn open(league: &Channel) -> Self {
        let (say, said) = mpsc::unbounded_channel();
        let hello = Hello { name: "ada".into(), game: "connect4".into(), heartbeats: false };
        say.send(JoinRequest { event: Some(Said::Hello(hello)) }).unwrap();
        let told = league.dial_in().join(UnboundedReceiverStream::new(said)).await.unwrap();
        Self(say, told.into_inner())
    }

    async fn turn(&mut self) -> Turn {
        loop {
            if let Some(Told::Turn(turn)) = self.1.message().await.unwrap().unwrap().event {
                return turn;
            }
        }
    }

    fn answer(&self, turn: &Turn) {
        let answer =
            PlayResponse { r#move: turn.legal_moves[0].clone(), ..PlayResponse::default() };
        self.0.send(JoinRequest { event: Some(Said::Answer(answer)) }).unwrap();
    }
}

#[test]
fn an_offline_bots_matches_wait_while_the_others_are_played() {
    let arena = Arena::new("league");
    let _referees = [arena.referee("-j 1"), arena.referee("-j 1")];
    let line = "tournament connect4 dial-in:ada builtin:random builtin:greedy --rounds 4 --json";
    let tournament = arena.admin.start(line);
    tournament.says("Waiting for ada");
    until("the others' games", || {
        (arena.admin.agon("standings --json").json()["games"] == 8).then_some(())
    });

    let ada = arena.user("ada", "entrant");
    let connected = ada.start("connect connect4 ada=builtin:greedy -j 2 --json");
    let result = tournament.wait().json();
    assert!(result["games"] == 24 && nobody_forfeited(&result), "{result}");
    assert_eq!(ada.agon("online --json").json()[0]["lines"], 2);
    arena
        .user("eve", "entrant")
        .agon("connect connect4 ada=builtin:random")
        .fails(2, "someone else's");
    connected.signal(Signal::INT);
    assert_eq!(connected.wait().json_lines().len(), 16);
}

#[test]
fn a_ladder_passes_over_a_bot_that_has_left() {
    let arena = Arena::new("-j 1");
    arena
        .admin
        .agon("tournament connect4 builtin:random builtin:greedy --format ladder --detach")
        .ok();
    let ada = arena.user("ada", "entrant");
    let connected = ada.start("connect connect4 ada=builtin:random --enter -j 1");
    arena.once_played(&["ada"]);
    connected.signal(Signal::INT);
    connected.wait().ok();
    let games = || arena.admin.agon("standings --json").json();
    let before = games()["games"].as_u64().unwrap();
    let after = until("more games", || {
        Some(games()).filter(|it| it["games"].as_u64().unwrap() > before + 30)
    });
    assert!(nobody_forfeited(&after) && after["failed"] == 0, "{after}");
}

#[tokio::test(flavor = "multi_thread")]
async fn withdrawing_gets_a_bot_out_of_neither_its_game_nor_the_return_game() {
    let arena = Arena::new("-j 1");
    let ladder =
        "tournament connect4 dial-in:ada builtin:random --format ladder --move-time 100s --detach";
    arena.admin.agon(ladder).ok();
    let token = arena.token("ada", "entrant");
    let league = arena.channel(&token);
    let mine =
        EnterLadderRequest { name: "ada".into(), game: "connect4".into(), ..Default::default() };
    assert!(!league.dial_in().enter_ladder(mine).await.unwrap().get_ref().added);
    let mut line = Line::open(&league).await;
    let first = line.turn().await;
    arena.admin.agon("withdraw 1 ada").ok();
    line.answer(&first);
    tokio::spawn(async move {
        loop {
            let turn = line.turn().await;
            line.answer(&turn);
        }
    });
    until("both games", || (arena.admin.records("").len() == 2).then_some(()));
}

#[tokio::test]
async fn one_entrant_cannot_fill_a_ladder_with_versions() {
    let arena = Arena::new("league");
    arena.open_ladder("connect4");
    let mut league = arena.channel(&arena.token("ada", "entrant")).dial_in();
    for version in 1..=201 {
        let (name, game, content_hash) = ("ada".into(), "connect4".into(), version.to_string());
        let entered = league.enter_ladder(EnterLadderRequest {
            name,
            game,
            content_hash,
            ..Default::default()
        });
        let version = Some(version).filter(|version| *version <= 200);
        assert_eq!(entered.await.ok().map(|it| it.into_inner().entrant.unwrap().version), version);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bot_that_drops_is_sent_its_turn_again_and_one_that_stays_away_forfeits() {
    let arena = Arena::new("-j 1");
    let league = arena.channel(ADMIN);
    arena
        .admin
        .agon("tournament connect4 dial-in:ada builtin:random --move-time 100s --detach")
        .ok();
    let mut line = Line::open(&league).await;
    let first = line.turn().await;
    line.answer(&first);
    let second = line.turn().await;
    drop(line);

    let mut line = Line::open(&league).await;
    let again = line.turn().await;
    assert_eq!((again.number, again.moves.len(), &again.view), (3, 2, &second.view));
    line.answer(&again);
    line.turn().await;
    drop(line);
    let record = until("the forfeit", || arena.admin.records("").pop());
    assert_eq!(
        (record["reason"].as_str(), record["moves"].as_array().unwrap().len()),
        (Some("disconnect"), 5)
    );
}

#[test]
fn a_bot_at_one_replica_plays_for_a_referee_at_another_and_outlasts_its_restart() {
    let arena = Arena::new("league");
    let _referee = arena.referee("-j 1");
    let (replica, url) = arena.home.serve(&format!("league {TLS}"));
    let ada = arena.user("ada", "entrant");
    let connected =
        ada.start(&format!("connect connect4 ada=builtin:best,think=50ms -j 1 --server {url}"));
    let line = "tournament connect4 dial-in:ada builtin:random --rounds 4 --move-time 60s --json";
    let tournament = arena.admin.start(line);
    connected.after("Game 1-");
    drop(replica);
    let _replica =
        arena.home.serve(&format!("league {TLS} --listen {}", url.trim_start_matches("grpcs://")));
    let result = tournament.wait().json();
    assert!(result["games"] == 8 && nobody_forfeited(&result), "{result}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bot_is_not_charged_while_the_league_is_frozen_but_still_loses_by_silence() {
    let arena = Arena::new("league");
    let _referee = arena.referee("-j 1");
    let league = arena.channel(&arena.token("ada", "entrant"));
    let mut line = Line::open(&league).await;
    arena.admin.agon("tournament connect4 dial-in:ada builtin:random --move-time 2s --detach").ok();
    // More than the time for a move has to pass, which is no event.
    let freeze = async || {
        arena.server.signal(Signal::STOP);
        tokio::time::sleep(std::time::Duration::from_millis(2200)).await;
        arena.server.signal(Signal::CONT);
        league.dial_in().list_online_bots(ListOnlineBotsRequest::default()).await.unwrap();
    };
    let first = line.turn().await;
    freeze().await;
    line.answer(&first);
    let second = line.turn().await;
    assert_eq!(second.number, first.number + 2);

    // Nor is the freeze charged to a bot that hangs up because of it.
    freeze().await;
    drop(line);
    let mut line = Line::open(&league).await;
    assert_eq!(line.turn().await.number, second.number);
    line.answer(&second);
    assert_eq!(line.turn().await.number, first.number + 4);
    let record = until("the forfeit", || arena.admin.records("").pop());
    assert_eq!(record["reason"], "timeout", "{record}");
}

#[tokio::test]
async fn a_heartbeat_that_was_not_asked_for_closes_the_connection() {
    let arena = Arena::new("league");
    let mut line = Line::open(&arena.channel(ADMIN)).await;
    line.1.message().await.unwrap();
    line.0.send(JoinRequest { event: Some(Said::Heartbeat(Default::default())) }).unwrap();
    let refusal = line.1.message().await.unwrap_err();
    assert!(refusal.message().contains("a heartbeat with none to answer"), "{refusal}");
}
