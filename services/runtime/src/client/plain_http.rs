//! Explains an answer that is plain HTTP and not gRPC, as a proxy's own answers are.

use http::{Response, StatusCode, header};
use tonic::{Code, Status};

/// What to report in place of `response`, if it is not gRPC's. The codes are those that gRPC's
/// specification gives, but for 413, which it leaves unknown though no further try can help.
pub fn refusal<T>(address: &str, response: &Response<T>) -> Option<Status> {
    let (headers, status) = (response.headers(), response.status());
    let kind = headers.get(header::CONTENT_TYPE);
    let is_grpc = kind.is_some_and(|it| it.as_bytes().starts_with(b"application/grpc"));
    if headers.contains_key(Status::GRPC_STATUS) || is_grpc && status == StatusCode::OK {
        return None;
    }
    let misrouted = "check the address, and that any proxy there passes gRPC on to Agon";
    let (code, advice) = match status.as_u16() {
        413 => (
            Code::InvalidArgument,
            "a proxy there limits the size of a request, which its operator must lift \
             (in nginx, client_max_body_size 0)",
        ),
        429 => (Code::Unavailable, "a proxy there limits the rate of requests"),
        502..=504 => (Code::Unavailable, "a proxy there gets no answer from Agon"),
        401 => (Code::Unauthenticated, "a proxy there wants a sign-in of its own"),
        403 => (Code::PermissionDenied, "a proxy there refuses the call"),
        400 => (Code::Internal, misrouted),
        404 => (Code::Unimplemented, misrouted),
        _ => (Code::Unknown, misrouted),
    };
    Some(Status::new(code, format!("{address} answered HTTP {status}, and not gRPC: {advice}")))
}
