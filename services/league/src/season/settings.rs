//! Checks and stores an admin's changes to the quotas and the retention.

use agon_proto::v1::LeagueSettings;
use agon_runtime::status;
use tonic::Result;

use crate::context::Context;
use crate::store::tables::settings;

const MAX_A_DAY: u64 = 10_000;

/// Gives the settings as they then are.
pub async fn update(context: &Context, changes: LeagueSettings) -> Result<LeagueSettings> {
    // A ladder and a store are sized for the defaults, so only the rates can be raised.
    let most = settings::defaults();
    for (name, value, most) in [
        ("names", changes.names(), most.names()),
        ("versions", changes.versions(), most.versions()),
        ("bundles", changes.bundles(), most.bundles()),
        ("stored_bytes", changes.stored_bytes(), most.stored_bytes()),
        ("checks_waiting", changes.checks_waiting(), most.checks_waiting()),
        ("checks_a_day", changes.checks_a_day(), MAX_A_DAY),
        ("challenges_a_day", changes.challenges_a_day(), MAX_A_DAY),
    ] {
        if value > most {
            let cause = format!("the quota of {} is at most {most}", name.replace('_', " "));
            return Err(status::invalid(&format!("settings.{name}"), cause));
        }
    }
    let mut transaction = context.store.write().await?;
    settings::update(&mut transaction, changes).await?;
    let settings = settings::get(&mut transaction).await?;
    context.commit(transaction).await.map(|()| settings)
}
