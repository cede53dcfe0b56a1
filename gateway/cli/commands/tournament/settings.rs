//! How a tournament is to be played: its flags, merged with the settings of its file.
//!
//! A file's keys are the flags' names, and their values are read by the same functions.

use std::path::Path;

use agon_proto::v1::{self, Game, TournamentSpec};
use agon_runtime::text::unknown;
use clap::{Args, ValueEnum};

use super::file::TournamentFile;
use crate::ui::failure::{Failure, Result};
use crate::wiring::args::listen::address;
use crate::wiring::args::matches::{clock, duration, size};
use crate::wiring::args::sandbox::{SandboxMode, existing};
use crate::wiring::args::spec::{OpeningsArg, SpecArgs, openings};
use crate::wiring::jobs::jobs;
use crate::wiring::tournament::host::HostArgs;

#[derive(Debug, Args)]
pub struct Settings {
    /// Who meets whom [default: round-robin]
    #[arg(long, value_name = "F", ignore_case = true)]
    pub format: Option<Format>,

    /// How many openings each pair plays from both sides; in a Swiss, the number of rounds
    /// [default: the game's, 1 or for Eleusis 10; in a Swiss, at least enough to find a winner; in a ladder, no limit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    rounds: Option<u32>,

    /// The seats at each table, in a game that has a choice [default: the game's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub seats: Option<u32>,

    /// In a ladder: rest once each version has had this many games, or fewer where its rank is
    /// clear; 0 never rests [default: 500]
    #[arg(long, value_name = "N")]
    rest_after: Option<u32>,

    /// Enter the versions that are in this ladder or tournament, in the order of their ranks
    #[arg(long, value_name = "ID")]
    pub from: Option<String>,

    /// With --from: only the best N
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub best: Option<u32>,

    #[command(flatten)]
    spec: SpecArgs,

    #[command(flatten)]
    pub host: HostArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Format {
    #[value(alias = "round_robin", alias = "roundrobin", alias = "round robin")]
    RoundRobin,
    Gauntlet,
    Swiss,
    Knockout,
    Ladder,
}

impl Settings {
    /// Takes from `file` whatever no flag has given.
    pub fn default_to(&mut self, file: &TournamentFile) -> Result<()> {
        // Each of these stands in the other's place, so either flag outranks both keys.
        let names_rules = !self.host.stack.rules.rules.is_empty();
        let names_store = self.host.store.db.is_some() || self.host.store.server.is_some();
        // Of a key that is given twice, as of a flag, the last counts.
        for (key, entry) in file.settings.iter().rev() {
            if !(names_store && ["db", "server"].contains(&key.as_str())
                || names_rules && key == "rules")
            {
                let set = self.set_default(key, &entry.value, file.folder());
                set.map_err(|cause| Failure::usage(cause).at(file.place(entry.line)))?;
            }
        }
        let options = file.options.iter().map(|(key, entry)| (key.clone(), entry.value.clone()));
        self.spec.play.options.options.splice(..0, options);
        self.host.stack.programs.private.push(file.path.clone());

        let HostArgs { detach, watch, http, store, .. } = &self.host;
        let conflict = match () {
            () if store.db.is_some() && store.server.is_some() => "give db or server, not both",
            () if *detach && *watch => "give detach or watch, not both",
            () if http.is_some() && !watch => "http needs watch = true",
            () => return Ok(()),
        };
        Err(Failure::usage(conflict).at(file.path.display()))
    }

