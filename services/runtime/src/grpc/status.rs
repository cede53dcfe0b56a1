//! Errors as gRPC statuses, with `google.rpc` details that say which part was at fault.

use std::error::Error;
use std::time::Duration;

use tonic::metadata::MetadataValue;
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::text::excerpt;

/// A status travels in HTTP/2 headers, twice over and escaped, and clients limit those to 8 KiB.
const MAX_MESSAGE_BYTES: usize = 1000;
const NOTE: &str = "agon-note-bin";

/// The header in which gRPC says how long to wait before trying again.
pub(crate) const PUSHBACK: &str = "grpc-retry-pushback-ms";

/// Why no connection was made, in words for the user.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct NoConnection(pub String);

/// `INVALID_ARGUMENT`, naming the request's field.
pub fn invalid(field: &str, cause: impl ToString) -> Status {
    let message = excerpt(&cause.to_string(), MAX_MESSAGE_BYTES).into_owned();
    let details = ErrorDetails::with_bad_request_violation(field, &message);
    Status::with_error_details(Code::InvalidArgument, message, details)
}

/// `NOT_FOUND`, naming the kind of thing (such as "game") and the one that was asked for.
pub fn not_found(kind: &str, name: &str, cause: impl ToString) -> Status {
    let message = excerpt(&cause.to_string(), MAX_MESSAGE_BYTES).into_owned();
    let details = ErrorDetails::with_resource_info(kind, excerpt(name, 100), "", "");
    Status::with_error_details(Code::NotFound, message, details)
}

/// `FAILED_PRECONDITION`, naming the thing that is in the wrong state.
pub fn precondition(subject: &str, cause: impl ToString) -> Status {
    let message = excerpt(&cause.to_string(), MAX_MESSAGE_BYTES).into_owned();
    let subject = excerpt(subject, 100);
    let details = ErrorDetails::with_precondition_failure_violation("STATE", subject, &message);
    Status::with_error_details(Code::FailedPrecondition, message, details)
}

/// `RESOURCE_EXHAUSTED`, with how long to wait if waiting will help.
pub fn exhausted(cause: impl ToString, wait: Option<Duration>) -> Status {
    let Some(wait) = wait else { return Status::resource_exhausted(cause.to_string()) };
    let details = ErrorDetails::with_retry_info(Some(wait));
    let mut status =
        Status::with_error_details(Code::ResourceExhausted, cause.to_string(), details);
    status.metadata_mut().insert(PUSHBACK, (wait.as_millis() as u64 + 1).into());
    status
}

/// `DATA_LOSS`, for a damaged store, with what to do about it.
pub fn damaged(cause: impl ToString) -> Status {
    Status::data_loss(format!(
        "the store is damaged: {}.\n`agon export` writes every game that can still be read. To go \
         on, restore a backup or, with nothing else using an SQLite store, rebuild it: \
         sqlite3 STORE 'PRAGMA writable_schema=ON' '.clone recovered.db'",
        excerpt(&cause.to_string(), MAX_MESSAGE_BYTES / 2)
    ))
}

/// A refusal with a note for the record, which the refused player's message leaves out.
pub fn with_note(mut status: Status, note: &str) -> Status {
    let note = MetadataValue::from_bytes(excerpt(note, MAX_MESSAGE_BYTES).as_bytes());
    status.metadata_mut().insert_bin(NOTE, note);
    status
}

/// The note that [`with_note`] added, or nothing.
pub fn note(status: &Status) -> String {
    let bytes = status.metadata().get_bin(NOTE).and_then(|note| note.to_bytes().ok());
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
}

/// A status's message, or what its code means if it has none.
pub fn cause(status: &Status) -> &str {
    if status.message().is_empty() { status.code().description() } else { status.message() }
}

/// Whether a call failed because no connection could be made, so that no server has seen it.
pub fn is_unconnected(status: &Status) -> bool {
    status.source().is_some_and(|cause| cause.is::<NoConnection>())
}

/// Whether a status says that the request was wrong, so that sending it again cannot help.
pub fn is_refusal(status: &Status) -> bool {
    use Code::{FailedPrecondition, InvalidArgument, NotFound, PermissionDenied, Unauthenticated};
    matches!(
        status.code(),
        InvalidArgument | NotFound | FailedPrecondition | PermissionDenied | Unauthenticated
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_cause_is_cut_and_its_field_is_named() {
        let status = invalid("move", "é".repeat(100_000));
        assert!(status.message().len() <= MAX_MESSAGE_BYTES);
        let details = status.get_details_bad_request().unwrap();
        assert_eq!(details.field_violations[0].field, "move");
    }
}
