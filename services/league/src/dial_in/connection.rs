//! One stream of a dial-in bot: carries one match after another, and times the bot's answers.

use std::time::Duration;

use agon_proto::time::{from_proto, to_proto};
use agon_proto::v1::join_request::Event as FromBot;
use agon_proto::v1::join_response::Event as ToBot;
use agon_proto::v1::play_request::Event as FromReferee;
use agon_proto::v1::{
    End, Fault, FaultKind, Heartbeat, JoinRequest, JoinResponse, PlayResponse, Welcome,
};
use agon_proto::{ELAPSED_HEADER, MAX_MOVE_BYTES};
use agon_runtime::text::excerpt;
use agon_runtime::{HEARTBEAT, Stop, TurnTimer, status};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Result, Status, Streaming};

use super::registry::{Registration, SeatRequest};
use crate::context::stopping;

/// A bot that reads its stream is never this many messages behind.
const BACKLOG: usize = 16;
/// How long after a match an answer that is still owed may come.
const LATE_ANSWER_WAIT: Duration = Duration::from_secs(60);
const MAX_TEXT_BYTES: usize = 64 << 10;
const MAX_WARNINGS: usize = 8;

pub struct BotConnection {
    registration: Registration,
    from_bot: Streaming<JoinRequest>,
    to_bot: mpsc::Sender<Result<JoinResponse>>,
    stop: Stop,
    /// Whether a turn is unanswered. Its answer must not be taken for a later turn's.
    owes_answer: bool,
    said_goodbye: bool,
    is_leaving: bool,
    /// When the next heartbeat is due, if the bot wants them.
    next_heartbeat: Option<Instant>,
    /// How many it may still send back. A bot that sent them freely could hold up its own timer.
    heartbeats_owed: u64,
}

impl BotConnection {
    /// Serves a bot that has said hello, and gives the stream of what it is told.
    pub fn open(
        registration: Registration,
        welcome: Welcome,
        wants_heartbeats: bool,
        from_bot: Streaming<JoinRequest>,
        stop: Stop,
    ) -> ReceiverStream<Result<JoinResponse>> {
        let (to_bot, told) = mpsc::channel(BACKLOG);
        let mut connection = Self {
            registration,
            from_bot,
            to_bot,
            stop,
            owes_answer: false,
            said_goodbye: false,
            is_leaving: false,
            next_heartbeat: wants_heartbeats.then(|| Instant::now() + HEARTBEAT),
            heartbeats_owed: 0,
        };
        tokio::spawn(async move {
            let ending = match connection.serve(welcome).await {
                Ok(()) if connection.said_goodbye => None,
                Ok(()) => Some(stopping()),
                Err(cause) => Some(cause).filter(|cause| cause.code() != Code::Cancelled),
            };
            tracing::debug!(
                bot = connection.registration.bot.name,
                ?ending,
                "a connection has closed"
            );
            if let Some(cause) = ending {
                let _ = connection.to_bot.try_send(Err(cause));
            }
        });
        ReceiverStream::new(told)
    }

    async fn serve(&mut self, welcome: Welcome) -> Result<()> {
        self.send(ToBot::Welcome(welcome))?;
        while let Some(mut seat) = self.next_seat().await? {
            let mut timer = None;
            if let Err(cause) = self.relay(&mut seat, &mut timer).await {
                return Err(hang_up(&seat, cause, timer));
            }
            drop(seat);
            self.catch_up().await?;
        }
        Ok(())
    }

    /// Waits for a match, unless the connection is to close.
    async fn next_seat(&mut self) -> Result<Option<Box<SeatRequest>>> {
        if self.is_leaving {
            return Ok(None);
        }
        let mut offer = self.registration.offer();
        let received = tokio::select! {
            biased;
            received = self.receive() => received,
            seat = &mut offer => return Ok(seat.ok()),
        };
        // A referee may have been given the connection at the same moment.
        offer.close();
        match (offer.try_recv(), received) {
            (Ok(seat), Err(cause)) => Err(hang_up(&seat, cause, None)),
            (seat, received) => received.map(|_| seat.ok()),
        }
    }

    /// Carries one seat of one match. An error is the bot's, and ends the connection. `timer` is
    /// that of the turn that the bot has, if it has one.
    async fn relay(&mut self, seat: &mut SeatRequest, timer: &mut Option<TurnTimer>) -> Result<()> {
        self.send(ToBot::Start(std::mem::take(&mut seat.start)))?;
        loop {
            let expired = async {
                let timer = timer.as_mut()?;
                timer.expired().await;
                Some(timer.limit())
            };
            let answer = tokio::select! {
                biased;
                received = self.receive() => received?.map(trimmed),
                request = seat.requests.message() => {
                    match request.ok().flatten().and_then(|request| request.event) {
                        Some(FromReferee::Turn(turn)) if !self.owes_answer => {
                            let allowance = turn.time_left.map_or(Duration::MAX, from_proto);
                            (*timer, self.owes_answer) = (Some(TurnTimer::start(allowance)), true);
                            self.send(ToBot::Turn(turn))?;
                            continue;
                        }
                        Some(FromReferee::End(end)) => return self.send(ToBot::End(end)),
                        _ => return self.send(ToBot::End(End::default())),
                    }
                }
                Some(allowance) = expired => {
                    self.registration.withdraw();
                    let silence = format!("it gave no answer within {allowance:.0?}");
                    Some(Fault::new(FaultKind::Timeout, silence).into())
                }
            };
            if let Some(answer) = answer
                && let Some(timer) = timer.take()
            {
                let elapsed = Some(to_proto(timer.elapsed()));
                // If the referee has gone, reading its next request will show that.
                let _ = seat.answers.try_send(Ok(PlayResponse { elapsed, ..answer }));
            }
        }
    }

