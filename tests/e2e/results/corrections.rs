//! Late entries, disqualifications and reruns, during a tournament and after it.

use std::collections::BTreeMap;
use std::time::Duration;

use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustix::process::Signal;
use serde_json::{Value, json};

use super::{assert_exports_rate_alike, row};
use crate::arena::Arena;
use crate::harness::{Folder, until};
use crate::web::{http, serve};

const GAME: &str = "connect4 -o width=4 -o height=4 --seed 5 --move-time 1m";

/// Writes a deterministic bot, and gives it as a command line names it.
fn bot(folder: &Folder, name: &str, stride: u32) -> String {
    let script = format!(
        "import json, sys\nfor turn, line in enumerate(sys.stdin):\n    valid = json.loads(line)['valid']\n    \
         print(json.dumps({{'column': valid[({stride} >> turn) % len(valid)]}}), flush=True)\n"
    );
    folder.write(&format!("{name}{stride}/bot.py"), script);
    format!("{name}=lines:{name}{stride}/bot.py")
}

/// All that the standings say of the results, whatever the order of entry.
fn table(standings: &Value) -> Value {
    let rows = standings["standings"].as_array().unwrap().iter();
    let rows: BTreeMap<_, _> = rows.map(|row| (row["name"].as_str().unwrap(), row)).collect();
    json!([rows, standings["crosstable"], standings["games"], standings["state"]])
}

#[test]
fn any_order_of_corrections_and_kills_leaves_the_table_of_the_right_field_played_once() {
    let cases = std::env::var("CASES").map_or(3, |cases| cases.parse().unwrap());
    for case in 0..cases {
        let (folder, mut rng) = (Folder::new(), ChaCha8Rng::seed_from_u64(case));
        // Each bot's stride, and whether it is in.
        let mut field: BTreeMap<_, _> =
            (0..3).map(|it| (format!("b{it}x"), (rng.random_range(0..999), true))).collect();
        let line = |field: &BTreeMap<String, (u32, bool)>| {
            let bots =
                field.iter().filter(|(_, it)| it.1).map(|(name, it)| bot(&folder, name, it.0));
            format!("tournament {GAME} {} --rounds 2", bots.collect::<Vec<_>>().join(" "))
        };
        let mut running = vec![folder.start(&line(&field))];
        running[0].says("Tournament 1");
        for step in 1..=6 {
            let (name, (_, is_in)) = field.clone().into_iter().choose(&mut rng).unwrap();
            let (stride, active) =
                (rng.random_range(0..999), field.values().filter(|it| it.1).count());
            let command = match rng.random_range(0..3) {
                _ if !is_in => {
                    field.get_mut(&name).unwrap().1 = true;
                    format!("disqualify 1 {name} --undo")
                }
                0 if active > 2 => {
                    field.get_mut(&name).unwrap().1 = false;
                    format!("disqualify 1 {name}")
                }
                1 => {
                    field.insert(name.clone(), (stride, true));
                    format!("rerun 1 {}", bot(&folder, &name, stride))
                }
                _ => {
                    let name = format!("b{}x", field.len());
                    field.insert(name.clone(), (stride, true));
                    format!("enter 1 {}", bot(&folder, &name, stride))
                }
            };
            // A correction that is killed is made whole or not at all, and is then given again.
            let made = || {
                folder.agon("standings 1 --json").json()["corrections"].as_array().unwrap().len()
            };
            if rng.random_ratio(1, 3) {
                let _killed = folder.start(&command);
                std::thread::sleep(Duration::from_millis(rng.random_range(0..150)));
            }
            if made() < step {
                let correcting = folder.start(&command);
                correcting.speaks_or_ends();
                until("the correction", || (made() == step).then_some(()));
                running.push(correcting);
            }
            std::thread::sleep(Duration::from_millis(rng.random_range(0..400)));
            if rng.random() {
                running.clear();
                running.extend(rng.random::<bool>().then(|| folder.start("resume 1")));
            }
        }
        drop(running);
        let corrected = folder.agon("resume 1 --json").json();
        assert_exports_rate_alike(&folder);
        let once = folder.agon(&format!("{} --json", line(&field))).json();
        assert_eq!(table(&corrected), table(&once), "case {case}");
    }
}

