//! From `[NAME=]WHAT`, as a user writes a bot, to an entrant that a referee can reach.

mod names;
pub mod parameters;
mod ready;
mod sharing;

use std::path::{Path, PathBuf};

use agon_bots::{Entrants, Manifest};
use agon_proto::parameters::Parameters;
use agon_proto::v1::player::Source;
use agon_proto::v1::{Entrant, LocalProgram};
use agon_runtime::{Channel, text};

use crate::ui::failure::{Failure, Result};
pub use names::{default_name, name_all, unique};
pub use ready::{PlayedBy, Preflight, check_sandbox, define, one_entrant, prepared};

/// How `--help` explains a BOT.
pub const HELP: &str = "\
A BOT is [NAME=]WHAT, where WHAT is one of:
  bot.py, ada/, \"java -jar bot.jar\"   A program that is started for each move
  ada.zip, bot.c, Bot.java, bot.rs    The same, which Agon unpacks and builds
  lines:./bot                         A program that stays up, and reads a request a line
  agent.py                            A Kaggle agent, which is recognised by its code
  text:bot.cpp                        A program that reads a game's own lines, as at CodinGame
  uci:stockfish,Hash=16, gtp:gnugo    A chess or Go engine, with its settings
  builtin:random, builtin:greedy      The solver's bots
  builtin:best[,think=T][,nodes=N][,threads=N]
  grpc://HOST:PORT                    A PlayerService
  gateway:NAME                        A program that a separate gateway was started with
  bundle:NAME[@2], bundle:DIGEST      A bot that has been uploaded to the league, or a version of it
  dial-in:NAME                        A bot that connects to the league, as with `agon connect`";

/// How the reason begins for a student of a class who has no bot. That stops no event.
const NO_PROGRAM: &str = "nothing in it can run";

/// A bot, or a folder or glob of them, as the user wrote it.
#[derive(Clone, Debug)]
pub struct BotArg {
    pub name: Option<String>,
    pub what: String,
    /// What a path is relative to.
    pub directory: PathBuf,
    /// Where it was written, such as a file's line, for errors.
    pub place: Option<String>,
}

/// One bot.
#[derive(Clone, Debug)]
pub struct Bot {
    /// Empty until it is named.
    pub name: String,
    pub kind: Kind,
    pub place: Option<String>,
    /// The values that follow a bot whose command is out of the user's sight.
    pub parameters: Parameters,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "most bots are programs")]
pub enum Kind {
    /// One that a server stands behind.
    Served(Source),
    /// A program on this machine, or why it cannot be run.
    Program(LocalProgram, std::result::Result<Manifest, String>),
    Human,
}

impl BotArg {
    /// Reads the bots of a command line.
    pub fn from_arguments(arguments: &[String]) -> Result<Vec<Self>> {
        let directory = std::env::current_dir()?;
        Ok(arguments.iter().map(|argument| Self::parse(argument, &directory)).collect())
    }

    pub fn parse(text: &str, directory: &Path) -> Self {
        let is_name = |name: &str| !name.is_empty() && !name.contains([' ', '/', ':', ',']);
        let (name, what) = match text.split_once('=') {
            Some((name, what)) if is_name(name) && !directory.join(text).exists() => {
                (Some(name.into()), what)
            }
            _ => (None, text),
        };
        Self { name, what: what.into(), directory: directory.into(), place: None }
    }

    pub fn local(&self, run: &str) -> LocalProgram {
        LocalProgram { run: run.into(), directory: self.directory.to_string_lossy().into() }
    }

    /// The folder or glob that this is, if it is one of those and not a single bot.
    pub fn collection(&self) -> Option<LocalProgram> {
        let is_many = matches!(self.expand(&self.what), Ok(Some(_)));
        (is_many && matches!(self.served(), Ok(None))).then(|| self.local(&self.what))
    }

