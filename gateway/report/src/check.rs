//! What a check of a bot found.

use std::collections::BTreeSet;
use std::time::Duration;

use agon_proto::time::from_proto;
use agon_proto::v1::{Findings, Trial};
use serde_json::{Value, json};

/// One bot's check.
pub struct Check {
    /// The bot's name.
    pub name: String,
    /// Why it could not be started, if it could not.
    pub cannot_start: Option<String>,
    /// Its play in each position.
    pub trials: Vec<Trial>,
}

/// `ok`, `warn` or `fail`.
pub fn result(trial: &Trial) -> &'static str {
    match trial.mistake() {
        None => "ok",
        Some(_) if trial.fails() => "fail",
        Some(_) => "warn",
    }
}

fn times(trial: &Trial) -> impl Iterator<Item = Duration> {
    let moves = trial.record.iter().flat_map(|record| &record.moves);
    moves.filter_map(|made| made.elapsed.map(from_proto))
}

/// The longest that a move of a trial took.
pub fn slowest(trial: &Trial) -> Duration {
    times(trial).max().unwrap_or_default()
}

/// A time in milliseconds.
pub fn millis(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

impl Check {
    /// The check of the bot `name`.
    pub fn new(name: String, found: Findings) -> Self {
        let cannot_start = Some(found.cannot_start).filter(|it| !it.is_empty());
        Self { name, cannot_start, trials: found.trials }
    }

    /// Whether it can be entered.
    pub fn passed(&self) -> bool {
        self.cannot_start.is_none() && !self.trials.iter().any(Trial::fails)
    }

    /// The mean and the longest time for a move.
    pub fn times(&self) -> (Duration, Duration) {
        let times: Vec<Duration> = self.trials.iter().flat_map(self::times).collect();
        let mean = times.iter().sum::<Duration>().checked_div(times.len() as u32);
        (mean.unwrap_or_default(), times.into_iter().max().unwrap_or_default())
    }

    /// What its author should hear of, though it did not fail.
    pub fn warnings(&self) -> BTreeSet<String> {
        let records = || self.trials.iter().flat_map(|trial| &trial.record);
        let habits = records().flat_map(|record| &record.warnings).map(|it| it.message.clone());
        let notes =
            records().flat_map(|record| record.moves.iter().skip(record.opening_moves as usize));
        let notes = notes.filter(|made| !made.unreadable);
        let mut warnings: BTreeSet<String> =
            habits.chain(notes.map(|made| made.note.clone())).collect();
        let limit = records().find_map(|record| record.limits?.move_time).map(from_proto);
        if self.passed() && limit.is_some_and(|limit| self.times().1 > limit / 2) {
            warnings.insert(
                "a move took over half its time, so a busy machine may cost it games".into(),
            );
        }
        warnings.remove("");
        warnings
    }

    /// The keys that the manual lists, with a null `manifest`.
    pub fn json(&self) -> Value {
        let position = |trial: &Trial| {
            let failure = trial.mistake().map(|made| {
                let forfeit = made.forfeit.clone().unwrap_or_default();
                json!({
                    "reason": if made.unreadable { "unreadable" } else { forfeit.kind().name() },
                    "message": forfeit.fault.as_ref().map_or(&made.note, |fault| &fault.message),
                    "request": forfeit.request,
                    "stdout": forfeit.output,
                    "stderr": made.log,
                    "advice": trial.advice,
                })
            });
            json!({"name": trial.name, "result": result(trial), "ms": millis(slowest(trial)), "failure": failure})
        };
        let (mean, longest) = self.times();
        json!({
            "name": self.name,
            "passed": self.passed(),
            "cannot_start": self.cannot_start,
            "manifest": null,
            "mean_ms": millis(mean),
            "max_ms": millis(longest),
            "warnings": self.warnings(),
            "positions": self.trials.iter().map(position).collect::<Value>(),
        })
    }
}
