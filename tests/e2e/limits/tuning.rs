//! The limits on a tuning run, a sweep and a check of blunders.

use super::{each_holds, padded, ran};
use crate::harness::Folder;

/// Input that is in order goes on to be refused for its game, `nowhere`.
fn is_read(folder: &Folder, line: &str) -> super::Tried {
    ran(folder.agon(line))
        .or_else(|words| if words.contains("nowhere") { Ok(()) } else { Err(words) })
}

#[test]
fn a_tuning_run_holds_to_its_limits() {
    let folder = Folder::new();
    let read = |text: String| {
        folder.write("p", text);
        is_read(&folder, "tune nowhere gateway:ada --params p")
    };
    folder.write("one.sh", r#"echo '{"column": 1}'"#);
    each_holds(&[
        ("Parameters of a bot", "parameters", &|n| {
            read((0..n).map(|it| format!("p{it}, int, 1, 0, 2\n")).collect())
        }),
        ("A parameter's name", "name a parameter", &|n| read("p".repeat(n) + ", int, 1, 0, 2")),
        ("A parameter, either side of 0", "within", &|n| read(format!("p, int, 1, -{n}, 2"))),
        ("A file of parameters", "larger", &|n| read(padded("p, int, 1, 0, 2", n))),
        ("Pairs in a batch", "a batch", &|n| {
            folder.write("p", "p, int, 1, 0, 2");
            let line = "tune connect4 'one.sh {p}' --params p --rounds 1 --max-moves 2";
            ran(folder.agon(&format!("{line} --batch {n}")))
        }),
    ]);
}

#[test]
fn a_sweep_and_a_check_of_blunders_hold_to_their_limits() {
    let folder = Folder::new();
    let sweep =
        |values| is_read(&folder, &format!("tournament nowhere gateway:ada --sweep {values}"));
    let blunder = |number| {
        let graded = r#""analysis": {"loss": 1, "evaluation": 0, "proven": true, "nodes": 1}"#;
        let setup = format!(
            r#""game": "nowhere", "seats": 2, "options": {{}}, "seed": "0", "moves": ["{number}"]"#
        );
        format!("{{\"id\": \"1-1\", \"move\": \"1\", {graded}, \"setup\": {{{setup}}}}}\n")
    };
    each_holds(&[
        ("A sweep's combinations", "a sweep", &|n| sweep(format!("p=1..{n}"))),
        ("A sweep's value", "a value", &|n| sweep(format!("p={}", "x".repeat(n)))),
        ("Positions in a check", "positions", &|n| {
            folder.write("b", (0..n).map(blunder).collect::<String>());
            is_read(&folder, "check connect4 builtin:random --positions b")
        }),
    ]);
}
