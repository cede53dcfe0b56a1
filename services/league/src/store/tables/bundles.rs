//! The tables `bundles`, `bundle_chunks`, `bundle_owners`, `builds` and `build_claims`.

use std::time::{Duration, SystemTime};

use agon_bundle::CHUNK_BYTES;
use agon_runtime::{status, text};
use tonic::Status;

use crate::store::{Connection, Result, millis, query, time, unix_ms};

/// The owner of every bundle that has been entered in a tournament by hand, which is kept for good.
pub const ORGANISER: &str = "";

/// A bundle that someone has uploaded.
#[derive(Clone, Debug)]
pub struct Holding {
    pub digest: String,
    pub bytes: u64,
    /// Whether it waits for its check, or is a bot's last version in a ladder, which a final may want.
    pub is_needed: bool,
}

pub async fn has(connection: &mut Connection, digest: &str) -> Result<bool> {
    let found = query("SELECT 1 FROM bundles WHERE digest = $1").bind(digest);
    Ok(found.fetch_optional(connection).await?.is_some())
}

pub async fn insert(connection: &mut Connection, digest: &str, tar: &[u8]) -> Result<()> {
    let insert = query("INSERT INTO bundles VALUES ($1, $2)").bind((digest, tar.len()));
    insert.execute(connection).await?;
    for (number, chunk) in tar.chunks(CHUNK_BYTES).enumerate() {
        let insert = query("INSERT INTO bundle_chunks VALUES ($1, $2, $3)");
        insert.bind((digest, number, chunk)).execute(connection).await?;
    }
    Ok(())
}

pub async fn chunk(
    connection: &mut Connection,
    digest: &str,
    number: u32,
) -> Result<Option<Vec<u8>>> {
    let found = query("SELECT chunk FROM bundle_chunks WHERE digest = $1 AND number = $2");
    let found = found.bind((digest, number)).fetch_optional(connection).await?;
    found.map(|row| row.at(0)).transpose()
}

/// Notes that `owner` has a bundle, as the latest of theirs.
pub async fn own(connection: &mut Connection, owner: &str, digest: &str) -> Result<()> {
    let upsert = query(
        "INSERT INTO bundle_owners (owner, digest, sequence) VALUES ($1, $2,
             (SELECT COALESCE(MAX(sequence), 0) + 1 FROM bundle_owners WHERE owner = $1))
         ON CONFLICT (owner, digest) DO UPDATE SET sequence = excluded.sequence",
    );
    upsert.bind((owner, digest)).execute(connection).await.map(drop)
}

/// Sets or clears the time at which an owner's upload arrived, and gives the one that it had.
pub async fn replace_arrival(
    connection: &mut Connection,
    owner: &str,
    digest: &str,
    arrived: Option<SystemTime>,
) -> Result<Option<SystemTime>> {
    let of_upload = |text| query(text).bind((owner, digest));
    let found = of_upload("SELECT arrived_ms FROM bundle_owners WHERE owner = $1 AND digest = $2");
    let found = found.fetch_optional(connection).await?;
    let update =
        of_upload("UPDATE bundle_owners SET arrived_ms = $3 WHERE owner = $1 AND digest = $2");
    update.bind(arrived.map(unix_ms)).execute(connection).await?;
    Ok(found.map(|row| row.at::<Option<u64>>(0)).transpose()?.flatten().map(time))
}

/// Keeps a bundle for good, or says that it is not there.
pub async fn keep(connection: &mut Connection, digest: &str) -> tonic::Result<()> {
    if !has(connection, digest).await? {
        return Err(missing(digest));
    }
    Ok(own(connection, ORGANISER, digest).await?)
}

pub async fn is_owned(connection: &mut Connection, owner: &str, digest: &str) -> Result<bool> {
    let found = query("SELECT 1 FROM bundle_owners WHERE owner = $1 AND digest = $2");
    Ok(found.bind((owner, digest)).fetch_optional(connection).await?.is_some())
}

