//! Keeps a local ladder in step with its bots' files: a new file is a new entrant, a changed one
//! is a new version, and one that has gone is retired.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use agon_bots::Gateway;
use agon_proto::v1::player::Source;
use agon_proto::v1::{
    AddEntrantRequest, Entrant, Format, LocalProgram, RetireEntrantRequest, Tournament,
};
use agon_referee::{Players, Referee};
use agon_runtime::{Channel, Services};
use tokio::sync::Mutex;
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;

use crate::ui::failure::{Failure, Result};
use crate::ui::progress::ProgressReporter;
use crate::ui::terminal::plain;
use crate::wiring::bots::{self, Bot, Kind, PlayedBy, Preflight};
use crate::wiring::league;
use crate::wiring::player_router::{PlayerRouter, Route};
use crate::wiring::stack::Stack;

const SCAN_INTERVAL: Duration = Duration::from_secs(1);
/// Scans take at most one part in this many of the time.
const SCAN_SHARE: u32 = 20;

/// A ladder whose programs this process runs.
pub struct Ladder {
    id: String,
    league: Channel,
    stack: Stack,
    gateway: Gateway,
    /// The bots that the gateway is known to have been told of.
    defined: Mutex<HashSet<String>>,
}

/// A program that is not as the ladder has it.
struct Change {
    bot: Bot,
    /// Its content hash now, or why it cannot be run.
    found: Result<String, String>,
    is_playing: bool,
}

impl Ladder {
    pub fn of(tournament: &Tournament, league: &Channel, stack: &Stack) -> Option<Arc<Self>> {
        tournament.spec.as_ref().filter(|spec| spec.format() == Format::Ladder)?;
        Some(Arc::new(Self {
            id: tournament.id.clone(),
            league: league.clone(),
            stack: stack.clone(),
            gateway: stack.own_gateway.clone()?,
            defined: Mutex::default(),
        }))
    }

    /// A referee that also finds the programs which another command has entered since.
    pub fn referee(self: &Arc<Self>) -> Referee {
        let gateway = Services::default().player(PlayerRouter(self.clone())).channel();
        Referee::new(self.stack.rules.clone(), Players::new(self.stack.solver.clone(), gateway))
    }

    /// Follows each change once two scans agree on it: a file may be half-way through a copy.
    pub async fn admit_for_ever(&self, reporter: &ProgressReporter) -> Result<()> {
        let (mut seen, mut builds) = (HashMap::new(), HashMap::new());
        loop {
            let began = Instant::now();
            let (game, changes) = self.scan().await?;
            let found = changes.iter().map(|it| (it.bot.name.clone(), it.found.clone())).collect();
            // A slow build holds up no other bot.
            for change in changes.into_iter().filter(|it| seen.get(&it.bot.name) == Some(&it.found))
            {
                let build = builds.entry(change.bot.name.clone());
                build.or_insert_with(|| AbortOnDropHandle::new(tokio::spawn(self.built(change))));
            }
            seen = found;
            let pause = SCAN_INTERVAL.max(began.elapsed() * SCAN_SHARE);
            tokio::time::sleep(pause).await;
            let ended: Vec<_> = builds.extract_if(|_, build| build.is_finished()).collect();
            for (_, build) in ended {
                let followed =
                    async { self.follow(&game, &build.await.map_err(Failure::other)??).await };
                match followed.await {
                    Ok(news) => reporter.note(&plain(&news)),
                    Err(refusal) if reporter.is_news(refusal.to_string(), "refusal") => {
                        reporter.warn(&refusal.to_string())
                    }
                    Err(_) => {}
                }
            }
        }
    }

    /// Follows what has changed while the ladder was stopped, and says what that was.
    pub async fn catch_up(&self) -> Result<Vec<String>> {
        let (game, changes) = self.scan().await?;
        let mut news = Vec::new();
        for change in changes {
            let change = self.built(change).await?;
            if change.found.is_ok() || change.is_playing {
                news.push(self.follow(&game, &change).await?);
            }
        }
        Ok(news)
    }

    async fn scan(&self) -> Result<(String, Vec<Change>)> {
        let tournament = league::tournament_when(&self.league, &self.id, |_| true).await?;
        let game = tournament.game.clone().unwrap_or_default().reference();
        let changes = tokio::task::spawn_blocking(move || changes(&tournament));
        Ok((game, changes.await.map_err(Failure::other)?))
    }

    /// The change once its program has been built, if it needs that, or has failed to be.
    fn built(&self, mut change: Change) -> impl Future<Output = Result<Change>> + use<> {
        let gateway = self.gateway.clone();
        async move {
            bots::add_places(std::slice::from_ref(&change.bot), gateway.entrants());
            if let Kind::Program(_, program) = &change.bot.kind {
                let name = format!("{}#trial", change.bot.name);
                change.found = bots::prepared(&gateway, &name, program).await?.and(change.found);
                gateway.define_missing(&name, "it was only tried".into());
            }
            Ok(change)
        }
    }

