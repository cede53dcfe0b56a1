//! What an operator and a browser see of a server: metrics, traces, gRPC-Web and the contract.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use agon_runtime::{Listener, Stop, TokenVerifier};
use prost::Message;

use crate::arena::Arena;
use crate::harness::{Folder, checkout, until};
use crate::web::http;

#[test]
fn metrics_count_matches_forfeits_the_queue_and_latencies() {
    let folder = Folder::new();
    folder.write("quitter.sh", "exit 1");
    let (server, url) = folder.serve("--health 127.0.0.1:0 --bot quitter.sh");
    let probes = server.after("Serving health at grpc://");
    folder.agon(&format!("tournament connect4 gateway:quitter builtin:random --server {url}")).ok();
    folder
        .agon(&format!(
            "tournament connect4 dial-in:away builtin:random --rounds 50 --detach --server {url}"
        ))
        .ok();
    let metrics = http::page(&format!("http://{probes}/metrics"));
    for line in [
        "agon_matches_total{game=\"connect4\"} 2\n",
        "agon_forfeits_total{game=\"connect4\",reason=\"crash\"} 2\n",
        "agon_matches_waiting{format=\"round-robin\"} 100\n",
        "agon_move_duration_seconds_count{game=\"connect4\"} 3\n",
        "agon_rpc_duration_seconds_count{method=\"LeagueService/CreateTournament\",code=\"Ok\"} 2\n",
    ] {
        assert!(metrics.contains(line), "{line} in {metrics}");
    }
}

#[test]
#[ignore = "needs Landlock"]
fn metrics_show_what_an_operator_must_see_to() {
    let folder = Folder::new();
    let (league, url) = folder.serve("league --health 127.0.0.1:0");
    let metrics = format!("http://{}/metrics", league.after("Serving health at grpc://"));
    let gauge = |name: &str| {
        let page = http::page(&metrics);
        let line = page.lines().find(|line| line.starts_with(name)).unwrap();
        line.rsplit(' ').next().unwrap().parse::<u32>().unwrap()
    };
    let states = || {
        ["running", "paused", "stalled"]
            .map(|state| gauge(&format!("agon_tournaments{{state=\"{state}\"")))
    };
    let agon = |line: &str| folder.agon(&format!("{line} --server {url}")).ok();
    folder.write("bot.sh", "exit 1");
    agon("tournament connect4 --format ladder --detach");
    agon("submit connect4 bot.sh --detach");
    agon("pause 1");
    agon("tournament connect4 gateway:absent builtin:random --detach");
    assert_eq!((gauge("agon_store_up"), gauge("agon_checks_open"), states()), (1, 1, [1, 1, 0]));

    let _referee = folder.serve(&format!("referee --server {url}"));
    until("the check to end", || (gauge("agon_checks_open") == 0).then_some(()));
    until("the tournament to stall", || (states() == [0, 1, 1]).then_some(()));
    league.says("paused, since a match could not be played");
}

