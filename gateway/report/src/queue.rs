//! What waits for a league's referees, in words.

use agon_proto::v1::GetQueueResponse;

use crate::figures::{count, grouped, moment};
use crate::tournament::{activity, format_name};

/// One thing in the queue.
pub struct Entry {
    /// `check`, `challenge`, or a tournament's format.
    pub kind: &'static str,
    /// The submission's id, or the tournament's.
    pub id: String,
    /// Which bots or game it is of.
    pub what: String,
    /// Who asked for it, unless that was an organiser.
    pub by: String,
    /// When.
    pub since: String,
    /// How far it has come.
    pub progress: String,
}

/// The checks, the challenges and the other tournaments, each in their order.
pub fn entries(queue: &GetQueueResponse) -> Vec<Entry> {
    let checks = queue.checks.iter().map(|it| Entry {
        kind: "check",
        id: it.id.clone(),
        what: it.name.clone(),
        by: it.owner.clone(),
        since: moment(it.create_time),
        progress: if it.state_reason.is_empty() {
            "checking".into()
        } else {
            it.state_reason.clone()
        },
    });
    let tournaments = queue.tournaments.iter().map(|it| {
        let (spec, progress) =
            (it.spec.clone().unwrap_or_default(), it.progress.clone().unwrap_or_default());
        let played = match progress.planned {
            Some(all) => format!("{} of {}", grouped(progress.played), count(all, "game")),
            None => count(progress.played, "game"),
        };
        let now = match progress.running {
            _ if progress.resting => activity(it),
            0 => "waiting".into(),
            running => format!("{running} in play"),
        };
        Entry {
            kind: if it.challenge.is_some() { "challenge" } else { format_name(spec.format()) },
            id: it.id.clone(),
            by: it.challenge.clone().unwrap_or_default().challenger,
            what: if spec.name.is_empty() { spec.game } else { spec.name },
            since: moment(it.create_time),
            progress: format!("{played}, {now}"),
        }
    });
    checks.chain(tournaments).collect()
}

/// Says how many checks are left out, if any are.
pub fn remark(queue: &GetQueueResponse) -> Option<String> {
    let more = (queue.check_count as usize).saturating_sub(queue.checks.len());
    (more > 0).then(|| format!("There are {} after these.", count(more, "more check")))
}
