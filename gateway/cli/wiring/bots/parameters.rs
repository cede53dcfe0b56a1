//! How a user gives a bot values: in the place of `{NAME}` in its command, or after it as `,NAME=1`.

use std::path::Path;

use agon_proto::parameters::{Parameters, check_name, placeholder};
use agon_runtime::text::unknown;

use super::{BotArg, Kind};
use crate::ui::failure::{Failure, Result};

/// The bots whose commands, if they have any, are on another machine.
const SERVED: [&str; 5] = ["gateway", "bundle", "dial-in", "grpc", "grpcs"];

/// Whether a bot's command is out of the user's sight, in a folder, an archive or a server.
fn hides_command(what: &str, directory: &Path) -> bool {
    let scheme = what.trim().split_once(':').map_or("", |(scheme, _)| scheme);
    let (prefix, path) = agon_bots::split_protocol(what);
    let is_packed = || directory.join(path).is_dir() || agon_bundle::is_archive(path);
    SERVED.iter().any(|it| it.eq_ignore_ascii_case(scheme))
        || !is_engine(prefix) && !path.is_empty() && is_packed()
}

fn is_engine(prefix: &str) -> bool {
    ["uci:", "gtp:"].contains(&prefix)
}

/// Takes the values off such a bot. An engine and a built-in bot read their own.
pub fn split<'a>(what: &'a str, directory: &Path) -> (&'a str, Parameters) {
    let (mut rest, mut parameters) = (what, Parameters::new());
    while !directory.join(rest).exists()
        && let Some((before, last)) = rest.rsplit_once(',')
        && let Some((name, value)) = last.split_once('=')
        && let Ok(value) = value.trim().parse()
    {
        parameters.entry(name.trim().into()).or_insert(value);
        rest = before;
    }
    if hides_command(rest, directory) { (rest, parameters) } else { (what, Parameters::new()) }
}

/// The bot with each of these values in its place, or else after it.
pub fn with_values<'a>(what: &str, values: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    values.into_iter().fold(what.into(), |what, (name, value)| match placeholder(name) {
        place if what.contains(&place) => what.replace(&place, value),
        _ => format!("{what},{name}={value}"),
    })
}

/// The names that have a place in a bot's command.
pub fn places(what: &str) -> impl Iterator<Item = &str> {
    // `${NAME}` is a shell's.
    let starts = what.match_indices('{').filter(|(at, _)| !what[..*at].ends_with('$'));
    let names = starts.filter_map(|(at, _)| Some(what[at + 1..].split_once('}')?.0));
    names.filter(|name| check_name(name).is_ok())
}

/// Refuses a bot that has a place for some other name, or no way to be given one of these.
pub fn check_places(bot: &BotArg, names: &[&str]) -> Result<()> {
    if let Some(other) = places(&bot.what).find(|place| !names.contains(place)) {
        return Err(Failure::usage(unknown("parameter", other, names)).at(&bot.what));
    }
    let takes_any = matches!(bot.served()?, Some(Kind::Served(_)))
        || is_engine(agon_bots::split_protocol(&bot.what).0)
        || hides_command(split(&bot.what, &bot.directory).0, &bot.directory);
    match names.iter().map(|name| placeholder(name)).find(|place| !bot.what.contains(place)) {
        Some(place) if !takes_any => Err(Failure::usage(format!(
            "the bot's command has no {place}: put that where the value goes, as in \"{} {place}\"",
            bot.what
        ))),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bot_whose_command_is_out_of_sight_has_its_values_taken_off() {
        let split = |what| split(what, Path::new("/"));
        let values = Parameters::from([("a".into(), 1.0), ("Skill Level".into(), -0.5)]);
        for bot in ["grpc://127.0.0.1:9", "bundle:ada", "lines:tmp/", "ada.zip"] {
            let what = with_values(bot, [("a", "1"), ("Skill Level", "-0.5")]);
            assert_eq!(super::split(&what, Path::new("/")), (bot, values.clone()));
        }
        for what in ["builtin:best,nodes=5", "uci:tmp,Hash=16", "bot.py --with a=1,b=2", "tmp,a=b"]
        {
            assert_eq!(split(what), (what, Parameters::new()));
        }
    }
}
