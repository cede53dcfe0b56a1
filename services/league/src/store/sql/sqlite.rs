//! SQLite: one writer at a time, and readers beside it.
//!
//! A writer's small statement takes a few microseconds, far less than handing it to another thread,
//! so it runs where it is. Whatever may be slow (a read, a large value, a commit) is handed over.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use rusqlite::OpenFlags;
use rusqlite::functions::FunctionFlags;
use rusqlite::types::{ToSqlOutput, ValueRef};
use url::Url;

use super::files::{self, OpenFiles};
use super::pool::{Pool, PoolSlot};
use super::{Answer, Durability, Query, Row, Value};
use crate::store::{Result, StoreError, millis};

/// How long to wait for another process's write to end.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
const READERS: u32 = 4;
const SMALL_BYTES: usize = 64 << 10;

pub struct Database {
    path: PathBuf,
    /// One connection, so that this process's writers queue here and not at the file's lock.
    writer: Pool<rusqlite::Connection>,
    readers: Pool<rusqlite::Connection>,
    files: OnceLock<Arc<OpenFiles>>,
}

/// A connection on loan. It is away while another thread runs a statement on it.
pub struct Session(Option<Loan>);

struct Loan {
    connection: Option<rusqlite::Connection>,
    slot: PoolSlot<rusqlite::Connection>,
    files: Option<Arc<OpenFiles>>,
}

impl Database {
    pub fn new(path: &Path) -> Result<Self> {
        // SQLite reads some relative names, such as ":memory:" and "file:x", as no file's name.
        let path = std::path::absolute(path).map_err(|_| StoreError::Inaccessible)?;
        files::create_if_missing(&path).map_err(|error| match error.kind() {
            io::ErrorKind::StorageFull => StoreError::Full(error.to_string()),
            _ => StoreError::Inaccessible,
        })?;
        Ok(Self { path, writer: Pool::new(1), readers: Pool::new(READERS), files: OnceLock::new() })
    }

    pub(in crate::store) async fn read(&self) -> Result<super::Session> {
        let mut session = self.borrow(&self.readers, open_reader).await?;
        session.run(super::query("BEGIN"), true).await?;
        Ok(super::Session::Sqlite(session))
    }

    /// It has the write lock from the start, so it is never refused half-way for having read
    /// something stale.
    pub(in crate::store) async fn write(&self, durability: Durability) -> Result<super::Session> {
        let mut session = self.borrow(&self.writer, open_writer).await?;
        // With a write-ahead log, the file stays whole through a power cut either way.
        let setting = match durability {
            Durability::Synced => "PRAGMA synchronous = FULL",
            Durability::Unsynced => "PRAGMA synchronous = NORMAL",
        };
        session.when_free(setting).await?;
        session.when_free("BEGIN IMMEDIATE").await?;
        Ok(super::Session::Sqlite(session))
    }

    /// Lets readers and a writer work at once from now on, and notes which files the store is in.
    pub async fn use_write_ahead_log(&self) -> Result<()> {
        let mut session = self.borrow(&self.writer, open_writer).await?;
        session.when_free("PRAGMA journal_mode = WAL").await?;
        let path = self.path.clone();
        let note = move || {
            let connection = open(&path, BUSY_TIMEOUT)?;
            connection.execute_batch("PRAGMA schema_version")?;
            // A process that cannot write has nothing to lose.
            let files = (!is_read_only(&connection)).then(|| OpenFiles::new(&path, connection));
            files.transpose().map_err(|error| StoreError::Other(error.to_string()))
        };
        if let Some(files) = off_thread(note).await?? {
            self.files.get_or_init(|| Arc::new(files));
        }
        Ok(())
    }

