//! `agon challenge`: unrated games between a ladder's bots, ahead of the queue.

use agon_proto::v1::{CreateChallengeRequest, ListedRecord, TournamentState};
use serde_json::json;

use crate::ui::failure::{Failure, Result};
use crate::ui::match_display::result_line;
use crate::ui::terminal::{self, plain};
use crate::wiring::league;
use crate::wiring::store_args::StoreArgs;
use crate::wiring::tournament::results;

const EXAMPLES: &str = "\
A name means that bot's present version, and NAME@2 the one that the standings call NAME v2.

Examples:
  agon challenge 1 ada bob
  agon challenge 1 ada ada@1 --rounds 5";

/// Have your bot play another of its ladder now, in games that change no rating
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The ladder
    id: String,

    /// Your bot
    mine: String,

    /// Its opponent; at a larger table, seats that you leave over are filled by lot
    #[arg(required = true)]
    theirs: Vec<String>,

    /// How many openings they play from every seat, up to 5
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,

    /// Do not wait, and print only the challenge's id, which is a tournament's
    #[arg(long)]
    detach: bool,

    /// Print its standings as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    store: StoreArgs,
}

pub async fn run(args: Args) -> Result<()> {
    let Args { id: tournament_id, mine: bot, theirs: opponents, rounds, store, .. } = args;
    let (league, flags) = (store.open().await?, store.flags());
    let request =
        CreateChallengeRequest { tournament_id, bot, opponents, rounds, request_id: String::new() };
    let made = league.season().create_challenge(request).await?.into_inner();
    let id = made.tournament.unwrap_or_default().id;
    if args.detach {
        return terminal::print(if args.json { json!({"id": id}).to_string() } else { id });
    }
    terminal::note(format_args!(
        "Challenge {id} goes on if you leave: `agon queue{flags}` shows its place."
    ));
    let challenge =
        league::tournament_when(&league, &id, |it| it.state() != TournamentState::Running).await?;
    if args.json {
        results::print(&league, &challenge, true, &store).await?;
    } else {
        let mut records = league.records(&id, 0);
        while let Some(ListedRecord { record, round, .. }) = records.next().await? {
            terminal::print(result_line(&record.unwrap_or_default().listed(round), false))?;
        }
    }
    let progress = challenge.progress.unwrap_or_default();
    if progress.failed > 0 {
        return Err(Failure::other(plain(&format!(
            "a game could not be played ({})",
            progress.failure
        ))));
    }
    terminal::note(format_args!("To see one: agon replay {id}-1{flags}"));
    Ok(())
}
