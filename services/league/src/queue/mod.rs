//! The matches that wait for referees: schedules them, leases them out, and takes in the reports.

mod batches;
mod dial_in;
mod leases;
mod metrics;
mod planner;
mod reports;

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::Instant;

use self::leases::LeaseRequests;
use self::reports::Reports;
use crate::context::Context;
use crate::tournaments::Tournaments;
use crate::tournaments::sprt::PairsCache;

#[derive(Clone, Debug)]
pub struct Queue {
    context: Context,
    tournaments: Tournaments,
    pub lease_duration: Duration,
    /// Keeps this process from planning the same matches twice at once.
    planning: Arc<Mutex<()>>,
    /// Counts leases, so that tournaments take turns.
    turn: Arc<AtomicUsize>,
    /// When no tournament at all was last found to have a match to lease.
    last_empty_look: Arc<parking_lot::Mutex<Option<Instant>>>,
    lease_requests: Arc<LeaseRequests>,
    reports: Arc<Reports>,
    sprt_pairs: Arc<PairsCache>,
}

impl Queue {
    pub fn new(context: Context, lease_duration: Duration) -> Self {
        Self {
            tournaments: Tournaments { context: context.clone() },
            context,
            lease_duration,
            planning: Arc::default(),
            turn: Arc::default(),
            last_empty_look: Arc::default(),
            lease_requests: Arc::default(),
            reports: Arc::default(),
            sprt_pairs: Arc::default(),
        }
    }
}