    /// Waits for an answer that came too late for its match, and drops it.
    async fn catch_up(&mut self) -> Result<()> {
        let caught_up = async {
            while self.owes_answer && !self.is_leaving {
                self.registration.withdraw();
                self.receive().await?;
            }
            Ok(())
        };
        let silence = |_| Status::deadline_exceeded("the bot has not answered its last turn");
        timeout(LATE_ANSWER_WAIT, caught_up).await.map_err(silence)?
    }

    /// The bot's answer, or `None` if the bot has said goodbye or the league is stopping.
    async fn receive(&mut self) -> Result<Option<PlayResponse>> {
        let hung_up = || Status::cancelled("the bot hung up");
        let refuse = |cause| Err(status::invalid("event", cause));
        loop {
            let due = self.next_heartbeat;
            let heartbeat = async move {
                sleep_until(due?).await;
                Some(())
            };
            let said = tokio::select! {
                biased;
                () = self.stop.draining(), if !self.is_leaving => break,
                said = self.from_bot.message() => said,
                () = self.to_bot.closed() => return Err(hung_up()),
                Some(()) = heartbeat => {
                    self.send_heartbeat()?;
                    continue;
                }
            };
            let event = match said {
                Ok(Some(said)) => said.event,
                Err(cause) if is_worth_telling(&cause) => return Err(cause),
                Ok(None) | Err(_) => return Err(hung_up()),
            };
            match event {
                Some(FromBot::Answer(answer)) if self.owes_answer => {
                    self.owes_answer = false;
                    return Ok(Some(answer));
                }
                Some(FromBot::Goodbye(_)) if !self.said_goodbye => {
                    self.said_goodbye = true;
                    break;
                }
                Some(FromBot::Heartbeat(_)) if self.heartbeats_owed > 0 => {
                    self.heartbeats_owed -= 1
                }
                Some(FromBot::Heartbeat(_)) => {
                    return refuse("the bot sent a heartbeat with none to answer");
                }
                Some(FromBot::Answer(_)) => {
                    return refuse("the bot answered with no turn to answer");
                }
                _ => return refuse("the bot sent more than a hello, answers and a goodbye"),
            }
        }
        self.is_leaving = true;
        self.registration.withdraw();
        Ok(None)
    }

    /// Sends none to a bot that is behind with its reading, so that heartbeats never fill the backlog.
    fn send_heartbeat(&mut self) -> Result<()> {
        self.next_heartbeat = Some(Instant::now() + HEARTBEAT);
        if self.to_bot.capacity() == BACKLOG {
            self.send(ToBot::Heartbeat(Heartbeat {}))?;
            self.heartbeats_owed += 1;
        }
        Ok(())
    }

    fn send(&self, event: ToBot) -> Result<()> {
        self.to_bot.try_send(Ok(JoinResponse { event: Some(event) })).map_err(|error| match error {
            mpsc::error::TrySendError::Full(_) => Status::aborted("the bot stopped reading"),
            mpsc::error::TrySendError::Closed(_) => Status::cancelled("the bot hung up"),
        })
    }
}

/// Whether a stream failed with a status of its own, and not with a transport error.
fn is_worth_telling(cause: &Status) -> bool {
    std::error::Error::source(cause).is_none()
}

/// Tells a referee that its bot has hung up. It uses `NOT_FOUND`, which no network failure gives.
fn hang_up(seat: &SeatRequest, cause: Status, timer: Option<TurnTimer>) -> Status {
    let mut gone = status::not_found("line", "", cause.message());
    let elapsed = timer.map_or(0, |timer| timer.elapsed().as_micros() as u64);
    gone.metadata_mut().insert(ELAPSED_HEADER, elapsed.into());
    let _ = seat.answers.try_send(Err(gone));
    cause
}

/// Truncates an answer. An oversized one would break the referee's stream, which counts as Agon's
/// failure, so a losing bot could get its match replayed.
fn trimmed(mut answer: PlayResponse) -> PlayResponse {
    let trim = |text: &mut String, limit| {
        if text.len() > limit {
            *text = excerpt(text, limit).into();
        }
    };
    // It stays too long to be a move.
    trim(&mut answer.r#move, 2 * MAX_MOVE_BYTES);
    answer.warnings.extend(agon_proto::values::trim(&mut answer.values));
    answer.warnings.truncate(MAX_WARNINGS);
    let cause = answer.fault.as_mut().map(|fault| &mut fault.message);
    let texts = [&mut answer.log, &mut answer.request, &mut answer.output];
    for text in texts.into_iter().chain(cause).chain(&mut answer.warnings) {
        trim(text, MAX_TEXT_BYTES);
    }
    answer
}
