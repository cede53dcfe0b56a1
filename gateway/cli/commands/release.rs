//! `agon release`: takes a bot's name from its owner.

use agon_proto::v1::{ReleaseNameRequest, ReleaseNameResponse};

use crate::ui::failure::Result;
use crate::ui::terminal::{self, plain};
use crate::wiring::store_args::StoreArgs;

/// Free a bot's name for someone else; the bot that had it leaves its ladders
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  agon release bob --server grpc://127.0.0.1:7460")]
pub struct Args {
    /// The bot's name
    name: String,

    #[command(flatten)]
    store: StoreArgs,
}

pub async fn run(Args { name, store }: Args) -> Result<()> {
    let request = ReleaseNameRequest { name: name.clone() };
    let ReleaseNameResponse { owner, tournament_ids } =
        store.open().await?.season().release_name(request).await?.into_inner();
    let left = tournament_ids.iter().map(|id| format!(" Their bot has left ladder {id}."));
    terminal::print(plain(&format!(
        "The name {name} is no longer {owner}'s.{}",
        left.collect::<String>()
    )))
}
