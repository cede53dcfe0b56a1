//! `agon replay`: steps through a stored game, or prints what a bot was sent in it.

mod browse;

use std::io::{self, IsTerminal};

use agon_proto::v1::{Grade, Record, Step};
use agon_report::figures::count;
use agon_runtime::replay::{self, steps};

use crate::ui::failure::{Failure, Result};
use crate::ui::fullscreen;
use crate::ui::match_display::MatchDisplay;
use crate::ui::terminal::{self, plain};
use crate::wiring::stack::GameArgs;
use crate::wiring::store_args::StoreArgs;

const EXAMPLES: &str = "\
On a terminal, the arrow keys step through the game, with the grades of a stored analysis.
On a pipe, all of it is printed.

Examples:
  agon replay 3-17
  agon replay 3-17 --request 12 | python3 ada.py";

/// Step through a stored game, with each bot's stderr
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The game: 3-17 is game 17 of tournament 3. `agon list 3` lists them
    #[arg(value_name = "GAME-ID")]
    id: String,

    /// Print only move N, counted from 1, and the board after it
    #[arg(long = "move", value_name = "N", conflicts_with_all = ["request", "json"])]
    r#move: Option<usize>,

    /// Print only the JSON request for move N, counted from 1
    #[arg(long, value_name = "N")]
    request: Option<usize>,

    /// Show the boards as seat N saw them, counted from 0 [default: as a spectator]
    #[arg(long, value_name = "N")]
    seat: Option<u32>,
    /// Print the record as JSON, with each move's time and stderr
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    games: GameArgs,

    #[command(flatten)]
    store: StoreArgs,
}

pub async fn run(args: Args) -> Result<()> {
    let league = args.store.open().await?;
    let found = league.get_record(&args.id).await?;
    let record = found.record.unwrap_or_default();
    if args.json && args.request.is_none() {
        return terminal::print(agon_report::json::replay(&record, found.round));
    }
    if found.secrets_withheld && args.request.is_some() {
        return Err(Failure::other(format!(
            "game {} has no requests to show yet: they would give away games still to be played",
            record.id
        )));
    }
    if let Some(number) =
        args.request.or(args.r#move).filter(|it| !(1..=record.moves.len()).contains(it))
    {
        let moves = count(record.moves.len(), "move");
        return Err(Failure::usage(format!(
            "game {} has {moves}, counted from 1, and no move {number}",
            record.id
        )));
    }

    let tournament = league.get_tournament(agon_proto::tournament_of(&record.id)).await?;
    let stack = args.games.with_solver(None).for_stored(&tournament, args.store.uploads(&league));
    let rules = stack.await?.rules;
    if found.secrets_withheld {
        let (game, players) = (tournament.game.unwrap_or_default(), record.players.clone());
        return print_moves(&MatchDisplay { rules, game, players, color: false }, &record);
    }
    let steps = steps(&rules, &record).await?;
    if let Some(number) = args.request {
        return print_request(&record, &steps, number);
    }

    let game = tournament.game.unwrap_or_default();
    let display = MatchDisplay {
        rules,
        game,
        players: record.players.clone(),
        color: console::colors_enabled(),
    };
    let heading = format!(
        "Game {}, round {}. {}, seed {}",
        plain(&record.id),
        found.round,
        display.heading(),
        record.seed
    );
    let replay = Replay { display, record, steps, seat: args.seat };
    // A game is worth seeing without one.
    let analysis = league.get_analysis(&args.id).await.ok().flatten();
    if args.r#move.is_none() && fullscreen::is_possible() {
        return replay.browse(heading, analysis).await;
    }
    let grades = analysis.unwrap_or_default().moves;
    terminal::print(heading)?;
    for number in args.r#move.map_or(0..=replay.record.moves.len(), |number| number..=number) {
        let (board, mut words) = replay.frame(number).await?;
        let graded = grades.get(number.wrapping_sub(1)).filter(|it| it.grade() > Grade::Good);
        words.extend(
            graded.map(|it| format!("\n     {} {}", it.grade().mark(), plain(&it.verdict()))),
        );
        terminal::print(if board.is_empty() { words } else { format!("{words}\n\n{board}\n") })?;
    }
    terminal::print(replay.display.result(&replay.record))
}

/// What can be shown of a game whose secrets are withheld, and whose boards are therefore unknown.
fn print_moves(display: &MatchDisplay, record: &Record) -> Result<()> {
    terminal::note("Its boards and secrets are withheld until its tournament has finished.");
    terminal::print(format_args!("Game {}. {}", plain(&record.id), display.heading()))?;
    for (number, made) in (1..).zip(&record.moves) {
        terminal::print(display.r#move(number, made, true))?;
    }
    terminal::print(display.result(record))
}

/// Prints a request to the byte, so that it can be piped to the bot.
fn print_request(record: &Record, steps: &[Step], number: usize) -> Result<()> {
    let step = &steps[number - 1];
    let turn = record.turn(number, step.clone());
    if number <= record.opening_moves as usize {
        terminal::warn(&format!(
            "move {number} was the opening's; this is what a bot would have been sent"
        ));
    }
    let request = agon_bots::dialect::request_text(step.seat, &turn).map_err(Failure::other)?;
    let end = if io::stdout().is_terminal() { "\n" } else { "" };
    let mut stdout = io::stdout().lock();
    io::Write::write_all(&mut stdout, format!("{request}{end}").as_bytes())?;
    Ok(io::Write::flush(&mut stdout)?)
}

struct Replay {
    display: MatchDisplay,
    record: Record,
    steps: Vec<Step>,
    /// Through whose eyes the boards are drawn.
    seat: Option<u32>,
}

impl Replay {
    async fn board(&self, number: usize) -> Result<String> {
        let state = match &self.steps[number].state[..] {
            [] if self.display.game.program.is_some() => {
                &replay::state(&self.display.rules, &self.record, number).await?
            }
            state => state,
        };
        self.display.board(state, self.seat).await
    }

    /// The board after `number` moves, and the last of them in words.
    async fn frame(&self, number: usize) -> Result<(String, String)> {
        let made = number.checked_sub(1).map(|index| &self.record.moves[index]);
        // A simultaneous turn has one board, after its last move.
        let is_sealed = made.is_some_and(|made| made.sealed);
        let board = if is_sealed { String::new() } else { self.board(number).await? };
        Ok((
            board,
            made.map(|made| self.display.r#move(number as u32, made, true)).unwrap_or_default(),
        ))
    }
}
