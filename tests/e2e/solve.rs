//! `agon solve` for Connect Four and Zener.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::json;

use crate::harness::Folder;

#[test]
fn each_line_gets_its_score_and_a_bad_one_is_named() {
    let input =
        "\u{feff}226744515337 99 remark\r\n\r\n4448\r\n3,3,4,4\r\n# a comment\r\nx(\r\n4343434";
    let run = Folder::new().agon_with_input("solve connect4 --threads 2", input);
    let run = run.fails(2, "stdin:3: move 4: cannot play \"8\"");
    assert!(run.stderr.contains("stdin:6:"), "{}", run.stderr);
    assert_eq!(run.stdout, "226744515337 7\n3,3,4,4 18\n4343434 -18\n");
}

/// Writes each text to a `solve` whose stdin stays open, and reads one answer after each.
fn answers_in_turn(line: &str, texts: &[&str]) -> Vec<String> {
    let folder = Folder::new();
    let mut command = folder.command(line);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut stdin, stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let (sender, answers) = mpsc::channel();
    std::thread::spawn(move || BufReader::new(stdout).lines().try_for_each(|it| sender.send(it)));
    let ask = |text: &&str| {
        stdin.write_all(text.as_bytes()).ok()?;
        answers.recv_timeout(Duration::from_secs(60)).ok()?.ok()
    };
    let answers = texts.iter().map_while(ask).collect();
    child.kill().unwrap();
    child.wait().unwrap();
    answers
}

#[test]
fn an_answer_waits_neither_for_more_input_nor_for_the_next_search() {
    let answers = answers_in_turn("solve connect4", &["4\n", "3344\r\n# more\n\n33", "445\n"]);
    assert_eq!(answers, ["4 -1", "3344 18", "33445 -18"]);
    // Nobody has solved the empty board of this size.
    let endless = "solve connect4 -o width=11 -o height=10 --threads 1";
    assert_eq!(answers_in_turn(endless, &["1,2,1,2,1,2\nstart\n"]), ["1,2,1,2,1,2 52"]);
}

#[test]
fn many_answers_keep_their_order_among_the_errors_and_a_remote_solver_gives_the_same() {
    let folder = Folder::new();
    let (_server, address) = folder.serve("solver");
    let (lines, rows) = ("3344\n226744515337\n33445\n", "3344 18\n226744515337 7\n33445 -18\n");
    for (flags, count) in [(String::new(), 3000), (format!("--solver {address}"), 3)] {
        folder.write("positions", format!("{}8\n{lines}", lines.repeat(count)));
        let output = folder.shell(&format!("agon solve connect4 {flags} <positions 2>&1")).output();
        let output = String::from_utf8(output.unwrap().stdout).unwrap();
        let (error, after) =
            output.strip_prefix(&rows.repeat(count)).unwrap().split_once('\n').unwrap();
        assert!(error.starts_with(&format!("error: stdin:{}: ", 3 * count + 1)), "{error}");
        assert!(after.starts_with(rows), "{after}");
    }
}

#[test]
fn a_wrong_game_or_option_is_refused_once_and_not_for_each_line() {
    for (line, cause) in
        [("solve conect4", "did you mean"), ("solve connect4 -o width=0", "from 1 to 64")]
    {
        let run = Folder::new().agon_with_input(line, "44\n45\n").fails(2, cause);
        assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
    }
}

#[test]
fn a_person_is_told_who_wins_in_words() {
    let folder = Folder::new();
    let told = folder.agon("solve connect4 33445 --line").ok();
    assert!(
        told.starts_with("33445 -18\nfirst player wins in 2 moves\nbest line, second player"),
        "{told}"
    );
    assert_eq!(folder.agon("solve connect4 4343434").ok(), "4343434 -18\nfirst player has won\n");
    let small = folder.agon("solve connect4 start -o width=6 -o height=4 --weak").ok();
    assert!(small.starts_with("start -1\nsecond player wins\n"), "{small}");
}

#[test]
fn each_move_is_scored_in_text_and_in_json() {
    let folder = Folder::new();
    let row = folder.agon_with_input("solve connect4 --each-move --weak --no-book", "33445\n").ok();
    assert_eq!(row, "33445 -1 1=-1 2=-1 3=-1 4=-1 5=-1 6=-1 7=-1\n");
    let solved = folder.agon("solve connect4 152637 -o height=1 --each-move --json").json();
    let details = json!({"move": "4", "score": 1, "proven": true, "line": ["4"], "moves_left": 1});
    assert_eq!(
        (&solved["best"], &solved["score"], &solved["moves"]),
        (&json!("4"), &json!(1), &json!([details]))
    );
}

#[test]
fn a_score_that_is_not_proven_is_marked() {
    let folder = Folder::new();
    for position in
        ["zener circle-n", "connect4 start -o width=9 -o height=8", "connect4 10 -o width=20"]
    {
        let told = folder.agon(&format!("solve {position} --time 50ms")).ok();
        assert!(told.contains("?\nnot proven") && told.contains("\nbest "), "{told}");
    }
}

#[test]
fn a_position_may_be_the_request_that_a_bot_is_sent() {
    let row = |y: i32, circle: i32| {
        let place = |x, y| json!({"x": x, "y": y, "height": 1});
        json!({"circle": place(0, circle), "plus": place(1, y), "wave": place(2, y),
               "square": place(3, y), "star": place(4, y)})
    };
    let mut request = json!({
        "board": {"white": row(1, 6), "black": row(3, 3)}, "player": "black",
        "valid": {"circle": [], "plus": [{"x": 0, "y": 3}, {"x": 2, "y": 3}, {"x": 1, "y": 2},
                  {"x": 1, "y": 4}], "wave": [], "square": [], "star": []},
        "responding": true, "prev": "plus",
    });
    let folder = Folder::new();
    let told = folder.agon(&format!("solve zener '{request}'")).ok();
    assert!(told.starts_with("request -996\nwhite wins in 4 moves\nbest line, black"), "{told}");
    let rows = folder.agon_with_input("solve zener --weak", format!("{request:#}\n{request}")).ok();
    assert_eq!(rows.matches("request -1 line=plus-n,").count(), 2, "{rows}");
    let solved = folder.agon_with_input("solve zener --json", request.to_string()).json();
    assert_eq!((&solved["score"], &solved["proven"]), (&json!(-996), &json!(true)));

    request["board"]["white"]["star"]["height"] = 2.into();
    folder.agon(&format!("solve zener '{request}'")).fails(2, "must count up from 1");
    folder.agon("solve zener '{}'").fails(2, "not a request for zener");
}