#[test]
fn only_the_needed_games_are_played_and_the_exports_say_what_changed() {
    let folder = Folder::new().with("USER", "teacher");
    let bots = ["ada", "bob", "eve"].map(|name| bot(&folder, name, name.as_bytes()[0].into()));
    folder.agon(&format!("tournament {GAME} {}", bots.join(" "))).ok();
    folder.agon("withdraw 1 eve").fails(2, "agon disqualify 1 eve");
    let counts = |command: &str| {
        let standings = folder.agon(&format!("{command} --json")).json();
        assert_eq!(standings["state"], "finished");
        (standings["games"].as_u64().unwrap(), folder.records("").len())
    };
    assert_eq!(counts(&format!("enter 1 {}", bot(&folder, "zoe", 7))), (12, 12));
    assert_eq!(counts("disqualify 1 eve --reason '=copied'"), (6, 12));
    assert_eq!(counts(&format!("rerun 1 {}", bot(&folder, "ada", 3))), (6, 16));
    assert_eq!(counts("disqualify 1 eve --undo"), (12, 18));
    assert_eq!(counts("rerun 1 bob"), (12, 24));

    let said = folder.agon("standings").stderr;
    assert!(
        said.contains("eve was disqualified by teacher on 20") && said.contains(": =copied."),
        "{said}"
    );
    assert_eq!(folder.records("").iter().filter(|it| it["set_aside"] == true).count(), 12);
    for format in ["jsonl", "csv", "pgn", "html"] {
        let export = folder.agon(&format!("export --format {format}")).ok();
        assert!(export.contains("zoe was entered late by teacher on"), "{format}");
    }
    folder
        .agon(&format!("enter 1 {}", bot(&folder, "zoe", 8)))
        .fails(2, "already has a bot named zoe");
    folder.agon("rerun 1 adda").fails(2, "ada");
    folder.agon("disqualify 1 nobody").fails(2, "nobody");
}

#[test]
fn a_command_that_is_playing_takes_up_a_late_program() {
    let folder = Folder::new();
    let bots = [bot(&folder, "ada", 1), bot(&folder, "bob", 2)].join(" ");
    let playing =
        folder.start(&format!("tournament {GAME} {bots} --format swiss --rounds 100000 -j 1"));
    playing.says("Tournament 1");
    folder.agon(&format!("enter 1 {}", bot(&folder, "zoe", 3))).ok();
    let standings = until("the late bot's games", || {
        Some(folder.agon("standings --json").json()).filter(|it| row(it, "zoe")["games"] != 0)
    });
    assert_eq!(row(&standings, "zoe")["forfeits"], 0);
    playing.signal(Signal::INT);
    playing.wait().fails(1, "was stopped");
}

#[test]
fn each_other_format_is_corrected_as_the_manual_says() {
    let folder = Folder::new();
    let start = |flags: &str| {
        let bots = "a=builtin:greedy b=builtin:random c=builtin:random d=builtin:random";
        folder.agon(&format!("tournament {GAME} {bots} --json {flags}")).json()
    };
    let swiss = start("--format swiss --rounds 3");
    folder.agon("enter 1 e=builtin:random").fails(2, "no round left");
    let without = folder.agon("disqualify 1 a --json").json();
    assert_eq!([&without["games"], &row(&without, "b")["byes"]], [6, 1]);
    assert_eq!(table(&folder.agon("disqualify 1 a --undo --json").json()), table(&swiss));
    assert_eq!(folder.agon("rerun 1 b --json").json()["set_aside_games"], 6);

    let cup = start("--format knockout");
    folder.agon("enter 2 e=builtin:random").fails(2, "draw is made");
    let name = |standings: &Value, place: usize| {
        standings["standings"][place]["name"].as_str().unwrap().to_owned()
    };
    let after = folder.agon(&format!("disqualify 2 {} --json", name(&cup, 0))).json();
    assert_eq!(name(&after, 0), name(&cup, 1));
    assert_eq!(folder.agon("rerun 2 d=builtin:best,nodes=2000 --json").json()["state"], "finished");

    start("--format ladder --rounds 3");
    folder.agon("disqualify 3 c").ok();
    assert_eq!(folder.agon("standings 3 --json").json()["standings"].as_array().unwrap().len(), 3);
    folder.agon("rerun 3 a").fails(2, "next version");

    start("--format gauntlet");
    folder.agon("disqualify 4 a").fails(2, "no games without a");
    folder.agon(&format!("sprt {GAME} builtin:greedy builtin:random --rounds 1")).ok();
    folder.agon("rerun 5 greedy").fails(2, "is an SPRT");
}

