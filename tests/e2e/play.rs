//! `agon play`, `perft`, `bot` and `games`.

use serde_json::json;

use crate::harness::{Folder, checkout};

/// Plays the first valid move, as the example in the original's manual does.
pub const FIRST_VALID: &str = r#"
import json, sys
moves = json.load(sys.stdin)["valid"]
shape = next(shape for shape in moves if moves[shape])
print("thinking of", shape, file=sys.stderr)
print(json.dumps({"shape": shape, **moves[shape][0]}))
"#;

/// A Connect Four bot that always names `column`.
pub fn always(column: u32) -> String {
    format!("#!/bin/sh\necho '{{\"column\": {column}}}'\n")
}

#[test]
fn a_bot_that_plays_the_first_valid_move_draws_with_itself_by_repetition() {
    let folder = Folder::new();
    folder.write("first.py", FIRST_VALID);
    let run = folder.agon("play zener first.py first.py --seed 7 --json");
    assert!(run.stderr.contains("thinking of circle"), "{}", run.stderr);
    let record = run.json();
    assert_eq!(record["reason"], "repetition");
    assert_eq!(record["scores"], json!([0.5, 0.5]));
    assert_eq!(record["players"], json!(["first", "first-2"]));
    assert_eq!(
        (&record["seed"], &record["options"]),
        (&json!("7"), &json!({"rules": "published"}))
    );

    let limited =
        folder.agon("play zener first.py first.py --repetitions 0 --max-moves 30 --json").json();
    assert_eq!(limited["reason"], "move-limit");
    assert_eq!(limited["moves"].as_array().unwrap().len(), 30);
}

#[test]
fn the_same_seed_gives_the_same_game_and_another_seed_another() {
    let folder = Folder::new();
    let play = |seed| {
        folder
            .agon(&format!("play zener builtin:random builtin:random --seed {seed} --json"))
            .json()
    };
    assert_eq!(play(1), play(1));
    assert_ne!(play(1)["moves"], play(2)["moves"]);
}

