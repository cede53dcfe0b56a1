//! Tells the scripts that train or try out a bot from the bot.

use std::collections::HashSet;
use std::path::PathBuf;

use super::classifier::Classifier;
use super::folder::is_main;
use super::paths::{extension, file_name, stem};
use super::script::Kind;
use super::{imports, source};

/// The first words of their usual names.
const NAMES: &str = "analyse analyze arena bench benchmark demo eval evaluate gui match plot referee run selfplay \
    simulate simulation test tests tournament train training tune visualise visualize";

/// Those among `programs` that do not play, beside one that does, and that name that one or are
/// called as helpers are. A `run.*` that names it once starts it, and counts only if `launchers_too`.
pub fn among(programs: &[PathBuf], launchers_too: bool) -> HashSet<PathBuf> {
    let classifier = Classifier::default();
    // A shell script counts as playing if it runs anything, since that inherits its input.
    let (players, others): (Vec<_>, Vec<_>) =
        programs.iter().partition(|it| extension(it) != "sh" && classifier.plays(it));
    let names: HashSet<_> = players
        .iter()
        .flat_map(|it| {
            let is_built = source::is_compiled(it) || matches!(Kind::of(it), Ok(Kind::Binary));
            [file_name(it)].into_iter().chain(is_built.then(|| stem(it)))
        })
        .collect();
    let is_helper = |file: &&PathBuf| {
        let (text, name) = (source::read(file), stem(file).to_lowercase());
        let code = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        let words = code
            .flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && !"._-".contains(it)));
        let mentions = words.filter(|it| names.contains(*it)).count();
        let first_word = name.split(['_', '-', ' ']).next().unwrap_or_default();
        match &*name {
            _ if players.is_empty() || is_main(file) => false,
            "run" | "index" if !launchers_too => mentions > 1,
            _ => {
                mentions > 0
                    || NAMES.split_whitespace().any(|it| it == first_word)
                        && !imports::reads_stdin(file)
            }
        }
    };
    others.into_iter().filter(is_helper).cloned().collect()
}
