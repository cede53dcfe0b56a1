//! `agon export --format positions`, and from its blunders to `agon check`.

use serde_json::{Value, json};

use crate::harness::Folder;
use crate::play::always;

#[test]
fn each_chosen_move_has_a_line_with_the_request_that_its_bot_got() {
    let folder = Folder::new();
    let answer = "print(json.dumps({'column': request['valid'][0], 'saw': request}))";
    folder.write("ada.py", format!("import json, sys\nrequest = json.load(sys.stdin)\n{answer}"));
    folder.write("out.sh", always(9));
    folder.write("openings", "4 4 4");
    let flags = "--openings openings --move-time 1m --format gauntlet --seed 1";
    folder.agon(&format!("tournament connect4 ada.py builtin:greedy out.sh {flags}")).ok();

    let lines = folder.agon("export --format positions").json_lines();
    for record in folder.records("") {
        let own = lines.iter().filter(|line| line["id"] == record["id"]);
        let moves = record["moves"].as_array().unwrap()[3..].iter().filter(|it| *it != "forfeit");
        assert!(own.clone().map(|line| &line["move"]).eq(moves), "{record}");
        for line in own {
            let seat = line["seat"].as_u64().unwrap() as usize;
            assert_eq!(line["result"], record["scores"][seat]);
            assert_eq!(
                (&line["player"], &line["analysis"]),
                (&record["players"][seat], &Value::Null)
            );
        }
    }
    let adas = folder.agon("export --format positions --bot ada").json_lines();
    assert!(adas.len() > 2 && adas.iter().all(|line| line["request"] == line["values"]["saw"]));
}

#[test]
fn a_new_version_is_tried_where_the_old_one_blundered() {
    let folder = Folder::new();
    // On this board the second seat has a draw, as long as it blocks.
    for column in [1, 2, 3, 9] {
        folder.write(&format!("c{column}.sh"), always(column));
    }
    folder.write("openings", "1 2 1 2 1");
    let board = "-o width=4 -o height=4 --openings openings --move-time 1m";
    folder.agon(&format!("tournament connect4 old=c3.sh c1.sh {board}")).ok();
    folder.agon("export --blunders").fails(2, "agon analyze 1");
    folder.agon("analyze").ok();
    folder.agon("export --blunders --bot old --out blunders.jsonl").ok();
    let blunders = folder.agon("export 1-2 --blunders --bot old").json_lines();
    assert_eq!((blunders.len(), &blunders[0]["analysis"]["better"]), (1, &json!("1")));

    folder.write("one.jsonl", format!("\u{feff}{0}\r\n\r\n{0}\r\n", blunders[0]));
    let check = |bot: &str| folder.agon(&format!("check connect4 {bot} --positions one.jsonl"));
    assert!(check("c1.sh").ok().contains("avoids a blunder in 1 of 1 position."));
    for (bot, said) in
        [("c3.sh", "3?? again"), ("c2.sh", "2?? in place of 3??"), ("c9.sh", "illegal-move")]
    {
        let run = check(bot).fails(1, "1 of 1 bot failed");
        assert!(run.stdout.contains(said), "{run:?}");
    }
    folder.agon("check zener c1.sh --positions blunders.jsonl").fails(2, "of connect4, not zener");
    folder.agon("check connect4 c1.sh --positions openings").fails(2, "openings:1: this is not");
}