    /// Moves the log into the file and empties it, as soon as no reader is in it.
    pub async fn empty_log(&self) -> Result<()> {
        for _ in 0..50 {
            let mut session = self.borrow(&self.writer, open_writer).await?;
            let checkpoint =
                session.run(super::query("PRAGMA wal_checkpoint(TRUNCATE)"), false).await?;
            drop(session);
            if checkpoint
                .rows
                .first()
                .is_none_or(|row| row.at(0).is_ok_and(|is_busy: bool| !is_busy))
            {
                return Ok(());
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Ok(())
    }

    pub fn check_files(&self) -> Result<()> {
        self.files.get().map_or(Ok(()), |files| files.check())
    }

    pub async fn rescue(&self) -> io::Result<PathBuf> {
        let files = self.files.get().cloned().ok_or(io::ErrorKind::Unsupported)?;
        tokio::task::spawn_blocking(move || files.rescue()).await?
    }

    /// Closing the last connection folds the log back into the one file.
    pub async fn close(&self) {
        let all = (self.readers.close().await, self.writer.close().await);
        let files = self.files.get().cloned();
        let _ = off_thread(move || {
            drop(all);
            files.inspect(|files| files.close());
        })
        .await;
    }

    async fn borrow(
        &self,
        pool: &Pool<rusqlite::Connection>,
        open: fn(&Path) -> rusqlite::Result<rusqlite::Connection>,
    ) -> Result<Session> {
        let slot = pool.slot().await?;
        self.check_files()?;
        let connection = match slot.take() {
            Some(connection) => connection,
            None => {
                let path = self.path.clone();
                off_thread(move || open(&path)).await??
            }
        };
        Ok(Session(Some(Loan {
            connection: Some(connection),
            slot,
            files: self.files.get().cloned(),
        })))
    }
}

fn open_writer(path: &Path) -> rusqlite::Result<rusqlite::Connection> {
    open(path, Duration::ZERO)
}

fn open_reader(path: &Path) -> rusqlite::Result<rusqlite::Connection> {
    let connection = open(path, BUSY_TIMEOUT)?;
    // This has SQLite read what there is of a file that has lost its end. A reader writes nothing.
    connection.execute_batch("PRAGMA writable_schema = ON")?;
    Ok(connection)
}

fn open(path: &Path, patience: Duration) -> rusqlite::Result<rusqlite::Connection> {
    let flags = OpenFlags::default().difference(OpenFlags::SQLITE_OPEN_CREATE);
    let mut connection = rusqlite::Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    if let Some(address) = at_rest(path).filter(|_| is_out_of_bounds(&connection)) {
        connection = rusqlite::Connection::open_with_flags(address.as_str(), flags)?;
    }
    // What is deleted is overwritten, since it may be someone's data.
    connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")?;
    connection.busy_timeout(patience)?;
    connection.set_prepared_statement_cache_capacity(200);
    connection.create_scalar_function("now_ms", 0, FunctionFlags::SQLITE_UTF8, |_| {
        Ok(millis(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()))
    })?;
    Ok(connection)
}

/// Whether the file, or the folder that would hold its log, may not be written.
fn is_out_of_bounds(connection: &rusqlite::Connection) -> bool {
    let cannot_read = || {
        let read = connection.execute_batch("PRAGMA schema_version");
        matches!(read.map_err(StoreError::from), Err(StoreError::Inaccessible))
    };
    is_read_only(connection) || cannot_read()
}

fn is_read_only(connection: &rusqlite::Connection) -> bool {
    connection.is_readonly(rusqlite::MAIN_DB).unwrap_or(false)
}

/// The address that reads a file as it lies, unless it has a log. Otherwise even a reader makes a
/// log, which fails in a read-only folder, and beside a read-only file is left to bar later
/// writers.
fn at_rest(path: &Path) -> Option<Url> {
    let path = path.canonicalize().ok()?;
    let mut address = Url::from_file_path(&path).ok()?;
    address.set_query(Some("immutable=1"));
    let has = |suffix| files::with_suffix(&path, suffix).exists();
    (!has("-wal") && !has("-journal")).then_some(address)
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| StoreError::Other(error.to_string()))
}

impl Session {
    pub(super) async fn run(&mut self, query: Query, is_quick: bool) -> Result<Answer> {
        if is_quick && query.parameters.iter().map(Value::size).sum::<usize>() <= SMALL_BYTES {
            return Ok(run(self.0.as_ref().ok_or_else(interrupted)?.connection()?, &query)?);
        }
        self.hand_over(move |connection| run(connection, &query)).await
    }

    pub async fn script(&mut self, text: &'static str) -> Result<()> {
        self.hand_over(|connection| connection.execute_batch(text)).await
    }

