//! `agon tournament --sweep`, and the names of one program's variants.

use serde_json::Value;

use super::with_echo;
use crate::harness::Folder;

fn names(result: &Value) -> Vec<&str> {
    result["content_hashes"].as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn a_baseline_meets_each_combination_under_the_name_of_its_values() {
    let folder = with_echo(Folder::new());
    let line = "tournament connect4 'base=lines:echo.sh 7' 'lines:echo.sh {column} --as={word}'";
    let result = folder.agon(&format!("{line} --sweep column=1..2 --sweep word=a,b --json")).json();
    assert_eq!((result["format"].as_str(), result["games"].as_u64()), (Some("gauntlet"), Some(8)));
    assert_eq!(names(&result)[..3], ["base", "echo column=1 word=a", "echo column=1 word=b"]);
    let lines = folder.agon("export --format positions --bot 'echo column=2 word=a'").json_lines();
    assert!(!lines.is_empty() && lines.iter().all(|it| it["values"]["given"] == "2 --as=a"));

    folder.agon(&format!("{line} --sweep column=1,2")).fails(2, "word");
    folder
        .agon(&format!("{line} --sweep 'column=1;id' --sweep word=a"))
        .fails(2, "letters, digits");
}

#[test]
fn two_swept_variants_of_one_program_keep_their_arguments_in_their_names() {
    let bots = "'lines:echo.sh {column} --depth 1' 'lines:echo.sh {column} --depth 2'";
    let line = format!("tournament connect4 {bots} --sweep column=1 --max-moves 2 --json");
    let result = with_echo(Folder::new()).agon(&line).json();
    assert_eq!(names(&result), ["echo --depth 1 column=1", "echo --depth 2 column=1"]);
}

#[test]
fn with_no_place_a_value_is_the_last_bots_setting() {
    let line = "tournament connect4 builtin:best --sweep nodes=1,20 --max-moves 2 --json";
    let result = Folder::new().agon(line).json();
    assert_eq!(result["format"], "round-robin");
    assert_eq!(names(&result), ["best nodes=1", "best nodes=20"]);
}

#[test]
fn one_program_with_different_arguments_is_named_by_those() {
    let bots = "'lines:echo.sh 1 --depth 2' 'lines:echo.sh 1 --depth 3' 'lines:echo.sh 1'";
    let result =
        with_echo(Folder::new()).agon(&format!("tournament connect4 {bots} --json")).json();
    assert_eq!(names(&result), ["echo --depth 2", "echo --depth 3", "echo"]);
}
