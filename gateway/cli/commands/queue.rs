//! `agon queue`: what waits for a league's referees.

use agon_proto::v1::GetQueueRequest;
use agon_report::queue::{self, Entry};

use crate::ui::failure::Result;
use crate::ui::terminal::{self, plain};
use crate::wiring::store_args::StoreArgs;

/// Show the checks, challenges and tournaments that wait for a league's referees
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  agon queue --server grpc://127.0.0.1:7460")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    store: StoreArgs,
}

pub async fn run(args: Args) -> Result<()> {
    let queue = args.store.open().await?.season().get_queue(GetQueueRequest {}).await?.into_inner();
    if args.json {
        return terminal::print(agon_report::json::queue(&queue));
    }
    let mut table = terminal::table(&["Kind ", "Id", "What ", "By ", "Since ", "Progress "]);
    for Entry { kind, id, what, by, since, progress } in queue::entries(&queue) {
        table.add_row([kind, &id, &what, &by, &since, &progress].map(plain));
    }
    if table.is_empty() {
        terminal::note("Nothing waits.");
        return Ok(());
    }
    terminal::print(table.trim_fmt())?;
    queue::remark(&queue).into_iter().for_each(terminal::note);
    Ok(())
}