    /// Nothing is added to the log of a store that has been lost, and nothing is acknowledged that
    /// its rescue may have missed.
    pub async fn commit(&mut self) -> Result<()> {
        let files = self.0.as_ref().and_then(|loan| loan.files.clone());
        let check = || files.as_ref().map_or(Ok(()), |files| files.check());
        check()?;
        self.script("COMMIT").await?;
        check()
    }

    async fn hand_over<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&rusqlite::Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let loan = self.0.take().ok_or_else(interrupted)?;
        let work = move || (loan.connection().and_then(|it| Ok(work(it)?)), loan);
        let (done, loan) = off_thread(work).await?;
        self.0 = Some(loan);
        done
    }

    /// Runs a statement that needs the file's lock, and holds up no thread while it waits for it.
    async fn when_free(&mut self, text: &'static str) -> Result<()> {
        let began = Instant::now();
        loop {
            match self.run(super::query(text), true).await {
                Err(StoreError::Busy) if began.elapsed() < BUSY_TIMEOUT => {
                    tokio::time::sleep(Duration::from_millis(1)).await;
                }
                done => return done.map(drop),
            }
        }
    }
}

fn interrupted() -> StoreError {
    StoreError::Other("a transaction was used after an interruption".into())
}

impl Loan {
    fn connection(&self) -> Result<&rusqlite::Connection> {
        self.connection.as_ref().ok_or_else(interrupted)
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        // One that reads a file as it lies would not notice its owner's writes, so it is not kept.
        if let Some(connection) = self.connection.take()
            && !is_read_only(&connection)
            && (connection.is_autocommit() || run(&connection, &super::query("ROLLBACK")).is_ok())
        {
            self.slot.give_back(connection);
        }
    }
}

fn run(connection: &rusqlite::Connection, query: &Query) -> rusqlite::Result<Answer> {
    let mut statement = connection.prepare_cached(query.text)?;
    // To SQLite, `$2` is a name, and parameters are numbered in the order in which they appear.
    for place in 1..=statement.parameter_count() {
        let name = statement.parameter_name(place).unwrap_or_default();
        let number = name.strip_prefix('$').and_then(|it| it.parse::<usize>().ok()?.checked_sub(1));
        let value = number.and_then(|number| query.parameters.get(number));
        let value = value.ok_or_else(|| rusqlite::Error::InvalidParameterName(name.into()))?;
        statement.raw_bind_parameter(place, ToSqlOutput::Borrowed(parameter(value)))?;
    }
    let (mut answer, mut bytes) = (Answer::default(), 0);
    let mut names: Option<Arc<[String]>> = None;
    let mut rows = statement.raw_query();
    while bytes < query.most_bytes
        && let Some(row) = rows.next()?
    {
        let names =
            names.get_or_insert_with(|| row.as_ref().column_names().map(String::from).collect());
        let values = (0..names.len()).map(|place| row.get_ref(place).map(column));
        let row = Row { values: values.collect::<rusqlite::Result<_>>()?, names: names.clone() };
        bytes += row.size();
        answer.rows.push(row);
    }
    answer.changed = connection.changes();
    Ok(answer)
}

fn parameter(value: &Value) -> ValueRef<'_> {
    let known = match value {
        Value::Integer(it) => it.map(ValueRef::Integer),
        Value::Real(it) => it.map(ValueRef::Real),
        Value::Boolean(it) => it.map(|it| ValueRef::Integer(it.into())),
        Value::Text(it) => it.as_deref().map(ValueRef::from),
        Value::Bytes(it) => it.as_deref().map(ValueRef::Blob),
    };
    known.unwrap_or(ValueRef::Null)
}

fn column(value: ValueRef<'_>) -> Value {
    match value {
        ValueRef::Null => Value::Integer(None),
        ValueRef::Integer(it) => Value::Integer(Some(it)),
        ValueRef::Real(it) => Value::Real(Some(it)),
        ValueRef::Text(it) => Value::Text(Some(String::from_utf8_lossy(it).into_owned())),
        ValueRef::Blob(it) => Value::Bytes(Some(it.into())),
    }
}
