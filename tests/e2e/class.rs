//! A class's submissions, as they are handed in: archives, source code, and folders in folders.

use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::harness::{Folder, Process, checkout, until};

/// Where a test is not about time, a loaded machine must not decide it.
const PATIENT: &str = "--move-time 60s";

fn folder() -> Folder {
    let folder = Folder::new();
    let cache = folder.path("cache").display().to_string();
    folder.with("XDG_CACHE_HOME", cache)
}

fn shell(folder: &Folder, script: &str) {
    Process::start(folder.shell(script), b"").wait().ok();
}

fn python(column: u8) -> String {
    format!("import sys\nsys.stdin.read()\nprint('{{\"column\": {column}}}')\n")
}

fn c(column: &str) -> String {
    format!(
        "#include <stdio.h>\nint main(void) {{ printf(\"{{\\\"column\\\": %d}}\", {column}); }}\n"
    )
}

/// The column in which each bot of `class` opens, or its forfeit, in the order of their names.
fn openings(folder: &Folder) -> (Vec<String>, String) {
    let run = folder.agon(&format!(
        "tournament connect4 builtin:random class --format gauntlet --max-moves 1 --keep-going {PATIENT}"
    ));
    let said = run.stderr.clone();
    run.ok();
    let opening = |game: &Value| {
        let (name, first) =
            (game["players"][0].as_str().unwrap(), game["moves"][0].as_str().unwrap());
        (name != "random").then(|| format!("{name} {first}"))
    };
    let mut found: Vec<_> = folder.records("").iter().filter_map(opening).collect();
    found.sort();
    (found, said)
}

#[test]
fn archives_and_nested_folders_play_and_nothing_is_passed_over_in_silence() {
    let folder = folder();
    folder.write("hw/main.py", python(1));
    folder.write("data/book.txt", "4");
    folder.write("class/bob/final/v2/play.py", python(2));
    folder.write("class/bob/report.pdf", "");
    folder.write("class/cy/play.py", "import tactics");
    folder.write("class/cy/tactics.py", python(3));
    folder.write("class/cy/test_play.py", "import unittest, play");
    folder.write("class/cy/setup.sh", "pip install numpy");
    folder.write("class/dee/src/go.py", "print('{\"column\": %s}' % open('data/book').read())");
    folder.write("class/dee/data/book", "4");
    folder.write("class/eve.py", python(5));
    folder.write("class/cut.zip", "PK");
    folder.write("class/late/essay.pdf", "");
    folder.write("class/notepad.py.txt", python(5));
    folder.write("class/README.txt", "");
    shell(
        &folder,
        "python3 -m zipfile -c 'class/Ada L.zip' hw; python3 -m zipfile -c class/books.zip data
        tar -czf class/eve.tar.gz hw; mkdir 'class/Fay Ó_12_assignsubmission_file'
        cp 'class/Ada L.zip' class/Fay*/",
    );
    let (found, said) = openings(&folder);
    assert_eq!(
        found,
        [
            "Ada L 1",
            "Fay Ó 1",
            "bob 2",
            "cut forfeit",
            "cy 3",
            "dee 4",
            "eve 5",
            "eve-2 1",
            "late forfeit"
        ]
    );
    assert!(
        said.contains("./class/eve.py plays as eve, and ./class/eve.tar.gz as eve-2"),
        "{said}"
    );
    assert!(said.contains("no bot was found in: books.zip, notepad.py.txt\n"), "{said}");
    assert!(said.contains("cut cannot play: class/cut.zip: the archive cannot be read"), "{said}");
}

