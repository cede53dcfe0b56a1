//! `agon export`: a tournament's games, written a page at a time.

mod destination;
mod feedback;
mod html;
mod positions;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use agon_proto::v1::Tournament;
use agon_report::export::{Csv, JsonLines, Pgn, Sgf, Writer};
use agon_report::figures::count;
use agon_runtime::{Channel, Stop};
use clap::ValueEnum;
use destination::Destination;
use html::Pages;
use positions::Selection;
use tonic::Code;

use crate::ui::failure::{Failure, Result};
use crate::ui::terminal;
use crate::wiring::stack::GameArgs;
use crate::wiring::store_args::StoreArgs;

const PAGE_SIZE: u32 = 1000;

/// Write a tournament's games as JSON Lines, CSV, PGN or SGF, as training data, or as one page with replays
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  agon export 3 --out games.csv\n  agon export --format pgn > games.pgn\n  agon export --out report.html\n  agon export --bot ada --out ada.html\n  agon export --feedback feedback/\n  agon export --format positions --out train.jsonl\n  agon export --blunders --bot ada --out blunders.jsonl"
)]
pub struct Args {
    /// The tournament, or one game such as 3-17 [default: the latest tournament]
    id: Option<String>,
    /// What to write [default: by the extension of --out, or else jsonl]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// Write to this file, and not to stdout
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write one entrant's page: its own games, forfeits, stderr and worst moves. Of positions, write only its own
    #[arg(long, value_name = "NAME")]
    bot: Option<String>,
    /// Write the positions where a move was graded a blunder, for `agon check --positions`
    #[arg(long, conflicts_with = "feedback")]
    blunders: bool,
    /// Write a page for each entrant, into this folder
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["format", "out", "bot"])]
    feedback: Option<PathBuf>,
    #[command(flatten)]
    games: GameArgs,
    #[command(flatten)]
    store: StoreArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Format {
    /// A record on each line, as JSON
    #[value(alias = "ndjson")]
    Jsonl,
    /// A game in each row
    Csv,
    /// Results for rating programs such as Ordo, and games of chess with their moves
    Pgn,
    /// Games of Go, for Go programs
    Sgf,
    /// Training data: a line of JSON for each move, with its request and the game's result
    Positions,
    /// Kaggle's JSON for an episode of a kaggle: game, on a line for each game
    #[value(alias = "json", alias = "kaggle")]
    Episode,
    /// Standings, crosstable and replays in one file that works offline
    #[value(alias = "htm")]
    Html,
}

/// Writes every stored game of a tournament, in scheduled order.
pub async fn run(args: Args) -> Result<()> {
    if let Some(file) = args.id.as_ref().filter(|id| id.contains('.')) {
        return Err(Failure::usage(format!("{file} is no tournament: did you mean --out {file}?")));
    }
    let out = args.out.filter(|path| path != "-" && path != "/dev/stdout");
    let (bot, store) = (args.bot.as_deref(), args.store.file().unwrap_or_default());
    let usual = if bot.is_some() { Format::Html } else { Format::Jsonl };
    let format = args.format.or(args.blunders.then_some(Format::Positions));
    let format = format.map_or_else(|| format_for(out.as_deref(), usual), Ok)?;
    if args.blunders && format != Format::Positions {
        return Err(Failure::usage("--blunders writes positions, and no other format"));
    }
    if bot.is_some() && !matches!(format, Format::Html | Format::Positions) {
        return Err(Failure::usage(
            "--bot writes a page: give --out a name that ends in .html, or add --format positions",
        ));
    }
    let league = args.store.open().await?;
    let id = args.id.unwrap_or_default();
    let tournament = league.get_tournament(agon_proto::tournament_of(&id)).await?;
    let names: Vec<_> = tournament.entrants.iter().map(|it| it.entry_name()).collect();
    if let Some(name) = bot.filter(|name| !names.contains(name)) {
        return Err(Failure::usage(agon_runtime::text::unknown("bot", name, &names)));
    }
    let stack = args.games.with_solver(None).for_stored(&tournament, args.store.uploads(&league));
    let (rules, only) = (stack.await?.rules, id.contains('-').then_some(&*id));
    if only.is_some() && (format == Format::Html || args.feedback.is_some()) {
        return Err(Failure::usage("a page holds a whole tournament, and not one game"));
    }
    if let Some(folder) = &args.feedback {
        let (pages, stop) = (Pages::new(&league, &rules, &tournament).await?, Stop::on_signals()?);
        return tokio::select! {
            written = feedback::write_all(&pages, &tournament, folder, &store) => written,
            () = stop.draining() => Err(Failure::other("interrupted, so some pages were not written")),
        };
    }
    let wanted = Selection { game: only, bot, blunders: args.blunders };
    let Some(path) = out else {
        return write(&league, &rules, &tournament, wanted, format, io::stdout()).await?.loss;
    };

    // Listening before the file exists, so that Ctrl-C leaves nothing behind.
    let stop = Stop::on_signals()?;
    let mut destination = Destination::create(&path, &store)?;
    let Written { games, loss } = tokio::select! {
        games = write(&league, &rules, &tournament, wanted, format, &mut destination) => games?,
        () = stop.draining() => return Err(Failure::other("interrupted, so nothing was exported")),
    };
    destination.commit()?;
    let path = terminal::plain(&path.to_string_lossy());
    let thing = if format == Format::Positions { "position" } else { "game" };
    terminal::note(format_args!("Wrote {} to {path}.", count(games, thing)));
    loss
}

