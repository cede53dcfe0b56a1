//! What a caller of `PlayMatch` who is not an admin may ask for, and may then see.

use std::time::Duration;

use agon_proto::time::from_proto;
use agon_proto::v1::play_match_response::Event;
use agon_proto::v1::player::Source;
use agon_proto::v1::{Limits, Match, Role};
use tonic::{Result, Status};

use crate::seat::players::Players;

const LONGEST_MOVE: Duration = Duration::from_secs(60);
const LONGEST_CLOCK: Duration = Duration::from_secs(600);
const MOST_MEMORY: u64 = 1 << 30;

/// For each seat, whether the caller may read its logs.
pub struct Permit(Vec<bool>);

impl Permit {
    pub fn for_match(role: Role, spec: &Match, players: &Players) -> Result<Self> {
        if role == Role::Admin {
            return Ok(Self(vec![true; spec.players.len()]));
        }
        let refuse =
            |what: &str| Err(Status::permission_denied(format!("only an admin may {what}")));
        let mut shown = Vec::new();
        for player in &spec.players {
            let is_public = match &player.source {
                // A registered address is a person's seat in this process, so nothing is dialled.
                Some(Source::Address(address)) if players.is_registered(address) => {
                    shown.push(true);
                    continue;
                }
                Some(Source::Address(_)) => return refuse("have a referee dial an address"),
                // The league allots its connections to tournaments' matches.
                Some(Source::DialIn(_)) => {
                    return refuse("play a dial-in bot outside a tournament");
                }
                Some(Source::Builtin(_)) | None => true,
                Some(_) if matches!(role, Role::Entrant | Role::Worker) => false,
                Some(_) => {
                    return Err(Status::permission_denied("a viewer may play only built-in bots"));
                }
            };
            if player.untimed {
                return refuse("let a bot think without a limit");
            }
            if !player.parameters.is_empty() {
                return refuse("give a bot parameters");
            }
            shown.push(is_public);
        }
        if exceeds_limits(&spec.limits.unwrap_or_default()) {
            return refuse("give bots more than a minute a move, a clock of 10 minutes, or 1 GiB");
        }
        Ok(Self(shown))
    }

    pub fn redact(&self, mut event: Event) -> Event {
        let is_shown = |seat: u32| self.0.get(seat as usize) == Some(&true);
        match &mut event {
            Event::Started(_) => {}
            Event::Moved(moved) => {
                moved
                    .r#move
                    .iter_mut()
                    .filter(|it| !is_shown(it.seat))
                    .for_each(|it| it.hide_logs());
            }
            Event::Record(record) => record.hide_logs(is_shown),
        }
        event
    }
}

fn exceeds_limits(limits: &Limits) -> bool {
    let clock = limits.clock.unwrap_or_default();
    let times = [
        (limits.move_time, LONGEST_MOVE),
        (limits.overage, LONGEST_CLOCK),
        (clock.increment, LONGEST_MOVE),
        (clock.base, LONGEST_CLOCK),
    ];
    limits.memory_bytes > MOST_MEMORY
        || times.into_iter().any(|(time, most)| time.is_some_and(|it| from_proto(it) > most))
}
