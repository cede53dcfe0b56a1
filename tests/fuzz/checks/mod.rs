//! What must hold of each parser, whatever it is given. Each module's `check` panics where it does
//! not, and says whether the input was accepted.

pub mod answer;
pub mod board;
pub mod bundle;
pub mod checkpoint;
pub mod engine;
pub mod game;
pub mod imports;
pub mod notation;
pub mod opening;
pub mod parameters;
pub mod picture;
pub mod request;
pub mod results;
pub mod roster;
pub mod rule;
mod service;
pub mod state;
pub mod submission;
pub mod tournament;
pub mod voerbak;

// Parsers that no library exports are compiled from their own files.

#[allow(dead_code)]
#[path = "../../../gateway/bots/src/dialect/mod.rs"]
pub(crate) mod dialect;

#[allow(dead_code, unused_imports)]
#[path = "../../../gateway/bots/src/talk/mod.rs"]
mod talk;

#[allow(dead_code)]
#[path = "../../../gateway/bots/src/game"]
mod game_program {
    pub mod description;
    pub mod protocol;
}

#[allow(dead_code)]
#[path = "../../../gateway/bots/src/manifest/imports"]
mod source {
    pub mod language;
    pub mod outline;
    pub mod statements;
    pub mod tokens;
}

#[allow(dead_code)]
#[path = "../../../gateway/bots/src/manifest/formats/mod.rs"]
mod formats;

#[allow(dead_code)]
#[path = "../../../gateway/cli"]
mod cli {
    #[path = "commands/tournament/sweep_values.rs"]
    pub mod sweep_values;
    #[path = "commands/tournament/file/mod.rs"]
    pub mod tournament_file;
    pub mod voerbak {
        pub mod flags;
        pub mod game;
        pub mod input;
    }
}

// They look for these at the root of the crate.
pub(crate) use cli::voerbak::{flags, input};

/// voerbak's remarks are not wanted here.
pub(crate) fn note(_: std::fmt::Arguments) {}

/// What comes before the first `mark`, and what comes after it.
fn cut(input: &[u8], mark: u8) -> (&[u8], &[u8]) {
    let mut parts = input.splitn(2, |byte| *byte == mark);
    (parts.next().unwrap_or_default(), parts.next().unwrap_or_default())
}
