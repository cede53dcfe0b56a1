//! `agon serve`: the services as processes of their own.

use agon_proto::v1::ListGamesRequest;
use agon_runtime::Channel;
use rustix::process::Signal;
use serde_json::{Value, json};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::harness::{Folder, until};
use crate::play::{FIRST_VALID, always};

/// Plays at random, as the match's seed decides, and stays up for the whole game.
const SEEDED_LINES: &str = r#"
import json, os, random, sys
random.seed(os.environ["AGON_SEED"])
for line in sys.stdin:
    moves = [{"shape": shape, **to} for shape, tos in json.loads(line)["valid"].items() for to in tos]
    print(json.dumps(random.choice(moves)), flush=True)
"#;

#[test]
fn five_processes_give_the_same_records_as_one() {
    let folder = Folder::new();
    folder.write("first.py", FIRST_VALID);
    folder.write("seeded.py", SEEDED_LINES);
    let rest = "best=builtin:best,nodes=500 builtin:greedy --rounds 2 --seed 9 --max-moves 40 --move-time 1m --json";
    let alone = folder.agon(&format!("tournament zener first.py lines:seeded.py {rest}")).json();

    let logged = "--log debug --log-format json";
    let (rules, rules_url) = folder.serve(&format!("rules {logged}"));
    let (solver, solver_url) = folder.serve(&format!("solver {logged}"));
    let (gateway, gateway_url) =
        folder.serve(&format!("gateway --bot first.py --bot seeded=lines:seeded.py {logged}"));
    let (league, url) =
        folder.serve(&format!("league --db league.db --rules {rules_url} {logged}"));
    let (referee, _) = folder.serve(&format!(
        "referee --server {url} --rules {rules_url} --solver {solver_url} --gateway {gateway_url} {logged}"
    ));
    let apart = folder
        .agon(&format!("tournament zener gateway:first gateway:seeded {rest} --server {url}"))
        .json();

    let server = format!("--server {url}");
    assert_eq!(folder.records(&server).len(), 24);
    assert_eq!(folder.records(&server), folder.records(""));
    assert_eq!(apart, alone);
    assert_eq!(folder.agon(&format!("resume --json {server}")).json(), apart);
    assert_eq!(folder.agon(&format!("list --json {server}")).json()[0]["games"], 24);
    let request = |place: &str| folder.agon(&format!("replay 1-5 --request 3 {place}")).ok();
    assert_eq!(request(&server), request(""));

    for service in [referee, league, gateway, solver, rules] {
        service.signal(Signal::TERM);
        let run = service.wait();
        assert_eq!(run.status, Some(0));
        assert!(run.stderr.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()));
        assert!(run.stderr.contains(r#""match_id":"1-"#), "{} logged no match's id", run.stdout);
    }
}

#[test]
fn a_bot_can_be_a_server() {
    let folder = Folder::new();
    folder.write("left.sh", always(1));
    let (_gateway, url) = folder.serve("gateway --bot left.sh");
    let record =
        folder.agon(&format!("play connect4 far={url} near=left.sh -o height=2 --json")).json();
    assert_eq!(record["moves"], json!(["1", "1", "forfeit"]));
    assert_eq!(record["reason"], "illegal-move");
}

#[test]
fn one_process_serves_everything() {
    let folder = Folder::new();
    folder.write("random.sh", always(1));
    let (_all, url) = folder.serve("--bot random.sh");
    let bots = "gateway:random builtin:random --seed 1 --json";
    let through_players = folder
        .agon(&format!("play connect4 {bots} --solver {url} --gateway {url} --rules {url}"))
        .json();
    assert_eq!(through_players["moves"][2], "1");
    assert_eq!(
        folder.agon(&format!("play connect4 {bots} --server {url}")).json(),
        through_players
    );

    assert_eq!(
        folder.agon(&format!("tournament connect4 {bots} --server {url}")).json()["games"],
        2
    );
    let test = format!(
        "sprt connect4 builtin:greedy builtin:random --elo1 100 --seed 1 --json --server {url}"
    );
    assert_eq!(folder.agon(&test).json()["verdict"], "H1");
}

#[test]
fn a_bot_that_the_gateway_lacks_pauses_the_tournament_and_loses_nothing() {
    let folder = Folder::new();
    folder.write("left.sh", always(1));
    let (_league, url) = folder.serve("league");
    let (lacking, _) = folder.serve(&format!("referee --server {url}"));
    let line = format!("tournament connect4 gateway:left builtin:random --server {url}");
    folder.agon(&line).fails(1, "tournament 1 is paused").fails(1, "left");
    assert_eq!(folder.records(&format!("--server {url}")).len(), 0);

    drop(lacking);
    let _referee = folder.serve(&format!("referee --server {url} --bot left.sh"));
    assert_eq!(folder.agon(&format!("resume --server {url} --json")).json()["games"], 2);
}

#[test]
fn a_bot_that_changes_behind_a_gateway_is_noted_or_in_a_ladder_is_a_new_version() {
    let folder = Folder::new();
    folder.write("bot.sh", always(1));
    let (_league, url) = folder.serve("league");
    let work = || folder.serve(&format!("referee --server {url} --bot bot.sh")).0;
    let standings = |id| folder.agon(&format!("standings {id} --json --server {url}")).json();
    let before = work();
    for (id, format) in [(1, "--format ladder"), (2, "--rounds 100000")] {
        folder
            .agon(&format!(
                "tournament connect4 gateway:bot builtin:random {format} --detach --server {url}"
            ))
            .ok();
        until("a game", || (standings(id)["games"] != 0).then_some(()));
    }
    before.signal(Signal::TERM);
    before.wait().ok();
    assert!(!standings(2)["notices"].to_string().contains("changed"));

    folder.write("bot.sh", always(2));
    let _after = work();
    until("the notice", || {
        standings(2)["notices"].to_string().contains("bot changed during").then_some(())
    });
    until("the new version", || standings(1)["content_hashes"].get("bot v2").map(drop));
    folder.agon(&format!("withdraw 1 bot --server {url}")).ok();
    assert_eq!(
        crate::tournament::column(&standings(1), "retired").to_string().matches("true").count(),
        2
    );
    folder.agon(&format!("withdraw 2 bot --server {url}")).fails(2, "not a ladder");
}

#[test]
fn a_stopped_referee_hands_its_matches_back() {
    let folder = Folder::new();
    folder.write("slow/bot.sh", "exec sleep 3600");
    folder.write("quick/bot.sh", always(1));
    let (_league, url) = folder.serve("league");
    let (slow, _) = folder.serve(&format!(
        "referee --server {url} --bot slow/bot.sh --grace 1ms --log agon_referee=debug"
    ));
    let watcher = folder.start(&format!(
        "tournament connect4 gateway:bot builtin:random --move-time 2h --server {url}"
    ));
    slow.says("match started");
    slow.signal(Signal::TERM);
    assert_eq!(slow.wait().status, Some(0));
    assert!(
        folder
            .agon(&format!("pause --server {url}"))
            .ok()
            .contains("after 0 games, with 0 in play")
    );
    watcher.wait().fails(1, "stopped after 0 games");

    let _quick = folder.serve(&format!("referee --server {url} --bot quick/bot.sh"));
    assert_eq!(folder.agon(&format!("resume --server {url} --json")).json()["games"], 2);
}

#[test]
fn a_watcher_and_a_referee_outlast_a_killed_league() {
    let folder = Folder::new();
    let (league, url) = folder.serve("league");
    let _referee = folder.serve(&format!("referee --server {url}"));
    let command = "tournament connect4 builtin:random builtin:greedy --rounds 50 --seed 6 --json";
    let watcher = folder.start(&format!("{command} --server {url}"));
    until("a game", || {
        folder.agon("list --json").json()[0]["games"].as_u64().filter(|games| *games > 0)
    });
    drop(league);
    watcher.says("waiting for the league");

    let _league = folder.serve(&format!("league --listen {}", url.trim_start_matches("grpc://")));
    watcher.wait().ok();
    folder.agon(&format!("{command} --db calm.db")).ok();
    assert_eq!(folder.records(""), folder.records("--db calm.db"));
}

#[tokio::test]
async fn health_is_served_beside_the_services_and_alone_for_probes() {
    let (server, url) = Folder::new().serve("rules --health 127.0.0.1:0");
    let (main, probes) = (Channel::to(&url).unwrap(), Channel::to(&server.address(1)).unwrap());
    for channel in [&main, &probes] {
        let mut health = HealthClient::new(channel.clone());
        for service in ["", "agon.v1.RulesService"] {
            let answer =
                health.check(HealthCheckRequest { service: service.into() }).await.unwrap();
            assert_eq!(answer.get_ref().status(), ServingStatus::Serving);
        }
        let absent =
            health.check(HealthCheckRequest { service: "agon.v1.LeagueService".into() }).await;
        assert_eq!(absent.unwrap_err().code(), tonic::Code::NotFound);
    }
    assert!(main.rules().list_games(ListGamesRequest::default()).await.is_ok());
    let refused = probes.rules().list_games(ListGamesRequest::default()).await;
    assert_eq!(refused.unwrap_err().code(), tonic::Code::Unimplemented);
}

#[tokio::test]
async fn a_message_past_the_limit_is_refused() {
    let (_server, url) = Folder::new().serve("rules");
    let request =
        ListGamesRequest { page_token: "x".repeat(agon_runtime::MAX_MESSAGE_BYTES), page_size: 0 };
    let refused = Channel::to(&url).unwrap().rules().list_games(request).await.unwrap_err();
    assert_eq!(refused.code(), tonic::Code::ResourceExhausted);
}

#[test]
fn a_server_that_cannot_start_says_why() {
    let folder = Folder::new();
    let (_server, url) = folder.serve("rules");
    folder
        .agon(&format!("serve rules --listen {}", url.trim_start_matches("grpc://")))
        .fails(1, "in use");
    folder.agon("serve rules --listen 0.0.0.0:0").fails(2, "loopback");
    folder.agon("serve gateway --bot ./gone.py").fails(2, "gone.py");
    folder.agon(&format!("serve league --server {url}")).fails(2, "elsewhere");
    folder.agon(&format!("list --server {url}")).fails(1, "does not offer");
    folder.agon("list --server 127.0.0.1:1").fails(1, "cannot reach 127.0.0.1:1");
}
