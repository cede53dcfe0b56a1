//! `agon solve`: values positions.

mod duel;
mod screen;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use agon_proto::time::to_proto;
use agon_proto::v1::solve_request::Position;
use agon_proto::v1::{SolveRequest, SolveResponse, StartRequest};
use agon_report::figures::count;
use agon_report::text_file::Lines;
use agon_solver::Detail;
use tokio::runtime::Handle;

use self::screen::{Input, Screen};
use crate::games::{self, Positions};
use crate::ui::failure::{Failure, Result};
use crate::ui::terminal;
use crate::wiring::args::credentials;
use crate::wiring::args::matches::{GameOptions, duration};
use crate::wiring::stack::{GameArgs, Stack};

const MAX_POSITION_BYTES: usize = 1 << 20;

const EXAMPLES: &str = "\
Examples:
  agon solve connect4 4453 --each-move
  agon solve connect4 < positions.txt
  agon solve zener circle-n,circle-s --time 1s
  agon replay 1-7 --request 12 | agon solve zener
  agon solve eleusis \"[(5S, []), (4D, []), (5C, [AC, 8S]), (KH, [2D])]\" --hand 2C,9D,QS";

/// Value a position; in Eleusis, find the rules that fit a board
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The game
    game: String,

    /// Moves, separated by commas or spaces; `start`; the JSON request that a bot is sent; or an
    /// Eleusis board [default: each line of stdin]
    position: Option<String>,

    /// The most time for each position [default: no limit for an exact search, 5s for an estimate,
    /// 10s for Eleusis]
    #[arg(long, value_name = "T", value_parser = duration)]
    time: Option<Duration>,

    /// The most nodes for each position, or playouts in a game program, which makes the answer repeatable
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    nodes: Option<u64>,

    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    threads: Option<u32>,

    /// Find only who wins, which is quicker: the score is 1, 0 or -1
    #[arg(long)]
    weak: bool,

    /// Score every legal move too
    #[arg(long)]
    each_move: bool,

    /// Work out the best line to the end of the game
    #[arg(long)]
    line: bool,

    /// Search even a position that is in the opening book
    #[arg(long)]
    no_book: bool,

    /// In Eleusis, the cards that may be tried [default: the whole deck]
    #[arg(long, value_name = "CARDS")]
    hand: Option<String>,

    #[command(flatten)]
    options: GameOptions,

    /// Print a line of JSON for each position
    #[arg(long)]
    json: bool,

    /// Use this solver [default: in this process]
    #[arg(long, value_name = "URL")]
    solver: Option<String>,
    #[command(flatten)]
    games: GameArgs,
}

pub async fn run(mut args: Args) -> Result<()> {
    let stack = args.games.with_solver(None).build()?;
    let solver = args.solver.as_deref().map(credentials::channel).transpose()?;
    if crate::wiring::games::is_path(&args.game) || std::path::Path::new(&args.game).is_dir() {
        args.game = stack.games.game(&args.game).await?.reference();
    }
    let stack = match solver {
        Some(solver) => Stack { solver, own_solver: None, ..stack },
        None => stack,
    };
    args.check_flags()?;
    let (positions, options) = (args.positions(), args.options.map());
    if args.position.is_none() && matches!(positions, Positions::Moves(_)) && args.solver.is_none()
    {
        // A wrong game or option is no line's fault.
        let (game, options) = (args.game.clone(), options.clone());
        stack
            .rules
            .rules()
            .start(StartRequest { game, options, ..StartRequest::default() })
            .await?;
    }
    let screen = Arc::new(Screen::new());
    let session = Session { args, positions, options, stack, screen: screen.clone() };
    let solved = tokio::select! {
        solved = tokio::task::spawn_blocking(move || session.run()) => solved,
        error = screen.refresh() => return Err(error.into()),
    };
    screen.flush()?;
    solved.map_err(|error| Failure::other(format!("the search failed: {error}")))?
}

/// Reads, solves and prints on one blocking thread, so that no position waits for another thread.
struct Session {
    args: Args,
    positions: Positions,
    options: BTreeMap<String, String>,
    stack: Stack,
    screen: Arc<Screen>,
}

