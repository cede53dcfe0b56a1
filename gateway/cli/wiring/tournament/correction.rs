//! What the commands that correct a tournament share: checking bots, and playing what is needed.

use agon_proto::v1::{Entrant, Format, Tournament};
use agon_report::tournament::state;
use agon_runtime::Channel;

use super::host::HostArgs;
use super::{results, resume};
use crate::ui::failure::{Failure, Result};
use crate::ui::terminal::{self, plain};
use crate::wiring::bots::{Bot, PlayedBy, Preflight};

#[derive(Debug, clap::Args)]
pub struct CorrectionArgs {
    /// Why, for the notice that everyone who reads the standings sees
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,

    #[command(flatten)]
    host: HostArgs,
}

/// A tournament that a command is correcting.
pub struct Correcting {
    pub league: Channel,
    /// As it was before.
    pub tournament: Tournament,
    pub reason: String,
    /// Whether it had finished, and now has games to play.
    pub reopened: bool,
    host: HostArgs,
}

impl CorrectionArgs {
    pub async fn open(self, id: &str) -> Result<Correcting> {
        let league = self.host.store.open().await?;
        let tournament = league.get_tournament(id).await?;
        let reason = self.reason.unwrap_or_default();
        Ok(Correcting { league, tournament, reason, reopened: false, host: self.host })
    }
}

impl Correcting {
    pub fn is_ladder(&self) -> bool {
        self.tournament.spec.as_ref().is_some_and(|spec| spec.format() == Format::Ladder)
    }

    /// Checks that bots can play, and makes entrants of them.
    pub async fn entrants(&self, bots: &[Bot]) -> Result<Vec<Entrant>> {
        let mut args = self.host.stack.clone();
        args.default_to(&self.tournament.local.clone().unwrap_or_default());
        args.programs.private.extend(self.host.store.file());
        let is_local = self.host.store.server().is_none() && self.tournament.local.is_some();
        let stack = is_local.then(|| args.build()).transpose()?;
        stack.iter().for_each(|it| it.games.find_uploads(self.host.store.uploads(&self.league)));
        let preflight = Preflight {
            game: &self.tournament.game.clone().unwrap_or_default().reference(),
            played_by: stack.as_ref().map_or(PlayedBy::League(&self.league), PlayedBy::Here),
            keep_going: (!self.is_ladder()).then_some(self.host.keep_going),
            versioned: true,
        };
        // No bot may take another entrant's files for its own.
        let is_other =
            |it: &&Entrant| !it.retired && bots.iter().all(|bot| bot.name != it.entry_name());
        let others = self.tournament.entrants.iter().filter(is_other).filter_map(Bot::of);
        let places = preflight.introduce(&others.chain(bots.iter().cloned()).collect::<Vec<_>>());
        let entrants = async {
            // A correction's games must not be played by a version that nobody has asked for.
            let is_checked = is_local && !self.is_ladder() && !self.host.keep_going;
            for other in self.tournament.entrants.iter().filter(|it| is_checked && is_other(it)) {
                let Some(bot) =
                    Bot::of(other).filter(|_| other.program.is_some() && !other.disqualified)
                else {
                    continue;
                };
                let now = preflight.entrant(&bot, &places).await?.0.content_hash;
                if !now.is_empty() && now != other.content_hash {
                    let name = &bot.name;
                    return Err(Failure::usage(format!(
                        "{name} has changed too. Put its files back, or name it in `agon rerun`. \
                         With --keep-going, its results mix the two versions"
                    )));
                }
            }
            preflight.entrants_among(bots, &places).await
        };
        let entrants = entrants.await;
        if let Some(stack) = &stack {
            stack.close().await;
        }
        entrants
    }

    /// Says what was done. In a ladder that is the command's result, and elsewhere the standings are.
    pub fn say(&self, news: &str) -> Result<()> {
        if self.is_ladder() && !self.host.json {
            return terminal::print(plain(news));
        }
        terminal::note(plain(news));
        Ok(())
    }

    /// Plays the games that a finished tournament now needs. One that had not finished is left to
    /// whatever plays it.
    pub async fn conclude(self) -> Result<()> {
        let tournament = self.league.get_tournament(&self.tournament.id).await?;
        // A local store's tournament may be a server's, whose referees will play it.
        let is_ours = tournament.local.is_some() == self.host.store.server().is_none();
        if self.reopened && is_ours {
            return resume::run(self.host, self.league, tournament).await;
        }
        let (id, flags) = (&tournament.id, self.host.store.flags());
        match state(&tournament) {
            _ if self.is_ladder() => {}
            "finished" => {
                return results::print(&self.league, &tournament, self.host.json, &self.host.store)
                    .await;
            }
            "running" => terminal::note(format_args!(
                "Tournament {id} is running, and will play the games that it needs."
            )),
            _ => terminal::note(format_args!("To go on: agon resume {id}{flags}")),
        }
        match self.host.json {
            true => results::print(&self.league, &tournament, true, &self.host.store).await,
            false => Ok(()),
        }
    }
}
