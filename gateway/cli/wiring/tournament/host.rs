//! Where a tournament is played: by this process on its own store, or by a running league.

use std::net::SocketAddr;

use agon_proto::v1::openings::Source;
use agon_proto::v1::{
    CreateTournamentRequest, Entrant, Format, Game, LocalSetup, Tournament, TournamentSpec,
};
use agon_runtime::Channel;

use crate::ui::failure::{Failure, Result};
use crate::ui::terminal;
use crate::wiring::args::listen;
use crate::wiring::bots::{self, Bot, BotArg, PlayedBy, Preflight};
use crate::wiring::games;
use crate::wiring::jobs::JobsArgs;
use crate::wiring::stack::{Stack, StackArgs};
use crate::wiring::store_args::StoreArgs;

/// The options of every command that has a tournament played.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Running")]
pub struct HostArgs {
    #[command(flatten)]
    pub jobs: JobsArgs,

    /// Let a bot that cannot start forfeit its games, and do not refuse to begin
    #[arg(long)]
    pub keep_going: bool,

    /// With --server: leave the league to it, and print only the tournament's id
    #[arg(long)]
    pub detach: bool,

    /// Serve pages that show it as it goes
    #[arg(long, conflicts_with = "detach")]
    pub watch: bool,

    /// With --watch: where [default: 127.0.0.1:7480, or any free port if that is taken]
    #[arg(long, value_name = "ADDR", requires = "watch", value_parser = listen::address)]
    pub http: Option<SocketAddr>,

    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,

    #[command(flatten)]
    pub store: StoreArgs,

    #[command(flatten)]
    pub stack: StackArgs,
}

/// A league, and what plays its matches if this process does.
pub struct TournamentHost {
    pub args: HostArgs,
    pub league: Channel,
    pub stack: Option<Stack>,
}

impl HostArgs {
    /// What will play the matches here, unless a server's referees will.
    pub fn stack(&self) -> Result<Option<Stack>> {
        if self.store.server().is_none() {
            if self.detach {
                return Err(Failure::usage(
                    "--detach needs --server: nothing else would play the games",
                ));
            }
            let mut stack = self.stack.clone();
            stack.programs.private.extend(self.store.file());
            return stack.build().map(Some);
        }
        let StackArgs { rules, solver, gateway, programs, .. } = &self.stack;
        if !rules.rules.is_empty()
            || solver.is_some()
            || gateway.is_some()
            || programs.is_given()
            || self.jobs.jobs.is_some()
        {
            terminal::warn(
                "with --server, its referees decide -j, the sandbox, --rules, --solver and --gateway",
            );
        }
        Ok(None)
    }

    pub async fn host(self, stack: Option<Stack>) -> Result<TournamentHost> {
        let league = match &stack {
            Some(stack) => self.store.create(stack.rules.clone()).await?,
            None => self.store.open().await?,
        };
        stack.iter().for_each(|stack| stack.games.find_uploads(self.store.uploads(&league)));
        Ok(TournamentHost { args: self, league, stack })
    }

    /// What a later `resume` needs to wire the services as they are now.
    pub fn local_setup(&self) -> LocalSetup {
        LocalSetup {
            sources: Vec::new(),
            worker: agon_runtime::worker_name::own().into(),
            programs: Some(self.stack.programs.stored()),
            rules_url: self.stack.rules.rules.first().cloned().unwrap_or_default(),
            more_rules_urls: self.stack.rules.rules.iter().skip(1).cloned().collect(),
            solver_url: self.stack.solver.clone().unwrap_or_default(),
            gateway_url: self.stack.gateway.clone().unwrap_or_default(),
        }
    }

    /// Looks a game up. The store is opened for that only if the game may have been added to it.
    pub async fn find_game(&self, stack: &Stack, name: &str) -> Result<Game> {
        match stack.games.game(name).await {
            Err(_) if !games::is_path(name) && !self.store.is_missing() => {
                self.store.offer_games(&stack.games).await?;
                stack.games.game(name).await
            }
            found => found,
        }
    }

    /// Checks the game and the bots, and only then opens the store and creates the tournament.
    pub async fn create(
        self,
        spec: TournamentSpec,
        wanted: &[BotArg],
    ) -> Result<(TournamentHost, Tournament)> {
        self.create_with(spec, wanted, Vec::new()).await
    }

    /// The same, with the versions that are `carried` over from another tournament before the rest.
    pub async fn create_with(
        mut self,
        mut spec: TournamentSpec,
        wanted: &[BotArg],
        mut carried: Vec<Entrant>,
    ) -> Result<(TournamentHost, Tournament)> {
        if let Some(Source::File(file)) = spec.openings.as_ref().and_then(|it| it.source.as_ref()) {
            self.stack.programs.private.push(file.name.clone().into());
        }
        let stack = self.stack()?;
        let mut game = None;
        if let Some(stack) = &stack {
            let found = self.find_game(stack, &spec.game).await?;
            // A refusal must come before anything is stored.
            self.jobs.share_cores(stack, found.min_seats.max(spec.seats) as usize)?;
            spec.game = game.insert(found).reference();
        } else if games::is_path(&spec.game) {
            let stack = StackArgs::default().build()?;
            self.store.offer_games(&stack.games).await?;
            spec.game = stack.games.game(&spec.game).await?.reference();
        }
        let is_ladder = spec.format() == Format::Ladder;
        let server;
        let played_by = match &stack {
            Some(stack) => PlayedBy::Here(stack),
            None => {
                server = self.store.open().await?;
                PlayedBy::League(&server)
            }
        };
        let preflight = Preflight {
            game: &spec.game,
            played_by,
            keep_going: Some(self.keep_going),
            versioned: is_ladder,
        };
        // A ladder's only folder is where its bots will come, even if it holds one or none so far.
        let inside = match wanted {
            [only] if is_ladder => only.folder(),
            _ => None,
        };
        let bots = bots::gather(inside.as_deref().unwrap_or(wanted))?;
        let entrants = if stack.is_some() {
            let all: Vec<_> = carried.iter().filter_map(Bot::of).chain(bots).collect();
            let entrants = preflight.entrants(&all).await?;
            check_unchanged(&carried, &entrants)?;
            entrants
        } else {
            carried.extend(preflight.entrants(&bots).await?);
            carried
        };
        let source = |it: &BotArg| it.collection().or(inside.as_ref().map(|_| it.local(&it.what)));
        let sources = wanted.iter().filter(|_| is_ladder).filter_map(source).collect();
        let local = stack.is_some().then(|| LocalSetup { sources, ..self.local_setup() });

        let host = self.host(stack).await?;
        if let Some((stack, game)) = host.stack.as_ref().zip(game) {
            stack.games.store(&game, &host.league).await?;
        }
        let request = CreateTournamentRequest {
            spec: Some(spec),
            entrants,
            local,
            request_id: String::new(),
        };
        let created = host.league.league().create_tournament(request).await?.into_inner();
        Ok((host, created.tournament.unwrap_or_default()))
    }
}

/// Refuses a program whose files are no longer those that it was ranked with.
fn check_unchanged(before: &[Entrant], now: &[Entrant]) -> Result<()> {
    let differs = |(before, now): &(&Entrant, &Entrant)| {
        before.program.is_some()
            && !now.content_hash.is_empty()
            && before.content_hash != now.content_hash
    };
    match before.iter().zip(now).find(differs) {
        Some((changed, _)) => Err(Failure::usage(format!(
            "{} has changed since it was ranked. Put its files back, or name the bots and leave out --from",
            changed.entry_name()
        ))),
        None => Ok(()),
    }
}
