//! The example clients, from generated stubs, against real servers with TLS and tokens.

use crate::arena::Arena;
use crate::harness::{Folder, Process, checkout, until};
use crate::transport::proxy::{IDLE, Nginx, league};

pub const PYTHON_STUBS: &str = "agon proto --out proto
    python3 -m grpc_tools.protoc -I proto --python_out=. --grpc_python_out=. proto/agon/v1/*.proto";
const RUBY_STUBS: &str = "agon proto --out proto
    grpc_tools_ruby_protoc -I proto --ruby_out=. --grpc_out=. proto/agon/v1/*.proto";

/// Runs a script. `TEST_GRPC_PYTHON` may name the folder of a `python3` that has grpcio-tools.
pub fn shell(folder: &Folder, script: &str) -> Process {
    let path = r#"PATH="${TEST_GRPC_PYTHON:+$TEST_GRPC_PYTHON:}$PATH""#;
    Process::start(folder.shell(&format!("{path}\n{script}")), b"")
}

struct Language {
    stubs: &'static str,
    interpreter: &'static str,
    folder: &'static str,
    extension: &'static str,
}

const PYTHON: Language = Language {
    stubs: PYTHON_STUBS,
    interpreter: "env PYTHONPATH=. python3 -B",
    folder: "python",
    extension: "py",
};
const RUBY: Language =
    Language { stubs: RUBY_STUBS, interpreter: "ruby -I.", folder: "ruby", extension: "rb" };

impl Language {
    fn run(&self, user: &Folder, name: &str, arguments: &str) -> Process {
        let Self { interpreter, folder, extension, .. } = self;
        let file = checkout(&format!("examples/clients/{folder}/{name}.{extension}"));
        shell(user, &format!("exec {interpreter} '{}' {arguments}", file.display()))
    }
}

fn every_example_works(language: &Language) {
    let arena = Arena::new("");
    let (admin, ada) = (&arena.admin, &arena.user("ada", "entrant"));
    for user in [admin, ada] {
        shell(user, language.stubs).wait().ok();
    }
    let examples = checkout("examples/clients").join(language.folder);
    let run = |user, name: &str, arguments: &str| language.run(user, name, arguments);
    assert_eq!(
        std::fs::read_dir(&examples)
            .unwrap()
            .filter(|it| it.as_ref().unwrap().path().is_file())
            .count(),
        5
    );

    assert!(run(ada, "solve", "connect4 3 3 4 4").wait().ok().contains("proven 18"));
    let printed = run(admin, "tournament", "connect4 2 greedy random").wait().ok();
    assert!(printed.matches("Game 1-").count() == 4 && printed.contains("1. "), "{printed}");
    let refused = run(ada, "tournament", "connect4 2 greedy random").wait();
    assert!(refused.stderr.contains("needs the role admin"), "{refused:?}");

    let server = run(ada, "server_bot", "127.0.0.1:0 cert.pem key.pem");
    let served = server.address(0);
    admin.agon(&format!("tournament connect4 served={served} --format ladder --detach")).ok();
    let _dialled = run(ada, "dial_in_bot", "connect4 caller");
    let result = arena.once_played(&["caller", "served"]);
    assert!(
        result["standings"].as_array().unwrap().iter().all(|row| row["forfeits"] == 0),
        "{result}"
    );
    run(admin, "tournament", "connect4 1 gredy random").wait().fails(1, "did you mean");
}

#[test]
#[ignore = "needs grpcio-tools for Python"]
fn the_python_clients_work() {
    every_example_works(&PYTHON);
}

#[test]
#[ignore = "needs Ruby with grpc and grpc-tools"]
fn the_ruby_clients_work() {
    every_example_works(&RUBY);
}

/// One proxy cuts every stream that is quiet for a second, and the other only those with no heartbeat.
async fn the_examples_last_behind_a_proxy(language: &Language) {
    let (server, home) = league("league,web");
    let (hasty, patient) = (Nginx::new(&server, &[(IDLE.0, " 1s;")]), Nginx::new(&server, &[IDLE]));
    let (cut, kept) = (hasty.user(), patient.user());
    for user in [&cut, &kept] {
        shell(user, language.stubs).wait().ok();
    }
    let watcher = language.run(&cut, "tournament", "connect4 2 greedy random");
    watcher.says("Waiting for the league");
    kept.agon("tournament connect4 builtin:random --format ladder --detach").ok();
    let bots = [(&cut, "cut"), (&kept, "kept")]
        .map(|(user, name)| language.run(user, "dial_in_bot", &format!("connect4 {name}")));
    bots[0].says("Waiting for the league");
    until("the bot", || kept.agon("online").ok().contains("kept").then_some(()));
    patient.outwait().await;
    until("the silent stream's end", || (patient.ended("/Join") > 0).then_some(()));
    assert_eq!(patient.ended("/Join"), 1);

    let referee = home.with("AGON_TOKEN", crate::arena::ADMIN);
    let _referee = referee.serve(&format!("referee --server {}", server.address(0)));
    assert_eq!(watcher.wait().ok().matches("Game 1-").count(), 4);
    bots.iter().for_each(|bot| drop(bot.after("Game over")));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs nginx, and grpcio-tools for Python"]
async fn the_python_clients_last_behind_a_proxy() {
    the_examples_last_behind_a_proxy(&PYTHON).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs nginx, and Ruby with grpc and grpc-tools"]
async fn the_ruby_clients_last_behind_a_proxy() {
    the_examples_last_behind_a_proxy(&RUBY).await;
}
