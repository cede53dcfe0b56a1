//! `agon connect`: has a bot on this machine play for a league elsewhere.

mod connection;
mod outcome;

use std::sync::Arc;

use agon_proto::v1::{EnterLadderRequest, Hello};
use agon_runtime::{Channel, Stop};
use tokio::task::JoinSet;

use self::connection::Connections;
use crate::ui::failure::{Failure, Result};
use crate::ui::terminal::{self, plain};
use crate::wiring::bots;
use crate::wiring::jobs::JobsArgs;
use crate::wiring::stack::StackArgs;

const EXAMPLES: &str = "\
It opens no port, reconnects by itself, and prints a line for each game. Ctrl-C lets the games in
play end first, and a second one abandons them, which forfeits them.

Examples:
  agon connect zener ada=bot.py --server grpcs://league.example.org --enter
  agon connect connect4 fast=lines:./engine --server grpc://127.0.0.1:7460 -j 8";

/// Have a bot play for a league from this machine, as dial-in:NAME
#[derive(Debug, clap::Args)]
#[command(after_help = format!("{}\n\n{EXAMPLES}", bots::HELP))]
pub struct Args {
    /// The game
    game: String,

    /// The bot; its name belongs to whoever first uses it in the league
    #[arg(value_name = "[NAME=]BOT")]
    bot: String,

    /// The league
    #[arg(long, value_name = "URL", env = "AGON_SERVER")]
    server: String,

    /// Enter this ladder, or the game's latest; a program that has changed is a new version
    #[arg(long, value_name = "ID", num_args = 0..=1, default_missing_value = "")]
    enter: Option<String>,

    #[command(flatten)]
    jobs: JobsArgs,

    /// Print each game as a line of JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    stack: StackArgs,
}

pub async fn run(args: Args) -> Result<()> {
    let league = crate::wiring::args::credentials::channel(&args.server)?;
    let stack = args.stack.build()?;
    // The league may know games that this machine does not.
    let game = stack.games.game(&args.game).await.map_or(args.game, |game| game.name);
    let (entrant, source) = bots::one_entrant(&stack, &game, args.bot).await?;
    let hello = Hello { name: entrant.entry_name().into(), game, heartbeats: true };
    if let Some(ladder) = args.enter {
        enter(&league, &hello, ladder, entrant.content_hash.clone()).await?;
    }

    let (slots, crowded) = args.jobs.share_cores(&stack, 1)?;
    crowded.inspect(|warning| terminal::warn(warning));
    let stop = Stop::on_signals()?;
    let connections = Arc::new(Connections {
        league,
        hello,
        player: stack.players().channel(&source)?,
        bot: source.bot(),
        json: args.json,
        stop: stop.clone(),
        is_connected: Default::default(),
    });
    let mut held = JoinSet::new();
    for _ in 0..slots.get() {
        held.spawn(connections.clone().hold());
    }
    let all_closed = async {
        while let Some(closed) = held.join_next().await {
            closed.map_err(Failure::other)??;
        }
        Ok(())
    };
    let interrupted = async {
        stop.draining().await;
        terminal::note("Leaving when the games in play have ended. Ctrl-C again forfeits them.");
        stop.aborted().await;
    };
    let left = tokio::select! {
        left = all_closed => left,
        () = interrupted => Err(Failure::other("left in the middle of a game")),
    };
    held.shutdown().await;
    stack.close().await;
    left
}

async fn enter(league: &Channel, hello: &Hello, ladder: String, hash: String) -> Result<()> {
    let Hello { name, game, .. } = hello.clone();
    let request = EnterLadderRequest { name, game, tournament_id: ladder, content_hash: hash };
    let entered = league.dial_in().enter_ladder(request).await?.into_inner();
    let name = entered.entrant.unwrap_or_default().name();
    let done = if entered.added { "has entered" } else { "is already in" };
    terminal::note(plain(&format!("{name} {done} ladder {}.", entered.tournament_id)));
    Ok(())
}