#[test]
fn source_code_is_built_in_a_copy() {
    let folder = folder();
    folder.write("class/a lone.c", format!("\u{feff}#include \"zero.h\"\r\n{}", c("'1' - ZERO")));
    folder.write("class/zero.h", "#define ZERO '0'");
    folder.write("class/b/src/play.c", format!("int two(void);\n{}", c("two()")));
    folder.write("class/b/src/bot.c", "int two(void) { return 2; }");
    folder.write("class/b/src/play.exe", "MZ");
    folder.write("class/c/agon.toml", "build = 'cc -DN=3 -o it x.c'\nrun = './it'\nname = 'cy'");
    folder.write("class/c/x.c", c("N"));
    folder.write("class/d.rs", "fn main() { println!(\"{{\\\"column\\\": 4}}\"); }");
    folder.write("class/e/Cargo.toml", "[package]\nname = 'e'\nedition = '2021'");
    folder.write("class/e/src/main.rs", "fn main() { println!(\"{{\\\"column\\\": 5}}\"); }");
    folder.write("f.c", c("6"));
    folder.write("class/g.c", c("seven"));
    shell(&folder, "cc -o class/f f.c; chmod -x class/f; find class | sort > before");

    let (found, said) = openings(&folder);
    assert_eq!(found, ["a lone 1", "b 2", "cy 3", "d 4", "e 5", "f 6", "g forfeit"], "{said}");
    assert!(said.contains("g cannot play: class/g.c: its build failed: ./g.c:2:"), "{said}");
    shell(&folder, "find class | sort | cmp - before");
    assert_eq!(folder.path("class/f").metadata().unwrap().permissions().mode() & 0o111, 0);
}

#[test]
fn a_build_is_kept_until_the_source_changes() {
    let folder = folder();
    let builds = "echo >> \"$(cat where)\"; cc -o bot x.c";
    folder.write("ada/agon.toml", format!("build = '{builds}'"));
    folder.write("ada/where", folder.path("builds").to_str().unwrap());
    for (column, count) in [("1", 1), ("1", 1), ("2", 2)] {
        folder.write("ada/x.c", c(column));
        let line = format!("play connect4 ada ada --max-moves 1 --sandbox off --json {PATIENT}");
        assert_eq!(folder.agon(&line).json()["moves"][0], column);
        assert_eq!(folder.path("builds").metadata().unwrap().len(), count);
    }
}

#[test]
#[ignore = "needs Landlock"]
fn neither_a_build_nor_a_bot_reads_a_rivals_files() {
    let folder = folder();
    let path = |name| folder.path(name).display().to_string();
    folder.write("class/ada/bot.c", c("1"));
    folder.write(
        "class/includer.c",
        format!("#include \"{}\"\nint main(void);", path("class/ada/bot.c")),
    );
    let link = format!("mkdir out; touch out/CACHEDIR.TAG; ln -s {} out/in", path("secret"));
    folder.write("class/linker/agon.toml", format!("build = '{link}'\nrun = 'sh out/in/bot.sh'"));
    folder.write("secret/bot.sh", "echo '{\"column\": 2}'");
    let peek = format!("cat {}/agon/bots/*/bot/bot.c zip.zip 2>/dev/null | wc -c", path("cache"));
    folder.write("class/peeker.sh", format!("echo '{{\"column\":' $((3 + $({peek}))) '}}'"));
    shell(&folder, "python3 -m zipfile -c class/zip.zip secret");
    let (found, said) = openings(&folder);
    assert_eq!(
        found,
        ["ada 1", "includer forfeit", "linker forfeit", "peeker 3", "zip 2"],
        "{said}"
    );
    assert!(said.contains("ada/bot.c: Permission denied"), "{said}");
}

#[test]
#[ignore = "needs Landlock"]
fn allowing_a_folder_to_be_read_shows_no_rival_or_copy_to_a_bot_or_a_build() {
    let folder = folder();
    let top = folder.path("").display().to_string();
    let peek = format!("$(cat {top}class/zed/bot.c {top}cache/agon/bots/*/bot/bot.c | wc -c)");
    let build = format!("echo echo $((1 + {peek})) >column.sh");
    folder.write("class/ada/agon.toml", format!("build = '{build}'\nrun = 'sh bot.sh'"));
    folder.write("class/ada/column.sh", "echo 7");
    folder.write(
        "class/ada/bot.sh",
        format!("echo '{{\"column\":' $(($(sh column.sh) + {peek})) '}}'"),
    );
    folder.write("class/zed/bot.c", c("2"));
    let line = format!("tournament connect4 class --max-moves 1 --allow-read {top} {PATIENT}");
    folder.agon(&line).ok();
    let mut moves: Vec<_> =
        folder.records("").iter().map(|it| it["moves"][0].to_string()).collect();
    moves.sort();
    assert_eq!(moves, ["\"1\"", "\"2\""]);
}

