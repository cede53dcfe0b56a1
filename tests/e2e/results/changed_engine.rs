//! A built-in bot whose engine has changed is a changed bot.

use rustix::process::Signal;

use super::sql;
use crate::harness::{Folder, Process, until};

#[test]
fn a_resume_by_an_engine_that_plays_differently_gets_a_notice_and_by_the_same_none() {
    let folder = Folder::new();
    let standings = || folder.agon("standings --db old.db --json").json();
    let stop_after_a_game = |running: Process| {
        running.says("Tournament 1");
        let before = standings()["games"].as_u64();
        until("a game", || (standings()["games"].as_u64() > before).then_some(()));
        running.signal(Signal::INT);
        running.wait().stderr
    };
    let bots = "zener a=builtin:best,nodes=20 b=builtin:best,nodes=40 --max-moves 10";
    stop_after_a_game(
        folder.start(&format!("tournament {bots} --rounds 1000000 -j 1 --db old.db")),
    );
    let said = stop_after_a_game(folder.start("resume -j 1 --db old.db"));
    assert!(!said.contains("changed"), "{said}");

    // The store is made to say that another engine played for the first of them.
    let hash = standings()["content_hashes"]["a"].as_str().unwrap().to_owned();
    let other = "f".repeat(hash.len());
    let replaced = format!("CAST(replace(entrant, '{hash}', '{other}') AS BLOB)");
    sql(&folder, "old.db", &format!("UPDATE entrants SET entrant = {replaced} WHERE number = 0"));
    let said = stop_after_a_game(folder.start("resume -j 1 --db old.db"));
    assert!(said.contains("a has changed since") && !said.contains("b has changed"), "{said}");
    assert!(standings()["notices"].to_string().contains("a changed after"));
}
