//! Refuses a schedule that cannot be played, and fills in its defaults.

use agon_proto::MAX_SEATS;

use super::{Kind, Schedule};

/// No tournament has more entrants than this.
pub const MAX_ENTRANTS: usize = 2_000;

/// Why a tournament cannot be scheduled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ScheduleError {
    /// No match has this many seats.
    #[error("a match has from 1 to {MAX_SEATS} seats, not {0}")]
    Seats(usize),
    /// The format is not for tables of this size.
    #[error(
        "{} needs matches of 2 seats{}, not {seats}: ask for 2, or play a round robin",
        name(*kind),
        if *kind == Kind::Knockout { "" } else { " or more" }
    )]
    WrongSeats {
        /// The format.
        kind: Kind,
        /// The seats asked for.
        seats: usize,
    },
    /// The entrants cannot fill a match.
    #[error(
        "{} needs {seats} or more entrants, and this has {entrants}: enter a bot for each seat",
        name(*kind)
    )]
    TooFewEntrants {
        /// The format.
        kind: Kind,
        /// The seats in a match.
        seats: usize,
        /// The entrants given.
        entrants: usize,
    },
    /// There are more than [`MAX_ENTRANTS`].
    #[error("a tournament takes at most {MAX_ENTRANTS} entrants, and this has {0}: split it up")]
    TooManyEntrants(usize),
    /// An SPRT or a tuning run has other than one entrant for each seat.
    #[error(
        "{} takes exactly {seats} entrants, and this has {entrants}: enter {}, and one for each \
         further seat",
        name(*kind),
        if *kind == Kind::Sprt { "the new bot, the old" } else { "the bot twice" }
    )]
    NotOneTable {
        /// The format.
        kind: Kind,
        /// The seats in a match.
        seats: usize,
        /// The entrants given.
        entrants: usize,
    },
    /// The matches could not all be numbered.
    #[error(
        "{rounds} rounds could take more than the {} matches that a tournament holds: \
         ask for at most {most}",
        u32::MAX
    )]
    TooManyRounds {
        /// The rounds asked for.
        rounds: u32,
        /// The most that fit.
        most: u64,
    },
}

fn name(kind: Kind) -> &'static str {
    match kind {
        Kind::RoundRobin => "a round robin",
        Kind::Gauntlet => "a gauntlet",
        Kind::Swiss => "a Swiss",
        Kind::Knockout => "a knockout",
        Kind::Ladder => "a ladder",
        Kind::Sprt => "an SPRT",
        Kind::Tune { .. } => "a tuning run",
    }
}

impl Schedule {
    /// Checks this schedule, and replaces `rounds == 0` with the format's default.
    pub fn resolve(mut self) -> Result<Self, ScheduleError> {
        let Self { kind, entrants, seats, .. } = self;
        if entrants > MAX_ENTRANTS {
            return Err(ScheduleError::TooManyEntrants(entrants));
        }
        if matches!(kind, Kind::Sprt | Kind::Tune { .. }) && entrants != seats.max(2) {
            return Err(ScheduleError::NotOneTable { kind, seats: seats.max(2), entrants });
        }
        // Seats default to no more than the entrants, so too few entrants is the likelier cause.
        let needed = match kind {
            Kind::RoundRobin => seats.clamp(1, MAX_SEATS),
            Kind::Knockout => 2,
            _ => seats.clamp(2, MAX_SEATS),
        };
        if kind != Kind::Ladder && entrants < needed && seats <= MAX_SEATS {
            return Err(ScheduleError::TooFewEntrants { kind, seats: needed, entrants });
        }
        if kind != Kind::RoundRobin && seats < 2 || kind == Kind::Knockout && seats != 2 {
            return Err(ScheduleError::WrongSeats { kind, seats });
        }
        if !(1..=MAX_SEATS).contains(&seats) {
            return Err(ScheduleError::Seats(seats));
        }
        if self.rounds == 0 {
            self.rounds = match kind {
                Kind::RoundRobin | Kind::Gauntlet | Kind::Knockout => 1,
                Kind::Swiss => entrants.next_power_of_two().ilog2(),
                Kind::Ladder | Kind::Sprt => 0,
                Kind::Tune { .. } => crate::tune::DEFAULT_PAIRS,
            };
        }
        if self.most_matches() > u32::MAX.into() {
            let most = u64::from(u32::MAX) / self.round_length() - self.extra_rounds();
            return Err(ScheduleError::TooManyRounds { rounds: self.rounds, most });
        }
        Ok(self)
    }
}
