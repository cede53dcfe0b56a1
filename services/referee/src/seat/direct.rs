//! A player at the end of one stream: times its answers, and decides whose fault a failure is.

use std::time::Duration;

use agon_proto::time::to_proto;
use agon_proto::v1::{Fault, FaultKind, PlayResponse, Start, Turn};
use agon_runtime::{Channel, status, text};
use tonic::{Code, Result, Status};

use super::stream::{Stream, service_timeout};
use crate::requeue::RequeueReason;

pub struct Direct {
    pub stream: Stream,
    /// What to call the server, if it is one of ours.
    ours: Option<&'static str>,
    has_answered: bool,
}

impl Direct {
    pub fn open(channel: &Channel, ours: Option<&'static str>, start: Start) -> Self {
        Self { stream: Stream::open(channel, start), ours, has_answered: false }
    }

    /// An answer or a fault, with the time that the bot is to be charged.
    pub async fn ask(&mut self, turn: Turn, allowance: Duration) -> Result<PlayResponse> {
        let patience = if self.ours.is_some() { service_timeout(allowance) } else { allowance };
        let (answer, measured) = self.stream.ask(turn, patience).await;
        let mut answer = answer.or_else(|status| self.blame(&status).map(PlayResponse::from))?;
        self.has_answered = true;
        answer.elapsed =
            answer.elapsed.filter(|_| self.ours.is_some()).or(Some(to_proto(measured)));
        Ok(answer)
    }

    /// A stream's failure as the bot's fault, unless the server at the other end is ours.
    fn blame(&self, status: &Status) -> Result<Fault> {
        let cause = text::excerpt(status.message(), 900);
        if let Some(service) = self.ours {
            let error = Status::new(status.code(), format!("the {service} failed: {cause}"));
            // A service that never heard of the match cannot have been brought down by it.
            let is_away = status::is_unconnected(status);
            return Err(if is_away { RequeueReason::Unfit.mark(error) } else { error });
        }
        let kind = match status.code() {
            Code::DeadlineExceeded => FaultKind::Timeout,
            Code::OutOfRange => FaultKind::BadOutput,
            Code::Unavailable | Code::Unimplemented | Code::NotFound if !self.has_answered => {
                FaultKind::NoStart
            }
            _ => FaultKind::Disconnect,
        };
        Ok(Fault::new(kind, if cause.is_empty() { status.code().description() } else { &cause }))
    }
}