#[test]
fn a_league_records_the_admins_name_and_one_that_was_ended_stays_so() {
    let arena = Arena::new("");
    let (admin, line) = (
        arena.user("grace", "admin"),
        format!("tournament {GAME} a=builtin:random b=builtin:random c=builtin:random"),
    );
    admin.agon(&line).ok();
    arena.user("ada", "entrant").agon("disqualify 1 a").fails(2, "admin");
    let standings = admin.agon("enter 1 d=builtin:greedy --json").json();
    assert_eq!(
        (&standings["games"], &standings["corrections"][0]["author"]),
        (&json!(12), &json!("grace"))
    );

    admin.agon(&format!("{line} --rounds 100000 --detach")).ok();
    admin.agon("finish 2").ok();
    admin.agon("rerun 2 a").fails(2, "ended for good");
    assert_eq!(admin.agon("disqualify 2 a --json").json()["state"], "finished");
}

#[test]
fn the_pages_correct_a_tournament_and_list_what_was_set_aside() {
    let folder = Folder::new();
    let (server, site) = serve(&folder, "");
    let folder = folder.with("AGON_SERVER", server.address(0));
    folder
        .agon(&format!("tournament {GAME} a=builtin:random b=builtin:random c=builtin:random"))
        .ok();
    let url = format!("{site}/tournaments/1/corrections");
    for form in [
        "action=enter&bot=d%3Dbuiltin:greedy",
        "action=rerun&name=b",
        "action=disqualify&name=a&reason=%3Cb%3Ecopied",
    ] {
        assert_eq!(http::post(&url, &[], form).status, 303, "{form}");
    }
    let standings = folder.agon("resume 1 --json").json();
    assert_eq!(standings["games"], 6);
    let refused = http::post(&url, &[], "action=rerun&name=a");
    assert!(refused.status >= 400 && refused.text().contains("undo that first"));
    let page = http::page(&url);
    assert!(
        page.contains("a was disqualified")
            && page.contains("copied")
            && !page.contains("<b>copied")
    );
    let listed = http::page(&format!("{site}/tournaments/1/games?result=set-aside"));
    assert!(listed.contains(&format!("data-total>{} games", standings["set_aside_games"])));
}

#[test]
fn a_correction_stops_at_another_bot_that_has_changed_or_gone() {
    let folder = Folder::new();
    let bot = |column: u32| {
        format!(
            "import json, sys\nprint(json.dumps({{'column': json.load(sys.stdin)['valid'][-{column}]}}))"
        )
    };
    ["ada", "bob", "zoe"].iter().for_each(|name| folder.write(&format!("{name}.py"), bot(0)));
    folder.write("eve.c", "int main( {");
    folder.agon("tournament connect4 ada.py bob.py eve.c --keep-going").ok();
    ["ada", "bob"].iter().for_each(|name| folder.write(&format!("{name}.py"), bot(1)));
    folder.agon("rerun 1 ada").fails(2, "bob has changed too");
    assert!(!folder.agon("rerun 1 ada bob").ok().contains("mix two versions"));

    std::fs::remove_file(folder.path("bob.py")).unwrap();
    folder.agon("enter 1 zoe.py").fails(2, "bob cannot play");
}

#[test]
fn a_league_that_has_shown_its_deals_takes_no_new_bot_for_them() {
    let folder = Folder::new();
    let (_league, url) = folder.serve("-j 1");
    let folder = folder.with("AGON_SERVER", url);
    folder
        .agon("tournament eleusis a=builtin:random b=builtin:random --rounds 1 --max-moves 4")
        .ok();
    for line in ["enter 1 c=builtin:random", "rerun 1 a=builtin:greedy"] {
        folder.agon(line).fails(2, "has shown everyone its deals");
    }
}