    /// Enters or retires a bot, and says which.
    async fn follow(&self, game: &str, change: &Change) -> Result<String> {
        let (tournament_id, name) = (self.id.clone(), change.bot.name.clone());
        if let (Err(cause), true) = (&change.found, change.is_playing) {
            let request = RetireEntrantRequest { tournament_id, name: name.clone() };
            self.league.league().retire_entrant(request).await?;
            self.forget_versions(&name, None).await;
            return Ok(format!("{name} has left the ladder: {cause}"));
        }
        let preflight = Preflight {
            game,
            played_by: PlayedBy::Here(&self.stack),
            keep_going: None,
            versioned: true,
        };
        let entrant = preflight.entrants(std::slice::from_ref(&change.bot)).await?.pop();
        let request = AddEntrantRequest { tournament_id, entrant, reason: String::new() };
        let added = self.league.league().add_entrant(request).await;
        let added = added.map_err(|refusal| Failure::from(refusal).at(&name))?.into_inner();
        let added = added.entrant.unwrap_or_default();
        self.forget_versions(&name, added.source().map(Source::bot)).await;
        Ok(format!("{} has entered the ladder as new or changed.", added.name()))
    }

    /// Frees the copies of a bot's versions, but for the one that is `playing`.
    async fn forget_versions(&self, name: &str, playing: Option<String>) {
        let start = format!("gateway:{name}#");
        let is_old = |bot: &String| bot.starts_with(&start) && Some(bot) != playing.as_ref();
        for bot in self.defined.lock().await.extract_if(is_old) {
            self.gateway.define_missing(&bot["gateway:".len()..], "it has left the ladder".into());
        }
    }
}

/// The content hash that a program has now, or why it cannot be run.
fn content(kind: &Kind) -> Result<String, String> {
    match kind {
        Kind::Program(_, program) => {
            program.clone()?.content_hash().map_err(|error| error.to_string())
        }
        _ => Ok(String::new()),
    }
}

/// The ladder's programs that have changed, gone or come back, and the new ones in its sources.
fn changes(tournament: &Tournament) -> Vec<Change> {
    let entrants = &tournament.entrants;
    let latest: BTreeMap<_, _> = entrants.iter().map(|it| (it.entry_name(), it)).collect();
    let changed = latest.iter().filter_map(|(name, entrant)| {
        let kind = Kind::program(entrant.program.clone()?);
        let (found, is_playing) = (content(&kind), !entrant.retired);
        let is_as_known =
            if is_playing { found.as_ref() == Ok(&entrant.content_hash) } else { found.is_err() };
        let bot = Bot { name: name.to_string(), kind, place: None, parameters: Default::default() };
        (!is_as_known).then_some(Change { bot, found, is_playing })
    });

    let known: HashSet<&LocalProgram> = entrants.iter().flat_map(|it| &it.program).collect();
    let mut taken = latest.keys().map(ToString::to_string).collect();
    let sources = tournament.local.iter().flat_map(|local| &local.sources);
    let found = sources.flat_map(|source| {
        let (run, directory) = (&source.run, Path::new(&source.directory));
        let in_folder = agon_bots::expand_folder(run, directory).ok().flatten();
        let runs = in_folder.or_else(|| agon_bots::expand(run, directory).ok().flatten());
        runs.into_iter().flatten().map(|run| LocalProgram { run, ..source.clone() })
    });
    let new = found.filter(|local| !known.contains(local)).map(|local| {
        let kind = Kind::program(local);
        let name = bots::unique(&bots::default_name(&kind), &mut taken);
        Change {
            found: content(&kind),
            bot: Bot { name, kind, place: None, parameters: Default::default() },
            is_playing: false,
        }
    });
    changed.chain(new).collect()
}

#[tonic::async_trait]
impl Route for Ladder {
    async fn to(&self, bot: &str) -> tonic::Result<Channel> {
        let mut defined = self.defined.lock().await;
        if !defined.contains(bot) {
            let tournament = self.league.get_tournament(&self.id).await;
            let entrants = tournament.map_err(|it| Status::unavailable(it.message()))?.entrants;
            let is_it =
                |entrant: &&Entrant| entrant.source().is_some_and(|source| source.bot() == bot);
            if let Some(entrant) = entrants.iter().rfind(is_it)
                && let (Some(Source::Gateway(name)), Some(local)) =
                    (entrant.source(), &entrant.program)
            {
                let playing = async || self.gateway.prepare(name).await.ok().and_then(|it| it.ok());
                if entrant.retired {
                    // The league drops a game of it, since its hash has gone.
                    self.gateway.define_missing(name, "it has left the ladder".into());
                    return Ok(self.stack.gateway.clone());
                }
                if playing().await.as_ref() != Some(&entrant.content_hash)
                    && let Kind::Program(_, program) = Kind::program(local.clone())
                {
                    bots::define(&self.gateway, name, &program);
                    if playing().await.as_ref() != Some(&entrant.content_hash) {
                        return Ok(self.stack.gateway.clone());
                    }
                }
            }
            defined.insert(bot.into());
        }
        Ok(self.stack.gateway.clone())
    }
}
