//! `agon settings`: a league's quotas, and how long it keeps stderr.

use std::time::Duration;

use agon_proto::time::{from_proto, to_proto};
use agon_proto::v1::{GetSettingsRequest, LeagueSettings, UpdateSettingsRequest};
use bytesize::ByteSize;
use serde_json::json;

use crate::ui::failure::Result;
use crate::ui::terminal;
use crate::wiring::args::matches::{duration, size};
use crate::wiring::store_args::StoreArgs;

const EXAMPLES: &str = "\
With no option, it shows them. An admin has no quotas.

Examples:
  agon settings --names 1 --checks-a-day 10
  agon settings --keep-stderr 14days";

/// Show or change each entrant's quotas, and how long stderr is kept
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Names of bots
    #[arg(long, value_name = "N")]
    names: Option<u64>,
    /// Versions in one ladder
    #[arg(long, value_name = "N")]
    versions: Option<u64>,
    /// Uploads that are kept; past this, the oldest that nothing needs go
    #[arg(long, value_name = "N")]
    bundles: Option<u64>,
    /// The same for their size
    #[arg(long, value_name = "SIZE", value_parser = size)]
    storage: Option<u64>,
    /// Checks that wait at once
    #[arg(long, value_name = "N")]
    checks_waiting: Option<u64>,
    /// Checks in any 24 hours
    #[arg(long, value_name = "N")]
    checks_a_day: Option<u64>,
    /// Challenges in any 24 hours
    #[arg(long, value_name = "N")]
    challenges_a_day: Option<u64>,
    /// Delete the stderr of all games and checks that are older than this, from now on
    #[arg(long, value_name = "T|forever", value_parser = retention)]
    keep_stderr: Option<Duration>,
    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    store: StoreArgs,
}

fn retention(text: &str) -> Result<Duration, String> {
    if text.eq_ignore_ascii_case("forever") {
        return Ok(Duration::ZERO);
    }
    Some(duration(text)?)
        .filter(|it| !it.is_zero())
        .ok_or_else(|| "give a time such as 14days, or forever".into())
}

pub async fn run(args: Args) -> Result<()> {
    let Args { names, versions, bundles, checks_waiting, checks_a_day, challenges_a_day, .. } =
        args;
    let changes = LeagueSettings {
        names,
        versions,
        bundles,
        stored_bytes: args.storage,
        checks_waiting,
        checks_a_day,
        challenges_a_day,
        stderr_retention: args.keep_stderr.map(to_proto),
    };
    let mut league = args.store.open().await?.season();
    let settings = match Some(changes).filter(|it| *it != LeagueSettings::default()) {
        None => league.get_settings(GetSettingsRequest {}).await?.into_inner().settings,
        settings => {
            league.update_settings(UpdateSettingsRequest { settings }).await?.into_inner().settings
        }
    };
    let settings = settings.unwrap_or_default();
    let retention = settings.stderr_retention.map(from_proto).filter(|it| !it.is_zero());
    let described = json!({
        "names": settings.names,
        "versions": settings.versions,
        "bundles": settings.bundles,
        "storage": settings.stored_bytes,
        "checks_waiting": settings.checks_waiting,
        "checks_a_day": settings.checks_a_day,
        "challenges_a_day": settings.challenges_a_day,
        "keep_stderr": retention.map(|it| it.as_secs()),
    });
    if args.json {
        return terminal::print(described);
    }
    let mut table = terminal::table(&["Setting ", "Value"]);
    for (key, value) in described.as_object().into_iter().flatten() {
        let value = match key.as_str() {
            "storage" => ByteSize(settings.stored_bytes()).to_string(),
            "keep_stderr" => {
                retention.map_or("forever".into(), |it| humantime::format_duration(it).to_string())
            }
            _ => value.to_string(),
        };
        table.add_row([key.replace('_', "-"), value]);
    }
    terminal::print(table.trim_fmt())
}
