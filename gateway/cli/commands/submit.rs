//! `agon submit`: uploads a bot to a league, which checks it and enters it in a ladder.

use agon_proto::v1::{SubmissionState, SubmitBotRequest, TournamentState};

use crate::ui;
use crate::ui::failure::{Failure, Result};
use crate::ui::terminal;
use crate::wiring::args::credentials;
use crate::wiring::bots::{self, Bot, BotArg, Kind};
use crate::wiring::{league, upload};

const EXAMPLES: &str = "\
A referee checks the bot as `agon check` does. If it passes, it takes the place of its last version.

Examples:
  agon submit zener ada.py --server grpcs://arena.example.org
  agon submit connect4 ada=build/ --run \"lines:./engine --depth 9\"";

/// Upload a bot to a league, and enter it in a ladder
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The game
    game: String,

    /// A file, a folder, a .zip or .tar.gz, or a command line. A name belongs to its first user
    #[arg(value_name = "[NAME=]BOT")]
    bot: String,

    /// How to run it from its folder, where that is not evident
    #[arg(long, value_name = "COMMAND", default_value = "", hide_default_value = true)]
    run: String,

    /// The ladder to enter [default: the game's latest unfinished one; an admin's bot opens one if need be]
    #[arg(long, value_name = "ID")]
    ladder: Option<String>,

    /// Do not wait for the check
    #[arg(long)]
    detach: bool,

    /// Print the submission as JSON
    #[arg(long)]
    json: bool,

    /// The league
    #[arg(long, value_name = "URL", env = "AGON_SERVER")]
    server: String,
}

pub async fn run(args: Args) -> Result<()> {
    let league = credentials::channel(&args.server)?;
    if args.game.contains(['/', '.']) && std::path::Path::new(&args.game).exists() {
        let (bot, game) = (args.game, args.bot);
        return Err(Failure::usage(format!("the game comes first: agon submit {game} {bot}")));
    }
    let wanted = BotArg::parse(&args.bot, &std::env::current_dir()?);
    // With --run, a folder is one bot whatever it holds.
    let found = match args.run.is_empty() {
        true => wanted.bots()?,
        false => vec![Bot {
            name: String::new(),
            kind: Kind::program(wanted.local(&wanted.what)),
            place: None,
            parameters: Default::default(),
        }],
    };
    let [Bot { kind: kind @ Kind::Program(local, _), .. }] = &found[..] else {
        return Err(Failure::usage(match found.len() {
            1 => "only a program can be uploaded: `agon connect` plays any other bot".into(),
            _ => format!("{} holds several programs: name one, or give --run", wanted.what),
        }));
    };
    let name = wanted.name.clone().unwrap_or_else(|| bots::default_name(kind));
    let request = SubmitBotRequest {
        name: name.trim_end_matches(".tar").into(),
        game: args.game,
        digest: upload::program(&league, local, &args.run, &Default::default()).await?,
        tournament_id: args.ladder.unwrap_or_default(),
    };
    let submit = async || league.submission().submit_bot(request.clone()).await;
    let mut submission = league::insist(submit).await?.into_inner().submission.unwrap_or_default();
    if !args.detach {
        submission = league::checked_submission(&league, &submission.id).await?;
    }
    ui::submission::print(&submission, args.json)?;
    let id = &submission.tournament_id;
    if !id.is_empty()
        && league.get_tournament(id).await?.progress.unwrap_or_default().state()
            == TournamentState::Paused
    {
        terminal::note(format_args!(
            "Ladder {id} is paused, and plays nothing until it is resumed."
        ));
    }
    match submission.state() == SubmissionState::Checking || !submission.entered_as.is_empty() {
        true => Ok(()),
        false => Err(Failure::other(format!("{} was not entered", submission.name))),
    }
}
