//! `agon submissions`: the bots that have been uploaded to a league, and their checks.

use agon_proto::v1::{ListSubmissionsRequest, Submission, SubmissionState};
use agon_report::figures::moment;
use agon_report::submission::{json, state};
use serde_json::Value;

use crate::ui::failure::Result;
use crate::ui::submission::print;
use crate::ui::terminal::{self, plain};
use crate::wiring::league::all_pages;
use crate::wiring::store_args::StoreArgs;

/// List the bots that have been uploaded to a league, or show the check of one
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  agon submissions --name ada\n  agon submissions 12")]
pub struct Args {
    /// The submission to show; only its owner and admins see its check
    id: Option<String>,

    /// List only this bot's versions
    #[arg(long, conflicts_with = "id")]
    name: Option<String>,

    /// List only this owner's
    #[arg(long, value_name = "NAME", conflicts_with = "id")]
    owner: Option<String>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    store: StoreArgs,
}

pub async fn run(args: Args) -> Result<()> {
    let league = args.store.open().await?;
    if let Some(id) = &args.id {
        return print(&league.get_submission(id).await?, args.json);
    }
    let all = all_pages(async |page_token| {
        let [name, owner] = [&args.name, &args.owner].map(|it| it.clone().unwrap_or_default());
        let request = ListSubmissionsRequest { page_token, page_size: 1000, name, owner };
        let page = league.submission().list_submissions(request).await?.into_inner();
        Ok((page.submissions, page.next_page_token))
    })
    .await?;
    if args.json {
        return terminal::print(all.iter().map(json).collect::<Value>());
    }
    if all.is_empty() {
        terminal::note("There are no such submissions. `agon submit` makes one.");
        return Ok(());
    }
    let headers =
        ["Id", "Submitted ", "Bot ", "Owner ", "Game ", "Ladder", "State ", "Entered as "];
    let mut table = terminal::table(&headers);
    for it in &all {
        let when = moment(it.create_time);
        let cells = [
            &it.id,
            &when,
            &it.name,
            &it.owner,
            &it.game,
            &it.tournament_id,
            &state(it),
            &it.entered_as,
        ];
        table.add_row(cells.map(|cell| plain(cell)));
    }
    terminal::print(table.trim_fmt())?;
    let waits =
        |it: &&Submission| it.state() == SubmissionState::Checking && !it.state_reason.is_empty();
    if let Some(Submission { id, state_reason, .. }) = all.iter().find(waits) {
        terminal::warn(&plain(&format!("submission {id} is {state_reason}")));
    }
    Ok(())
}
