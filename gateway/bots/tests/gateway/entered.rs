//! A bot plays as it was entered, reads only its own files, and is told how to have more.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use agon_bots::{Config, Gateway};
use agon_proto::v1::player_service_server::PlayerService;
use agon_proto::v1::{FaultKind, GetBotRequest};
use tonic::{Code, Request};

use crate::harness::*;

/// Plays the sum of its module's number and its book's.
const SUM: &str = "import engine, sys
print('{\"column\": %d}' % (engine.N + int(open(sys.argv[-1] if sys.argv[1:] else 'book').read())))";

fn fixture(configure: impl FnOnce(&mut Config, &Fixture)) -> Fixture {
    let mut fixture = Fixture::new();
    fixture.write("ada/play.py", SUM);
    fixture.write("ada/engine.py", "N = 1");
    fixture.write("ada/book", "2");
    let mut config = config(&fixture.temp);
    configure(&mut config, &fixture);
    fixture.gateway = Gateway::new(config);
    fixture
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn neither_an_edit_nor_a_removal_reaches_a_bot_that_was_entered() {
    for what in ["ada", "ada/play.py ada/book"] {
        let fixture = fixture(|_, _| {});
        fixture.define(what);
        let hash = fixture.gateway.prepare(what).await.unwrap().unwrap();
        assert_eq!(hash, fixture.resolve(what).unwrap().content_hash().unwrap());
        let mut seat = fixture.sit(what).await;
        for file in ["book", "engine.py", "play.py"] {
            fixture.write(&format!("ada/{file}"), "broken!");
            assert_plays(&seat.ask(connect4()).await, "3");
        }
        fs::remove_dir_all(fixture.path("ada")).unwrap();
        assert_plays(&seat.ask(connect4()).await, "3");
        assert_plays(&fixture.sit(what).await.ask(connect4()).await, "3");
        let request = GetBotRequest { bot: format!("gateway:{what}"), game: String::new() };
        let now = fixture.gateway.get_bot(Request::new(request)).await.unwrap();
        assert_eq!(now.get_ref().content_hash, hash);
        fixture.close().await;
    }
}

#[tokio::test]
async fn a_change_to_a_bot_that_plays_where_it_lies_is_never_its_fault() {
    let ways: [fn(&mut Config, &Fixture); 4] = [
        |config, _| config.sandbox = false,
        |config, _| config.snapshot_bytes = 0,
        |config, fixture| config.allow_read = vec![fixture.path("")],
        |config, fixture| config.allow_write = vec![fixture.path("ada")],
    ];
    for way in ways {
        let fixture = fixture(way);
        let mut seat = fixture.seat("ada").await;
        assert_plays(&seat.ask(connect4()).await, "3");
        // The answer can be read, and only the rules would find it illegal.
        fixture.write("ada/engine.py", "N = 900");
        let error = seat.try_ask(connect4()).await.unwrap_err();
        assert!(error.code() == Code::Unavailable && error.message().contains("engine.py has"));
        let ask = async || fixture.sit("ada").await.try_ask(connect4()).await;
        assert!(ask().await.is_err());

        fixture.write("ada/engine.py", "N = 1");
        let _ = ask().await;
        assert_plays(&ask().await.unwrap(), "3");
        fs::remove_file(fixture.path("ada/book")).unwrap();
        assert_eq!(ask().await.unwrap_err().code(), Code::Unavailable);
    }
}

#[tokio::test]
async fn a_bot_that_may_write_its_own_data_earns_no_replay_by_that() {
    let fixture = fixture(|config, _| config.sandbox = false);
    fixture.write("ada/play.py", "import engine\nopen('book', 'a').write('1')\n1 / 0");
    assert_forfeits(&fixture.ask("ada").await, FaultKind::Crash, "ZeroDivisionError");
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn a_served_bot_becomes_its_new_version_only_when_its_hash_is_asked_for() {
    let fixture = fixture(|_, _| {});
    fixture.gateway.follow_edits();
    assert_plays(&fixture.ask("ada").await, "3");
    let hash = async || {
        let request = GetBotRequest { bot: "gateway:ada".into(), game: String::new() };
        fixture.gateway.get_bot(Request::new(request)).await.unwrap().into_inner().content_hash
    };
    let first = hash().await;
    fixture.write("ada/book", "3");
    assert_eq!(hash().await, first);
    assert_plays(&fixture.sit("ada").await.ask(connect4()).await, "3");
    let changes = async {
        while hash().await == first {
            tokio::time::sleep(BRIEF).await;
        }
    };
    tokio::time::timeout(PATIENCE, changes).await.unwrap();
    assert_plays(&fixture.sit("ada").await.ask(connect4()).await, "4");
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn a_read_of_what_is_not_its_own_names_the_file_and_the_ways_out_work() {
    let denied = fixture(|_, _| {});
    let answer = denied.ask("ada/play.py").await;
    let book = denied.path("ada/book").display().to_string();
    assert_forfeits(&answer, FaultKind::Crash, &format!("denied it {book}, which is not"));
    assert_forfeits(&answer, FaultKind::Crash, "--allow-read");
    let script = format!("\"{}\", line 2", denied.path("ada/play.py").display());
    assert!(answer.log.contains(&script), "{}", answer.log);

    denied.write("ada/sly.py", "__import__('eng' + 'ine')");
    assert_forfeits(&denied.ask("ada/sly.py").await, FaultKind::Crash, "ada/engine.py, which");
    denied.write("ada/typo.py", "open('boook')");
    let fault = denied.ask("ada/typo.py").await.fault.unwrap();
    assert!(!fault.message.contains("--allow-read"), "{fault:?}");

    for what in ["ada", "ada/play.py ada/book"] {
        assert_plays(&fixture(|_, _| {}).ask(what).await, "3");
    }
    for allowed in ["ada/book", "ada", ""] {
        let fixture = fixture(|config, fixture| config.allow_read = vec![fixture.path(allowed)]);
        assert_plays(&fixture.ask("ada/play.py").await, "3");
    }
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn a_main_file_reads_its_folder_only_while_it_is_the_only_entrant_there() {
    for (other, content, is_entered, may) in [
        ("train.py", "print('training')", false, true),
        ("train.py", "print('training')", true, false),
        ("bob.py", "import sys\nsys.stdin.read()", false, false),
        ("bob/bot.py", FOUR, false, false),
    ] {
        let fixture = fixture(|_, _| {});
        fs::rename(fixture.path("ada/play.py"), fixture.path("ada/main.py")).unwrap();
        fixture.write(&format!("ada/{other}"), content);
        if is_entered {
            fixture.define(&format!("ada/{other}"));
        }
        assert_eq!(fixture.ask("ada/main.py").await.fault.is_none(), may, "{other} {is_entered}");
    }
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn a_folder_gains_nothing_by_its_links_its_command_or_its_interpreter() {
    let answer = "#include <stdio.h>\nint main(void) { puts(\"{\\\"column\\\": 4}\"); }";
    for snapshot_bytes in [0, 1 << 20] {
        let fixture = fixture(|config, _| config.snapshot_bytes = snapshot_bytes);
        fixture.compile("private/solution", answer);
        let solution = fixture.path("private/solution").display().to_string();
        fixture.write("private/book", "2");
        fs::remove_file(fixture.path("ada/book")).unwrap();
        symlink("../private/book", fixture.path("ada/book")).unwrap();
        fixture.write("bob/agon.toml", "run = '../private/solution'");
        fixture.write("cy/bot", format!("#!{solution}\n"));
        fixture.write("dee/agon.toml", "run = 'bin/python3'");
        fs::create_dir(fixture.path("dee/bin")).unwrap();
        symlink(&solution, fixture.path("dee/bin/python3")).unwrap();
        for what in ["ada", "bob", "cy", "dee"] {
            let fault = fixture.ask(what).await.fault.unwrap();
            assert!(fault.message.contains("denied"), "{what}: {fault:?}");
        }
    }
}

#[tokio::test]
async fn a_module_that_python_runs_by_name_is_its_own() {
    let fixture = fixture(|_, _| {});
    fixture.write("mine/__main__.py", "from . import answer");
    fixture.write("mine/answer.py", FOUR);
    fixture.write("single.py", FOUR);
    for what in ["python3 -m mine", "python3 -m single"] {
        assert_plays(&fixture.ask(what).await, "4");
    }
}

/// Removes what lies in `folder` under names that begin so.
fn clear(folder: &Path, start: &str) {
    let inside = fs::read_dir(folder).unwrap().flatten();
    for entry in inside.filter(|it| it.file_name().to_string_lossy().starts_with(start)) {
        fs::remove_dir_all(entry.path()).unwrap();
    }
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn the_loss_of_agons_own_files_is_never_scored_and_the_next_match_plays() {
    let losses: [fn(&Path, &str); 4] = [
        |temp, _| clear(temp, "agon-"),
        |temp, _| fs::remove_dir_all(temp).unwrap(),
        |_, log| {
            fs::remove_file(Path::new(&log.lines().next().unwrap().replace(' ', "")).join("book"))
                .unwrap()
        },
        |_, log| fs::remove_dir_all(log.lines().nth(1).unwrap()).unwrap(),
    ];
    for lose in losses {
        let fixture = fixture(|_, _| {});
        // The spaces keep the gateway from taking the copy's path out of the log.
        let tell = "import os, sys\nscratch = os.environ['TMPDIR']\nopen(scratch + '/x', 'w')
if not os.path.exists('cache'): open('draft', 'w'); os.rename('draft', 'cache')
print(' '.join(os.getcwd()), scratch, sep='\\n', file=sys.stderr)";
        fixture.write("ada/play.py", format!("{tell}\n{SUM}"));
        let mut seat = fixture.seat("ada").await;
        lose(fixture.temp.path(), &seat.ask(connect4()).await.log);
        assert_eq!(seat.try_ask(connect4()).await.unwrap_err().code(), Code::Unavailable);

        let mut seat = fixture.sit("ada").await;
        let answer = seat.ask(connect4()).await;
        assert_plays(&answer, "3");
        seat.end().await;
        // A loss between matches is not even an error.
        until(|| !Path::new(answer.log.lines().nth(1).unwrap()).join("x").exists()).await;
        lose(fixture.temp.path(), &answer.log);
        assert_plays(&fixture.sit("ada").await.ask(connect4()).await, "3");
        fixture.close().await;
    }
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn a_lost_copy_is_made_again_only_from_what_was_entered() {
    let fixture = fixture(|_, _| {});
    assert_plays(&fixture.ask("ada").await, "3");
    clear(fixture.temp.path(), "agon-bundles-");
    fixture.write("ada/book", "3");
    let error = fixture.sit("ada").await.try_ask(connect4()).await.unwrap_err();
    assert!(error.code() == Code::Unavailable && error.message().contains("have changed"));
    fixture.write("ada/book", "2");
    assert_plays(&fixture.sit("ada").await.ask(connect4()).await, "3");
}
