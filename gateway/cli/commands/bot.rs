//! `agon bot`: makes any bot answer one JSON request, as a one-shot program would.

use std::io::Read;
use std::time::Duration;

use agon_proto::time::to_proto;
use agon_proto::v1::play_request::Event;
use agon_proto::v1::{Limits, PlayRequest, PlayResponse, Start, Turn};
use agon_runtime::Channel;
use tokio_stream::StreamExt;

use crate::ui::failure::{Failure, Result};
use crate::ui::terminal;
use crate::wiring::args::matches::{GameOptions, duration};
use crate::wiring::bots;
use crate::wiring::stack::StackArgs;

const MAX_REQUEST_BYTES: u64 = 1 << 20;
/// How long after the limit a gateway may take to say that its program is late.
const GRACE: Duration = Duration::from_secs(2);

const EXAMPLE: &str = "\
Example:
  agon replay 1-7 --request 12 | agon bot zener builtin:best,think=1s";

/// Have a bot answer one JSON request on stdin, as a one-shot program would
#[derive(Debug, clap::Args)]
#[command(after_help = format!("{}\n\n{EXAMPLE}", bots::HELP))]
pub struct Args {
    /// The game
    game: String,

    /// The bot
    bot: String,

    #[command(flatten)]
    options: GameOptions,

    /// Seeds the bot's randomness [default: random]
    #[arg(long, value_name = "N", env = "AGON_SEED")]
    seed: Option<u64>,

    /// The most time for the move [default: AGON_MOVE_TIME_MS, or else 5s]
    #[arg(long, value_name = "T", value_parser = duration)]
    move_time: Option<Duration>,

    #[command(flatten)]
    stack: StackArgs,
}

pub async fn run(mut args: Args) -> Result<()> {
    // One move would not repay it.
    args.stack.programs.no_warm_start = true;
    let stack = args.stack.build()?;
    let game = stack.games.game(&args.game).await?;
    let (_, source) = bots::one_entrant(&stack, &game.reference(), args.bot).await?;

    let options = args.options.map();
    let (seat, mut turn) =
        agon_bots::dialect::parse_request(&game.reference(), &options, &read_request()?)
            .map_err(Failure::usage)?;
    let inherited = std::env::var("AGON_MOVE_TIME_MS").ok().and_then(|millis| millis.parse().ok());
    let move_time = args.move_time.or(inherited.filter(|it| *it > 0).map(Duration::from_millis));
    let limits = Limits { move_time: move_time.map(to_proto), ..Limits::default() };
    let limits = limits.resolve(&game).map_err(|limit| Failure::usage(limit.message))?;
    turn.time_left = limits.move_time;
    let start = Start {
        match_id: "bot".into(),
        bot: source.bot(),
        options,
        seat,
        seats: game.min_seats.max(seat.saturating_add(1)),
        game: game.reference(),
        seed: args.seed.unwrap_or_else(rand::random),
        limits: Some(limits),
        parameters: Default::default(),
    };

    let answer = ask(stack.players().channel(&source)?, start, turn.clone()).await;
    stack.close().await;
    let answer = answer?;
    if !answer.log.is_empty() {
        terminal::note(terminal::plain_lines(&answer.log, ""));
    }
    if let Some(fault) = answer.fault {
        return Err(Failure::other(format!("{}: {}", fault.kind().name(), fault.message)));
    }
    let listed =
        turn.legal_moves.iter().find(|legal| legal.eq_ignore_ascii_case(answer.r#move.trim()));
    let r#move =
        listed.or(turn.legal_moves_are_examples.then_some(&answer.r#move)).ok_or_else(|| {
            let legal = turn.legal_moves.join(", ");
            Failure::other(format!("illegal-move: {:?} is not one of {legal}", answer.r#move))
        })?;
    terminal::print(agon_bots::dialect::answer_text(&turn, r#move).map_err(Failure::other)?)
}

fn read_request() -> Result<String> {
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_REQUEST_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_REQUEST_BYTES {
        return Err(Failure::usage(format!("a request has at most {MAX_REQUEST_BYTES} bytes")));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

async fn ask(player: Channel, start: Start, turn: Turn) -> Result<PlayResponse> {
    let allowance = turn.time_left.map(agon_proto::time::from_proto).unwrap_or_default();
    let requests =
        [Event::Start(start), Event::Turn(turn)].map(|event| PlayRequest { event: Some(event) });
    // A stream that ended would tell the player that the match had been abandoned.
    let requests = tokio_stream::iter(requests).chain(tokio_stream::pending());
    let answer = async { player.player().play(requests).await?.into_inner().message().await };
    match tokio::time::timeout(allowance + GRACE, answer).await {
        Ok(answer) => {
            answer?.ok_or_else(|| Failure::other("disconnect: the bot closed its stream"))
        }
        Err(_) => {
            Err(Failure::other(format!("timeout: the bot gave no answer within {allowance:?}")))
        }
    }
}
