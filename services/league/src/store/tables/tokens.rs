//! The table `tokens`. No row is ever deleted, so a league that has had a token is never open
//! again.

use std::time::SystemTime;

use agon_proto::v1::{Identity, Role, Token};

use crate::store::{Connection, Result, Row, query, time, unix_ms};

fn read(row: &Row) -> Result<Token> {
    let time = |millis| time(millis).into();
    let role = Role::from_str_name(row.get("role")?).unwrap_or_default();
    Ok(Token {
        id: row.get::<u32>("id")?.to_string(),
        identity: Some(Identity { name: row.get("name")?, role: role.into() }),
        create_time: Some(time(row.get("created_ms")?)),
        revoke_time: row.get::<Option<u64>>("revoked_ms")?.map(time),
        expire_time: row.get::<Option<u64>>("expires_ms")?.map(time),
    })
}

pub async fn insert(
    connection: &mut Connection,
    hash: &[u8],
    identity: &Identity,
    expires: Option<SystemTime>,
) -> Result<Token> {
    let statement = query(
        "INSERT INTO tokens (id, hash, name, role, created_ms, expires_ms)
         VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM tokens), $1, $2, $3, now_ms(), $4) RETURNING *",
    );
    let role = identity.role().as_str_name();
    let statement = statement.bind((hash, &identity.name, role, expires.map(unix_ms)));
    read(&statement.fetch_one(connection).await?)
}

/// Gives a token a secret and perhaps a sign-in code, in place of any that it had.
pub async fn set_secrets(
    connection: &mut Connection,
    id: i64,
    hash: &[u8],
    code_hash: Option<&[u8]>,
) -> Result<Token> {
    let update = query(
        "UPDATE tokens SET hash = $2, code_hash = $3, code_used = FALSE WHERE id = $1 RETURNING *",
    );
    read(&update.bind((id, hash, code_hash)).fetch_one(connection).await?)
}

/// The token that has a secret with this hash, and whether it has expired.
pub async fn by_hash(connection: &mut Connection, hash: &[u8]) -> Result<Option<(Token, bool)>> {
    let found = query(
        "SELECT *, COALESCE(expires_ms <= now_ms(), FALSE) AS has_expired FROM tokens
         WHERE hash = $1 OR code_hash = $1 AND code_used",
    );
    let found = found.bind(hash).fetch_optional(connection).await?;
    found.map(|row| Ok((read(&row)?, row.get("has_expired")?))).transpose()
}

/// Whether this is the hash of a sign-in code that has not been used.
pub async fn has_code(connection: &mut Connection, code_hash: &[u8]) -> Result<bool> {
    let found = query("SELECT 1 FROM tokens WHERE code_hash = $1 AND NOT code_used");
    Ok(found.bind(code_hash).fetch_optional(connection).await?.is_some())
}

/// Puts a further secret in the place of a sign-in code, if that and its token still hold.
pub async fn redeem(
    connection: &mut Connection,
    code_hash: &[u8],
    hash: &[u8],
) -> Result<Option<Token>> {
    let update = query(
        "UPDATE tokens SET code_hash = $2, code_used = TRUE
         WHERE code_hash = $1 AND NOT code_used AND revoked_ms IS NULL
             AND COALESCE(expires_ms > now_ms(), TRUE)
         RETURNING *",
    );
    update.bind((code_hash, hash)).fetch_optional(connection).await?.as_ref().map(read).transpose()
}

/// Up to `most` tokens, from the one with the id `first`.
pub async fn from(connection: &mut Connection, first: u32, most: usize) -> Result<Vec<Token>> {
    let statement = query("SELECT * FROM tokens WHERE id >= $1 ORDER BY id LIMIT $2");
    statement.bind((first, most)).fetch_all(connection).await?.iter().map(read).collect()
}

pub async fn are_none(connection: &mut Connection) -> Result<bool> {
    Ok(from(connection, 0, 1).await?.is_empty())
}

/// Whether an admin has a token that holds, and will not expire.
pub async fn has_admin(connection: &mut Connection) -> Result<bool> {
    let statement = query(
        "SELECT id FROM tokens WHERE role = $1 AND revoked_ms IS NULL AND expires_ms IS NULL LIMIT 1",
    );
    Ok(statement.bind(Role::Admin.as_str_name()).fetch_optional(connection).await?.is_some())
}

/// Whether an admin's token that still works has this name.
pub async fn is_admin(connection: &mut Connection, name: &str) -> Result<bool> {
    let found = query(
        "SELECT 1 FROM tokens WHERE role = $1 AND name = $2 AND revoked_ms IS NULL
         AND COALESCE(expires_ms > now_ms(), TRUE) LIMIT 1",
    );
    Ok(found.bind((Role::Admin.as_str_name(), name)).fetch_optional(connection).await?.is_some())
}

/// The names on the entrants' tokens that have not been revoked.
pub async fn entrant_names(connection: &mut Connection) -> Result<Vec<String>> {
    let statement = query("SELECT name FROM tokens WHERE role = $1 AND revoked_ms IS NULL");
    let rows = statement.bind(Role::Entrant.as_str_name()).fetch_all(connection).await?;
    rows.iter().map(|row| row.at(0)).collect()
}

/// Revokes a token, if there is one with this id. One that was revoked before keeps its time.
pub async fn revoke(connection: &mut Connection, id: u32) -> Result<Option<Token>> {
    let statement = query(
        "UPDATE tokens SET revoked_ms = COALESCE(revoked_ms, now_ms()) WHERE id = $1 RETURNING *",
    );
    statement.bind(id).fetch_optional(connection).await?.as_ref().map(read).transpose()
}

/// How many viewers' and entrants' tokens have this name.
pub async fn count_of_user(connection: &mut Connection, name: &str) -> Result<u32> {
    let counted = query(
        "SELECT COUNT(*) FROM tokens WHERE name = $1 AND role IN ('ROLE_VIEWER', 'ROLE_ENTRANT')",
    );
    counted.bind(name).fetch_one(connection).await?.at(0)
}

/// Revokes those, and takes the name off them.
pub async fn forget_user(connection: &mut Connection, name: &str) -> Result<()> {
    let update = query(
        "UPDATE tokens SET revoked_ms = COALESCE(revoked_ms, now_ms()), name = '(removed)'
         WHERE name = $1 AND role IN ('ROLE_VIEWER', 'ROLE_ENTRANT')",
    );
    update.bind(name).execute(connection).await.map(drop)
}