/// What `owner` has uploaded, the oldest first.
pub async fn holdings(connection: &mut Connection, owner: &str) -> Result<Vec<Holding>> {
    let rows = query(
        "SELECT digest, bytes + COALESCE((
             SELECT built.bytes FROM builds JOIN bundles built ON built.digest = build
             WHERE source = bundles.digest), 0) AS all_bytes, digest IN (
             SELECT digest FROM submissions WHERE owner = $1 AND (state = 'checking' OR id IN (
                 SELECT MAX(id) FROM submissions WHERE owner = $1 AND entered_as <> ''
                 GROUP BY tournament, name))) AS is_needed
         FROM bundle_owners JOIN bundles USING (digest) WHERE owner = $1 ORDER BY sequence",
    );
    let rows = rows.bind(owner).fetch_all(connection).await?;
    let read = |row: &crate::store::Row| {
        Ok(Holding { digest: row.at(0)?, bytes: row.at(1)?, is_needed: row.at(2)? })
    };
    rows.iter().map(read).collect()
}

/// Takes a bundle from `owner`, and deletes it if nobody else has it.
pub async fn forget(connection: &mut Connection, owner: &str, digest: &str) -> Result<()> {
    let disown = query("DELETE FROM bundle_owners WHERE owner = $1 AND digest = $2");
    disown.bind((owner, digest)).execute(connection).await?;
    // Its build goes with it.
    let build = build_of(connection, digest).await?;
    for digest in [Some(digest), build.as_deref()].into_iter().flatten() {
        let delete = query(
            "DELETE FROM bundles
             WHERE digest = $1 AND NOT EXISTS (SELECT 1 FROM bundle_owners WHERE digest = $1)
                 AND NOT EXISTS (SELECT 1 FROM builds WHERE build = $1)",
        );
        delete.bind(digest).execute(connection).await?;
    }
    Ok(())
}

/// Takes a bundle from all who have it, unless a submission is of it.
pub async fn forget_unless_submitted(connection: &mut Connection, digest: &str) -> Result<()> {
    let disown = query(
        "DELETE FROM bundle_owners
         WHERE digest = $1 AND NOT EXISTS (SELECT 1 FROM submissions WHERE digest = $1)",
    );
    disown.bind(digest).execute(connection).await?;
    forget(connection, ORGANISER, digest).await
}

/// The digest of what has been built from a bundle.
pub async fn build_of(connection: &mut Connection, source: &str) -> Result<Option<String>> {
    let found = query("SELECT build FROM builds WHERE source = $1").bind(source);
    found.fetch_optional(connection).await?.map(|row| row.at(0)).transpose()
}

pub async fn set_build(connection: &mut Connection, source: &str, build: &str) -> Result<()> {
    query("INSERT INTO builds VALUES ($1, $2)")
        .bind((source, build))
        .execute(connection)
        .await
        .map(drop)
}

/// Takes or extends the right to build a bundle, unless someone else has it.
pub async fn claim_build(
    connection: &mut Connection,
    source: &str,
    token: &str,
    duration: Duration,
) -> Result<bool> {
    let upsert = query(
        "INSERT INTO build_claims VALUES ($1, $2, now_ms() + $3)
         ON CONFLICT (source) DO UPDATE SET token = $2, expires_ms = excluded.expires_ms
         WHERE build_claims.token = $2 OR build_claims.expires_ms <= now_ms()",
    );
    Ok(upsert.bind((source, token, millis(duration))).execute(connection).await? > 0)
}

pub async fn release_build(connection: &mut Connection, source: &str, token: &str) -> Result<()> {
    let delete = query("DELETE FROM build_claims WHERE source = $1 AND token = $2");
    delete.bind((source, token)).execute(connection).await.map(drop)
}

/// Notes that a bundle needs no build, or fails to build, so that nobody need wait for one.
pub async fn set_no_build(connection: &mut Connection, source: &str) -> Result<()> {
    let update = query("UPDATE build_claims SET token = '', expires_ms = NULL WHERE source = $1");
    update.bind(source).execute(connection).await.map(drop)
}

pub async fn has_no_build(connection: &mut Connection, source: &str) -> Result<bool> {
    let found = query("SELECT 1 FROM build_claims WHERE source = $1 AND expires_ms IS NULL");
    Ok(found.bind(source).fetch_optional(connection).await?.is_some())
}

pub fn missing(digest: &str) -> Status {
    let cause = format!("there is no bundle {:?}: upload it first", text::excerpt(digest, 100));
    status::not_found("bundle", digest, cause)
}