#[test]
fn the_log_says_who_changed_a_tournament() {
    let arena = Arena::new("league");
    let eve = arena.user("eve", "admin");
    eve.agon("tournament connect4 builtin:random builtin:greedy --format ladder --detach").ok();
    for (line, logged) in [
        ("pause", r#"told to pause tournament="1" by="eve""#),
        ("resume --detach", r#"told to resume tournament="1" by="eve""#),
        ("withdraw 1 greedy", r#"withdrawn tournament="1" bot="greedy" by="eve""#),
        ("finish 1", r#"told to finish tournament="1" by="eve""#),
    ] {
        eve.agon(line).ok();
        arena.server.says(logged);
    }
}

#[test]
fn a_port_that_is_taken_is_refused_with_the_flag_that_moves_it() {
    let socket = TcpListener::bind("127.0.0.1:0").unwrap();
    let (folder, taken) = (Folder::new(), socket.local_addr().unwrap());
    for (rest, flag) in [
        ("referee", "--listen"),
        ("rules --listen 127.0.0.1:0", "--health"),
        ("--listen 127.0.0.1:0", "--http"),
    ] {
        let refused = folder.agon(&format!("serve {rest} {flag} {taken}"));
        refused.fails(1, &format!("Choose another with {flag}"));
    }
}

#[test]
fn referees_share_a_machine_with_no_word_about_ports() {
    let arena = Arena::new("league");
    let folder = arena.user("referee", "worker");
    let referees = [(); 2].map(|()| folder.start("serve referee -j 1"));
    assert_ne!(referees[0].address(0), referees[1].address(0));
}

#[test]
fn a_referee_says_that_it_has_no_league() {
    Folder::new().serve("referee").0.says("working for no league");
}

/// A message of which only the first two fields are read, as bytes or further messages.
#[derive(Message)]
struct Fields {
    #[prost(bytes = "vec", repeated, tag = "1")]
    first: Vec<Vec<u8>>,
    #[prost(bytes = "vec", repeated, tag = "2")]
    second: Vec<Vec<u8>>,
}

fn fields(bytes: &[u8]) -> Fields {
    Fields::decode(bytes).unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn one_trace_follows_a_match_across_services() {
    const SERVICES: [&str; 4] = ["agon-league", "agon-referee", "agon-rules", "agon-solver"];
    let traces = Arc::new(Mutex::new(BTreeMap::<Vec<u8>, BTreeSet<&str>>::new()));
    let heard = traces.clone();
    let collect = async move |export: axum::body::Bytes| {
        for sender in fields(&export[5..]).first.iter().map(|it| fields(it)) {
            let resource = String::from_utf8_lossy(&sender.first[0]).into_owned();
            let service = SERVICES.into_iter().find(|service| resource.contains(service));
            for span in sender.second.iter().flat_map(|scope| fields(scope).second) {
                heard
                    .lock()
                    .unwrap()
                    .entry(fields(&span).first.concat())
                    .or_default()
                    .extend(service);
            }
        }
        [("content-type", "application/grpc"), ("grpc-status", "0")]
    };
    let collector = Listener::bind(([127, 0, 0, 1], 0).into()).await.unwrap();
    let folder = Folder::new()
        .with("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url("http"))
        .with("OTEL_BSP_SCHEDULE_DELAY", 50);
    let routes = axum::Router::new().fallback(collect);
    tokio::spawn(collector.serve_pages(routes, TokenVerifier::default(), Stop::default()));

    let [(_a, rules), (_b, solver), (_c, league)] =
        ["rules", "solver", "league"].map(|it| folder.serve(it));
    let _referee =
        folder.serve(&format!("referee --rules {rules} --solver {solver} --server {league}"));
    folder
        .agon(&format!("tournament connect4 builtin:random builtin:greedy --server {league}"))
        .ok();
    until("a trace of each match through every service", || {
        let whole = traces.lock().unwrap().values().filter(|it| it.len() == SERVICES.len()).count();
        (whole == 2).then_some(())
    });
}

#[test]
fn a_collector_with_no_scheme_is_dialled_with_tls_unless_it_is_called_insecure() {
    for (scheme, for_all, for_traces, is_tls) in [
        ("", "", "", true),
        ("", "false", "", true),
        ("", "yes", "", true),
        ("", "TRUE", "", false),
        ("", "true", "false", true),
        ("", "false", "true", false),
        ("https://", "true", "", true),
        ("http://", "false", "", false),
    ] {
        let collector = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("{scheme}{}", collector.local_addr().unwrap());
        let folder = Folder::new()
            .with("OTEL_EXPORTER_OTLP_ENDPOINT", &endpoint)
            .with("OTEL_EXPORTER_OTLP_INSECURE", for_all)
            .with("OTEL_EXPORTER_OTLP_TRACES_INSECURE", for_traces)
            .with("OTEL_BSP_SCHEDULE_DELAY", 50);
        let _playing = folder.start("tournament connect4 builtin:random builtin:greedy");
        let mut first = [0];
        collector.accept().unwrap().0.read_exact(&mut first).unwrap();
        // A TLS handshake begins with 22, and plain HTTP/2 with "PRI".
        let wanted = if is_tls { 22 } else { b'P' };
        assert_eq!(first, [wanted], "{endpoint} with {for_all:?} and {for_traces:?}");
    }
}

#[test]
fn grpc_web_is_served_to_the_sites_that_are_named() {
    let folder = Folder::new();
    let (_server, url) = folder.serve("rules --cors-origin https://arena.example.org");
    let url = format!("{}/agon.v1.RulesService/ListGames", url.replace("grpc", "http"));
    let kind =
        [("content-type", "application/grpc-web-text"), ("accept", "application/grpc-web-text")];
    let call = |header| http::send("POST", &url, &[kind[0], kind[1], header], b"AAAAAAA=");
    let answer = call(("origin", "https://arena.example.org"));
    assert_eq!(answer.header("access-control-allow-origin"), Some("https://arena.example.org"));
    // The trailer `grpc-status:0`, in base 64.
    assert!(answer.text().ends_with("gAAAAA9ncnBjLXN0YXR1czowDQo="));
    assert_eq!(call(("origin", "https://elsewhere.example.org")).status, 403);
    assert_eq!(call(("host", "rebound.example.org")).status, 421);
}

#[test]
fn the_binary_writes_out_the_contract() {
    let folder = Folder::new();
    folder.agon("proto --out contract").ok();
    for file in std::fs::read_dir(checkout("proto/agon/v1")).unwrap().map(Result::unwrap) {
        let written = std::fs::read(folder.path("contract/agon/v1").join(file.file_name()));
        assert_eq!(written.unwrap(), std::fs::read(file.path()).unwrap());
    }
}