    /// The bots in `what`, unless it is one. A name says that a folder of several parts is one, as an
    /// upload or a class's subfolder is.
    fn expand(&self, what: &str) -> Result<Option<Vec<String>>> {
        let runs = agon_bots::expand(what, &self.directory).map_err(Failure::usage)?;
        let is_one = |runs: &Vec<String>| {
            self.name.is_some()
                && runs.len() > 1
                && matches!(agon_bots::expand_folder(what, &self.directory), Ok(Some(_)))
                && Manifest::resolve(what, &self.directory).is_ok()
        };
        Ok(runs.filter(|runs| !is_one(runs)))
    }

    /// Every bot in this, if it is a folder that the user has not named, however few it holds.
    pub fn folder(&self) -> Option<Vec<Self>> {
        let runs = agon_bots::expand_folder(&self.what, &self.directory).ok()??;
        self.name
            .is_none()
            .then(|| runs.into_iter().map(|what| Self { what, ..self.clone() }).collect())
    }

    /// The bots that this stands for.
    pub fn bots(&self) -> Result<Vec<Bot>> {
        let (what, parameters) = parameters::split(&self.what, &self.directory);
        agon_proto::parameters::check(&parameters).map_err(Failure::usage)?;
        let bot = |kind| Bot {
            name: self.name.clone().unwrap_or_default(),
            kind,
            place: self.place.clone(),
            parameters: parameters.clone(),
        };
        let found = || {
            if let Some(kind) = self.served()? {
                return Ok(vec![bot(kind)]);
            }
            let runs = self.expand(what)?.unwrap_or_else(|| vec![what.into()]);
            if let (Some(name), 2..) = (&self.name, runs.len()) {
                return Err(Failure::usage(format!(
                    "{what} is several bots, so it cannot be named {name}"
                )));
            }
            Ok(runs.iter().map(|run| bot(Kind::program(self.local(run)))).collect())
        };
        found().map_err(|failure| placed(failure, self.place.as_deref()))
    }

    /// Refuses a folder that may be a class in which one student's file is called `main.py`. As one
    /// bot, that student would own every other's files.
    fn check_is_one_bot(&self) -> Result<()> {
        if self.name.is_some() || self.served()?.is_some() {
            return Ok(());
        }
        let others = agon_bots::bots_beside_main(&self.what, &self.directory);
        if others.len() < 2 {
            return Ok(());
        }
        let (what, others) = (self.what.trim_end_matches('/'), others.join(", "));
        let failure = Failure::usage(format!(
            "{what} has a main program, and also other bots: {}. To enter each, give \"{what}/*\". \
             To enter the whole folder as one bot, name it: NAME={what}/",
            text::excerpt(&others, 300)
        ));
        Err(placed(failure, self.place.as_deref()))
    }

    /// What this is, unless it is a program.
    fn served(&self) -> Result<Option<Kind>> {
        let what = parameters::split(&self.what, &self.directory).0.trim();
        if what.is_empty() {
            return Err(Failure::usage("a bot is empty: give a path, a command or builtin:NAME"));
        }
        let (scheme, rest) = what.split_once(':').unwrap_or(("", what));
        let source = match scheme.to_ascii_lowercase().as_str() {
            "" if what.eq_ignore_ascii_case("human") => return Ok(Some(Kind::Human)),
            "builtin" => Source::Builtin(rest.into()),
            "gateway" => Source::Gateway(rest.into()),
            "bundle" => Source::Bundle(rest.into()),
            "dial-in" => Source::DialIn(rest.into()),
            "grpc" | "grpcs" => {
                Channel::to_bot(what)?;
                Source::Address(what.into())
            }
            _ => return Ok(None),
        };
        Ok(Some(Kind::Served(source)))
    }
}

impl Bot {
    /// A tournament's entrant, with its files as they are now.
    pub fn of(entrant: &Entrant) -> Option<Self> {
        let kind = match &entrant.program {
            Some(local) => Kind::program(local.clone()),
            None => Kind::Served(entrant.source()?.clone()),
        };
        Some(Self {
            name: entrant.entry_name().into(),
            kind,
            place: None,
            parameters: entrant.player.as_ref()?.parameters.clone(),
        })
    }
}

