//! `agon tune`.

use rustix::process::Signal;
use serde_json::{Value, json};

use super::with_echo;
use crate::arena::Arena;
use crate::harness::{Folder, Process, until};
use crate::web::http::page;

/// Stacks its own edge column, but wastes `--waste` moves first. The first to four wins.
const RACER: &str = r#"#!/bin/sh
left=$2
while read -r request; do
    case $request in *'"player": 1'*) own=1 near=3;; *) own=7 near=5;; esac
    if [ $left -gt 0 ]; then own=$((near - left % 2)) left=$((left - 1)); fi
    echo "{\"column\": $own, \"given\": \"$2 $3\"}"
done
"#;
const RUN: &str = "tune connect4 'lines:racer.sh --waste {waste} --idle={idle}' --params racer.params \
    --openings none --move-time 1m --rounds 11 --batch 3 --seed 5";

fn with_racer(folder: Folder) -> Folder {
    folder.write("racer.sh", RACER);
    folder.write("racer.params", "waste, int, 3, 0, 3, 1, 0.2\r\nidle, float, 0.5, -1, 1\r\n");
    folder
}

#[test]
fn a_run_learns_and_ends_alike_at_any_jobs_and_after_kills() {
    let calm = with_racer(Folder::new());
    let expected = calm.agon(&format!("{RUN} -j 1 --json")).json();
    assert_eq!((&expected["games"], &expected["pairs"]), (&json!(22), &json!(11)));
    assert_eq!(expected["parameters"]["waste"], 0);
    assert_ne!(expected["parameters"]["idle"], 0.5);

    let stormy = with_racer(Folder::new());
    let mut process = stormy.start(&format!("{RUN} -j 4"));
    process.says("Tournament 1");
    let games = || stormy.agon("standings --json").json()["games"].as_u64().unwrap();
    for least in [1, 7, 13] {
        until("more games", || (games() >= least).then_some(()));
        process.signal(Signal::KILL);
        drop(process);
        process = stormy.start("resume -j 3 --json");
    }
    assert_eq!(process.wait().json(), expected);
    assert_eq!(stormy.records(""), calm.records(""));
}

#[test]
fn each_side_plays_with_the_values_of_its_record_and_the_printed_test_runs() {
    let folder = with_racer(Folder::new());
    let printed = folder.agon(RUN).ok();
    let records = folder.records("");
    for position in folder.agon("export --format positions").json_lines() {
        let record = records.iter().find(|record| record["id"] == position["id"]).unwrap();
        let own = &record["parameters"][position["seat"].as_u64().unwrap() as usize];
        assert_eq!(position["values"]["given"], format!("{} --idle={}", own["waste"], own["idle"]));
    }
    assert_eq!(records[0]["parameters"][0], records[1]["parameters"][1]);

    let command = printed.lines().last().unwrap();
    assert!(command.contains("'start=lines:racer.sh --waste 3 --idle=0.5'"), "{command}");
    let test = Process::start(folder.shell(&format!("{command} --rounds 1 --json")), b"");
    assert_eq!(test.wait().json()["pentanomial"], json!([0, 0, 0, 0, 1]));
    folder.agon("disqualify 1 racer+").fails(2, "is a tuning run");

    let (_server, site) = crate::web::serve(&folder, "");
    let overview = page(&format!("{site}/tournaments/1"));
    assert!(overview.contains("Values after 11 pairs"), "{overview}");
    let lines = overview.split("<polyline class=\"series-0\" points=\"").skip(1);
    let points = lines.map(|line| line.split('"').next().unwrap().split_whitespace().count());
    assert_eq!(points.collect::<Vec<_>>(), [5, 5], "the start and four batches");
}

#[test]
#[ignore = "needs Landlock"]
fn a_leagues_referees_reach_the_same_values_from_one_upload() {
    let expected = with_racer(Folder::new()).agon(&format!("{RUN} --json")).json();
    let arena = Arena::new("league");
    let _referees = [arena.referee("-j 1"), arena.referee("-j 2")];
    arena.admin.write("racer.sh", RACER);
    arena.admin.write("racer.params", "waste, int, 3, 0, 3, 1, 0.2\nidle, float, 0.5, -1, 1");
    let result = arena.admin.agon(&format!("{RUN} --json")).json();
    assert_eq!(result["parameters"], expected["parameters"]);
    assert_eq!(result["content_hashes"]["racer+"], result["content_hashes"]["racer-"]);

    let rival = arena.user("rival", "entrant");
    for command in ["standings 1", "standings 1 --json", "export 1", "list --json"] {
        assert!(!rival.agon(command).ok().contains("waste"), "{command}");
    }
    assert!(arena.admin.agon("export 1").ok().contains("waste"));

    let command = result["confirm"].as_str().unwrap().strip_prefix("agon ").unwrap();
    let test = arena.admin.agon(&format!("{command} --rounds 1 --json")).json();
    assert_eq!(test["pentanomial"], json!([0, 0, 0, 0, 1]), "{command}");
}

#[test]
fn a_folders_own_command_takes_values_too() {
    let folder = Folder::new();
    folder.write("ada/echo.sh", super::ECHO);
    folder.write("ada/agon.toml", "run = 'lines:./echo.sh {column}'");
    let record = folder.agon("play connect4 ada,column=2 ada/,column=5 --json").json();
    assert_eq!(record["players"], json!(["ada column=2", "ada column=5"]));
    assert_eq!(record["moves"], json!(["2", "5", "2", "5", "2", "5", "2"]));

    folder.write("p", "colum, int, 2, 1, 7");
    folder.agon("tune connect4 ada --params p").fails(1, "no {colum} for the parameter");
    assert_eq!(folder.records(""), Vec::<Value>::new());
}

#[test]
fn a_run_that_could_learn_nothing_is_refused_or_paused() {
    let folder = with_echo(Folder::new());
    folder.write("p", "column, int, 20, 10, 30");
    let tune = |bot: &str| folder.agon(&format!("tune connect4 '{bot}' --params p --batch 4"));
    tune("lines:echo.sh 1").fails(2, "has no {column}");
    tune("lines:echo.sh {colum}").fails(2, "did you mean");
    tune("builtin:random").fails(2, "takes no parameters");
    tune("lines:echo.sh {column}").fails(1, "forfeits every game");
    assert_eq!(folder.records("").len(), 16);
    assert!(folder.agon("standings").ok().contains("No value has moved"));
    folder
        .agon("tune connect4 'lines:echo.sh {column}' --params p --rounds 2")
        .fails(1, "forfeits");
}
