//! A ladder that rests, and what can be deleted.

use std::fs;

use rustix::process::Signal;
use serde_json::Value;

use super::{names, submit};
use crate::arena::Arena;
use crate::harness::{Folder, until};
use crate::uploads::bot;

/// Whether an SQLite store or its log holds `text` anywhere, in use or not.
fn holds(folder: &Folder, text: &str) -> bool {
    let bytes =
        ["agon.db", "agon.db-wal"].map(|it| fs::read(folder.path(it)).unwrap_or_default()).concat();
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

fn on_sqlite() -> Folder {
    let mut folder = Folder::new();
    folder.1.retain(|(variable, _)| *variable != "AGON_DB");
    folder
}

#[test]
fn a_ladder_rests_by_default_wakes_for_a_new_version_and_logs_no_game() {
    let arena = Arena::new("-j 2");
    let games = |standings: &Value| standings["games"].as_u64().unwrap();
    arena.admin.agon("tournament connect4 a=builtin:random b=builtin:random --format ladder --max-moves 2 --detach").ok();
    assert_eq!(games(&arena.once_resting()), 500);
    assert!(arena.admin.agon("list").ok().contains("resting"));
    arena.admin.agon("enter 1 b=builtin:greedy").ok();
    arena.once_played(&["b v2"]);
    arena.server.signal(Signal::TERM);
    let log = arena.server.wait().stderr;
    assert!(log.lines().count() < 20 && log.contains("resting"), "{log}");
}

#[test]
fn a_resting_ladder_wakes_when_a_bot_that_needs_games_comes_online() {
    let arena = Arena::new("-j 1");
    let bots = "a=builtin:random b=builtin:random dial-in:ada";
    arena
        .admin
        .agon(&format!(
            "tournament connect4 {bots} --format ladder --rest-after 6 --max-moves 2 --detach"
        ))
        .ok();
    assert_eq!(arena.once_resting()["games"], 6);
    let ada = arena.user("ada", "entrant");
    let _online = ada.start("connect connect4 ada=builtin:random");
    until("its games", || (arena.once_resting()["games"] == 12).then_some(()));
}

#[tokio::test]
async fn a_tournament_is_deleted_only_when_told_with_the_uploads_that_only_it_uses() {
    let arena = Arena::with_ladder();
    let (admin, ada) = (&arena.admin, arena.user("ada", "entrant"));
    let digests = [1, 2]
        .map(|version| submit(&ada, "ada", version).json()["digest"].as_str().unwrap().to_owned());
    arena.end_checks("").await;
    arena.enter_for("bob", "random").await;
    ada.agon("challenge 1 ada bob --detach").ok();
    admin.agon("tournament connect4 --from 1 --detach").ok();

    admin.agon("delete 1").fails(2, "give --yes");
    ada.agon("delete 1 --yes").fails(2, "needs the role admin");
    admin.agon("delete 1 --yes").ok();
    for id in [1, 2] {
        admin.agon(&format!("standings {id}")).fails(2, "there is no tournament");
    }
    assert_eq!(admin.agon("submissions --json").ok(), "[]\n");
    let play = |digest| {
        admin.agon(&format!("tournament connect4 bundle:{digest} builtin:random --detach"))
    };
    play(&digests[0]).fails(2, "there is no bundle");
    admin.agon("delete 4 --yes").fails(2, "there is no tournament");
    assert_eq!(play(&digests[1]).ok(), "4\n");
    admin.agon("delete 4 --yes").ok();
    assert_eq!(play(&digests[1]).ok(), "5\n");
}

#[test]
fn a_deleted_tournament_leaves_nothing_and_the_others_whole() {
    let folder = on_sqlite();
    folder.agon("tournament connect4 builtin:random builtin:greedy --name kept").ok();
    let kept = folder.records("1");
    folder.agon("tournament connect4 doomed=builtin:random builtin:random --rounds 260 --max-moves 1 --openings none").ok();
    assert!(holds(&folder, "doomed"));
    assert!(folder.agon("delete 2 --yes").ok().contains("520 games"));
    assert!(!holds(&folder, "doomed"));
    assert_eq!(folder.records(""), kept);
}

#[test]
fn a_students_data_goes_and_the_others_results_stand() {
    let folder = on_sqlite();
    folder.write("lovelace.py", bot("print('dear diary', file=sys.stderr)"));
    folder.write("bob.py", bot("print('still here', file=sys.stderr)"));
    folder
        .agon("tournament connect4 lovelace.py bob.py builtin:greedy --max-moves 8 --move-time 1m")
        .ok();
    folder.agon("rerun 1 lovelace --reason 'lovelace was ill'").ok();
    let figures = || {
        let mut rows = folder.agon("standings --json").json()["standings"].take();
        rows.as_array_mut().unwrap().iter_mut().for_each(|row| row["name"] = Value::Null);
        rows
    };
    let before = figures();
    folder.agon("delete --entrant lovelace").fails(2, "The games of lovelace in 1 tournament stay");
    folder.agon("delete --entrant lovelace --yes").ok();
    assert_eq!(figures(), before);
    assert!(names(&folder.agon("standings --json").json()).contains(&"(removed 1)"));
    assert_eq!(
        ["lovelace", "dear diary", "still here"].map(|it| holds(&folder, it)),
        [false, false, true]
    );
    folder.agon("replay 1-1").ok();
    assert_eq!(names(&folder.agon("tournament connect4 --from 1 --json").json()).len(), 2);
    folder.agon("delete --entrant lovelace --yes").fails(2, "nothing here is of");
}

#[tokio::test]
async fn an_entrants_tokens_names_and_uploads_go_unless_a_tournament_still_needs_them() {
    let arena = Arena::with_ladder();
    let (admin, ada) = (&arena.admin, arena.user("lovelace", "entrant"));
    submit(&ada, "analytic", 1).ok();
    submit(&ada, "analytic", 2).ok();
    arena.end_checks("").await;
    arena.enter_for("bob", "random").await;
    ada.agon("challenge 1 analytic bob --detach").ok();
    admin.agon("tournament connect4 --from 1 --detach").ok();
    admin.agon("delete --entrant analytic --yes").fails(2, "a bot of lovelace");
    admin.agon("delete --entrant lovelace --yes").fails(2, "still to play in tournament 3");
    admin.agon("finish 3").ok();
    admin.agon("delete --entrant lovelace --yes").ok();

    ada.agon("list").fails(2, "revoked");
    assert_eq!(
        names(&admin.agon("standings 1 --json").json()),
        ["(removed 1)", "(removed 1) v2", "bob"]
    );
    assert!(!admin.agon("token list").ok().contains("lovelace"));
    if arena.home.path("agon.db").exists() {
        assert_eq!(
            ["lovelace", "analytic", "bob"].map(|it| holds(&arena.home, it)),
            [false, false, true]
        );
    }
}

#[test]
fn stderr_is_kept_until_an_admin_sets_a_retention_and_then_only_the_older_goes() {
    let folder = Folder::new();
    folder.write("ada.py", bot("print('dear diary', file=sys.stderr)"));
    folder.agon("tournament connect4 ada.py builtin:random --max-moves 4 --move-time 1m").ok();
    let (games, has_it) =
        (folder.records(""), || folder.agon("replay 1-2").ok().contains("dear diary"));
    assert_eq!(folder.agon("settings --json").json()["keep_stderr"], Value::Null);
    folder.agon("settings --keep-stderr 14days").ok();
    assert!(has_it());
    folder.agon("settings --keep-stderr 1ms").ok();
    assert_eq!((has_it(), folder.records("")), (false, games));
}
