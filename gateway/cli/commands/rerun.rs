//! `agon rerun`: plays a bot's games again, as a rule after a fix.

use agon_proto::v1::{Entrant, Player, RerunEntrantRequest};
use agon_runtime::text::unknown;

use crate::ui::failure::{Failure, Result};
use crate::wiring::bots::{self, Bot, BotArg};
use crate::wiring::tournament::correction::CorrectionArgs;

const EXAMPLES: &str = "\
Its earlier games are kept, and no longer count.

Examples:
  agon rerun 1 ada=fixed/ada.py --reason \"sent the wrong file\"
  agon rerun 1 ada";

/// Play a bot's games again, with a fixed version in its place
#[derive(Debug, clap::Args)]
#[command(after_help = format!("{}\n\n{EXAMPLES}", bots::HELP))]
pub struct Args {
    /// The tournament, running or not
    id: String,

    /// An entrant, and what is to play for it [default: its own files, as they are now]
    #[arg(value_name = "NAME[=BOT]", required = true)]
    bots: Vec<String>,

    #[command(flatten)]
    correction: CorrectionArgs,
}

pub async fn run(args: Args) -> Result<()> {
    let mut correcting = args.correction.open(&args.id).await?;
    let (mut bots, mut entrants) = (Vec::new(), Vec::new());
    for argument in &args.bots {
        match read(argument, &correcting.tournament.entrants)? {
            (known, None) if known.program.is_some() => bots.extend(Bot::of(known)),
            (known, None) => {
                let player = Some(Player { name: known.entry_name().into(), ..Player::default() });
                entrants.push(Entrant { player, ..Entrant::default() });
            }
            (known, Some(what)) => {
                let (name, directory) = (Some(known.entry_name().into()), std::env::current_dir()?);
                bots.extend(BotArg { name, what: what.into(), directory, place: None }.bots()?);
            }
        }
    }
    entrants.extend(correcting.entrants(&bots).await?);
    for entrant in entrants {
        let news = format!("The games of {} will be played again.", entrant.entry_name());
        let (tournament_id, reason) = (args.id.clone(), correcting.reason.clone());
        let request = RerunEntrantRequest {
            tournament_id,
            entrant: Some(entrant),
            reason,
            request_id: String::new(),
        };
        let answer = correcting.league.league().rerun_entrant(request).await?.into_inner();
        correcting.reopened |= answer.reopened;
        correcting.say(&news)?;
    }
    correcting.conclude().await
}

/// The entrant that `NAME[=BOT]` names, and the bot. A name may itself hold spaces and equals signs.
fn read<'a>(argument: &'a str, entrants: &'a [Entrant]) -> Result<(&'a Entrant, Option<&'a str>)> {
    let split = |entrant: &'a Entrant| match argument.strip_prefix(entrant.entry_name())? {
        "" => Some((entrant, None)),
        rest => Some((entrant, Some(rest.strip_prefix('=')?))),
    };
    entrants.iter().filter_map(split).max_by_key(|(it, _)| it.entry_name().len()).ok_or_else(|| {
        let names: Vec<_> = entrants.iter().map(Entrant::entry_name).collect();
        let name = argument.split('=').next().unwrap_or_default();
        Failure::usage(format!("{}. Write NAME or NAME=BOT", unknown("bot", name, &names)))
    })
}
