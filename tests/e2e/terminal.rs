//! The full-screen view of `agon play` and `agon replay`, through a pseudo-terminal.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::harness::{Folder, Process, checkout};
use crate::play::always;

const RIGHT: &str = "\x1b[C";
const UP: &str = "\x1b[A";
const END: &str = "\x1b[F";

#[derive(Debug, Deserialize)]
struct Session {
    screens: Vec<String>,
    written: String,
    last: String,
    status: i32,
    restored: bool,
}

/// Runs `line` on a terminal of `size`. Each step waits for a text, then presses keys or signals.
fn sit(folder: &Folder, size: &str, line: &str, steps: Value) -> Session {
    let script = format!(r#"TERM=xterm exec python3 "$DRIVE" {size} "$STEPS" {line}"#);
    let mut command = folder.shell(&script);
    command.env("DRIVE", checkout("tests/e2e/terminal/drive.py")).env("STEPS", steps.to_string());
    let session: Session =
        serde_json::from_value(Process::start(command, b"").wait().json()).unwrap();
    assert!(session.restored, "the terminal was not given back");
    session
}

/// A folder whose game 1-1 has seven moves, and a log with escapes at each of the first seat's.
fn played() -> Folder {
    let folder = Folder::new();
    folder.write("loud.sh", always(1) + r"printf '\033]0;title\007\033[2Jhmm' >&2");
    folder.write("calm.sh", always(2));
    folder.agon("tournament connect4 loud.sh calm.sh --move-time 1m").ok();
    folder
}

#[test]
fn a_replay_is_stepped_through_with_keys_and_shows_escapes_as_text() {
    let steps = json!([["Move 0 of 7", RIGHT], ["hmm", END], ["wins after 7 moves", "q"]]);
    let session = sit(&played(), "80 24", "agon replay 1-1", steps);
    assert_eq!(session.status, 0);
    assert!(session.screens[1].contains(r"\u{1b}]0;title\u{7}\u{1b}[2Jhmm"), "{session:#?}");
    assert!(!session.written.contains("\x1b]"));
    assert_eq!(session.screens[2].matches("[●]").count(), 4, "{}", session.screens[2]);
}

#[test]
fn a_screen_that_is_far_too_small_is_no_error() {
    let folder = played();
    for size in ["60 1", "60 4"] {
        let session = sit(&folder, size, "agon replay 1-1", json!([["q", "G\tq"]]));
        assert_eq!(session.status, 0, "{}", session.written);
    }
}

#[test]
fn a_dumb_terminal_gets_plain_lines() {
    let session = sit(&played(), "80 24", "env TERM=dumb agon replay 1-1", json!([]));
    assert!(session.last.contains("wins after 7 moves") && !session.written.contains('\x1b'));
}

#[test]
fn a_person_picks_or_types_moves_and_the_result_stays_on_the_screen() {
    let folder = Folder::new();
    folder.write("calm.sh", always(7));
    let steps = json!([
        ["s]>", "9\r"],
        ["(? for help)", format!("{RIGHT}\r")],
        ["Move 2 of 2", UP],
        ["Move 1 of 2", "1\r1\n1\r"],
        ["human (first) wins", "q"]
    ]);
    let line = "agon play connect4 human calm.sh --delay 0s --move-time 2m";
    let session = sit(&folder, "80 24", line, steps);
    assert_eq!(session.status, 0);
    assert!(session.last.contains("[●]") && session.last.contains("wins after 7 moves"));
}

#[test]
fn the_secret_and_the_seed_stay_off_the_screen_until_the_end() {
    let steps = json!([["your hand", "stop\r"], ["rule:True", "True\r"], ["The rule was", "q"]]);
    let line = "agon play eleusis human --seed 424242 -o 'rule=is_royal(current)'";
    let session = sit(&Folder::new(), "80 24", line, steps);
    assert!(session.screens[..2].iter().all(|it| !it.contains("royal") && !it.contains("424242")));
    assert!(session.last.contains("The seed was 424242"), "{}", session.last);
}

#[test]
fn the_terminal_is_given_back_after_ctrl_c_or_a_signal() {
    for ending in [json!("\x03"), json!(1), json!(15)] {
        let steps = json!([["human (white)>", ending]]);
        let session = sit(&Folder::new(), "80 24", "agon play zener human builtin:random", steps);
        assert_eq!(session.status, 1);
        assert!(session.last.contains("the game was abandoned"), "{}", session.last);
    }
}

#[test]
fn all_of_zeners_board_fits_80_by_24() {
    let folder = Folder::new();
    folder.agon("tournament zener builtin:random builtin:random --seed 1").ok();
    let replay =
        sit(&folder, "80 24", "agon replay 1-1", json!([["Move 0", END], ["wins by", "q"]]));
    let play = sit(
        &folder,
        "80 24",
        "agon play zener human builtin:random",
        json!([["human (white)>", "\x03"]]),
    );
    for screen in replay.screens.iter().chain(&play.screens) {
        assert!(["╭", "6 │", "0 │", "╰", "Move "].iter().all(|it| screen.contains(it)), "{screen}");
    }
}

#[test]
fn a_swisss_standings_fit_80_columns() {
    let folder = Folder::new();
    let bots = (0..10)
        .map(|it| format!(" a-rather-long-name-of-a-student-{it}=builtin:random"))
        .collect::<String>();
    folder
        .agon(&format!("tournament connect4{bots} gone.py --keep-going --format swiss --seed 1"))
        .ok();
    let session = sit(&folder, "80 50", "agon standings", json!([]));
    let table = session.written.lines().skip_while(|it| !it.starts_with("Rank")).take(12);
    assert!(table.clone().all(|line| line.trim_end().chars().count() <= 80), "{}", session.written);
    assert!(
        table.count() == 12 && session.written.contains("BH is Buchholz"),
        "{}",
        session.written
    );
}

#[test]
fn a_person_takes_moves_back_even_after_the_end() {
    let folder = Folder::new();
    folder.write("calm.sh", always(7));
    let steps = json!([
        ["(first)>", "1\r5\rundo\r"],
        ["Back to move 3", "1\r1\r2\r"],
        ["calm (second) wins", "u"],
        ["Back to move 7", "1\r"],
        ["human (first) wins", "q"]
    ]);
    let session = sit(&folder, "80 24", "agon play connect4 human calm.sh --delay 0s", steps);
    assert!(session.last.contains("wins after 7 moves"), "{}", session.last);
}
