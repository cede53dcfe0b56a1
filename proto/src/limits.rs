//! The defaults and bounds of a match's limits, which referees and leagues must agree on.

use std::time::Duration;

use crate::time::{from_proto, to_proto};
use crate::v1::{Game, Limits};

/// No match has more moves than this, whatever its limits say.
pub const MAX_MOVES: u32 = 100_000;
/// No move is longer than this.
pub const MAX_MOVE_BYTES: usize = 256 << 10;
/// No match has more seats than this.
pub const MAX_SEATS: usize = 64;

const DEFAULT_MOVE_TIME: Duration = Duration::from_secs(5);
const DEFAULT_REPETITIONS: u32 = 3;
const DEFAULT_MEMORY: u64 = 1 << 30;
const MIN_MEMORY: u64 = 1 << 20;
const MIN_TIME: Duration = Duration::from_millis(1);
const MAX_TIME: Duration = Duration::from_secs(24 * 60 * 60);

/// A limit that makes no sense.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InvalidLimit {
    /// The field of the request.
    pub field: &'static str,
    /// What it must be.
    pub message: String,
}

impl Limits {
    /// These limits with a game's `own` times, unless they have times already.
    #[must_use]
    pub fn or_times_of(self, own: Option<Limits>) -> Self {
        match own.filter(|_| self.move_time.is_none() && self.clock.is_none()) {
            Some(Limits { move_time, clock, overage, .. }) => {
                Self { move_time, clock, overage, ..self }
            }
            None => self,
        }
    }

    /// These limits, with `other`'s in place of those that are left out.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self {
            max_moves: self.max_moves.or(other.max_moves),
            repetitions: self.repetitions.or(other.repetitions),
            memory_bytes: if self.memory_bytes == 0 {
                other.memory_bytes
            } else {
                self.memory_bytes
            },
            ..self.or_times_of(Some(other))
        }
    }

    /// Checks these limits, and fills in the defaults for `game`.
    pub fn resolve(mut self, game: &Game) -> Result<Self, InvalidLimit> {
        let invalid = |field, message: &str| Err(InvalidLimit { field, message: message.into() });
        let sensible = |time| (MIN_TIME..=MAX_TIME).contains(&from_proto(time));

        if self.move_time.is_none() && self.clock.is_none() {
            self.move_time = Some(to_proto(DEFAULT_MOVE_TIME));
        }
        if !self.move_time.is_none_or(sensible) {
            return invalid("limits.move_time", "the time for a move must be from 1ms to 24h");
        }
        if self.overage.is_some_and(|time| from_proto(time) > MAX_TIME) {
            return invalid("limits.overage", "the overage must be at most 24h");
        }
        if let Some(clock) = self.clock {
            if !clock.base.is_some_and(sensible) {
                return invalid("limits.clock.base", "a clock must start with from 1ms to 24h");
            }
            if clock.increment.is_some_and(|time| from_proto(time) > MAX_TIME) {
                return invalid("limits.clock.increment", "an increment must be at most 24h");
            }
        }
        if *self.max_moves.get_or_insert(game.default_max_moves.min(MAX_MOVES)) > MAX_MOVES {
            let message = format!("the move limit must be at most {MAX_MOVES}");
            return invalid("limits.max_moves", &message);
        }
        if *self.repetitions.get_or_insert(DEFAULT_REPETITIONS) == 1 {
            return invalid(
                "limits.repetitions",
                "one occurrence of a position would draw every game at once: \
                 repetitions must be 2 or more, or 0 for never",
            );
        }
        match self.memory_bytes {
            0 => self.memory_bytes = DEFAULT_MEMORY,
            1..MIN_MEMORY => {
                return invalid("limits.memory_bytes", "a bot's memory must be at least 1MiB");
            }
            _ => {}
        }
        Ok(self)
    }
}
