//! An uploaded bot and its check.

use agon_proto::v1::{Findings, Submission};
use serde_json::{Value, json};

use crate::check::Check;
use crate::figures::timestamp;

/// `checking`, `passed`, `failed` or `unchecked`.
pub fn state(submission: &Submission) -> String {
    submission.state().as_str_name().trim_start_matches("SUBMISSION_STATE_").to_lowercase()
}

/// What its check found, if that is over and the caller may see it.
pub fn findings(submission: &Submission) -> Option<Findings> {
    let Submission { cannot_start, trials, .. } = submission.clone();
    (!trials.is_empty() || !cannot_start.is_empty()).then_some(Findings { cannot_start, trials })
}

/// The keys that the manual lists.
pub fn json(submission: &Submission) -> Value {
    let text = |text: &String| Some(text.clone()).filter(|it| !it.is_empty());
    json!({
        "id": submission.id,
        "name": submission.name,
        "owner": submission.owner,
        "game": submission.game,
        "version": submission.version,
        "digest": submission.digest,
        "created": submission.create_time.and_then(timestamp),
        "ladder": text(&submission.tournament_id),
        "state": state(submission),
        "reason": text(&submission.state_reason),
        "entered_as": text(&submission.entered_as),
        "check": findings(submission).map(|it| Check::new(submission.name.clone(), it).json()),
    })
}