impl Session {
    fn run(&self) -> Result<()> {
        if let Some(position) = &self.args.position {
            return Ok(self.screen.print(&self.solve(position)?)?);
        }
        let input = Input(self.screen.clone());
        let mut lines = Lines::new("stdin".into(), input, MAX_POSITION_BYTES as u64)?;
        let (is_board, mut refused) = (matches!(self.positions, Positions::Board(_)), 0);
        while let Some(position) = next_position(&mut lines, is_board)? {
            match self.solve(&position).map_err(|it| it.at(format!("stdin:{}", lines.number()))) {
                Ok(solved) => self.screen.print(&solved)?,
                Err(failure) if failure.is_usage() => {
                    self.screen.flush()?;
                    terminal::error(&failure.to_string());
                    refused += 1;
                }
                Err(failure) => return Err(failure),
            }
        }
        match refused {
            0 => Ok(()),
            _ => Err(Failure::usage(format!("{} could not be read", count(refused, "position")))),
        }
    }

    /// What is printed for one position.
    fn solve(&self, text: &str) -> Result<String> {
        let args = &self.args;
        let moves = match self.positions {
            Positions::Moves(moves) => moves,
            Positions::Board(board) => {
                let view = Position::View((board.view)(text, args.hand.as_deref())?);
                let request = args.request(view, args.time.or(Some(board.default_time)));
                let answer = self.ask(&request, Detail::Lines)?;
                return Ok(if args.json {
                    (board.json)(text, &answer).to_string()
                } else {
                    (board.text)(&answer)
                });
            }
        };
        let read = duel::read(&args.game, moves, self.options.clone(), text)?;
        if args.json || args.position.is_none() {
            let with_line = args.json || args.line || duel::is_request(read.name);
            let detail = if with_line { Detail::Lines } else { Detail::Scores };
            let answer = self.ask(&args.request(read.position, args.time), detail)?;
            return Ok(match args.json {
                true => duel::json(read.name, &answer).to_string(),
                false => duel::row(read.name, &answer, with_line),
            });
        }
        let answer = self.ask(&args.request(read.position.clone(), args.time), Detail::Lines)?;
        Handle::current().block_on(duel::text(&self.stack.rules, &args.game, moves, read, &answer))
    }

    fn ask(&self, request: &SolveRequest, detail: Detail) -> Result<SolveResponse> {
        let mut progress = |answer| {
            if matches!(self.positions, Positions::Moves(_)) {
                self.screen.tell(answer);
            }
        };
        self.screen.watch(|| match &self.stack.own_solver {
            Some(solver) => Ok(solver.solve_here(request, detail, &mut progress)?),
            None => Handle::current().block_on(async {
                let mut answers =
                    self.stack.solver.solver().solve(request.clone()).await?.into_inner();
                while let Some(answer) = answers.message().await? {
                    if answer.done {
                        return Ok(answer);
                    }
                    progress(answer);
                }
                Err(Failure::other("the solver left before it had answered"))
            }),
        })
    }
}

/// The next line that is neither blank nor a comment, and for a board or a request as many more as
/// close its brackets.
fn next_position(lines: &mut Lines, is_board: bool) -> Result<Option<String>> {
    let (mut text, mut open) = (String::new(), 0);
    while (open > 0 || text.trim().is_empty()) && lines.advance()? {
        if lines.line().trim_start().starts_with('#') {
            continue;
        }
        text += lines.line();
        if is_board || duel::is_request(&text) {
            open += lines.line().matches(['[', '(', '{']).count() as i64;
            open -= lines.line().matches([']', ')', '}']).count() as i64;
        }
        if text.len() > MAX_POSITION_BYTES {
            return Err(lines.error("the position is longer than the limit of 1 MiB").into());
        }
    }
    Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
}

impl Args {
    fn positions(&self) -> Positions {
        games::find(&self.game).map_or(Positions::USUAL, |game| game.positions)
    }

    /// Refuses a flag that means nothing in this game.
    fn check_flags(&self) -> Result<()> {
        let foreign = match self.positions() {
            Positions::Board(_) => {
                &[("--weak", self.weak), ("--each-move", self.each_move), ("--line", self.line)][..]
            }
            Positions::Moves(_) => &[("--hand", self.hand.is_some())],
        };
        match foreign.iter().find(|(_, given)| *given) {
            Some((flag, _)) => {
                Err(Failure::usage(format!("{flag} does not apply to {}", self.game)))
            }
            None => Ok(()),
        }
    }

    fn request(&self, position: Position, time: Option<Duration>) -> SolveRequest {
        SolveRequest {
            game: self.game.clone(),
            position: Some(position),
            time: time.map(to_proto),
            nodes: self.nodes.unwrap_or(0),
            each_move: self.each_move,
            weak: self.weak,
            threads: self.threads.unwrap_or(0),
            no_book: self.no_book,
            whole_line: self.line,
            ..SolveRequest::default()
        }
    }
}