impl Kind {
    pub fn program(local: LocalProgram) -> Self {
        let program = Manifest::resolve(&local.run, Path::new(&local.directory)).map_err(|cause| {
            match suggestion(&local.run) {
                Some(meant) if cause.to_string().contains("there is no such") => {
                    format!("there is no such file, folder or command (did you mean {meant}?)")
                }
                _ => shortened(&cause.to_string()),
            }
        });
        Self::Program(local, program)
    }
}

/// An error, with the paths in it given from the working folder.
fn shortened(message: &str) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let short = message.strip_prefix(&*here.to_string_lossy()).and_then(|it| it.strip_prefix('/'));
    short.unwrap_or(message).into()
}

/// The bot that is no program, and that someone may have meant.
fn suggestion(run: &str) -> Option<String> {
    match run.split_once(':') {
        Some((scheme, rest)) => {
            text::closest(scheme, ["builtin", "bundle", "dial-in", "gateway", "grpc", "lines"])
                .filter(|meant| *meant != scheme)
                .map(|meant| format!("{meant}:{rest}"))
        }
        None if run.contains(['.', '/', ' ']) => None,
        None => {
            let (name, settings) = run.split_at(run.find(',').unwrap_or(run.len()));
            let meant = text::closest(name, ["random", "greedy", "best", "human"])?;
            let is_file = || text::similar_path(run.as_ref(), ".".as_ref()).is_some();
            let scheme = if meant == "human" { "" } else { "builtin:" };
            (meant == name || !is_file()).then(|| format!("{scheme}{meant}{settings}"))
        }
    }
}

fn placed(failure: Failure, place: Option<&str>) -> Failure {
    match place {
        Some(place) => failure.at(place),
        None => failure,
    }
}

/// Adds the places where these bots lie, even of those that cannot be run.
pub fn add_places(bots: &[Bot], entrants: &Entrants) {
    for bot in bots {
        match &bot.kind {
            Kind::Program(_, Ok(manifest)) => entrants.add(manifest),
            Kind::Program(local, Err(_)) => {
                entrants.add_broken(&local.run, local.directory.as_ref())
            }
            _ => {}
        }
    }
}

/// Every bot that `wanted` stands for, each with a name of its own.
pub fn gather(wanted: &[BotArg]) -> Result<Vec<Bot>> {
    let (mut bots, mut collections) = (Vec::new(), Vec::new());
    for argument in wanted {
        let start = bots.len();
        bots.extend(argument.bots()?);
        if argument.collection().is_some() {
            let unfit = agon_bots::without_program(&argument.what, &argument.directory);
            bots.extend(unfit.into_iter().map(|(run, reason)| Bot {
                name: String::new(),
                kind: Kind::Program(argument.local(&run), Err(format!("{NO_PROGRAM}: {reason}"))),
                place: argument.place.clone(),
                parameters: Parameters::new(),
            }));
            collections.push((argument, start..bots.len()));
        } else {
            argument.check_is_one_bot()?;
        }
    }
    name_all(&mut bots)?;
    sharing::announce(&bots, &collections);
    for (folder, _) in collections {
        let names = agon_bots::passed_over(&folder.what, &folder.directory);
        if !names.is_empty() {
            let (what, names) = (&folder.what, names.join(", "));
            let names = text::excerpt(&names, 4000);
            crate::ui::terminal::warn(&format!("in {what}, no bot was found in: {names}"));
        }
    }
    Ok(bots)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_word_before_an_equals_sign_is_a_name() {
        let parts = |text| {
            let wanted = BotArg::parse(text, Path::new("/nowhere"));
            (wanted.name, wanted.what)
        };
        assert_eq!(
            parts("a=builtin:best,nodes=5"),
            (Some("a".into()), "builtin:best,nodes=5".into())
        );
        for unnamed in ["builtin:best,nodes=5", "python3 bot.py --depth=3", "x/a=b.py", "=a"] {
            assert_eq!(parts(unnamed), (None, unnamed.into()));
        }
    }
}
