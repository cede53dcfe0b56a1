//! The store's version, and the steps from each version to the next.

use super::{Connection, Database, Result, Store, StoreError, query};

/// A step's script for SQLite, and for PostgreSQL.
type Step = (&'static str, &'static str);

/// Step N takes a store from version N to version N + 1. A released step never changes.
pub const STEPS: &[Step] = &[
    (
        include_str!("../../migrations/sqlite/0001_first.sql"),
        include_str!("../../migrations/postgres/0001_first.sql"),
    ),
    (
        include_str!("../../migrations/sqlite/0002_second.sql"),
        include_str!("../../migrations/postgres/0002_second.sql"),
    ),
];

/// The version of the store that this build writes.
pub const VERSION: usize = STEPS.len();

pub async fn migrate(store: &Store, steps: &[Step]) -> Result<()> {
    // Nothing is written before the database is known to be ours to write.
    let found = version(&mut *store.read().await?, steps.len()).await?;
    if let Database::Sqlite(file) = &*store.database {
        match file.use_write_ahead_log().await {
            // Some of it may still be read, and every write will say what is wrong.
            Err(StoreError::Damaged(_)) if found == steps.len() => {}
            done => done?,
        }
    }
    if found == steps.len() {
        return Ok(());
    }
    // Of the processes that meet an old store at once, one takes the steps while the others wait.
    let mut transaction = store.write().await?;
    let found = version(&mut transaction, steps.len()).await?;
    transaction.script("CREATE TABLE IF NOT EXISTS agon_store (version BIGINT NOT NULL)").await?;
    for ((sqlite, postgres), reached) in steps.iter().zip(1_i64..).skip(found) {
        let step = transaction.either(sqlite, postgres);
        transaction.script(step).await?;
        query("INSERT INTO agon_store VALUES ($1)").bind(reached).execute(&mut transaction).await?;
    }
    transaction.commit().await
}

/// The store's version, where 0 is an empty database.
async fn version(connection: &mut Connection, newest: usize) -> Result<usize> {
    let tables = query(connection.either(
        "SELECT name FROM sqlite_master",
        "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()",
    ));
    let tables = tables.fetch_all(connection).await?;
    if tables.is_empty() {
        return Ok(0);
    }
    if !tables.iter().any(|table| table.at::<&str>(0).is_ok_and(|name| name == "agon_store")) {
        return Err(StoreError::Foreign);
    }
    let found = query("SELECT COALESCE(MAX(version), 0) FROM agon_store");
    let found: i64 = found.fetch_one(connection).await?.at(0)?;
    usize::try_from(found).ok().filter(|found| *found <= newest).ok_or(StoreError::Newer(found))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::sqlite;

    const FIRST: Step = ("CREATE TABLE a (x BIGINT); INSERT INTO a VALUES (7)", "");
    const SECOND: Step = ("ALTER TABLE a ADD COLUMN y BIGINT DEFAULT 1", "");

    async fn at_first_version(folder: &tempfile::TempDir) -> Store {
        let file = sqlite::Database::new(&folder.path().join("agon.db")).unwrap();
        let store = Store::new(Database::Sqlite(file));
        migrate(&store, &[FIRST]).await.unwrap();
        store
    }

    #[tokio::test]
    async fn only_the_missing_steps_are_taken() {
        let folder = tempfile::tempdir().unwrap();
        let store = at_first_version(&folder).await;
        migrate(&store, &[FIRST, SECOND]).await.unwrap();
        let mut snapshot = store.read().await.unwrap();
        let row = query("SELECT SUM(x), SUM(y) FROM a").fetch_one(&mut snapshot).await.unwrap();
        assert_eq!((row.at(0).unwrap(), row.at(1).unwrap()), (7, 1));
        assert_eq!(version(&mut snapshot, 2).await.unwrap(), 2);
    }

    #[tokio::test]
    async fn a_step_that_fails_leaves_the_old_version_whole() {
        let folder = tempfile::tempdir().unwrap();
        let store = at_first_version(&folder).await;
        assert!(migrate(&store, &[FIRST, SECOND, ("nonsense", "")]).await.is_err());
        let mut snapshot = store.read().await.unwrap();
        assert_eq!(version(&mut snapshot, 3).await.unwrap(), 1);
        assert!(query("SELECT y FROM a").fetch_all(&mut snapshot).await.is_err());
    }
}
