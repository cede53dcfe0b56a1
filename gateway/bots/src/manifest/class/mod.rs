//! Finds the bots in a class's folder, and keeps each one's files from the others.

mod entrants;
pub(crate) mod flat;
mod submissions;
mod unfit;

pub use self::entrants::Entrants;
pub use self::submissions::{
    bots_beside_main, expand, expand_folder, passed_over, taken_for_modules, without_program,
};
