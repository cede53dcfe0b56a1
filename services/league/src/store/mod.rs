//! The store: an SQLite file or a PostgreSQL database. Each submodule holds the queries of one
//! table or two, as functions of a [`Connection`], so that callers decide what a transaction holds.
//!
//! To add a table, write it in both `migrations/sqlite` and `migrations/postgres`. Its columns are
//! `BIGINT`, `DOUBLE PRECISION`, `BOOLEAN`, `TEXT` (in PostgreSQL with `COLLATE "C"`, to sort
//! alike) and `BLOB` (`BYTEA`). Then write its queries, in SQL that both accept:
//!
//! ```text
//! pub async fn stars(connection: &mut Connection, bot: &str) -> Result<Option<u32>> {
//!     let found = query("SELECT stars FROM bots WHERE name = $1 AND until_ms > now_ms()").bind(bot);
//!     found.fetch_optional(connection).await?.map(|row| row.get("stars")).transpose()
//! }
//!
//! let mut transaction = self.context.store.write().await?;   // or `read`, which needs no commit
//! bots::stars(&mut transaction, "ada").await?;
//! self.context.commit(transaction).await?;                   // dropping it rolls back
//! ```
//!
//! `now_ms()` is the database's clock. PostgreSQL is the stricter: write `TRUE` and not 1,
//! `CAST(SUM(x) AS BIGINT)`, and `excluded.x` or `table.x` in an upsert. An error ends the
//! transaction, so use `ON CONFLICT` and not a failed insert. A NUL in text is stored as U+FFFD.
//!
//! **Refusals.** An error that is passed on drops the transaction, so a refusal changes nothing.
//! Code that catches one and goes on to commit must do so with `versions::catch_refusal`.
//!
//! **Concurrency.** On both databases, one [`Store::write`] runs at a time among all leagues, so it
//! may read, decide and write with no more thought. Keep it short, and never wait for the network
//! or for a second write inside it. On PostgreSQL, matches are leased and stored meanwhile: reading
//! a tournament's row in a write holds back its results, so do that before touching its other
//! tables.

mod error;
mod health;
pub(crate) mod lookup;
mod migrations;
mod sql;
pub(crate) mod tables;

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub use error::StoreError;
use health::LastFailure;
pub use migrations::VERSION as STORE_VERSION;
pub(crate) use sql::{Connection, Row, Transaction, query};
use sql::{Durability, postgres, sqlite};

pub(crate) type Result<T> = std::result::Result<T, StoreError>;

/// Where tournaments are kept. Any number of processes may have it open.
#[derive(Clone)]
pub struct Store {
    database: Arc<Database>,
    last_failure: LastFailure,
}

enum Database {
    Sqlite(sqlite::Database),
    Postgres(Box<postgres::Database>),
}

impl Store {
    /// Opens the SQLite file at `path`, creating it or migrating it to this version if need be.
    /// A file that is not a store, or is one of a newer version, is refused untouched. A new
    /// one can be read by its owner alone.
    pub async fn open(path: &Path) -> Result<Self> {
        Self::new(Database::Sqlite(sqlite::Database::new(path)?)).brought_up_to_date().await
    }

    /// Does the same for the PostgreSQL database at `url`, which must exist.
    pub async fn connect(url: &str) -> Result<Self> {
        let database = Database::Postgres(Box::new(postgres::Database::new(url)?));
        Self::new(database).brought_up_to_date().await
    }

    fn new(database: Database) -> Self {
        Self { database: Arc::new(database), last_failure: LastFailure::default() }
    }

    async fn brought_up_to_date(self) -> Result<Self> {
        let migrated = migrations::migrate(&self, migrations::STEPS).await;
        if migrated.is_err() {
            self.close().await;
        }
        migrated.map(|()| self)
    }

    /// Closes the store. An SQLite store is left as a single file.
    pub async fn close(&self) {
        match &*self.database {
            Database::Sqlite(database) => database.close().await,
            Database::Postgres(database) => database.close().await,
        }
    }

