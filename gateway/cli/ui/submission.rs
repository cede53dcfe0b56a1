//! An uploaded bot and its check, in the terminal.

use agon_proto::v1::{Submission, SubmissionState};
use agon_report::submission;

use crate::ui::check::Report;
use crate::ui::failure::Result;
use crate::ui::terminal::{self, plain};

pub fn print(submission: &Submission, json: bool) -> Result<()> {
    if json {
        return terminal::print(submission::json(submission));
    }
    if let Some(found) = submission::findings(submission) {
        terminal::print(Report::new(submission.name.clone(), found, None).text())?;
    }
    let Submission { id, name, tournament_id, state_reason, entered_as, .. } = submission;
    let outcome = match submission.state() {
        SubmissionState::Checking if !state_reason.is_empty() => format!("is {state_reason}"),
        SubmissionState::Checking => "waits for its check".into(),
        _ if !entered_as.is_empty() => {
            format!("has entered ladder {tournament_id} as {entered_as}")
        }
        SubmissionState::Passed if state_reason.is_empty() => "has passed".into(),
        SubmissionState::Passed => format!("has passed, but {state_reason}"),
        SubmissionState::Unchecked => {
            format!("could not be checked, through no fault of its own: {state_reason}")
        }
        _ => format!("has failed: {state_reason}"),
    };
    terminal::print(plain(&format!("Submission {id} of {name} {outcome}.")))
}
