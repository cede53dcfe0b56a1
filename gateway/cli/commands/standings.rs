//! `agon standings`: a tournament's table, for people or as JSON.

use crate::ui::failure::Result;
use crate::wiring::store_args::StoreArgs;
use crate::wiring::tournament::results;

/// Print a tournament's standings, finished or not
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  agon standings 3 --crosstable\n  agon standings --csv > marks.csv"
)]
pub struct Args {
    /// The tournament [default: the latest]
    id: Option<String>,

    /// Print the crosstable even for more than 16 bots
    #[arg(long)]
    crosstable: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Print a row for each bot, for a spreadsheet
    #[arg(long, conflicts_with_all = ["json", "crosstable"])]
    csv: bool,

    #[command(flatten)]
    store: StoreArgs,
}

pub async fn run(args: Args) -> Result<()> {
    let league = args.store.open().await?;
    let tournament = league.get_tournament(&args.id.unwrap_or_default()).await?;
    if args.csv {
        return results::print_marks(&league, &tournament).await;
    }
    if results::is_tuning(&tournament) && !args.crosstable {
        return results::print(&league, &tournament, args.json, &args.store).await;
    }
    results::print_standings(&league, &tournament, args.json, args.crosstable).await
}