    /// Leaves no copy of what has been deleted in an SQLite store's log.
    pub(crate) async fn drop_old_copies(&self) -> Result<()> {
        match &*self.database {
            Database::Sqlite(database) => database.empty_log().await,
            Database::Postgres(_) => Ok(()),
        }
    }

    /// A transaction that may write, and that no other such transaction runs beside. Once it is
    /// committed, it is on the disk, and so is every write before it.
    pub(crate) async fn write(&self) -> Result<Transaction> {
        let mut transaction = self.begin_write(Durability::Synced).await?;
        exclude_others(&mut transaction).await?;
        Ok(transaction)
    }

    /// A transaction for the results of matches, which on PostgreSQL holds nothing but the rows it
    /// locks. On SQLite a power cut may undo it, and the matches are then played again.
    pub(crate) async fn write_results(&self) -> Result<Transaction> {
        self.begin_write(match &*self.database {
            Database::Sqlite(_) => Durability::Unsynced,
            // Leagues and their watchers outlive its crash, and must not see results vanish.
            Database::Postgres(_) => Durability::Synced,
        })
        .await
    }

    /// A transaction that is never synced to the disk, such as a lease's. If a crash loses one, its
    /// report is refused and the match is played again.
    pub(crate) async fn write_unsynced(&self) -> Result<Transaction> {
        self.begin_write(Durability::Unsynced).await
    }

    async fn begin_write(&self, durability: Durability) -> Result<Transaction> {
        let begun = match &*self.database {
            Database::Sqlite(database) => database.write(durability).await,
            Database::Postgres(database) => database.write(durability).await,
        };
        let session = begun.inspect_err(|error| self.last_failure.note(error))?;
        Ok(Transaction::new(session, Some(self.last_failure.clone())))
    }

    /// A transaction that sees the store as it was at one moment.
    pub(crate) async fn read(&self) -> Result<Transaction> {
        let session = match &*self.database {
            Database::Sqlite(database) => database.read().await?,
            Database::Postgres(database) => database.read().await?,
        };
        Ok(Transaction::new(session, None))
    }
}

/// It shows no address, since that may hold a password.
impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").finish_non_exhaustive()
    }
}

/// Makes a transaction, which must hold no lock yet, the same as one from [`Store::write`].
pub(crate) async fn exclude_others(connection: &mut Connection) -> Result<()> {
    if connection.locks_rows() {
        // The number spells "agon".
        connection.script("SELECT pg_advisory_xact_lock(1634168686)").await?;
    }
    Ok(())
}

/// The database's clock, which all replicas share.
pub(crate) async fn now(connection: &mut Connection) -> Result<SystemTime> {
    Ok(time(query("SELECT now_ms()").fetch_one(connection).await?.at(0)?))
}

const DAY_MS: i64 = 24 * 60 * 60 * 1000;

fn time(unix_ms: u64) -> SystemTime {
    UNIX_EPOCH + Duration::from_millis(unix_ms)
}

fn unix_ms(time: SystemTime) -> i64 {
    millis(time.duration_since(UNIX_EPOCH).unwrap_or_default())
}

fn millis(duration: Duration) -> i64 {
    i64::try_from(duration.as_millis()).unwrap_or(i64::MAX / 2)
}

fn decode<T: prost::Message + Default>(bytes: &[u8]) -> Result<T> {
    T::decode(bytes).map_err(|error| StoreError::Damaged(error.to_string()))
}

/// Writes numbers as one column.
fn join<T: ToString>(numbers: &[T]) -> String {
    numbers.iter().map(T::to_string).collect::<Vec<_>>().join(" ")
}

/// Reads what [`join`] wrote.
fn split<T: std::str::FromStr, C: FromIterator<T>>(text: &str) -> Result<C> {
    let damaged = |_| StoreError::Damaged(format!("{text:?} is not a list of numbers"));
    text.split_whitespace().map(|word| word.parse().map_err(damaged)).collect()
}
