//! What a bot's author works with: its own values, tuning, sweeps, training data and blunders.

mod positions;
mod sweeps;
mod tuning;
mod values;

use crate::harness::Folder;

/// A `lines:` bot for Connect Four that always names the column of its first argument, and gives all
/// of its arguments as the value `given`.
const ECHO: &str = r#"#!/bin/sh
while read -r request; do echo "{\"column\": $1, \"given\": \"$*\"}"; done
"#;

fn with_echo(folder: Folder) -> Folder {
    folder.write("echo.sh", ECHO);
    folder
}