#[test]
fn a_forfeit_is_a_result_with_its_evidence() {
    let folder = Folder::new();
    folder.write("one.sh", always(1));
    let record = folder.agon("play connect4 a=one.sh b=one.sh --json").json();
    assert_eq!(record["moves"], json!(["1", "1", "1", "1", "1", "1", "forfeit"]));
    assert_eq!((&record["scores"], &record["reason"]), (&json!([0, 1]), &json!("illegal-move")));
    let forfeit = &record["forfeits"][0];
    assert!(forfeit["message"].as_str().unwrap().ends_with("legal moves are: 2, 3, 4, 5, 6, 7"));
    assert!(forfeit["request"].as_str().unwrap().contains(r#""moves": [1, 1, 1, 1, 1, 1]"#));
    assert_eq!(forfeit["stdout"].as_str().unwrap().trim(), r#"{"column": 1}"#);
}

#[test]
fn a_person_who_mistypes_is_asked_again() {
    let folder = Folder::new();
    folder.write("one.sh", always(1));
    let run =
        folder.agon_with_input("play connect4 human one.sh", "4\r\nbanana\n\n9\n?\n4\n 4 \n4\n");
    assert!(run.stderr.contains("banana") && run.stderr.contains("Type resign"), "{}", run.stderr);
    let shown = run.ok();
    assert!(shown.ends_with("human (first) wins after 7 moves: four.\n"), "{shown}");
    assert!(!shown.contains('\x1b'));
}

#[test]
fn two_people_can_share_the_terminal_and_one_who_leaves_forfeits() {
    let record = Folder::new()
        .agon_with_input("play zener human human --json", "circle-n\nCircle-S\n")
        .json();
    assert_eq!(record["moves"], json!(["circle-n", "circle-s", "forfeit"]));
    assert_eq!((&record["scores"], &record["reason"]), (&json!([1, 0]), &json!("disconnect")));
}

#[test]
fn a_game_can_begin_after_an_opening() {
    let record = Folder::new()
        .agon("play connect4 builtin:greedy builtin:random --opening 414141 --json")
        .json();
    assert_eq!(record["moves"], json!(["4", "1", "4", "1", "4", "1", "4"]));
    assert_eq!(record["opening_moves"], 6);
}

#[test]
fn a_bots_escape_codes_never_reach_the_terminal() {
    let folder = Folder::new();
    folder.write("loud.sh", "printf '\\033[2Jboo' >&2; printf '\\033]0;x\\007'");
    let shown = folder.agon("play connect4 'a\x1bb=loud.sh' builtin:random").ok();
    assert!(shown.contains(r"\u{1b}[2Jboo") && !shown.contains('\x1b'), "{shown}");
}

#[test]
fn wrong_usage_names_its_cause_and_exits_with_2() {
    let folder = Folder::new();
    for (line, cause) in [
        ("play zenre builtin:random builtin:random", r#"did you mean "zener""#),
        ("play zener builtin:random", "2 players, not 1"),
        ("play zener builtin:random builtin:bset", r#"did you mean "best""#),
        ("play zener builtin:random greedy", "did you mean builtin:greedy?"),
        ("play zener builtin:random nowhere.py", "nowhere.py"),
        ("play zener builtin:random gateway:ada", "ada"),
        ("play zener builtin:random grpc://nowhere", "HOST:PORT"),
        ("play zener builtin:random builtin:random -o rule=original", r#"did you mean "rules""#),
        ("play connect4 builtin:random builtin:random -o width=65", "64"),
        ("play connect4 builtin:random builtin:random --opening 1111111", "full"),
        ("play zener builtin:random builtin:random --move-time 5", "needs a unit"),
        ("play zener builtin:random builtin:random --repetitions 1", "2 or more"),
        ("play zener builtin:random builtin:random --max-moves 100001", "at most 100000"),
        ("perft go 1", "unknown game"),
        ("bot zener builtin:best", "request"),
    ] {
        folder.agon(line).fails(2, cause);
    }
}

#[test]
fn perft_counts_the_same_directly_and_through_a_rules_server() {
    let folder = Folder::new();
    let (_server, url) = folder.serve("rules");
    assert_eq!(folder.agon("perft zener 4").ok(), "1062\n");
    assert_eq!(folder.agon(&format!("perft zener 4 --rules {url}")).ok(), "1062\n");
    assert_eq!(folder.agon("perft connect4 3 -o width=5").ok(), "125\n");
}

#[test]
fn any_bot_answers_a_one_shot_request() {
    let folder = Folder::new();
    let request = json!({
        "board": [[1, 1, 1, 0], [2, 2, 2, 0]], "player": 1, "valid": [4],
        "moves": [1, 1, 2, 2, 3, 3], "width": 4, "height": 2,
    });
    let example = checkout("examples/bots/connect4").read_dir().unwrap().flatten();
    let example = example.map(|entry| entry.path()).find(|path| path.is_file()).unwrap();
    for bot in ["builtin:best", "builtin:random", example.to_str().unwrap()] {
        let answer = folder.agon_with_input(&format!("bot connect4 '{bot}'"), request.to_string());
        assert_eq!(answer.json(), json!({"column": 4}), "{bot}");
    }
    folder.write("one.sh", always(1));
    folder.agon_with_input("bot connect4 one.sh", request.to_string()).fails(1, "illegal-move");
}

#[test]
fn the_games_are_listed_with_their_options() {
    let shown = Folder::new().agon("games").ok();
    assert!(shown.contains("-o rules=published") && shown.contains("-o width=7"), "{shown}");
}

#[test]
fn an_options_name_may_be_typed_in_any_case() {
    let line = "play connect4 builtin:best,nodes=99 builtin:greedy -o Width=5 -o HEIGHT=4 --json";
    let record = Folder::new().agon(line).json();
    assert_eq!(record["options"], serde_json::json!({"height": "4", "width": "5"}));
}

#[test]
fn undo_takes_back_a_persons_move_and_the_reply_but_not_the_opening() {
    let folder = Folder::new();
    folder.write("calm.sh", always(7));
    let line = "play connect4 human calm.sh --opening 2,7 --json";
    let run = folder.agon_with_input(line, "undo\n5\n6\nUndo\nundo\nundo\n2\n4\nundo\n2\n2\n");
    assert_eq!(run.stderr.matches("no move to take back").count(), 2, "{run:?}");
    let record = run.json();
    assert_eq!(record["moves"], json!(["2", "7", "2", "7", "2", "7", "2"]));
    assert_eq!(record["opening_moves"], 2);

    let run = folder.agon_with_input("play eleusis human --seed 1", "undo\n");
    assert!(run.stderr.contains("game with secrets"), "{run:?}");
}
