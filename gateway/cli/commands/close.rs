//! `agon close`: sets a ladder's deadline.

use std::time::SystemTime;

use agon_proto::v1::CloseLadderRequest;
use agon_report::tournament::season;

use crate::ui::failure::Result;
use crate::ui::terminal;
use crate::wiring::args::moment::{self, moment};
use crate::wiring::store_args::StoreArgs;

const EXAMPLES: &str = "\
Examples:
  agon close 1
  agon close 1 --at \"2027-01-31 18:00\"";

/// Close a ladder to uploads, now or at a set time; what came in time is still checked and played
#[derive(Debug, clap::Args)]
#[command(after_help = format!("{}\n\n{EXAMPLES}", moment::HELP))]
pub struct Args {
    /// The ladder
    id: String,

    /// When, which also moves a deadline that it has [default: now]
    #[arg(long, value_name = "TIME", value_parser = moment)]
    at: Option<SystemTime>,

    /// Lift its deadline
    #[arg(long, conflicts_with = "at")]
    undo: bool,

    #[command(flatten)]
    store: StoreArgs,
}

pub async fn run(Args { id, at, undo, store }: Args) -> Result<()> {
    let request = CloseLadderRequest { tournament_id: id, close_time: at.map(Into::into), undo };
    let closed = store.open().await?.season().close_ladder(request).await?.into_inner();
    let ladder = closed.tournament.unwrap_or_default();
    terminal::print(match undo {
        true => format!("Ladder {} has no deadline.", ladder.id),
        false => season(&ladder).join(" ").replacen("It", &format!("Ladder {}", ladder.id), 1),
    })
}
