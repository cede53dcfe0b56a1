//! Holds one connection to a league open, and passes its matches on to a `PlayerService`.

use std::sync::Arc;
use std::time::Duration;

use agon_proto::time::from_proto;
use agon_proto::v1::join_request::Event as Said;
use agon_proto::v1::join_response::Event as Told;
use agon_proto::v1::{
    Fault, FaultKind, Goodbye, Hello, JoinRequest, JoinResponse, PlayResponse, Start, Turn,
};
use agon_referee::Stream;
use agon_runtime::{Channel, Stop, status};
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Code, Status, Streaming};

use super::outcome::Played;
use crate::ui::failure::Result;
use crate::ui::terminal::{self, plain};

const FIRST_RETRY: Duration = Duration::from_millis(100);
/// Several of these fit in the time for which a match waits.
const LONGEST_RETRY: Duration = Duration::from_secs(2);
/// How long after the limit a gateway may take to say that its program is late.
const GRACE: Duration = Duration::from_secs(2);
/// How long a bot has to hear of a match's end.
const END_WAIT: Duration = Duration::from_secs(1);

/// What all of a bot's connections share.
pub struct Connections {
    pub league: Channel,
    pub hello: Hello,
    /// What plays the bot on this machine, and the name that it knows it by.
    pub player: Channel,
    pub bot: String,
    pub json: bool,
    pub stop: Stop,
    /// What the user was last told, if anything.
    pub is_connected: Mutex<Option<bool>>,
}

impl Connections {
    /// Keeps a connection open until the user leaves, or the league refuses it.
    pub async fn hold(self: Arc<Self>) -> Result<()> {
        let mut pause = FIRST_RETRY;
        while !self.stop.is_draining() {
            let dialled = Instant::now();
            match self.dial().await {
                Ok(played) => played?,
                Err(error) if is_lasting(&error) => return Err(error.into()),
                Err(_) if self.stop.is_draining() => {}
                Err(error) if self.is_news(false) => {
                    terminal::warn(&format!("waiting for the league: {}", error.message()));
                }
                Err(_) => {}
            }
            if dialled.elapsed() > LONGEST_RETRY {
                pause = FIRST_RETRY;
            }
            let _ =
                timeout(pause.mul_f64(rand::random_range(0.5..1.0)), self.stop.draining()).await;
            pause = LONGEST_RETRY.min(pause * 2);
        }
        Ok(())
    }

    fn is_news(&self, is_connected: bool) -> bool {
        let mut told = self.is_connected.lock();
        told.replace(is_connected) != Some(is_connected)
    }

    /// One stream, from its hello to its close. The inner error is this process's own.
    async fn dial(&self) -> tonic::Result<Result<()>> {
        // It holds no more than a hello, an answer, heartbeats and a goodbye.
        let (outbox, said) = mpsc::unbounded_channel();
        let say = |event| drop(outbox.send(JoinRequest { event: Some(event) }));
        say(Said::Hello(self.hello.clone()));
        let playing = async {
            let told = self.league.dial_in().join(UnboundedReceiverStream::new(said)).await?;
            self.play(told.into_inner(), say).await
        };
        let leaving = async {
            self.stop.draining().await;
            say(Said::Goodbye(Goodbye {}));
            std::future::pending().await
        };
        tokio::select! {
            played = playing => played,
            never = leaving => never,
        }
    }

    async fn play(
        &self,
        mut told: Streaming<JoinResponse>,
        say: impl Fn(Said),
    ) -> tonic::Result<Result<()>> {
        let answer = |answer| say(Said::Answer(answer));
        let mut seat = None;
        let mut next = next_event(&mut told, &say).await?;
        while let Some(JoinResponse { event }) = next {
            match (event, &mut seat) {
                (Some(Told::Welcome(welcome)), _) if self.is_news(true) => {
                    let (Hello { name, game, .. }, owner) = (&self.hello, welcome.owner);
                    terminal::note(plain(&format!("{name} is online for {game}, as {owner}'s.")));
                }
                (Some(Told::Start(start)), _) => {
                    let played = Played::new(&start);
                    let start = Start { bot: self.bot.clone(), ..start };
                    seat = Some((Stream::open(&self.player, start), played));
                }
                (Some(Told::Turn(turn)), Some((stream, played))) => {
                    played.moves += if turn.probe { 0 } else { turn.moves.len() };
                    tokio::select! {
                        given = ask(stream, turn) => answer(played.noted(given)),
                        early = next_event(&mut told, &say) => {
                            // The match is over, but the connection is not free until it answers.
                            answer(PlayResponse::default());
                            next = early?;
                            continue;
                        }
                    }
                }
                (Some(Told::End(end)), seat) => {
                    if let Some((stream, played)) = seat.take() {
                        let printed = played.print(&end, self.json);
                        let _ = timeout(END_WAIT, stream.end(end)).await;
                        if printed.is_err() {
                            return Ok(printed);
                        }
                    }
                }
                _ => {}
            }
            next = next_event(&mut told, &say).await?;
        }
        Ok(Ok(()))
    }
}

/// The league's next message, having sent back any heartbeats that come before it.
async fn next_event(
    told: &mut Streaming<JoinResponse>,
    say: &impl Fn(Said),
) -> tonic::Result<Option<JoinResponse>> {
    loop {
        match told.message().await? {
            Some(JoinResponse { event: Some(Told::Heartbeat(it)) }) => say(Said::Heartbeat(it)),
            other => return Ok(other),
        }
    }
}

async fn ask(stream: &mut Stream, turn: Turn) -> PlayResponse {
    let allowance = turn.time_left.map_or(Duration::MAX, from_proto);
    match stream.ask(turn, allowance.saturating_add(GRACE)).await.0 {
        Ok(answer) => answer,
        Err(error) if error.code() == Code::DeadlineExceeded => {
            Fault::new(FaultKind::Timeout, error.message()).into()
        }
        Err(error) => Fault::new(FaultKind::Disconnect, error.message()).into(),
    }
}

/// Whether dialling again cannot help.
fn is_lasting(error: &Status) -> bool {
    status::is_refusal(error) || matches!(error.code(), Code::Unauthenticated | Code::Unimplemented)
}
