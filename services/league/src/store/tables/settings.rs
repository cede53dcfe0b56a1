//! The table `settings`: what an admin has changed of a league's quotas and retention.

use agon_proto::time::to_proto;
use agon_proto::v1::LeagueSettings;
use prost::Message;

use crate::store::{Connection, Result, decode, query};

pub fn defaults() -> LeagueSettings {
    LeagueSettings {
        names: Some(20),
        versions: Some(200),
        bundles: Some(100),
        stored_bytes: Some(512 << 20),
        checks_waiting: Some(5),
        checks_a_day: Some(100),
        challenges_a_day: Some(20),
        stderr_retention: Some(to_proto(std::time::Duration::ZERO)),
    }
}

/// `base`, with each setting that `changes` has in place of its own.
fn merged(base: LeagueSettings, changes: LeagueSettings) -> LeagueSettings {
    LeagueSettings {
        names: changes.names.or(base.names),
        versions: changes.versions.or(base.versions),
        bundles: changes.bundles.or(base.bundles),
        stored_bytes: changes.stored_bytes.or(base.stored_bytes),
        checks_waiting: changes.checks_waiting.or(base.checks_waiting),
        checks_a_day: changes.checks_a_day.or(base.checks_a_day),
        challenges_a_day: changes.challenges_a_day.or(base.challenges_a_day),
        stderr_retention: changes.stderr_retention.or(base.stderr_retention),
    }
}

async fn changed(connection: &mut Connection) -> Result<LeagueSettings> {
    let found = query("SELECT settings FROM settings").fetch_optional(connection).await?;
    found.map_or(Ok(LeagueSettings::default()), |row| decode(row.at(0)?))
}

/// Every setting, with the value that is in force.
pub async fn get(connection: &mut Connection) -> Result<LeagueSettings> {
    Ok(merged(defaults(), changed(connection).await?))
}

pub async fn update(connection: &mut Connection, changes: LeagueSettings) -> Result<()> {
    let settings = merged(changed(connection).await?, changes);
    let upsert = query(
        "INSERT INTO settings VALUES (1, $1) ON CONFLICT (id) DO UPDATE SET settings = excluded.settings",
    );
    upsert.bind(settings.encode_to_vec()).execute(connection).await.map(drop)
}