/// What an export holds.
struct Written {
    games: usize,
    /// Fails if the store is damaged, so that it lacks some.
    loss: Result<()>,
}

impl From<usize> for Written {
    fn from(games: usize) -> Self {
        Self { games, loss: Ok(()) }
    }
}

fn format_for(out: Option<&Path>, usual: Format) -> Result<Format> {
    let Some(extension) = out.and_then(Path::extension) else { return Ok(usual) };
    let extension = extension.to_string_lossy();
    Format::from_str(&extension, true).map_err(|_| {
        Failure::usage(format!(
            "what goes in a .{extension} file? Add --format jsonl, csv, pgn, sgf, positions, episode or html"
        ))
    })
}

/// Writes the games or their positions to `out`.
async fn write(
    league: &Channel,
    rules: &Channel,
    tournament: &Tournament,
    wanted: Selection<'_>,
    format: Format,
    out: impl Write,
) -> Result<Written> {
    let Selection { game: only, bot, .. } = wanted;
    if let Some(id) = only {
        league.get_record(id).await?;
    }
    let out = BufWriter::with_capacity(1 << 16, out);
    let mut writer: Box<dyn Writer> = match format {
        Format::Jsonl => Box::new(JsonLines::new(out, tournament)),
        Format::Csv => Box::new(Csv::new(out, tournament)?),
        Format::Pgn => Box::new(Pgn::new(out, tournament)),
        Format::Sgf => Box::new(Sgf::new(out, tournament).map_err(Failure::usage)?),
        Format::Positions => {
            return positions::write(league, rules, tournament, wanted, out)
                .await
                .map(Written::from);
        }
        Format::Episode => {
            return episodes(league, rules, (tournament, only), out).await.map(Written::from);
        }
        Format::Html => {
            return Pages::new(league, rules, tournament)
                .await?
                .write(bot, out)
                .await
                .map(Written::from);
        }
    };
    let (mut games, mut withheld, mut records) = (0, 0, league.records(&tournament.id, PAGE_SIZE));
    let loss = loop {
        let listed = match records.next().await {
            Ok(Some(listed)) => listed,
            Err(damage) if damage.code() == Code::DataLoss => break Err(damage.into()),
            Err(error) => return Err(error.into()),
            Ok(None) => break Ok(()),
        };
        let Some(record) = listed.record.as_ref().filter(|it| only.is_none_or(|id| it.id == id))
        else {
            continue;
        };
        writer.game(&listed, record)?;
        games += 1;
        withheld += usize::from(listed.secrets_withheld);
    };
    writer.finish()?;
    warn_of(withheld);
    Ok(Written { games, loss })
}

/// Has the game write each of its matches.
async fn episodes(
    league: &Channel,
    rules: &Channel,
    (tournament, only): (&Tournament, Option<&str>),
    mut out: impl Write,
) -> Result<usize> {
    if !tournament.game.as_ref().is_some_and(|game| game.exports("episode")) {
        return Err(Failure::usage(
            "only a kaggle: game has episodes. For any game's records, use --format jsonl",
        ));
    }
    let (mut games, mut records) = (0, league.records(&tournament.id, PAGE_SIZE));
    while let Some(listed) = records.next().await? {
        if listed.secrets_withheld {
            return Err(Failure::other(
                "an episode would give away games that are still to be played",
            ));
        }
        if let Some(record) = listed.record.filter(|it| only.is_none_or(|id| it.id == id)) {
            out.write_all(&rules.export_match(&record, "episode").await?)?;
            writeln!(out)?;
            games += 1;
        }
    }
    out.flush()?;
    Ok(games)
}

fn warn_of(withheld: usize) {
    if withheld > 0 {
        terminal::warn(&format!(
            "the seed and the secrets of {} are left out until the games that share them are played",
            count(withheld, "game")
        ));
    }
}
