//! `agon tournament`: creates a tournament, and sees it through.

mod file;
mod finalists;
mod settings;
mod sweep;
mod sweep_values;

use std::path::{Path, PathBuf};

use agon_proto::v1::StartRequest;

use self::file::TournamentFile;
use self::settings::{Format, Settings};
use crate::ui::failure::{Failure, Result};
use crate::wiring::bots::{self, BotArg};
use crate::wiring::games;
use crate::wiring::tournament::follow;

const EXAMPLES: &str = "\
A folder of bots, or a glob, enters them all.

Examples:
  agon tournament zener ada.py bob/ builtin:greedy --rounds 5
  agon tournament connect4 submissions/ --format swiss -o width=8
  agon tournament ./othello submissions/ builtin:best --watch
  agon tournament zener --from 1 --best 8 --format knockout
  agon tournament connect4 old.py \"new.py --depth {depth}\" --sweep depth=2..6
  agon tournament spring-cup.toml";

/// Run a tournament, storing it as it goes, and print its standings
#[derive(Debug, clap::Args)]
#[command(after_help = format!("{}\n{EXAMPLES}", bots::HELP))]
pub struct Args {
    /// The game, by its name or its path, or a tournament file ending in .toml
    #[arg(value_name = "GAME|FILE")]
    game: String,

    /// The bots; in a gauntlet the first meets the rest, and in a knockout this is the seeding
    #[arg(value_name = "BOT")]
    bots: Vec<String>,

    /// Enter the bot whose command has {NAME} once for each value, such as depth=2,3,5 or
    /// w=0..1:0.25; a first bot without it meets each in a gauntlet; may be repeated
    #[arg(long, value_name = "NAME=VALUES", value_parser = sweep_values::parse)]
    sweep: Vec<sweep_values::Sweep>,

    #[command(flatten)]
    settings: Settings,
}

pub async fn run(Args { mut game, bots, sweep, mut settings }: Args) -> Result<()> {
    let mut wanted = BotArg::from_arguments(&bots)?;
    let mut if_no_bots =
        "name the bots after the game, as in: agon tournament zener ada.py bob.py".to_owned();
    let path = PathBuf::from(&game);
    if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")) {
        let mut file = file::read(&path)?;
        let beside = file.folder().join(&file.game.value);
        if games::is_path(&file.game.value) || file.game.value.contains('.') && beside.exists() {
            file.game.value = Path::new(".").join(beside).to_string_lossy().into();
        }
        settings.default_to(&file)?;
        if settings.host.store.server().is_none() {
            check_game(&settings, &file).await?;
        }
        wanted.splice(..0, listed_bots(&file)?);
        if_no_bots = format!(
            "{}: the file names no bots: add bots = [\"ada.py\", \"bob.py\"], or name them after it",
            file.place(1)
        );
        game = file.game.value;
    }
    if settings.best.is_some() && settings.from.is_none() {
        return Err(Failure::usage("--best needs --from, to say whose best"));
    }
    if wanted.is_empty() && settings.format != Some(Format::Ladder) && settings.from.is_none() {
        return Err(Failure::usage(if_no_bots));
    }
    if !sweep.is_empty() && sweep::expand(&mut wanted, &sweep)? {
        settings.format.get_or_insert(Format::Gauntlet);
    }
    let mut spec = settings.spec(&game)?;
    let mut carried = Vec::new();
    if let Some(id) = &settings.from {
        carried = finalists::of(&settings.host.store, id, settings.best, &mut spec).await?;
    }
    let (host, tournament) = settings.host.create_with(spec, &wanted, carried).await?;
    follow::run(host, tournament).await
}

fn listed_bots(file: &TournamentFile) -> Result<Vec<BotArg>> {
    let directory = std::path::absolute(Path::new(".").join(file.folder()))?;
    let wanted = file.bots.iter().map(|bot| {
        let place = Some(file.place(bot.line));
        match bot.name.clone() {
            None => BotArg { place, ..BotArg::parse(&bot.run, &directory) },
            name => BotArg { name, what: bot.run.clone(), directory: directory.clone(), place },
        }
    });
    Ok(wanted.collect())
}

/// Tries the game and each of its options on its own, so that an error has its line.
async fn check_game(settings: &Settings, file: &TournamentFile) -> Result<()> {
    let stack = settings.host.stack.build()?;
    let (rules, game) = (&stack.rules, settings.host.find_game(&stack, &file.game.value).await);
    let game = game.map_err(|it| it.at(file.place(file.game.line)))?;
    if let (Some(seats), Some((_, entry))) =
        (settings.seats, file.settings.iter().find(|(key, _)| key == "seats"))
    {
        game.check_seats(seats as usize)
            .map_err(|cause| Failure::usage(cause).at(file.place(entry.line)))?;
    }
    let mut request = StartRequest { game: game.reference(), ..StartRequest::default() };
    let mut first_refusal = None;
    // An option may be sound only together with a later one, so only the whole set's refusal counts.
    for (key, entry) in &file.options {
        request.options.insert(key.clone(), entry.value.clone());
        first_refusal = match rules.rules().start(request.clone()).await {
            Ok(_) => None,
            Err(refusal) => {
                first_refusal.or(Some(Failure::from(refusal).at(file.place(entry.line))))
            }
        };
    }
    first_refusal.map_or(Ok(()), Err)
}
