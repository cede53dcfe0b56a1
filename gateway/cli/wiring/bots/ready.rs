//! Checks before the first game that each bot can play, and tells the gateway of the programs.

use std::time::Duration;

use agon_bots::{Entrants, Gateway, Manifest};
use agon_proto::v1::player::Source;
use agon_proto::v1::{Entrant, GetBotRequest, Player};
use agon_runtime::Channel;
use tonic::Code;

use super::{Bot, BotArg, Kind, NO_PROGRAM, add_places, gather, placed};
use crate::ui::failure::{Failure, Result};
use crate::ui::terminal;
use crate::wiring::stack::Stack;
use crate::wiring::upload;

/// A build that takes longer is mentioned.
const QUIET_BUILD: Duration = Duration::from_secs(2);
const SERVER_WAIT: Duration = Duration::from_secs(10);

/// What will play the bots.
#[derive(Clone, Copy)]
pub enum PlayedBy<'a> {
    /// This process.
    Here(&'a Stack),
    /// A league's referees, to which programs are uploaded.
    League(&'a Channel),
}

/// Where bots are about to play, and how strict to be with them.
pub struct Preflight<'a> {
    pub game: &'a str,
    pub played_by: PlayedBy<'a>,
    /// Lets a bot that cannot start forfeit its games. `None` where the command has no such option.
    pub keep_going: Option<bool>,
    /// Whether one name may come to have several versions, which the gateway must tell apart.
    pub versioned: bool,
}

/// Tells `gateway` how to run a program, or why it cannot.
pub fn define(gateway: &Gateway, name: &str, program: &std::result::Result<Manifest, String>) {
    match program {
        Ok(manifest) => gateway.define(name, manifest.clone()),
        Err(cause) => gateway.define_missing(name, cause.clone()),
    };
}

/// Refuses to go on towards running a program that cannot be confined.
pub fn check_sandbox(gateway: &Gateway) -> Result<()> {
    gateway.check_sandbox().map_err(|lack| {
        Failure::other(format!(
            "programs cannot be confined here: {lack}. If you trust them all, give --sandbox off"
        ))
    })
}

/// Has `gateway` copy or build a program. It gives the content hash of what will play as `name`,
/// or why nothing can.
pub async fn prepared(
    gateway: &Gateway,
    name: &str,
    program: &std::result::Result<Manifest, String>,
) -> Result<std::result::Result<String, String>> {
    if program.is_ok() {
        check_sandbox(gateway)?;
    }
    define(gateway, name, program);
    let shown = name.split('#').next().unwrap_or(name);
    let mut preparing = std::pin::pin!(gateway.prepare(name));
    let done = match tokio::time::timeout(QUIET_BUILD, &mut preparing).await {
        Ok(done) => done,
        Err(_) => {
            terminal::note(format_args!("Building {}…", terminal::plain(shown)));
            preparing.await
        }
    };
    let done = done.map_err(|error| Failure::other(format!("cannot prepare {shown}: {error}")))?;
    Ok(done.map_err(|cause| super::shortened(&cause)).inspect_err(|cause| {
        gateway.define_missing(name, cause.clone());
    }))
}

/// The one bot that `argument` names, ready to be played by this process, and its source.
pub async fn one_entrant(stack: &Stack, game: &str, argument: String) -> Result<(Entrant, Source)> {
    let preflight =
        Preflight { game, played_by: PlayedBy::Here(stack), keep_going: None, versioned: false };
    let entrants = preflight.entrants(&gather(&BotArg::from_arguments(&[argument])?)?).await?;
    match (&entrants[..], entrants.first().and_then(Entrant::source)) {
        ([entrant], Some(source)) => Ok((entrant.clone(), source.clone())),
        _ => Err(Failure::usage("name one bot, not a folder of them")),
    }
}

