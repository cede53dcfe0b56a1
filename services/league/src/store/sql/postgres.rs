//! PostgreSQL: a server that any number of leagues share, and that may go away and come back.

use std::sync::Arc;
use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgConnection, PgRow};
use sqlx::{Column as _, ConnectOptions, Connection as _, Either, Executor, Row as _, TypeInfo};
use tokio::time::timeout;
use tokio_stream::StreamExt;

use super::pool::{Pool, PoolSlot};
use super::{Answer, Durability, Query, Row, Value, address};
use crate::store::{Result, StoreError};

const WRITERS: u32 = 6;
const READERS: u32 = 4;
/// A server that takes longer over a connection or a BEGIN is taken to be cut off.
const GREETING_TIMEOUT: Duration = Duration::from_secs(10);
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(60);

/// A league that is frozen or cut off must not keep its locks from the others for long, nor its
/// places among the server's connections, which Linux would hold for two hours. A statement that
/// has been given up here must not run on there. A commit waits for the disk whatever the server's
/// default, and for its standbys if that asks for them.
///
/// A lost host's connections must all end before the first of its idle transactions does. Otherwise
/// those that wait for a lock would each hold it in turn, for longer than a live league waits.
const SETTINGS: &str = "SET idle_in_transaction_session_timeout = '15s'; SET lock_timeout = '30s';
    SET statement_timeout = '60s'; SET tcp_user_timeout = '10s';
    SET tcp_keepalives_idle = '4s'; SET tcp_keepalives_interval = '2s';
    SET default_transaction_isolation = 'read committed'; SET client_min_messages = 'error';
    SELECT set_config('synchronous_commit', 'on', FALSE)
    WHERE current_setting('synchronous_commit') = 'off'";

pub struct Database {
    options: PgConnectOptions,
    writers: Pool<PgConnection>,
    readers: Pool<PgConnection>,
}

/// A connection on loan.
pub struct Session {
    /// Away during a statement, so that a statement which is abandoned takes it along.
    loan: Option<(PgConnection, PoolSlot<PgConnection>)>,
    in_transaction: bool,
}

impl Database {
    pub fn new(url: &str) -> Result<Self> {
        let options = address::options(url)?;
        let options = options.statement_cache_capacity(200).disable_statement_logging();
        Ok(Self { options, writers: Pool::new(WRITERS), readers: Pool::new(READERS) })
    }

    pub(in crate::store) async fn read(&self) -> Result<super::Session> {
        let begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
        self.begin(&self.readers, begin).await.map(super::Session::Postgres)
    }

    pub(in crate::store) async fn write(&self, durability: Durability) -> Result<super::Session> {
        let begin = match durability {
            Durability::Synced => "BEGIN",
            Durability::Unsynced => "BEGIN; SET LOCAL synchronous_commit = off",
        };
        self.begin(&self.writers, begin).await.map(super::Session::Postgres)
    }

    pub async fn close(&self) {
        for connection in self.readers.close().await.into_iter().chain(self.writers.close().await) {
            let _ = timeout(GREETING_TIMEOUT, connection.close()).await;
        }
    }

    async fn begin(&self, pool: &Pool<PgConnection>, begin: &'static str) -> Result<Session> {
        let slot = pool.slot().await?;
        if let Some(mut connection) = slot.take() {
            if within(GREETING_TIMEOUT, connection.execute(begin)).await.is_ok() {
                return Ok(Session { loan: Some((connection, slot)), in_transaction: true });
            }
            // Whatever broke this one, such as a restart, will have broken the others.
            while slot.take().is_some() {}
        }
        let connect = async {
            let mut connection = self.options.connect().await?;
            connection.execute(SETTINGS).await?;
            let encoding: String =
                connection.fetch_one("SHOW server_encoding").await?.try_get(0)?;
            connection.execute(begin).await?;
            Ok((connection, encoding))
        };
        let (connection, encoding) = within(GREETING_TIMEOUT, connect).await?;
        // SQL_ASCII keeps whatever bytes it is given. Any other would fail in mid-tournament.
        if !["UTF8", "SQL_ASCII"].contains(&encoding.as_str()) {
            return Err(StoreError::Refused(format!(
                "the database's encoding is {encoding}, which cannot hold every name. \
                 Create one with createdb --encoding=UTF8 --template=template0"
            )));
        }
        Ok(Session { loan: Some((connection, slot)), in_transaction: true })
    }
}

async fn within<T>(limit: Duration, work: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
    let silent = |_| StoreError::Unreachable(format!("it has not answered for {limit:?}"));
    Ok(timeout(limit, work).await.map_err(silent)??)
}

impl Session {
    pub(super) async fn run(&mut self, query: Query) -> Result<Answer> {
        let (mut connection, slot) = self.take()?;
        let answer = within(STATEMENT_TIMEOUT, run(&mut connection, query)).await?;
        self.loan = Some((connection, slot));
        Ok(answer)
    }

    pub async fn script(&mut self, text: &'static str) -> Result<()> {
        let (mut connection, slot) = self.take()?;
        within(STATEMENT_TIMEOUT, connection.execute(text)).await?;
        self.loan = Some((connection, slot));
        Ok(())
    }

    pub async fn commit(&mut self) -> Result<()> {
        self.script("COMMIT").await?;
        self.in_transaction = false;
        Ok(())
    }

    fn take(&mut self) -> Result<(PgConnection, PoolSlot<PgConnection>)> {
        let broken = || StoreError::Other("a transaction was used after it had failed".into());
        self.loan.take().ok_or_else(broken)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let Some((mut connection, slot)) = self.loan.take() else { return };
        if !self.in_transaction {
            slot.give_back(connection);
        } else if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move {
                if within(GREETING_TIMEOUT, connection.execute("ROLLBACK")).await.is_ok() {
                    slot.give_back(connection);
                }
            });
        }
    }
}

async fn run(connection: &mut PgConnection, query: Query) -> sqlx::Result<Answer> {
    let mut statement = sqlx::query(query.text);
    for value in query.parameters {
        statement = match value {
            Value::Integer(it) => statement.bind(it),
            Value::Real(it) => statement.bind(it),
            Value::Boolean(it) => statement.bind(it),
            Value::Text(it) => statement.bind(it),
            Value::Bytes(it) => statement.bind(it),
        };
    }
    let (mut answer, mut bytes) = (Answer::default(), 0);
    let mut names: Option<Arc<[String]>> = None;
    let mut replies = connection.fetch_many(statement);
    while let Some(reply) = replies.try_next().await? {
        match reply {
            Either::Left(done) => answer.changed += done.rows_affected(),
            Either::Right(row) if bytes < query.most_bytes => {
                let names = names.get_or_insert_with(|| {
                    row.columns().iter().map(|column| column.name().into()).collect()
                });
                let values = (0..names.len()).map(|place| column(&row, place));
                let row =
                    Row { values: values.collect::<sqlx::Result<_>>()?, names: names.clone() };
                bytes += row.size();
                answer.rows.push(row);
            }
            Either::Right(_) => {}
        }
    }
    Ok(answer)
}

fn column(row: &PgRow, place: usize) -> sqlx::Result<Value> {
    Ok(match row.column(place).type_info().name() {
        "INT8" => Value::Integer(row.try_get(place)?),
        "INT4" => Value::Integer(row.try_get::<Option<i32>, _>(place)?.map(i64::from)),
        "FLOAT8" => Value::Real(row.try_get(place)?),
        "BOOL" => Value::Boolean(row.try_get(place)?),
        "BYTEA" => Value::Bytes(row.try_get(place)?),
        _ => Value::Text(row.try_get(place)?),
    })
}
