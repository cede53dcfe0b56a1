//! `agon check`: tries bots on the positions that catch real mistakes, and says what to mend.

mod blunders;
mod game;

use std::path::PathBuf;
use std::time::Duration;

use agon_proto::time::to_proto;
use agon_proto::v1::player::Source;
use agon_proto::v1::{Check, CheckBotRequest, Findings, Limits};
use agon_report::figures::count;
use agon_runtime::{Channel, Stop};

use crate::ui::check::Report;
use crate::ui::failure::{Failure, Result};
use crate::ui::terminal;
use crate::wiring::args::credentials;
use crate::wiring::args::matches::{GameOptions, duration, size};
use crate::wiring::bots::{self, BotArg, Kind, PlayedBy, Preflight};
use crate::wiring::games::{self, Uploads};
use crate::wiring::league;
use crate::wiring::stack::{Stack, StackArgs};

/// In a larger field, each bot gets a line.
const DETAILED_BOTS: usize = 3;

/// Try bots on a range of positions, or with no bots the game itself, and say what to mend
#[derive(Debug, clap::Args)]
#[command(after_help = format!("{}\n\nExamples:\n  agon check zener submissions/\n  agon check ./othello\n  agon check connect4 new.py --positions blunders.jsonl", bots::HELP))]
pub struct Args {
    /// The game
    game: String,

    /// The bots; a folder of them, or a glob, checks them all
    #[arg(value_name = "BOT")]
    bots: Vec<String>,

    #[command(flatten)]
    options: GameOptions,

    /// Try the bots on these positions instead, as `agon export --blunders` wrote them
    #[arg(long, value_name = "FILE", requires = "bots", conflicts_with_all = ["server", "options"])]
    positions: Option<PathBuf>,

    /// The most time for a move [default: 5s]
    #[arg(long, value_name = "T", value_parser = duration)]
    move_time: Option<Duration>,

    /// The most memory for each bot [default: 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<u64>,

    /// Upload the bots, and have this league's referees check them; they are entered nowhere
    #[arg(long, value_name = "URL")]
    server: Option<String>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    stack: StackArgs,
}

impl Args {
    fn limits(&self) -> Limits {
        let (move_time, memory_bytes) = (self.move_time.map(to_proto), self.memory.unwrap_or(0));
        Limits { move_time, memory_bytes, ..Limits::default() }
    }
}

pub async fn run(args: Args) -> Result<()> {
    let stack = args.stack.build()?;
    let signals = Stop::on_signals()?;
    let server = args.server.as_deref().map(credentials::channel).transpose()?;
    let played_by = server.as_ref().map_or(PlayedBy::Here(&stack), PlayedBy::League);
    server.iter().for_each(|league| stack.games.find_uploads(Uploads::RunBy(league.clone())));
    if args.bots.is_empty() {
        let check = async {
            game::check(&stack, stack.games.game(&args.game).await?, args.options.map(), args.json)
                .await
        };
        return tokio::select! {
            checked = check => checked,
            () = signals.draining() => Err(Failure::other("the check was abandoned")),
        };
    }
    if let Some(file) = &args.positions {
        let check =
            blunders::check(&stack, (&args.game, &args.bots), file, args.limits(), args.json);
        let checked = tokio::select! {
            checked = check => checked,
            () = signals.draining() => Err(Failure::other("the check was abandoned")),
        };
        stack.close().await;
        return checked;
    }
    let checked = tokio::select! {
        checked = check_all(&args, &stack, played_by) => checked,
        () = signals.draining() => Err(Failure::other("the check was abandoned")),
    };
    stack.close().await;
    let reports = checked?;
    if args.json {
        terminal::print(
            serde_json::json!({"bots": reports.iter().map(Report::json).collect::<Vec<_>>()}),
        )?;
    }
    let failed: Vec<&str> = reports.iter().filter(|it| !it.passed()).map(|it| &*it.name).collect();
    if failed.is_empty() {
        return Ok(());
    }
    let all = count(reports.len(), "bot");
    Err(Failure::other(format!("{} of {all} failed: {}", failed.len(), failed.join(", "))))
}

async fn check_all(args: &Args, stack: &Stack, played_by: PlayedBy<'_>) -> Result<Vec<Report>> {
    let game = match played_by {
        PlayedBy::League(_) if !games::is_path(&args.game) => args.game.clone(),
        _ => stack.games.game(&args.game).await?.reference(),
    };
    let preflight = Preflight { game: &game, played_by, keep_going: None, versioned: false };
    // All are entered before any runs, so that each is kept from the others' files as in an event.
    let mut entered = Vec::new();
    let bots = bots::gather(&BotArg::from_arguments(&args.bots)?)?;
    let places = preflight.introduce(&bots);
    for bot in bots {
        let entrant = preflight.entrant(&bot, &places).await?;
        let gateway =
            if let PlayedBy::Here(stack) = played_by { stack.own_gateway.as_ref() } else { None };
        let manifest = gateway.and_then(|it| it.summary(&bot.name)).or_else(|| match &bot.kind {
            Kind::Program(_, Ok(manifest)) => Some(manifest.among(&places).summary(&places)),
            _ => None,
        });
        entered.push((entrant, bot.name, manifest));
    }
    let limits = Some(args.limits());
    let (mut reports, is_field) = (Vec::new(), entered.len() > DETAILED_BOTS);
    for ((entrant, cannot_start), name, manifest) in entered {
        let (player, options) = (entrant.player, args.options.map());
        let check = Check { player, game: game.clone(), options, limits };
        let found = match (cannot_start, played_by) {
            (Some(cannot_start), _) => Findings { cannot_start, trials: Vec::new() },
            (None, PlayedBy::Here(stack)) => stack.referee().check_bot(&check).await?,
            (None, PlayedBy::League(league)) => check_at(league, check).await?,
        };
        let report = Report::new(name, found, manifest);
        if !args.json {
            terminal::print(if is_field { report.brief() } else { report.text() })?;
        }
        reports.push(report);
    }
    if is_field && !args.json {
        terminal::print(format_args!(
            "\nTo see all of one bot's check, run: agon check {} BOT",
            args.game
        ))?;
    }
    Ok(reports)
}

async fn check_at(league: &Channel, check: Check) -> Result<Findings> {
    let (Check { game, options, limits, .. }, player) =
        (check.clone(), check.player.unwrap_or_default());
    let Some(Source::Bundle(digest)) = player.source else {
        return Err(Failure::usage(
            "a league checks only programs: check this bot with no --server",
        ));
    };
    let request = CheckBotRequest {
        name: player.name,
        game,
        digest,
        options,
        limits,
        request_id: String::new(),
    };
    let asked = league.submission().check_bot(request).await?.into_inner().submission;
    let checked = league::checked_submission(league, &asked.unwrap_or_default().id).await?;
    if checked.trials.is_empty() && checked.cannot_start.is_empty() {
        return Err(Failure::other(format!("it could not be checked: {}", checked.state_reason)));
    }
    Ok(Findings { cannot_start: checked.cannot_start, trials: checked.trials })
}
