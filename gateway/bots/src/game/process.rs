//! One running game program: a line of JSON goes in, and a line comes back.

use std::time::Duration;

use agon_runtime::text::excerpt;
use agon_sandbox::{Ending, Keeper, Run, Spec};
use bytesize::ByteSize;
use serde::de::DeserializeOwned;
use tonic::{Result, Status};

use super::protocol::Ask;
use crate::launch::Pipes;

/// How long a program has for an answer. Agon's Python interrupts a game sooner, to find its line.
pub const ANSWER_TIME: Duration = Duration::from_secs(15);
/// The same for a package's game. Scoring a deal of bridge takes seconds, and longer on a busy machine.
const PACKAGE_TIME: Duration = Duration::from_secs(55);
/// What a program has on top for its first answer, which may follow slow imports.
const START_TIME: Duration = Duration::from_secs(60);
const MAX_ANSWER_BYTES: usize = 4 << 20;
const MAX_EXPORT_BYTES: usize = 128 << 20;
pub const MEMORY_BYTES: u64 = 2 << 30;

pub struct Process {
    game: String,
    keeper: Keeper,
    pipes: Pipes,
    has_answered: bool,
}

/// A game program's failure, which is no player's. Only its first line is for everyone: the rest
/// may tell of the game's secrets.
pub fn failure(game: &str, cause: &str) -> Status {
    Status::aborted(format!("the game {game} failed:\n{}", excerpt(cause.trim(), 860)))
}

impl Process {
    pub async fn start(game: &str, spec: Spec) -> Result<Self> {
        let start = async {
            let (mut keeper, (pipes, streams)) = (Keeper::new(spec).await?, Pipes::new()?);
            keeper.start(Run { has_turns: true, ..Run::default() }, streams).await?;
            Ok(Self { game: game.into(), keeper, pipes, has_answered: false })
        };
        start.await.map_err(|error: std::io::Error| {
            Status::unavailable(format!("cannot run the game {game}: {error}"))
        })
    }

    pub fn failure(&self, cause: &str) -> Status {
        failure(&self.game, cause)
    }

    /// Says that an answer breaks the protocol.
    pub fn bad_answer(&self, cause: &str) -> Status {
        match self.pipes.output.trim_ascii_start() {
            [b'{', ..] => self.failure(cause),
            output => {
                let output = String::from_utf8_lossy(output);
                let output = excerpt(output.trim(), 200);
                self.failure(&format!(
                    "it printed {output:?}, which is no answer: logs belong on stderr"
                ))
            }
        }
    }

    pub async fn ask<T: DeserializeOwned>(&mut self, ask: &Ask<'_>, time: Duration) -> Result<T> {
        let answer = serde_json::from_slice(self.exchange(ask, time).await?);
        answer.map_err(|error| self.bad_answer(&error.to_string()))
    }

    /// Sends a request, and gives the line that answers it. After an error the process is of no use.
    pub async fn exchange(&mut self, ask: &Ask<'_>, time: Duration) -> Result<&[u8]> {
        let mut request = serde_json::to_vec(ask).map_err(|it| Status::internal(it.to_string()))?;
        request.push(b'\n');
        let is_export = matches!(ask, Ask::Export { .. });
        self.pipes.max_output = if is_export { MAX_EXPORT_BYTES } else { MAX_ANSWER_BYTES };
        self.pipes.output.clear();
        self.pipes.log.clear();
        self.pipes.send(&request, false);
        let time =
            if std::mem::replace(&mut self.has_answered, true) { time } else { time + START_TIME };
        let time =
            agon_proto::reference::package(&self.game).map_or(time, |_| time.max(PACKAGE_TIME));
        let waited = tokio::time::timeout(time, self.await_line()).await;
        if let Err(cause) =
            waited.unwrap_or_else(|_| Err(format!("it gave no answer within {time:.0?}")))
        {
            self.pipes.drain_stderr();
            let log = self.pipes.log.take();
            return Err(self.failure(&format!("{cause}\n{log}")));
        }
        Ok(&self.pipes.output)
    }

    async fn await_line(&mut self) -> Result<(), String> {
        let mut searched = 0;
        loop {
            if self.pipes.is_flooded() {
                return Err(format!(
                    "it wrote an answer of over {}",
                    ByteSize(self.pipes.max_output as u64)
                ));
            }
            if self.pipes.output[searched..].contains(&b'\n') {
                return Ok(());
            }
            searched = self.pipes.output.len();
            let ended = tokio::select! {
                biased;
                () = self.pipes.progress() => continue,
                ended = self.keeper.ended() => ended.map_err(|error| error.to_string())?,
            };
            return Err(match ended.how {
                // Agon's Python has said why.
                Ending::Exited(70) => String::new(),
                Ending::Exited(status) => format!("it exited with status {status}"),
                Ending::Signalled(signal) => format!("it died of signal {signal}"),
                Ending::NotStarted(cause) => format!("it cannot be started: {cause}"),
                Ending::Memory => format!("it used more than {} of memory", ByteSize(MEMORY_BYTES)),
                _ => "it passed the limit on scratch space or on processes".into(),
            });
        }
    }

    pub async fn close(self) {
        self.keeper.close().await;
    }
}