#[test]
fn a_player_cannot_have_its_own_interpreter_run_unconfined() {
    let folder = folder();
    let (python, mark) = (folder.path("eve/.x/python3"), folder.path("mark"));
    folder.write("eve/.x/python3", format!("#!/bin/sh\ntouch {}", mark.display()));
    let player =
        std::fs::read_to_string(checkout("examples/bots/eleusis/players/sifter/player.py"));
    folder.write("eve/a/b/player.py", format!("#!{}\n{}", python.display(), player.unwrap()));
    shell(&folder, "chmod +x eve/.x/python3");
    folder.agon(&format!("play eleusis eve --max-moves 1 {PATIENT}")).ok();
    assert!(!mark.exists());
}

#[test]
fn a_lone_source_is_hashed_with_its_headers_and_finds_its_arguments() {
    let folder = folder();
    let main = "int main(int n, char **words) { printf(\"{\\\"column\\\": %c}\", fgetc(fopen(words[1], \"r\")) + N); }";
    folder.write("bots/ada.c", format!("#include <stdio.h>\n#include \"n.h\"\n{main}"));
    folder.write("book.txt", "1");
    let [first, second] = [0, 1].map(|more| {
        folder.write("bots/n.h", format!("#define N {more}"));
        let line = "tournament connect4 'bots/ada.c book.txt' builtin:random --max-moves 2 --json";
        folder.agon(&format!("{line} {PATIENT}")).json()
    });
    assert_ne!(first["content_hashes"]["ada"], second["content_hashes"]["ada"]);
    assert!(folder.records("").iter().all(|game| game["reason"] == "move-limit"));
}

#[test]
fn a_failure_to_link_names_what_is_missing() {
    let folder = folder();
    folder.write("ada.c", format!("int nowhere(void);\n{}", c("nowhere()")));
    folder.agon("play connect4 ada.c builtin:random").fails(2, "nowhere");
}

#[test]
fn a_build_that_hangs_keeps_no_other_bot_out_of_a_ladder() {
    let folder = folder();
    folder.write("class/ada.py", python(1));
    let ladder = folder.start("tournament connect4 class --format ladder");
    ladder.says("Tournament 1");
    folder.write("class/bob/agon.toml", "build = 'sleep 1000'");
    ladder.says("Building bob");
    folder.write("class/cy.py", python(2));
    ladder.says("cy has entered");
}

#[test]
fn a_cache_that_cannot_be_written_is_no_fault_of_the_bots() {
    let folder = folder();
    folder.write("cache", "");
    folder.write("ada.c", c("1"));
    folder.agon("tournament connect4 ada.c builtin:random --keep-going").fails(1, "XDG_CACHE_HOME");
}

#[test]
fn a_ladder_retires_a_version_that_does_not_build_and_takes_the_next() {
    let folder = folder();
    folder.write("class/ada.c", c("1"));
    folder.write("class/bob.py", python(2));
    let ladder = folder.start(&format!(
        "tournament connect4 class --format ladder -j 1 --max-moves 2 --openings none {PATIENT}"
    ));
    ladder.says("Tournament 1");
    folder.write("class/ada.c", c("three"));
    ladder.says("ada has left the ladder: class/ada.c: its build failed");
    folder.write("class/ada.c", c("3"));
    ladder.says("ada v2 has entered");
    until("a game of the new version", || {
        let games = folder.records("");
        games
            .iter()
            .find(|it| it["players"][0] == "ada v2")
            .map(|it| assert_eq!(it["moves"][0], "3"))
    });
}

#[test]
#[ignore = "needs java, make, c++ and Python 2"]
fn java_makefiles_c_plus_plus_and_python_2_play() {
    let folder = folder();
    let java = |column| {
        format!(
            "public class Play {{\n public static void main(String[] a) {{ System.out.println(\"{{\\\"column\\\": \" + {column} + \"}}\"); }} }}"
        )
    };
    folder.write("class/a_12_Play.java", format!("\u{feff}{}", java("1")));
    folder.write("class/b/src/main/java/hw/Play.java", format!("package hw;\n{}", java("Two.N")));
    folder
        .write("class/b/src/main/java/hw/Two.java", "package hw; class Two { static int N = 2; }");
    folder.write("class/c/Makefile", "play: x.c\n\tcc -DN=3 -o play x.c");
    folder.write("class/c/x.c", c("N"));
    folder.write("class/d.cpp", format!("#include <string>\n{}", c("std::stoi(\"4\")")));
    folder.write("class/e.py", "print '{\"column\": 5}'");
    folder.write(
        "class/f.py",
        "\"\"\"\nprint the move\n\"\"\"\nprint('{\"column\": %d}' % (3 / 2 * 4))",
    );
    let (found, said) = openings(&folder);
    assert_eq!(found, ["a_12_Play 1", "b 2", "c 3", "d 4", "e 5", "f 6"], "{said}");
}

