//! The table `bot_names`.

use crate::store::{Connection, Result, query};

/// Names that differ only in letter case would pass for each other.
pub fn key(name: &str) -> String {
    name.to_lowercase()
}

/// The identity that a name belongs to, if any.
pub async fn owner(connection: &mut Connection, name: &str) -> Result<Option<String>> {
    let found = query("SELECT owner FROM bot_names WHERE name = $1").bind(key(name));
    found.fetch_optional(connection).await?.map(|row| row.at(0)).transpose()
}

pub async fn count(connection: &mut Connection, owner: &str) -> Result<u64> {
    let counted = query("SELECT COUNT(*) FROM bot_names WHERE owner = $1").bind(owner);
    counted.fetch_one(connection).await?.at(0)
}

pub async fn insert(connection: &mut Connection, name: &str, owner: &str) -> Result<()> {
    let insert = query("INSERT INTO bot_names VALUES ($1, $2)").bind((key(name), owner));
    insert.execute(connection).await.map(drop)
}

/// Every name, with its owner.
pub async fn all(connection: &mut Connection) -> Result<Vec<(String, String)>> {
    let rows = query("SELECT name, owner FROM bot_names").fetch_all(connection).await?;
    rows.iter().map(|row| Ok((row.at(0)?, row.at(1)?))).collect()
}

pub async fn remove(connection: &mut Connection, name: &str) -> Result<()> {
    query("DELETE FROM bot_names WHERE name = $1")
        .bind(key(name))
        .execute(connection)
        .await
        .map(drop)
}
