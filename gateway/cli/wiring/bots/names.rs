//! Gives every bot a name of its own.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use agon_proto::parameters;
use agon_proto::v1::player::Source;

use super::{Bot, Kind, placed};
use crate::ui::failure::{Failure, Result};
use crate::ui::terminal::warn;

/// Longer arguments would make a poor name.
const MAX_ARGUMENT_BYTES: usize = 40;

/// The name that a bot has by default, and the one that it takes where that clashes.
fn candidates(kind: &Kind) -> (String, Option<String>) {
    match kind {
        Kind::Human => ("human".into(), None),
        Kind::Served(
            Source::Builtin(name)
            | Source::Gateway(name)
            | Source::Bundle(name)
            | Source::DialIn(name),
        ) => (name.clone(), None),
        Kind::Served(Source::Address(address)) => {
            (address.rsplit("://").next().unwrap_or(address).into(), None)
        }
        Kind::Program(_, Ok(program)) => (program.name(), Some(program.folder_name())),
        Kind::Program(local, Err(_)) => {
            let path = Path::new(&local.directory).join(agon_bots::split_protocol(&local.run).1);
            let name = Some(agon_bots::default_name(&path)).filter(|name| !name.is_empty());
            (name.unwrap_or_else(|| "bot".into()), None)
        }
    }
}

/// The name that a bot has where nothing clashes with it.
pub fn default_name(kind: &Kind) -> String {
    candidates(kind).0
}

/// Names the bots that the user has not named.
pub fn name_all(bots: &mut [Bot]) -> Result<()> {
    let mut taken = HashSet::new();
    for bot in bots.iter().filter(|bot| !bot.name.is_empty()) {
        if !taken.insert(bot.name.clone()) {
            let failure = Failure::usage(format!("two bots are named {:?}: rename one", bot.name));
            return Err(placed(failure, bot.place.as_deref()));
        }
    }
    let mut unnamed: Vec<_> = bots.iter_mut().filter(|bot| bot.name.is_empty()).collect();
    let candidates: Vec<_> = unnamed.iter().map(|bot| candidates(&bot.kind)).collect();
    let mut folders = HashMap::<_, HashSet<_>>::new();
    for (stem, folder) in &candidates {
        folders.entry(stem).or_default().extend(folder);
    }
    let mut namesakes = HashMap::<_, Vec<_>>::new();
    for (bot, candidate) in unnamed.iter().zip(&candidates) {
        namesakes.entry(candidate).or_default().push(words(bot));
    }
    let mut holders = HashMap::new();
    for (bot, candidate @ (stem, folder)) in unnamed.iter_mut().zip(&candidates) {
        let folder = folder.as_ref().filter(|folder| folders[stem].len() > 1 && !folder.is_empty());
        let usual = folder.unwrap_or(stem);
        if let Some(arguments) = own_arguments(stem, &words(bot), &namesakes[candidate]) {
            bot.name = unique(&format!("{usual} {arguments}"), &mut taken);
            continue;
        }
        bot.name = unique(usual, &mut taken);
        // Whoever hands out the standings must know which is whose.
        if let Kind::Program(local, _) = &bot.kind {
            let (name, first) =
                holders.entry(usual).or_insert((bot.name.clone(), local.run.clone()));
            if *first != local.run {
                warn(&format!("{first} plays as {name}, and {} as {}", local.run, bot.name));
            }
        }
    }
    Ok(())
}

/// The words of a program's command, and the values that follow it.
fn words(bot: &Bot) -> Vec<String> {
    let run = if let Kind::Program(local, _) = &bot.kind { &*local.run } else { "" };
    let values =
        bot.parameters.iter().map(|(name, value)| format!("{name}={}", parameters::text(*value)));
    let words = run.split([' ', ',']).filter(|word| !word.is_empty());
    words.map(|word| word.trim_end_matches('/').into()).chain(values).collect()
}

/// The arguments that tell one program from the same with others, each with the flag before it.
fn own_arguments(stem: &str, own: &[String], all: &[Vec<String>]) -> Option<String> {
    let differs = |at: usize| at < own.len() && all.iter().any(|it| it.get(at) != own.get(at));
    let is_flag = |at: usize| own[at].starts_with('-') && !own[at].contains('=');
    let program = own.iter().position(|word| word.contains(stem));
    if program.is_some_and(|program| (0..=program).any(differs)) {
        return None;
    }
    let shown = (0..own.len()).filter(|at| differs(*at) || is_flag(*at) && differs(at + 1));
    let arguments = shown.map(|at| own[at].as_str()).collect::<Vec<_>>().join(" ");
    (1..=MAX_ARGUMENT_BYTES).contains(&arguments.len()).then_some(arguments)
}

/// Takes `name`, or else the first of `name-2`, `name-3` and so on that is free.
pub fn unique(name: &str, taken: &mut HashSet<String>) -> String {
    let mut free = name.to_owned();
    let mut number = 1;
    while !taken.insert(free.clone()) {
        number += 1;
        free = format!("{name}-{number}");
    }
    free
}