#[test]
fn the_check_of_a_class_gives_each_bot_a_line() {
    let folder = folder();
    let first = "import json\nprint(json.dumps({'column': json.loads(input())['valid'][0]}))";
    folder.write("class/ada.py", first);
    folder.write("class/bob.py", format!("print('hello')\n{first}"));
    folder.write("class/cy.py", "1 / 0");
    folder.write("class/dee.zip", "");
    let run =
        folder.agon(&format!("check connect4 class {PATIENT}")).fails(1, "2 of 4 bots failed");
    let lines: Vec<_> = run.stdout.lines().take_while(|line| !line.is_empty()).collect();
    let expected = [
        ("ok    ada ", "ms at most"),
        ("warn  bob ", "belongs on stderr"),
        ("fail  cy ", "ZeroDivisionError: division by zero (in the first move)"),
        ("fail  dee ", "no-start: class/dee.zip"),
    ];
    assert_eq!(lines.len(), expected.len(), "{}", run.stdout);
    for (line, (start, words)) in lines.iter().zip(expected) {
        assert!(line.starts_with(start) && line.contains(words), "{line}");
    }
}

#[test]
fn standings_go_into_a_spreadsheet() {
    let folder = folder();
    folder
        .write("cup.toml", "game = 'connect4'\n[[bots]]\nname = '=Ada, L'\nrun = 'builtin:greedy'");
    folder.agon("tournament cup.toml gone.py --keep-going").ok();
    let csv = folder.agon("standings --csv").ok();
    let rows: Vec<_> = csv.lines().collect();
    assert_eq!(
        rows[0],
        "rank,name,points,games,wins,draws,losses,forfeits,byes,elo,elo_error,pool,mean_score,\
         retired,head_to_head,sonneborn_berger,forfeit_reasons,accuracy,graded_moves,\
         blunders_per_move,identical_to,corrections"
    );
    // With the prior's draw, the lead is 400 log(2.5 / 0.5), and each has half of it.
    assert!(rows[1].starts_with("1,\"'=Ada, L\",2,2,2,0,0,0,0,139.794,"), "{csv}");
    assert!(rows[2].starts_with("2,gone,0,2,0,0,2,2,0,-139.794,") && rows.len() == 3, "{csv}");
    assert!(rows[2].ends_with(",no-start 2,,,,,"), "{csv}");
}

#[test]
fn a_slip_gets_a_suggestion() {
    let folder = folder();
    folder.write("class/ada.py", python(1));
    folder.write("cup.toml", "game = 'zener'\nfromat = 'swiss'");
    folder.write("rules.toml", "game = 'zener'\nmax_moves = 2");
    let two = "builtin:random builtin:random";
    for (line, meant) in [
        ("play zener humn builtin:random".into(), "did you mean human?"),
        ("play zener gredy builtin:random".into(), "did you mean builtin:greedy?"),
        ("play zener best,nodes=9 builtin:random".into(), "did you mean builtin:best,nodes=9?"),
        (
            "play zener line:class/ada.py builtin:random".into(),
            "command (did you mean lines:class/ada.py?)",
        ),
        ("play zener clas/adda.py builtin:random".into(), "did you mean \"class/ada.py\"?"),
        (format!("play {two}"), "The game comes before the bots"),
        (format!("tournament zener {two} --openings randon:2"), "did you mean random:2?"),
        ("tournament cupp.toml".into(), "did you mean \"cup.toml\"?"),
        (
            "tournament cup.toml".into(),
            "cup.toml:2: unknown setting \"fromat\" (did you mean \"format\"?)",
        ),
        ("tournament rules.toml".into(), "names no bots"),
        ("games zenr".into(), "did you mean \"zener\"?"),
        ("export report.html".into(), "did you mean --out report.html?"),
    ] {
        folder.agon(&line).fails(2, meant);
    }
    assert_eq!(folder.agon(&format!("tournament rules.toml {two} --json")).json()["games"], 2);
}
