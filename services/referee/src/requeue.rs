//! Marks the errors after which a match is queued again without using up one of its attempts.

use tonic::Status;
use tonic::metadata::MetadataValue;

const KEY: &str = "agon-requeue";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RequeueReason {
    /// A dial-in bot is away, and the match waits for it.
    BotOffline,
    /// This referee cannot begin the match. Another may, or this one once a service is back.
    Unfit,
}

impl RequeueReason {
    fn name(self) -> &'static str {
        match self {
            Self::BotOffline => "offline",
            Self::Unfit => "unfit",
        }
    }

    pub fn mark(self, mut status: Status) -> Status {
        status.metadata_mut().insert(KEY, MetadataValue::from_static(self.name()));
        status
    }

    pub fn of(status: &Status) -> Option<Self> {
        let mark = status.metadata().get(KEY)?;
        [Self::BotOffline, Self::Unfit].into_iter().find(|reason| mark == reason.name())
    }
}
