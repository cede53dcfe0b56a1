//! `agon play`: one game, shown as it is played.

mod entry;
mod full_screen;
mod human;
mod screen;
mod session;

use std::time::Duration;

use agon_proto::v1::play_match_response::Event;
use agon_proto::v1::player::Source;
use agon_proto::v1::{Match, Opening, Player, Record, ReplayRequest};
use agon_runtime::{Channel, Stop};
use screen::Screen;

use self::human::{Heard, Question};
use self::session::Session;
use crate::ui::failure::{Failure, Result};
use crate::ui::terminal;
use crate::wiring::args::matches::{MatchArgs, duration};
use crate::wiring::bots::{self, Bot, BotArg, Kind, PlayedBy, Preflight};
use crate::wiring::games::Uploads;
use crate::wiring::stack::StackArgs;
use crate::wiring::store_args;

const EXAMPLES: &str = "  human                               You, at the terminal

Examples:
  agon play zener human builtin:greedy
  agon play connect4 ada.py builtin:best -o width=8 --delay 1s
  agon play zener ada.py bob.py --seed 7 --json";

/// Play one game, and show it move by move
#[derive(Debug, clap::Args)]
#[command(after_help = format!("{}\n{EXAMPLES}", bots::HELP))]
pub struct Args {
    /// The game
    game: String,

    /// Who plays, in seat order
    #[arg(value_name = "BOT", required = true)]
    bots: Vec<String>,

    /// Begin after these moves, separated by commas or spaces
    #[arg(long, value_name = "MOVES")]
    opening: Option<String>,

    /// The least time that each position is shown [default: 300ms on a terminal]
    #[arg(long, value_name = "T", value_parser = duration)]
    delay: Option<Duration>,

    /// Print every board below the last, and never clear the screen
    #[arg(long)]
    no_clear: bool,

    /// Let a bot that cannot start forfeit, and do not refuse to begin
    #[arg(long)]
    keep_going: bool,

    /// Print only the game's record, as JSON
    #[arg(long)]
    json: bool,

    /// Have the referee at this address play the game [env: AGON_SERVER]
    #[arg(long, value_name = "URL")]
    server: Option<String>,

    #[command(flatten)]
    play: MatchArgs,

    #[command(flatten)]
    stack: StackArgs,
}

pub async fn run(args: Args) -> Result<()> {
    let stack = args.stack.build()?;
    let server = args.server.clone().or_else(store_args::server_from_environment);
    let server = server.as_deref().map(crate::wiring::args::credentials::channel).transpose()?;
    server.iter().for_each(|it| stack.games.find_uploads(Uploads::RunBy(it.clone())));
    let game = stack.games.game(&args.game).await?;
    let reference = game.reference();
    let bots = bots::gather(&BotArg::from_arguments(&args.bots)?)?;
    game.check_seats(bots.len()).map_err(Failure::usage)?;
    let preflight = Preflight {
        game: &reference,
        played_by: server.as_ref().map_or(PlayedBy::Here(&stack), PlayedBy::League),
        keep_going: Some(args.keep_going),
        versioned: false,
    };
    let (mut players, places) = (Vec::new(), preflight.introduce(&bots));
    for bot in &bots {
        players.push(player(bot, &preflight, &places, args.play.is_timed()).await?);
    }
    let seed = args.play.seed.unwrap_or_else(agon_proto::seed::fresh);
    let opening = Opening { options: args.play.options.map(), seed, moves: Vec::new() };
    let opening = match &args.opening {
        Some(moves) => parse_opening(&stack.rules, &reference, opening, moves, bots.len()).await?,
        None => opening,
    };
    // The players are told the id, so it must not hold the seed.
    let spec = Match {
        id: "play".into(),
        game: reference.clone(),
        opening: Some(opening),
        players,
        limits: Some(args.play.limits()),
    };

    let mut screen = Screen::new(&args, stack.rules.clone(), game, &bots, seed);
    let signals = Stop::on_signals()?;
    let session = Session::begin(&stack, server, spec).await?;
    let shown = async {
        match screen.is_full() {
            true => full_screen::show(session, &mut screen).await,
            false => show(session, &mut screen).await,
        }
    };
    let played = tokio::select! {
        played = shown => played,
        () = signals.draining() => Err(Failure::other("the game was abandoned")),
    };
    stack.close().await;

    let record = played?;
    for warning in &record.warnings {
        terminal::warn(&format!("{}: {}", screen.display.who(warning.seat), warning.message));
    }
    if args.json {
        terminal::print(serde_json::Value::Object(agon_report::json::record(&record)))
    } else {
        Ok(())
    }
}

