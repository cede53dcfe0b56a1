//! A referee that cannot run some work says why: at start-up, in its health, and to whoever waits.

use agon_runtime::Channel;
use rustix::process::Signal;
use serde_json::Value;

use crate::arena::Arena;
use crate::harness::{Folder, Process, until};
use crate::no_landlock::without_landlock;
use crate::uploads::bot;
use crate::web::{self, http};

const PROBED: &str = "--health 127.0.0.1:0";
const WAITING: &str = "aiting for a referee that can run it (";
const OFF: &str = "its sandbox is off";

fn serve_without_landlock(folder: &Folder, line: &str) -> Process {
    without_landlock(folder, &format!("serve {line}"))
}

/// A socket that is bound and does not listen refuses callers, and keeps the port for a server.
fn reserved() -> tokio::net::TcpSocket {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.set_reuseaddr(true).unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    socket
}

/// The status and the text of a page on a server's port for probes.
fn probe(server: &Process, path: &str) -> (u16, String) {
    let address = server.after("Serving health at grpc://");
    let answer = http::send("GET", &format!("http://{address}{path}"), &[], b"");
    (answer.status, answer.text())
}

/// Waits for `/healthz` to give this status and text, and then for gRPC's health to agree.
async fn health_becomes(server: &Process, status: u16, text: &str) -> String {
    let page = until(text, || {
        Some(probe(server, "/healthz")).filter(|it| it.0 == status && it.1.contains(text))
    });
    for address in [server.address(0), server.address(1)] {
        let channel = Channel::to(&address).unwrap();
        let agrees = async { while channel.is_serving().await.unwrap() != (status == 200) {} };
        tokio::time::timeout(std::time::Duration::from_secs(60), agrees).await.unwrap();
    }
    assert_eq!(probe(server, "/livez").0, 200);
    page.1
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn a_server_says_at_once_whether_it_can_run_uploads() {
    let folder = Folder::new();
    for service in ["gateway", "referee"] {
        let line = format!("{service} --listen 127.0.0.1:0 {PROBED}");
        let fit = folder.start(&format!("serve {line}"));
        assert_eq!(probe(&fit, "/healthz"), (200, "serving\n".into()));

        let unable = serve_without_landlock(&folder, &line);
        assert_eq!(probe(&unable, "/healthz").0, 503);
        assert!(unable.after("uploaded bots cannot be played: ").contains("Landlock"));
        assert!(health_becomes(&unable, 503, "not serving: uploaded").await.contains("Landlock"));

        let line = format!("{line} --sandbox off");
        for chosen in
            [folder.start(&format!("serve {line}")), serve_without_landlock(&folder, &line)]
        {
            assert!(chosen.after("uploaded bots are not played: ").contains(OFF));
            assert!(
                health_becomes(&chosen, 200, "uploaded bots are not played").await.contains(OFF)
            );
        }
    }
    let rules = serve_without_landlock(&folder, &format!("rules --listen 127.0.0.1:0 {PROBED}"));
    assert_eq!(probe(&rules, "/healthz"), (200, "serving\n".into()));
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn a_referee_learns_the_verdict_of_a_gateway_that_starts_later() {
    let folder = Folder::new();
    for (has_landlock, flags, status, text) in [
        (false, "", 503, "Landlock"),
        (true, "--sandbox off", 200, OFF),
        (true, "", 200, "serving"),
    ] {
        let socket = reserved();
        let address = socket.local_addr().unwrap();
        let (referee, _) = folder.serve(&format!("referee --gateway {address} {PROBED}"));
        referee.says("waiting for the gateway: cannot reach");
        health_becomes(&referee, 503, "waiting for the gateway").await;

        let line = format!("gateway --listen {address} {flags}");
        let _gateway = match has_landlock {
            true => folder.start(&format!("serve {line}")),
            false => serve_without_landlock(&folder, &line),
        };
        let page = health_becomes(&referee, status, text).await;
        assert_eq!(page.contains("uploaded bots"), text != "serving", "{page}");
    }
}

/// Waits until `shown` gives text that says what is waited for, and this cause.
#[track_caller]
fn is_told(cause: &str, mut shown: impl FnMut() -> String) {
    until(cause, || Some(shown()).filter(|it| it.contains(WAITING) && it.contains(cause)));
}

#[test]
#[ignore = "needs Landlock"]
fn an_upload_waits_for_a_fit_referee_and_its_owner_is_told_why() {
    let home = Folder::new();
    let (league, site) = web::serve(&home, "league,web");
    let user = Folder::new().with("AGON_SERVER", league.address(0));
    user.write("bot.py", bot(""));
    user.agon("tournament connect4 --format ladder --detach").ok();
    let submit = user.start("submit connect4 bot.py --json");
    until("the submission", || (user.agon("submissions 1").status == Some(0)).then_some(()));
    // More referees hand it back than it has attempts.
    for _ in 0..5 {
        let unfit = serve_without_landlock(&user, "referee --listen 127.0.0.1:0");
        unfit.says("the check was not made");
        is_told("Landlock", || user.agon("submissions 1").ok());
    }
    assert!(submit.after(WAITING).contains("Landlock"));
    for page in ["submissions/1", "tournaments/1"] {
        is_told("Landlock", || http::page(&format!("{site}/{page}")));
    }
    is_told("Landlock", || user.agon("submissions").stderr);

    // One that waits already does not keep a later one from being told.
    let _unfit = user.serve("referee --sandbox off");
    let later = user.start("submit connect4 later=bot.py --json");
    assert!(later.after(WAITING).contains(OFF));

    let _fit = user.serve("referee");
    for (submit, name) in [(submit, "bot"), (later, "later")] {
        let entered = submit.wait().json();
        assert!(entered["entered_as"] == name && entered["reason"].is_null(), "{entered}");
    }
    assert!(!http::page(&format!("{site}/submissions/1")).contains(WAITING));
}

#[test]
#[ignore = "needs Landlock"]
fn a_tournament_waits_for_a_fit_referee_and_says_why() {
    let home = Folder::new();
    let (league, site) = web::serve(&home, "league,web");
    let user = Folder::new().with("AGON_SERVER", league.address(0));
    let _unfit = user.serve("referee --sandbox off");
    user.write("bot.py", bot(""));
    let tournament = user.start("tournament connect4 bot.py builtin:random --rounds 3 --json");
    assert!(tournament.after(WAITING).contains(OFF));
    for command in ["standings", "list"] {
        is_told(OFF, || user.agon(command).stderr);
        is_told(OFF, || user.agon(&format!("{command} --json")).ok());
    }
    is_told(OFF, || http::page(&format!("{site}/tournaments/1")));

    let _fit = user.serve("referee");
    let result = tournament.wait().json();
    assert!(result["games"] == 6 && result["failed"] == 0, "{result}");
    assert!(!result.to_string().contains(WAITING), "{result}");
    assert!(!http::page(&format!("{site}/tournaments/1")).contains(WAITING));
}

#[test]
#[ignore = "needs Landlock"]
fn the_reason_goes_when_a_fit_referee_plays_and_is_not_taken_for_a_pause() {
    let arena = Arena::new("league");
    let admin = &arena.admin;
    let reason = || admin.agon("list --json").json()[0]["waiting_reason"].clone();
    let hand_back = || {
        let unfit = arena.referee("--sandbox off");
        is_told(OFF, || reason().to_string());
        unfit.0.signal(Signal::TERM);
        unfit.0.wait().ok();
    };
    admin.write("bot.py", bot(""));
    let ladder = admin.start("tournament connect4 bot.py builtin:random --format ladder");
    hand_back();
    ladder.signal(Signal::INT);
    // A ladder that its user has stopped is no failure.
    ladder.wait().ok();
    assert_eq!(reason(), Value::Null);

    admin.agon("resume 1 --detach").ok();
    hand_back();
    let (fit, _folder) = arena.referee("-j 1");
    arena.once_played(&["bot"]);
    fit.signal(Signal::TERM);
    fit.wait().ok();
    assert_eq!(reason(), Value::Null);
}

#[test]
fn a_tournament_outlasts_the_absence_of_its_referees_rules_or_solver() {
    for service in ["rules", "solver"] {
        let home = Folder::new();
        let (_league, url) = home.serve("league");
        let user = Folder::new().with("AGON_SERVER", url);
        let socket = reserved();
        let address = socket.local_addr().unwrap();
        let _referee = user.serve(&format!("referee --{service} {address}"));
        let bots = "builtin:greedy builtin:random";
        let tournament =
            user.start(&format!("tournament connect4 {bots} --format knockout --json"));
        assert!(tournament.after(WAITING).contains("cannot reach"));

        let _back = user.start(&format!("serve {service} --listen {address}"));
        let result = tournament.wait().json();
        assert!(result["state"] == "finished" && result["failed"] == 0, "{result}");
    }
}
