//! Results mean what they say: repeats, forfeits, secret deals, and rules that change.

mod changed_engine;
mod changed_rules;
mod corrections;
mod deals;
mod forfeits;
mod larger_tables;
mod memory;
mod nim;
mod repeats;

use serde_json::Value;

use crate::harness::Folder;

/// The row of `name` in standings or ratings.
fn row<'a>(result: &'a Value, name: &str) -> &'a Value {
    result["standings"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()
}

/// Changes an SQLite store behind Agon's back.
fn sql(folder: &Folder, store: &str, statement: &str) {
    let script = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
    let mut python = std::process::Command::new("python3");
    assert!(
        python
            .args(["-c", script])
            .arg(folder.path(store))
            .arg(statement)
            .status()
            .unwrap()
            .success()
    );
}

/// Makes a store's tournaments as 0.1.0 left them, with no fingerprint. That is their game's last field.
fn forget_fingerprints(folder: &Folder, store: &str) {
    sql(folder, store, "UPDATE tournaments SET game = substr(game, 1, instr(game, x'8a01') - 1)");
}

/// Checks that `agon rate` makes the latest tournament's standings of each kind of export.
fn assert_exports_rate_alike(folder: &Folder) {
    let standings = folder.agon("standings --json").json();
    for file in ["games.jsonl", "games.csv", "games.pgn"] {
        folder.agon(&format!("export --out {file}")).ok();
        let rated = folder.agon(&format!("rate {file} --json")).json();
        for ours in standings["standings"].as_array().unwrap() {
            let theirs = row(&rated, ours["name"].as_str().unwrap());
            for key in ["elo", "elo_error", "wins", "draws", "losses"] {
                assert_eq!(theirs[key], ours[key], "{key} of {} from {file}", ours["name"]);
            }
        }
    }
}