    fn set_default(&mut self, key: &str, value: &str, folder: &Path) -> Parsed<()> {
        let Self { format, rounds, seats, rest_after, from, best, spec, host } = self;
        let HostArgs { store, stack, .. } = host;
        let (play, programs) = (&mut spec.play, &mut stack.programs);
        let limits_before = play.limits().resolve(&Game::default());

        let path = || folder.join(value).to_string_lossy().into_owned();
        let place = || if value.contains("://") { value.into() } else { path() };
        let setting = Setting { key, value };
        match key {
            "format" => _ = format.get_or_insert(setting.choice()?),
            "rounds" => setting.fill(rounds, positive)?,
            "seats" => setting.fill(seats, positive)?,
            "rest_after" => setting.fill(rest_after, parse)?,
            "from" => setting.fill(from, parse)?,
            "best" => setting.fill(best, positive)?,
            "name" => setting.fill(&mut spec.name, parse)?,
            "openings" => {
                let given = match setting.read(openings)? {
                    OpeningsArg::File(_) => OpeningsArg::File(path()),
                    random => random,
                };
                given.source().map_err(|failure| failure.to_string())?;
                spec.openings.get_or_insert(given);
            }
            "seed" => setting.fill(&mut play.seed, parse)?,
            "move_time" => setting.fill(&mut play.move_time, duration)?,
            "clock" => setting.fill(&mut play.clock, clock)?,
            "max_moves" => setting.fill(&mut play.max_moves, parse)?,
            "repetitions" => setting.fill(&mut play.repetitions, parse)?,
            "memory" => setting.fill(&mut play.memory, size)?,
            "jobs" | "j" => setting.fill(&mut host.jobs.jobs, jobs)?,
            "keep_going" => host.keep_going |= setting.switch()?,
            "detach" => host.detach |= setting.switch()?,
            "watch" => host.watch |= setting.switch()?,
            "http" => setting.fill(&mut host.http, address)?,
            "json" => host.json |= setting.switch()?,
            "db" => setting.fill(&mut store.db, |_| Ok(place().into()))?,
            "server" => setting.fill(&mut store.server, parse)?,
            "rules" => stack.rules.rules.insert(0, setting.read(parse)?),
            "solver" => setting.fill(&mut stack.solver, parse)?,
            "gateway" => setting.fill(&mut stack.gateway, parse)?,
            "sandbox" => _ = programs.sandbox.get_or_insert(SandboxMode::from(setting.switch()?)),
            "allow_read" => programs.allow_read.insert(0, setting.read(|_| existing(&path()))?),
            "allow_write" => programs.allow_write.insert(0, setting.read(|_| existing(&path()))?),
            "no_warm_start" => programs.no_warm_start |= setting.switch()?,
            "fetch_dependencies" => programs.fetch_dependencies |= setting.switch()?,
            "ponder" => programs.ponder |= setting.switch()?,
            _ => return Err(unknown("setting", key, &keys())),
        }
        match play.limits().resolve(&Game::default()) {
            Err(limit) if limits_before.is_ok() => Err(limit.message),
            _ => Ok(()),
        }
    }

    /// What the league is asked for.
    pub fn spec(&self, game: &str) -> Result<TournamentSpec> {
        let format = match self.format {
            None | Some(Format::RoundRobin) => v1::Format::RoundRobin,
            Some(Format::Gauntlet) => v1::Format::Gauntlet,
            Some(Format::Swiss) => v1::Format::Swiss,
            Some(Format::Knockout) => v1::Format::Knockout,
            Some(Format::Ladder) => v1::Format::Ladder,
        };
        let (rounds, seats) = (self.rounds.unwrap_or(0), self.seats.unwrap_or(0));
        Ok(TournamentSpec {
            format: format.into(),
            rounds,
            seats,
            rest_after: self.rest_after,
            ..self.spec.spec(game)?
        })
    }
}

/// A key for each flag, but for `--option`, whose values have a table of their own.
fn keys() -> Vec<String> {
    let command = Settings::augment_args(clap::Command::new("tournament"));
    let flags = command.get_arguments().filter_map(clap::Arg::get_long);
    flags.filter(|flag| *flag != "option").map(|flag| flag.replace('-', "_")).collect()
}

type Parsed<T> = Result<T, String>;

struct Setting<'a> {
    key: &'a str,
    value: &'a str,
}

impl Setting<'_> {
    fn read<T>(&self, parse: impl Fn(&str) -> Parsed<T>) -> Parsed<T> {
        let Self { key, value } = self;
        parse(value).map_err(|cause| format!("{key} cannot be {value:?}: {cause}"))
    }

    /// The value is checked even where a flag outranks it.
    fn fill<T>(&self, flag: &mut Option<T>, parse: impl Fn(&str) -> Parsed<T>) -> Parsed<()> {
        flag.get_or_insert(self.read(parse)?);
        Ok(())
    }

    fn choice<T: ValueEnum>(&self) -> Parsed<T> {
        T::from_str(self.value, true).map_err(|_| {
            let known = T::value_variants().iter().filter_map(T::to_possible_value);
            unknown(
                self.key,
                self.value,
                &known.map(|it| it.get_name().to_owned()).collect::<Vec<_>>(),
            )
        })
    }

    fn switch(&self) -> Parsed<bool> {
        match self.value.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Ok(true),
            "false" | "no" | "off" => Ok(false),
            _ => Err(format!("{} is true or false, not {:?}", self.key, self.value)),
        }
    }
}

fn parse<T: std::str::FromStr<Err: ToString>>(text: &str) -> Parsed<T> {
    text.parse().map_err(|error: T::Err| error.to_string())
}

fn positive(text: &str) -> Parsed<u32> {
    Some(parse(text)?).filter(|count| *count > 0).ok_or_else(|| "give 1 or more".into())
}

#[cfg(test)]
mod tests {
    use clap::FromArgMatches;

    use super::*;

    #[test]
    fn every_flag_is_a_key() {
        let no_flags = Settings::augment_args(clap::Command::new("t")).get_matches_from(["t"]);
        assert!(keys().contains(&"move_time".into()));
        for key in keys() {
            let mut settings = Settings::from_arg_matches(&no_flags).unwrap();
            let refusal = settings.set_default(&key, "1", "".as_ref()).err().unwrap_or_default();
            assert!(!refusal.starts_with("unknown setting"), "{refusal}");
        }
    }
}
