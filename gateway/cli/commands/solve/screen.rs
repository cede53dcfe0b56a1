//! What `agon solve` shows while it works: answers, which go out in batches, and a slow search's
//! progress.

use std::io::{self, BufWriter, Read, Stdout, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use agon_proto::v1::SolveResponse;
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use super::duel;

/// The longest that an answer is held back while later positions are searched.
const REFRESH: Duration = Duration::from_millis(20);
/// A search that is over sooner shows no progress.
const QUIET_FOR: Duration = Duration::from_millis(500);

/// Shared by the thread that solves and the task that refreshes.
pub struct Screen {
    /// Writing each answer by itself would take longer than an easy search.
    answers: Mutex<BufWriter<Stdout>>,
    search: Mutex<Option<Search>>,
}

struct Search {
    started: Instant,
    latest: Option<SolveResponse>,
    spinner: Option<ProgressBar>,
}

/// Stdin, which is never waited for while an answer is held back.
pub struct Input(pub Arc<Screen>);

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // What cannot be written stays, and the next refresh reports why.
        let _ = self.0.flush();
        io::stdin().read(buffer)
    }
}

impl Screen {
    pub fn new() -> Self {
        let answers = Mutex::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        Self { answers, search: Mutex::default() }
    }

    /// Adds an answer and a newline.
    pub fn print(&self, answer: &str) -> io::Result<()> {
        let mut answers = self.answers.lock();
        answers.write_all(answer.as_bytes())?;
        answers.write_all(b"\n")
    }

    pub fn flush(&self) -> io::Result<()> {
        self.answers.lock().flush()
    }

    /// Runs a search, which gets a spinner if it is slow.
    pub fn watch<T>(&self, search: impl FnOnce() -> T) -> T {
        *self.search.lock() = Some(Search { started: Instant::now(), latest: None, spinner: None });
        let answer = search();
        *self.search.lock() = None;
        answer
    }

    /// Gives the spinner what the search has found so far.
    pub fn tell(&self, answer: SolveResponse) {
        if let Some(search) = &mut *self.search.lock() {
            search.latest = Some(answer);
        }
    }

    /// Keeps the screen up to date, until stdout fails.
    pub async fn refresh(&self) -> io::Error {
        loop {
            tokio::time::sleep(REFRESH).await;
            if let Err(error) = self.flush() {
                return error;
            }
            if let Some(Search { started, latest, spinner }) = &mut *self.search.lock()
                && started.elapsed() >= QUIET_FOR
            {
                let spinner = spinner.get_or_insert_with(|| spin(*started));
                spinner.set_message(latest.as_ref().map(duel::progress).unwrap_or_default());
            }
        }
    }
}

/// A line on stderr, if that is a terminal, which is cleared when it is dropped.
fn spin(started: Instant) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed} {msg}");
    let spinner = ProgressBar::new_spinner().with_elapsed(started.elapsed());
    spinner.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}
