//! `agon tune`: tunes a bot's numbers by SPSA, as a stored tournament.

use std::path::PathBuf;

use agon_proto::v1::{Format, TuneSpec};

use crate::ui::failure::{Failure, Result};
use crate::wiring::args::spec::SpecArgs;
use crate::wiring::bots::{self, BotArg, parameters};
use crate::wiring::tournament::follow;
use crate::wiring::tournament::host::HostArgs;

const EXAMPLES: &str = "\
Each line of the file is: name, int|float, start, min, max[, c_end[, r_end]]
{name} in the bot's command stands for a value. A UCI engine gets the others as options.

Examples:
  agon tune connect4 \"lines:bot.py --centre {centre}\" --params bot.params
  agon tune openspiel:chess uci:./engine,nodes=5000 --params spsa.txt --rounds 20000 --watch";

/// Tune a bot's numbers by SPSA, in games against itself
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The game
    game: String,

    /// The bot, as for `agon tournament`
    bot: String,

    /// The file that lists the parameters
    #[arg(long, value_name = "FILE")]
    params: PathBuf,

    /// How many pairs of games to play [default: 1000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    rounds: Option<u32>,

    /// The pairs between two updates; twice as many games can be played at once [default: 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    batch: Option<u32>,

    /// The seats at the table, in a game that has a choice [default: 2, or the game's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    seats: Option<u32>,

    #[command(flatten)]
    spec: SpecArgs,

    #[command(flatten)]
    host: HostArgs,
}

pub async fn run(args: Args) -> Result<()> {
    let tuned = agon_report::tuning::read(&args.params)?;
    let wanted = BotArg::from_arguments(&[args.bot])?.remove(0);
    let [bot] = &bots::gather(std::slice::from_ref(&wanted))?[..] else {
        return Err(Failure::usage(format!("{} is several bots: name one", wanted.what)));
    };
    let names: Vec<_> = tuned.iter().map(|parameter| parameter.name.as_str()).collect();
    parameters::check_places(&wanted, &names)?;
    let sides = ['+', '-']
        .map(|sign| BotArg { name: Some(format!("{}{sign}", bot.name)), ..wanted.clone() });

    let mut spec = args.spec.spec(&args.game)?;
    spec.set_format(Format::Tune);
    spec.rounds = args.rounds.unwrap_or(0);
    spec.seats = args.seats.unwrap_or(0);
    spec.tune = Some(TuneSpec { parameters: tuned, batch: args.batch.unwrap_or(0) });
    let (host, tournament) = args.host.create(spec, &sides).await?;
    follow::run(host, tournament).await
}
