//! Keeps the snapshots that were last asked for, and decides when each is read afresh.
//!
//! A small tournament's is read again whenever it has changed. A large one's is given out as it is
//! while the next is made, so that no caller waits for a million results to be read and rated.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tonic::{Result, Status};

use super::{Overview, ResultsSnapshot};
use crate::store::lookup::find;
use crate::store::tables::tournaments::{self, Row};

/// Up to these, a snapshot takes a few hundredths of a second to make.
const SMALL_RESULTS: u32 = 10_000;
const SMALL_ENTRANTS: usize = 200;
/// A result takes about 60 bytes.
const MAX_RESULTS: usize = 3_000_000;
const MAX_SNAPSHOTS: usize = 64;
/// A large snapshot is kept for this many times what it cost, which bounds its share of a core.
const LIFETIME_FACTOR: u32 = 3;
/// How often large tournaments are looked for, and among how many of the latest.
const SCAN_INTERVAL: Duration = Duration::from_secs(30);
const SCANNED: usize = 1000;

/// One league's snapshots, by tournament.
#[derive(Debug, Default)]
pub struct SnapshotCache(Mutex<HashMap<i64, CacheEntry>>);

#[derive(Clone, Debug)]
struct CacheEntry {
    snapshot: Option<Arc<ResultsSnapshot>>,
    /// Held by whoever is making the next.
    making: Arc<tokio::sync::Mutex<()>>,
    used: Instant,
}

fn is_large(row: &Row) -> bool {
    row.played > SMALL_RESULTS || row.entrants > SMALL_ENTRANTS
}

impl SnapshotCache {
    fn touch(&self, row: &Row) -> CacheEntry {
        let used = Instant::now();
        let mut all = self.0.lock();
        let entry = all.entry(row.id.0).or_insert(CacheEntry {
            snapshot: None,
            making: Arc::default(),
            used,
        });
        entry.used = used;
        entry.clone()
    }

    /// Keeps a snapshot. Those longest unused make room: the small first, since they are soon made.
    fn insert(&self, entry: CacheEntry, snapshot: Arc<ResultsSnapshot>) {
        let id = snapshot.row.id.0;
        let mut all = self.0.lock();
        all.insert(id, CacheEntry { snapshot: Some(snapshot), ..entry });
        loop {
            let snapshots = all.values().filter_map(|entry| entry.snapshot.as_ref());
            let results: usize = snapshots.map(|it| it.played.len()).sum();
            let others = all.iter().filter(|(other, _)| **other != id);
            let is_costly =
                |entry: &CacheEntry| entry.snapshot.as_ref().is_none_or(|it| is_large(&it.row));
            match others.min_by_key(|(_, entry)| (is_costly(entry), entry.used)) {
                Some((&idle, _)) if results > MAX_RESULTS || all.len() > MAX_SNAPSHOTS => {
                    all.remove(&idle);
                }
                _ => return,
            }
        }
    }
}

impl Overview {
    /// The snapshot of the tournament that a request names, and whether it is behind.
    pub(super) async fn snapshot(&self, id: &str) -> Result<(Arc<ResultsSnapshot>, bool)> {
        let row = find(&mut *self.context.store.read().await?, id).await?;
        let entry = self.cache.touch(&row);
        let this = self.clone();
        match entry.snapshot {
            Some(snapshot) if !snapshot.is_behind(&row) => Ok((snapshot, false)),
            Some(snapshot) if is_large(&row) => {
                if snapshot.made.elapsed() >= LIFETIME_FACTOR * snapshot.cost
                    && entry.making.try_lock().is_ok()
                {
                    tokio::spawn(async move { this.refresh(&row).await.map_err(log_failure) });
                }
                Ok((snapshot, true))
            }
            // Spawned, so that a cancelled call does not make the next one start from nothing.
            _ => match tokio::spawn(async move { this.refresh(&row).await }).await {
                Ok(renewed) => Ok((renewed?, false)),
                Err(error) => Err(Status::internal(error.to_string())),
            },
        }
    }

    /// A snapshot that is not behind `row`.
    async fn refresh(&self, row: &Row) -> Result<Arc<ResultsSnapshot>> {
        let _alone = self.cache.touch(row).making.lock_owned().await;
        let entry = self.cache.touch(row);
        if let Some(snapshot) = entry.snapshot.as_ref().filter(|it| !it.is_behind(row)) {
            return Ok(snapshot.clone());
        }
        let snapshot = Arc::new(
            ResultsSnapshot::read(&self.context.store, row.id, entry.snapshot.clone()).await?,
        );
        self.cache.insert(entry, snapshot.clone());
        Ok(snapshot)
    }

    /// Reads the latest large tournaments, so that even the first to ask about one need not wait.
    pub async fn prepare(&self) {
        let prepare = async {
            let rows =
                tournaments::list(&mut *self.context.store.read().await?, None, i64::MAX, SCANNED)
                    .await?;
            let mut results = 0;
            for row in rows.iter().filter(|row| is_large(row)).take(MAX_SNAPSHOTS / 2) {
                results += row.played as usize;
                if results > MAX_RESULTS {
                    break;
                }
                let kept = self.cache.0.lock().get(&row.id.0).and_then(|it| it.snapshot.clone());
                // One that is only a little behind will do until someone asks for it.
                if kept.is_none_or(|kept| kept.row.played < row.played - row.played / 10) {
                    self.refresh(row).await?;
                }
            }
            Ok(())
        };
        prepare.await.unwrap_or_else(log_failure);
    }

    /// Does that now and then, until the league stops.
    pub async fn keep_prepared(self) {
        let keep = async {
            loop {
                self.prepare().await;
                tokio::time::sleep(SCAN_INTERVAL).await;
            }
        };
        tokio::select! {
            () = keep => {}
            () = self.context.stop.draining() => {}
        }
    }
}

fn log_failure(error: Status) {
    tracing::warn!("cannot read a tournament's results: {}", error.message());
}
