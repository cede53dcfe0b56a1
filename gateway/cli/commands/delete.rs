//! `agon delete`: removes a tournament, or one person's data, after asking.

use std::io::{self, IsTerminal};

use agon_proto::v1::{
    DeleteEntrantRequest, DeleteEntrantResponse, DeleteTournamentRequest, Format,
};
use agon_report::figures::count;
use agon_report::tournament::{activity, heading};
use agon_runtime::{Channel, text};

use crate::ui::failure::{Failure, Result};
use crate::ui::terminal::{self, plain};
use crate::wiring::store_args::StoreArgs;

/// Delete a tournament, or all that is held of one entrant, for good
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  agon delete 3\n  agon delete --entrant ada --yes")]
pub struct Args {
    /// The tournament
    #[arg(required_unless_present = "entrant", conflicts_with = "entrant")]
    id: Option<String>,

    /// The name on someone's token, or of a bot that an organiser entered
    #[arg(long, value_name = "NAME")]
    entrant: Option<String>,

    /// Do not ask
    #[arg(long, short)]
    yes: bool,

    #[command(flatten)]
    store: StoreArgs,
}

pub async fn run(Args { id, entrant, yes, store }: Args) -> Result<()> {
    let league = store.open().await?;
    match entrant {
        Some(name) => delete_entrant(&league, name, yes).await,
        None => delete_tournament(&league, id.unwrap_or_default(), yes).await,
    }
}

async fn delete_tournament(league: &Channel, tournament_id: String, yes: bool) -> Result<()> {
    let tournament = league.get_tournament(&tournament_id).await?;
    let games = count(tournament.progress.as_ref().map_or(0, |it| it.played), "game");
    let is_ladder = tournament.spec.as_ref().is_some_and(|it| it.format() == Format::Ladder);
    let more = if is_ladder { ", its challenges and submissions" } else { "" };
    let (heading, state) = (heading(&tournament), activity(&tournament));
    confirm(
        &format!(
            "{heading} ({state}). Its {games}{more} and the uploads that only it uses will go."
        ),
        yes,
    )?;
    league.season().delete_tournament(DeleteTournamentRequest { tournament_id }).await?;
    terminal::print(format_args!("Tournament {} has been deleted, with {games}.", tournament.id))
}

async fn delete_entrant(league: &Channel, name: String, yes: bool) -> Result<()> {
    let request = DeleteEntrantRequest { name: name.clone(), validate_only: true };
    let DeleteEntrantResponse { tokens, bundles, bots, tournament_ids } =
        league.season().delete_entrant(request.clone()).await?.into_inner();
    let (tokens, uploads) = (count(tokens, "token"), count(bundles, "upload"));
    let mut what =
        format!("The {tokens} and {uploads} of {name} will go, with their checks and challenges.");
    if !bots.is_empty() {
        let (bots, tournaments) = (bots.join(", "), count(tournament_ids.len(), "tournament"));
        what += &format!(
            " The games of {} in {tournaments} stay, with no name and no logs.",
            text::excerpt(&bots, 300)
        );
    }
    confirm(&what, yes)?;
    league
        .season()
        .delete_entrant(DeleteEntrantRequest { validate_only: false, ..request })
        .await?;
    terminal::print(plain(&format!("The data of {name} has been removed.")))
}

fn confirm(what: &str, yes: bool) -> Result<()> {
    if yes {
        return Ok(());
    }
    terminal::note(plain(what));
    if !io::stdin().is_terminal() {
        return Err(Failure::usage(
            "nothing was deleted, since there is nobody to ask: give --yes",
        ));
    }
    terminal::prompt("This cannot be undone. Go on? [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(Failure::other("nothing was deleted")),
    }
}
