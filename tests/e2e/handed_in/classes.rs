//! A class's folder as a course's website gives it.

use serde_json::Value;

use super::*;

/// Each student's name and forfeits, in the order of the standings.
fn standings(run: &str) -> Vec<(String, u64)> {
    let standings: Value = serde_json::from_str(run).unwrap();
    let row = |it: &Value| (it["name"].as_str().unwrap().into(), it["forfeits"].as_u64().unwrap());
    standings["standings"].as_array().unwrap().iter().map(row).collect()
}

#[test]
#[ignore = "needs Landlock"]
fn a_flat_download_has_one_entrant_for_each_student() {
    let names: [fn(&str, u32, &str) -> String; 4] = [
        |student, id, file| format!("{student}_1{id}_assignsubmission_file_{file}"),
        |student, id, file| {
            format!(
                "{student}_LATE_1234{id}_{}_{}",
                99990 + file.len(),
                file.replace(".py", "-1.py")
            )
        },
        |student, id, file| format!("Project 1_{student}_attempt_2026-01-31-23-59-0{id}_{file}"),
        |student, id, file| format!("1234{id}-56789 - {student} - Jan 31, 2026 1159 PM - {file}"),
    ];
    for name in names {
        let folder = folder();
        let write = |student, id, file, text: &str| {
            folder.write(&format!("class/{}", name(student, id, file)), text)
        };
        write("ada", 1, "bot.py", FIRST);
        for (student, id) in [("bob", 2), ("cy", 3)] {
            write(
                student,
                id,
                "play.py",
                &format!(
                    "import board\nassert board.OWNER == open('owner').read() == '{student}'\n{FIRST}"
                ),
            );
            write(student, id, "board.py", &format!("OWNER = '{student}'"));
            write(student, id, "owner", student);
        }
        write("dee", 4, "essay.pdf", "");
        let (_server, url) = folder.serve("--db league.db");
        for place in [String::new(), format!("--server {url}")] {
            let line = format!(
                "tournament connect4 class --max-moves 2 --rounds 1 --json {PATIENT} {place}"
            );
            let mut found = standings(&folder.agon(&line).ok());
            assert_eq!(found.pop(), Some(("dee".into(), 6)));
            found.sort();
            assert_eq!(found, ["ada", "bob", "cy"].map(|it| (it.into(), 0)));
        }
    }
}

#[test]
fn a_student_with_nothing_that_can_run_is_listed_last_with_the_reason() {
    let folder = folder();
    folder.write("class/bob/bot.py", FIRST);
    folder.write("class/cy/bot.py", FIRST);
    folder.write("class/ada/essay.pdf", "");
    folder.write("class/data/openings.txt", "");
    shell(&folder, "mkdir class/abe");
    let run = folder.agon(&format!("tournament connect4 class --max-moves 2 --json {PATIENT}"));
    for reason in [
        "ada cannot play: nothing in it can run: it has only essay.pdf",
        "abe cannot play: nothing in it can run: it is empty",
    ] {
        assert!(run.stderr.contains(reason), "{}", run.stderr);
    }
    let marks = folder.agon("standings --csv").ok();
    assert!(
        marks.lines().any(|it| it.contains(",ada,") && it.contains("only essay.pdf")),
        "{marks}"
    );
    assert!(
        folder.agon("standings").stderr.contains("abe forfeits every game: nothing in it can run")
    );
    let mut last = standings(&run.ok()).split_off(2);
    last.sort();
    assert_eq!(last, ["abe", "ada"].map(|it| (it.into(), 6)));
}

#[test]
fn no_student_vanishes_and_nothing_of_the_teachers_is_entered() {
    let folder = folder();
    for name in ["bob.py", "cy_minimax.py"] {
        folder.write(&format!("class/{name}"), FIRST);
    }
    let students = [
        "ada/essay.pdf",
        "dee.pdf",
        "dee.docx",
        "20261234.rar",
        "Project 1_eve_attempt_2026-01-31-23-59-59.txt",
        "Fay Wu_12_assignsubmission_onlinetext/onlinetext.html",
    ];
    let teachers = "README.md README.pdf data/notes.pdf endgames/README.md endgames/won.json \
        Project_1_instructions.pdf marks.csv results-2026/table.pdf cy_report.pdf bob.pdf";
    for name in students.into_iter().chain(teachers.split_whitespace()) {
        folder.write(&format!("class/{name}"), "");
    }
    shell(&folder, "mkdir class/abe");
    let line = format!("tournament connect4 class --rounds 1 --max-moves 2 --json {PATIENT}");
    let mut names = Vec::from_iter(standings(&folder.agon(&line).ok()).into_iter().map(|it| it.0));
    names[..2].sort();
    names[2..].sort();
    assert_eq!(names, ["bob", "cy_minimax", "20261234", "Fay Wu", "abe", "ada", "dee", "eve"]);
}
