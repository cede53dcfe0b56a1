//! The league's metrics: what referees report, and what waits for them.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use agon_proto::time::from_proto;
use agon_proto::v1::report_match_request::Report;
use agon_proto::v1::{Format, Record, TournamentState};
use agon_runtime::metrics::{self, Counter, Family, Gauge, Histogram};
use tonic::{Result, Status};

use super::Queue;
use crate::store::tables::queue::{self, QueueCounts};
use crate::store::tables::submissions;
use crate::store::tables::tournaments::{self, Row};
use crate::tournaments::spec;

static MATCHES: Family<Counter> =
    Family::counter("agon_matches", "Matches played and reported", &["game"]);
static ERRORS: Family<Counter> = Family::counter(
    "agon_match_errors",
    "Tries at a match that failed through no fault of a bot",
    &["permanent"],
);
static FORFEITS: Family<Counter> =
    Family::counter("agon_forfeits", "Seats forfeited", &["game", "reason"]);
static MOVES: Family<Histogram> =
    Family::histogram("agon_move_duration_seconds", "How long a bot took over a move", &["game"]);
static OVERHEAD: Family<Histogram> = Family::histogram(
    "agon_move_overhead_seconds",
    "The time of a match that no bot was charged for, divided by its moves",
    &["game"],
);
static WAITING: Family<Gauge> =
    Family::gauge("agon_matches_waiting", "Matches that more referees could play now", &["format"]);
static RUNNING: Family<Gauge> =
    Family::gauge("agon_matches_running", "Matches under a lease", &["format"]);
static FAILED: Family<Gauge> = Family::gauge(
    "agon_matches_failed",
    "Matches of running tournaments that were given up",
    &["format"],
);
static TOURNAMENTS: Family<Gauge> = Family::gauge(
    "agon_tournaments",
    "Unfinished tournaments, of which the stalled are held up by a failure",
    &["state"],
);
static CHECKS: Family<Gauge> =
    Family::gauge("agon_checks_open", "Uploads whose checks have not ended", &[]);
static STORE: Family<Gauge> =
    Family::gauge("agon_store_up", "Whether the store can be read and written", &[]);

/// Less than a scrape waits, so that a store that hangs is seen to be down.
const SURVEY_WAIT: Duration = Duration::from_secs(4);
const FORMATS: [Format; 7] = [
    Format::RoundRobin,
    Format::Gauntlet,
    Format::Swiss,
    Format::Knockout,
    Format::Ladder,
    Format::Sprt,
    Format::Tune,
];
/// What a tournament with no end counts as waiting, for each of its entrants.
const ENDLESS: u64 = 32;

/// Counts a report that the league has accepted. Moves are measured from the record, so that
/// measuring costs a match in play nothing.
pub fn count(report: &Report) {
    if !metrics::are_wanted() {
        return;
    }
    let record = match report {
        Report::Record(record) => record,
        Report::Error(error) => {
            ERRORS.with(&[&error.permanent.to_string()]).inc();
            return;
        }
    };
    let game = record.game.as_str();
    MATCHES.with(&[game]).inc();
    for (_, forfeit) in record.forfeits() {
        FORFEITS.with(&[game, forfeit.kind().name()]).inc();
    }
    let times = record.moves.iter().filter_map(|made| made.elapsed);
    let times: Vec<_> = times.map(|time| from_proto(time).as_secs_f64()).collect();
    let moves = MOVES.with(&[game]);
    times.iter().for_each(|time| moves.observe(*time));
    if let Some(whole) = seconds(record).filter(|_| !times.is_empty()) {
        let overhead = (whole - times.iter().sum::<f64>()).max(0.0);
        OVERHEAD.with(&[game]).observe(overhead / times.len() as f64);
    }
}

fn seconds(record: &Record) -> Option<f64> {
    let [start, end] = [record.start_time?, record.end_time?].map(SystemTime::try_from);
    Some(end.ok()?.duration_since(start.ok()?).ok()?.as_secs_f64())
}

impl Queue {
    /// Has each scrape of this process's metrics look at the queue.
    pub fn offer_metrics(&self) {
        let this = self.clone();
        metrics::on_scrape(move || {
            let this = this.clone();
            async move {
                let surveyed = tokio::time::timeout(SURVEY_WAIT, this.survey()).await;
                let surveyed =
                    surveyed.unwrap_or_else(|_| Err(Status::unavailable("no answer in time")));
                let is_up = surveyed.is_ok() && this.context.store.write_failure().is_none();
                STORE.with(&[]).set(is_up.into());
                if !is_up {
                    let held_up = TOURNAMENTS.with(&["running"]).set(0);
                    TOURNAMENTS.with(&["stalled"]).inc_by(held_up);
                }
                if let Err(error) = surveyed {
                    tracing::warn!("cannot measure the queue: {}", error.message());
                }
            }
        });
    }

    async fn survey(&self) -> Result<()> {
        let mut sums = BTreeMap::from(FORMATS.map(|format| (format, [0; 3])));
        let mut snapshot = self.context.store.read().await?;
        let open = tournaments::unfinished(&mut snapshot).await?;
        set(&CHECKS, &[], submissions::unsettled(&mut snapshot).await?);
        for row in open.iter().filter(|row| row.state == TournamentState::Running) {
            let counts = queue::counts(&mut snapshot, row.id).await?;
            let counts = [waiting(row, &counts), counts.running.into(), counts.failed.into()];
            let sum = sums.entry(row.spec.format()).or_default();
            sum.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        }
        for state in ["running", "paused", "stalled"] {
            set(&TOURNAMENTS, &[state], open.iter().filter(|row| state_of(row) == state).count());
        }
        for (format, sum) in sums {
            let format =
                format.as_str_name().trim_start_matches("FORMAT_").to_lowercase().replace('_', "-");
            for (gauge, count) in [&WAITING, &RUNNING, &FAILED].into_iter().zip(sum) {
                set(gauge, &[&format], count);
            }
        }
        Ok(())
    }
}

fn set(gauge: &Family<Gauge>, labels: &[&str], count: impl TryInto<i64>) {
    gauge.with(labels).set(count.try_into().unwrap_or(i64::MAX));
}

fn state_of(row: &Row) -> &'static str {
    match row.state {
        _ if !row.state_reason.is_empty() => "stalled",
        TournamentState::Running => "running",
        _ => "paused",
    }
}

/// The queue holds only the next few matches, so the number waiting comes from the schedule.
fn waiting(row: &Row, counts: &QueueCounts) -> u64 {
    let taken = u64::from(row.played) + u64::from(counts.running + counts.failed);
    let left =
        spec::schedule(&row.spec, row.entrants).planned().map(|all| all.saturating_sub(taken));
    let entrants = row.entrants as u64;
    let most = match row.spec.format() {
        Format::Ladder if row.resting && row.dials_in => 0,
        Format::Ladder if row.resting => u64::from(counts.live - counts.running),
        // A round is queued whole, and nothing of the next can be played before it is over.
        Format::Swiss | Format::Knockout | Format::Tune if counts.live > 0 => {
            u64::from(counts.live - counts.running)
        }
        Format::Swiss | Format::Knockout | Format::Tune => entrants,
        Format::Ladder | Format::Sprt => (ENDLESS * entrants).saturating_sub(counts.running.into()),
        _ => u64::MAX,
    };
    left.map_or(most, |left| left.min(most))
}
