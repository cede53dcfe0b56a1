//! Tells the user, on stderr, how a tournament is going: a bar on a terminal, and lines elsewhere.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use agon_proto::v1::{Progress, Record, Tournament};
use agon_report::figures::count;
use agon_report::tournament::heading;
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use crate::ui::terminal::{self, plain};
use crate::ui::{sprt, tuning};

/// How often progress is written where there is no terminal.
const LINE_INTERVAL: Duration = Duration::from_secs(10);
/// How long nothing may be played before the user is asked whether anything will.
const PATIENCE: Duration = Duration::from_secs(3);

pub struct ProgressReporter {
    bar: ProgressBar,
    store_flags: String,
    /// The names of a tuning run's parameters.
    tuned: Vec<String>,
    /// What has been said once, and so is not said again.
    said: Mutex<HashSet<(String, &'static str)>>,
    last_line: Mutex<Instant>,
    idle_hint: tokio::task::AbortHandle,
}

impl ProgressReporter {
    /// Announces the tournament. `store_flags` lead another command to it.
    pub fn new(tournament: &Tournament, is_remote: bool, store_flags: String) -> Self {
        let progress = tournament.progress.clone().unwrap_or_default();
        let size = match (progress.played, progress.planned) {
            (0, Some(planned)) => format!(", {}", count(planned, "game")),
            (0, None) => String::new(),
            (played, _) => format!(", going on after {}", count(played, "game")),
        };
        terminal::note(format_args!("{}{size}", plain(&heading(tournament))));

        let template = match progress.planned.filter(|_| progress.sprt.is_none()) {
            Some(_) if progress.tune.is_some() => "{pos}/{len} games, {eta} left  {wide_msg}",
            Some(_) => "{wide_bar} {pos}/{len} games, {elapsed} gone, {eta} left",
            None => "{spinner} {pos} games  {wide_msg}",
        };
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(progress.planned.unwrap_or(0))
            .with_style(style)
            .with_position(progress.played);
        bar.reset_eta();
        bar.enable_steady_tick(Duration::from_millis(200));

        let hint = if is_remote {
            "No game has begun. Is a referee working for this league (agon serve referee --server URL)?"
        } else if tournament.entrant_count < 2 {
            "Waiting for a second bot."
        } else {
            "Waiting for games that another process has leased."
        };
        let hinting = bar.clone();
        let idle_hint = tokio::spawn(async move {
            tokio::time::sleep(PATIENCE).await;
            hinting.suspend(|| terminal::note(hint));
        });
        Self {
            bar,
            store_flags,
            tuned: agon_report::tuning::json(tournament)
                .into_iter()
                .map(|(name, _)| name)
                .collect(),
            said: Mutex::default(),
            last_line: Mutex::new(Instant::now()),
            idle_hint: idle_hint.abort_handle(),
        }
    }

    pub fn progress(&self, progress: &Progress) {
        if progress.running > 0 || progress.played != self.bar.position() {
            self.idle_hint.abort();
        }
        for name in progress.awaited.iter().filter(|name| self.is_news(name.to_string(), "away")) {
            self.idle_hint.abort();
            self.note(&plain(&format!("Waiting for {name}, which is offline (agon connect).")));
        }
        if progress.resting
            && progress.played > 0
            && self.is_news(progress.played.to_string(), "resting")
        {
            self.idle_hint.abort();
            let played = count(progress.played, "game");
            self.note(&format!("Resting after {played}, since no bot that can play needs more. A new version wakes it."));
        }
        let reason = &progress.waiting_reason;
        if !reason.is_empty() && self.is_news(reason.clone(), "waiting") {
            self.idle_hint.abort();
            self.warn(&plain(reason));
        }
        // A correction changes the plan.
        progress.planned.into_iter().for_each(|planned| self.bar.set_length(planned));
        self.bar.set_position(progress.played);
        let test = progress.sprt.as_ref().map(sprt::live_line);
        let test =
            test.or(progress.tune.as_ref().map(|it| tuning::live_line(&self.tuned, &it.values)));
        self.bar.set_message(test.clone().unwrap_or_default());

        let mut last_line = self.last_line.lock();
        if self.bar.is_hidden() && last_line.elapsed() >= LINE_INTERVAL {
            *last_line = Instant::now();
            terminal::note(match (test, progress.planned) {
                (Some(test), _) => format!("{}  {test}", count(progress.played, "game")),
                (None, Some(planned)) => format!("{} of {planned} games", progress.played),
                (None, None) => count(progress.played, "game"),
            });
        }
    }

    /// Mentions each bot's first warning, and its first forfeit of each kind.
    pub fn record(&self, record: &Record) {
        let name = |seat: u32| record.players.get(seat as usize).cloned().unwrap_or_default();
        for warning in &record.warnings {
            if self.is_news(name(warning.seat), "warning") {
                self.warn(&format!("{}: {}", plain(&name(warning.seat)), warning.message));
            }
        }
        for (made, forfeit) in record.forfeits() {
            let reason = forfeit.kind().name();
            if self.is_news(name(made.seat), reason) {
                let message = forfeit.fault.as_ref().and_then(|fault| fault.message.lines().next());
                self.note(&plain(&format!(
                    "{} forfeits ({reason}): {} [agon replay {}{}]",
                    name(made.seat),
                    agon_runtime::text::excerpt(message.unwrap_or_default(), 300),
                    record.id,
                    self.store_flags
                )));
            }
        }
    }

    /// Whether this is the first time that `topic` has come up for `subject`.
    pub fn is_news(&self, subject: String, topic: &'static str) -> bool {
        self.said.lock().insert((subject, topic))
    }

    pub fn note(&self, text: &str) {
        self.bar.suspend(|| terminal::note(text));
    }

    pub fn warn(&self, text: &str) {
        self.bar.suspend(|| terminal::warn(text));
    }

    pub fn finish(self) {
        self.idle_hint.abort();
        self.bar.finish_and_clear();
    }
}
