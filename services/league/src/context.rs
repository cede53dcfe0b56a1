//! What every part of a league shares: the store, the rules, and news of changes and of stopping.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use agon_runtime::{Channel, Stop, status};
use tokio::sync::{mpsc, watch};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Response, Result, Status};

use crate::store::{Store, Transaction};

/// How often a waiting call looks for what another process has stored, or for a lease's end.
const POLL: Duration = Duration::from_millis(250);

/// The wait before each further attempt at a match or a check. After the last, it is given up.
pub const RETRY_DELAYS: [Duration; 3] =
    [Duration::ZERO, Duration::from_secs(1), Duration::from_secs(8)];

/// What an RPC returns.
pub type Answer<T> = Result<Response<T>>;

/// The sending end of a streaming RPC.
pub type Watcher<T> = mpsc::Sender<Result<T>>;

#[derive(Clone, Debug)]
pub struct Context {
    pub store: Store,
    pub rules: Channel,
    pub stop: Stop,
    changes: watch::Sender<()>,
}

impl Context {
    pub fn new(store: Store, rules: Channel, stop: Stop) -> Self {
        Self { store, rules, stop, changes: watch::Sender::new(()) }
    }

    pub fn changes(&self) -> Changes {
        Changes(self.changes.subscribe())
    }

    /// Streams what `produce` sends, until it returns, the caller leaves or the league stops.
    pub fn stream<T: Send + 'static, F: Future<Output = Result<()>> + Send + 'static>(
        &self,
        produce: impl FnOnce(Watcher<T>) -> F,
    ) -> ReceiverStream<Result<T>> {
        let (stop, (watcher, stream)) = (self.stop.clone(), mpsc::channel(1));
        let producing = produce(watcher.clone());
        tokio::spawn(async move {
            let ended = tokio::select! {
                ended = producing => ended,
                () = stop.draining() => Err(stopping()),
                () = watcher.closed() => Ok(()),
            };
            if let Err(error) = ended {
                let _ = watcher.send(Err(error)).await;
            }
        });
        ReceiverStream::new(stream)
    }

    /// Commits, and wakes the calls that wait for a change.
    pub async fn commit(&self, transaction: Transaction) -> Result<()> {
        transaction.commit().await?;
        self.changes.send_replace(());
        Ok(())
    }
}

/// Waits for the store to change.
pub struct Changes(watch::Receiver<()>);

impl Changes {
    /// Returns once this process has written since the last call, and otherwise after a moment.
    pub async fn next(&mut self) {
        let _ = tokio::time::timeout(POLL, self.0.changed()).await;
    }
}

/// The answer to a call that was still waiting when the league began to stop.
pub fn stopping() -> Status {
    Status::unavailable("this league is stopping")
}

/// The time in a request's `field`, if it has one.
pub fn time(field: &str, time: Option<impl TryInto<SystemTime>>) -> Result<Option<SystemTime>> {
    const YEAR_9999: Duration = Duration::from_secs(253_370_764_800);
    let read = |time: Option<SystemTime>| {
        let time = time.filter(|it| (UNIX_EPOCH..UNIX_EPOCH + YEAR_9999).contains(it));
        time.ok_or_else(|| status::invalid(field, "a time lies in the years 1970 to 9998"))
    };
    time.map(|time| read(time.try_into().ok())).transpose()
}

/// Does long arithmetic away from the threads that answer calls.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Status::internal(error.to_string()))
}