async fn player(
    bot: &Bot,
    preflight: &Preflight<'_>,
    places: &agon_bots::Entrants,
    is_timed: bool,
) -> Result<Player> {
    if matches!((&bot.kind, preflight.played_by), (Kind::Human, PlayedBy::Here(_))) {
        let source = Some(Source::Address(human::ADDRESS.into()));
        return Ok(Player {
            name: bot.name.clone(),
            source,
            untimed: !is_timed,
            ..Default::default()
        });
    }
    let entrant = preflight.entrants_among(std::slice::from_ref(bot), places).await?.pop();
    Ok(entrant.and_then(|entrant| entrant.player).unwrap_or_default())
}

/// Has the rules read the moves, since only they know how a game runs its moves together.
async fn parse_opening(
    rules: &Channel,
    game: &str,
    opening: Opening,
    moves: &str,
    seats: usize,
) -> Result<Opening> {
    // Its moves may be legal only with this match's own seed.
    if agon_proto::reference::is_program(game) {
        let (game, opening) = (game.into(), Some(Opening { moves: vec![moves.into()], ..opening }));
        let request = ReplayRequest { game, opening, seats: seats as u32, ..Default::default() };
        let replayed =
            rules.rules().replay(request).await.map_err(|it| Failure::from(it).at("--opening"))?;
        return Ok(replayed.into_inner().opening.unwrap_or_default());
    }
    let request = agon_proto::v1::ParseOpeningsRequest {
        game: game.into(),
        options: opening.options.clone(),
        seats: seats as u32,
        lines: vec![moves.into()],
        ..Default::default()
    };
    let parsed = rules.rules().parse_openings(request).await;
    let parsed = parsed.map_err(|it| Failure::from(it).at("--opening"))?;
    let parsed = parsed.into_inner().openings.pop().and_then(|keyed| keyed.opening);
    Ok(Opening { seed: opening.seed, ..parsed.unwrap_or(opening) })
}

/// Shows each event, and asks the person for a move once all that came before it has been shown.
async fn show(mut session: Session<'_>, screen: &mut Screen) -> Result<Record> {
    let mut keyboard = screen.has_human().then(human::keyboard);
    let mut pending: Option<Question> = None;
    loop {
        pending.take_if(|question| question.turn.number <= screen.moves_shown());
        let due =
            pending.as_ref().filter(|question| question.turn.number == screen.moves_shown() + 1);
        if let Some(question) = &due
            && screen.turn_to(question.seat)
        {
            screen.draw().await?;
        }
        let is_free = pending.is_none();
        let due =
            pending.as_mut().filter(|question| question.turn.number == screen.moves_shown() + 1);
        let answering = async {
            match (due, &mut keyboard, screen.to_move()) {
                (Some(question), Some(keyboard), Some((seat, state))) => {
                    question.earlier = screen.seats_before(question.seat);
                    question.ask(&screen.display, seat, state, keyboard).await
                }
                _ => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            message = session.events.message() => match session.note(message?)? {
                Event::Started(started) => screen.start(started).await?,
                Event::Moved(moved) => screen.advance(moved).await?,
                Event::Record(record) => return screen.finish(&record).map(|()| record),
            },
            heard = answering => {
                if heard? == Heard::Undo {
                    match session.take_back(screen).await? {
                        Ok(reached) => screen.go_back(reached).await?,
                        Err(why) => {
                            terminal::note(why);
                            continue;
                        }
                    }
                }
                pending = None;
            }
            Some(question) = session.asked.recv(), if is_free => pending = Some(question),
        }
    }
}
