//! `agon list`: the tournaments in a store, or the games of one.

use agon_proto::v1::{ListTournamentsRequest, ListedRecord, Tournament};
use agon_report::figures::moment;
use agon_report::json;
use agon_report::tournament::{activity, format_name};
use agon_runtime::Channel;
use serde_json::Value;

use crate::ui::failure::{Failure, Result};
use crate::ui::match_display::result_line;
use crate::ui::terminal::{self, plain};
use crate::wiring::league::all_pages;
use crate::wiring::store_args::StoreArgs;

/// List the tournaments, the latest first, or the games of one
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  agon list\n  agon list 3 --bot ada")]
pub struct Args {
    /// List this tournament's games
    id: Option<String>,

    /// Only the games of the bot with this name
    #[arg(long, value_name = "NAME", requires = "id")]
    bot: Option<String>,

    /// Print JSON: an array of tournaments, or one game a line
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    store: StoreArgs,
}

pub async fn run(args: Args) -> Result<()> {
    if let Some(id) = &args.id {
        return games(&args.store.open().await?, id, args.bot.as_ref(), args.json).await;
    }
    let all = match args.store.is_missing() {
        true => Vec::new(),
        false => tournaments(&args.store.open().await?).await?,
    };
    if args.json {
        return terminal::print(all.iter().map(json::summary).collect::<Value>());
    }
    if all.is_empty() {
        let place = args.store.server().unwrap_or_else(|| args.store.name());
        terminal::note(format_args!("There are no tournaments in {}.", plain(&place)));
        return Ok(());
    }
    let mut table = terminal::table(&[
        "Id", "Created ", "Game ", "Format ", "Bots", "Games", "State ", "Name ",
    ]);
    for tournament in &all {
        let spec = tournament.spec.clone().unwrap_or_default();
        let progress = tournament.progress.clone().unwrap_or_default();
        let planned = progress.planned.filter(|planned| *planned != progress.played);
        table.add_row([
            plain(&tournament.id),
            moment(tournament.create_time),
            plain(&spec.game),
            format_name(spec.format()).into(),
            tournament.entrant_count.to_string(),
            format!(
                "{}{}",
                progress.played,
                planned.map(|it| format!("/{it}")).unwrap_or_default()
            ),
            activity(tournament),
            plain(&spec.name),
        ]);
    }
    terminal::print(table.trim_fmt())?;
    for tournament in &all {
        if let Some(reason) = waiting_reason(tournament) {
            terminal::warn(&plain(&format!("tournament {} is {reason}", tournament.id)));
        }
    }
    Ok(())
}

fn waiting_reason(tournament: &Tournament) -> Option<&String> {
    Some(&tournament.progress.as_ref()?.waiting_reason).filter(|reason| !reason.is_empty())
}

async fn tournaments(league: &Channel) -> Result<Vec<Tournament>> {
    all_pages(async |page_token| {
        let request = ListTournamentsRequest { page_token, ..Default::default() };
        let page = league.league().list_tournaments(request).await?.into_inner();
        Ok((page.tournaments, page.next_page_token))
    })
    .await
}

/// Prints a line for each game as it arrives, since there may be millions.
async fn games(league: &Channel, id: &str, bot: Option<&String>, as_json: bool) -> Result<()> {
    let tournament = league.get_tournament(id).await?;
    let names: Vec<_> = tournament.entrants.iter().map(|entrant| entrant.name()).collect();
    if let Some(bot) = bot.filter(|bot| !names.contains(bot)) {
        return Err(Failure::usage(agon_runtime::text::unknown("bot", bot, &names)));
    }
    let mut records = league.records(&tournament.id, 1000);
    while let Some(ListedRecord { record, round, set_aside, .. }) = records.next().await? {
        let record = record.unwrap_or_default();
        if bot.is_none_or(|bot| record.players.contains(bot)) {
            let result = record.listed(round);
            terminal::print(match as_json {
                true => json::result(&result, set_aside).to_string(),
                false => result_line(&result, set_aside),
            })?;
        }
    }
    Ok(())
}