impl Preflight<'_> {
    /// Notes where all these bots lie, so that none is copied, built or uploaded with another's files.
    pub fn introduce(&self, bots: &[Bot]) -> Entrants {
        if let PlayedBy::Here(Stack { own_gateway: Some(gateway), .. }) = self.played_by {
            add_places(bots, gateway.entrants());
        }
        let places = Entrants::default();
        add_places(bots, &places);
        places
    }

    /// The bots as entrants. Every bot that cannot play is reported, not only the first.
    pub async fn entrants(&self, bots: &[Bot]) -> Result<Vec<Entrant>> {
        self.entrants_among(bots, &self.introduce(bots)).await
    }

    /// The same, for some of the bots that were introduced.
    pub async fn entrants_among(&self, bots: &[Bot], places: &Entrants) -> Result<Vec<Entrant>> {
        let (mut entrants, mut refusals) = (Vec::new(), Vec::new());
        for bot in bots {
            let place = bot.place.as_deref();
            let (entrant, trouble) =
                self.entrant(bot, places).await.map_err(|it| placed(it, place))?;
            entrants.push(entrant);
            let trouble = trouble.or_else(|| self.refused_import(bot, places));
            let is_absent = self.keep_going.is_some()
                && trouble.as_ref().is_some_and(|it| it.starts_with(NO_PROGRAM));
            match trouble.map(|cause| format!("{} cannot play: {cause}", bot.name)) {
                Some(trouble) if is_absent || self.keep_going == Some(true) => {
                    terminal::warn(&trouble)
                }
                Some(trouble) => refusals.push(placed(Failure::usage(trouble), place).to_string()),
                None => {}
            }
        }
        if refusals.is_empty() {
            return Ok(entrants);
        }
        if self.keep_going.is_some() {
            refusals.push("With --keep-going, a bot that cannot start forfeits its games.".into());
        }
        Err(Failure::usage(refusals.join("\n")))
    }

    /// Why a program would forfeit every game, if it always imports a file that it may not read.
    fn refused_import(&self, bot: &Bot, places: &Entrants) -> Option<String> {
        let Kind::Program(_, Ok(manifest)) = &bot.kind else { return None };
        let file = manifest.among(places).refused_requirement()?;
        if let PlayedBy::Here(Stack { own_gateway: Some(gateway), .. }) = self.played_by
            && gateway.allows_reading(&file)
        {
            return None;
        }
        let file = super::shortened(&file.to_string_lossy());
        Some(format!("it imports {file}, which is another entrant or a link"))
    }

    /// One bot as an entrant, and why it will not start, if it will not.
    pub async fn entrant(&self, bot: &Bot, places: &Entrants) -> Result<(Entrant, Option<String>)> {
        let mut entrant = Entrant::default();
        let (source, hash) = match (&bot.kind, self.played_by) {
            (Kind::Human, _) => {
                return Err(Failure::usage("a human can play only in `agon play`, with no server"));
            }
            (Kind::Served(Source::Bundle(name)), PlayedBy::League(league)) => {
                let digest;
                (digest, entrant.owner) = upload::find(league, name, self.game).await?;
                (Source::Bundle(digest.clone()), Ok(digest))
            }
            // What a server's referees can reach is not for this machine to say.
            (Kind::Served(source), PlayedBy::League(_)) => (source.clone(), Ok(String::new())),
            (Kind::Served(source), PlayedBy::Here(stack)) => {
                (source.clone(), self.ask(stack, source).await?)
            }
            (Kind::Program(_, Err(cause)), PlayedBy::League(league))
                if cause.starts_with(NO_PROGRAM) =>
            {
                let note = agon_bundle::Bundle::from_upload("README", cause.clone().into(), "");
                let digest = upload::tar(
                    league,
                    &note.and_then(|it| it.bundle.to_tar()).map_err(Failure::other)?,
                )
                .await?;
                (Source::Bundle(digest), Err(cause.clone()))
            }
            (Kind::Program(local, _), PlayedBy::League(league)) => {
                let digest = upload::program(league, local, "", places).await?;
                (Source::Bundle(digest.clone()), Ok(digest))
            }
            (Kind::Program(local, program), PlayedBy::Here(stack)) => {
                let gateway =
                    stack.own_gateway.as_ref().ok_or_else(|| not_here(&local.run, &bot.name))?;
                let version = program.as_ref().ok().filter(|_| self.versioned);
                let name = match version.and_then(|it| it.content_hash().ok()) {
                    Some(hash) => format!("{}#{hash:.12}", bot.name),
                    None => bot.name.clone(),
                };
                let hash = prepared(gateway, &name, program).await?;
                entrant.program = Some(local.clone());
                (Source::Gateway(name), hash)
            }
        };
        entrant.player = Some(Player {
            name: bot.name.clone(),
            source: Some(source),
            untimed: false,
            parameters: bot.parameters.clone(),
        });
        entrant.content_hash = hash.clone().unwrap_or_default();
        entrant.no_program =
            hash.clone().err().filter(|it| it.starts_with(NO_PROGRAM)).unwrap_or_default();
        Ok((entrant, hash.err()))
    }

    /// The content hash of a bot that a server stands behind, or why that server cannot be reached.
    async fn ask(
        &self,
        stack: &Stack,
        source: &Source,
    ) -> Result<std::result::Result<String, String>> {
        if let Source::Bundle(_) = source {
            let bot = source.bot();
            return Err(Failure::usage(format!("{bot} is played by its league: use --server")));
        }
        let mut player = stack.players().channel(source)?.player();
        let request = GetBotRequest { bot: source.bot(), game: self.game.into() };
        let is_ours = !matches!(source, Source::Address(_));
        match tokio::time::timeout(SERVER_WAIT, player.get_bot(request)).await {
            Ok(Ok(found)) => Ok(Ok(found.into_inner().content_hash)),
            Ok(Err(error)) if is_ours => Err(error.into()),
            Ok(Err(error)) if error.code() == Code::Unimplemented => Ok(Ok(String::new())),
            Ok(Err(error)) => Ok(Err(error.message().into())),
            Err(_) if is_ours => {
                Err(Failure::other(format!("the server of {} does not answer", source.bot())))
            }
            Err(_) => Ok(Err(format!("its server gave no answer within {SERVER_WAIT:?}"))),
        }
    }
}

fn not_here(run: &str, name: &str) -> Failure {
    Failure::usage(format!(
        "{run} would have to be run by another process, and none takes a command over the network. \
         Start the gateway with `agon serve gateway --bot {name}={run}`, and enter gateway:{name}"
    ))
}
