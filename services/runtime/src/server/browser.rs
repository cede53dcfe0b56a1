//! Keeps other people's web pages from driving a server through a visitor's browser.

use std::convert::Infallible;

use http::header::{self, HeaderValue};
use http::uri::Authority;
use http::{Method, Request, Response, StatusCode};
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{Layer, ServiceExt};

use crate::gate::{Gate, TokenVerifier};
use crate::net::accept::{OTHER_USER, Peer};
use crate::net::dial::is_loopback;

const SENT: &str = "agon-max-message-bytes, authorization, content-type, grpc-timeout, traceparent, x-grpc-web, x-user-agent";
const READ: &str = "grpc-message, grpc-retry-pushback-ms, grpc-status, grpc-status-details-bin";

/// A site whose pages may call a server by gRPC-Web, such as `https://arena.example.org`.
#[derive(Clone, Debug)]
pub struct Origin(String);

impl Origin {
    /// As a browser writes it.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl std::str::FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().trim_end_matches('/').to_ascii_lowercase();
        // A browser leaves out the scheme's own port.
        let (host, usual_port) = match text.split_once("://") {
            Some(("http", host)) => (host, ":80"),
            Some(("https", host)) => (host, ":443"),
            _ => ("", ""),
        };
        if host.parse::<Authority>().is_err() || host.contains(['*', '@']) {
            return Err("write one site as https://HOST or https://HOST:PORT, with no path");
        }
        Ok(Self(text.strip_suffix(usual_port).unwrap_or(&text).into()))
    }
}

/// Serves gRPC and gRPC-Web. A browser says which site's page it calls for, and only `origins` may.
pub async fn call(
    gate: Gate,
    origins: &[Origin],
    request: Request<Body>,
) -> Result<Response<Body>, Infallible> {
    let origin = request.headers().get(header::ORIGIN).cloned();
    if origin.as_ref().is_some_and(|origin| !origins.iter().any(|allowed| *origin == allowed.0)) {
        let cause = "this server takes calls only from the sites that --cors-origin names";
        return Ok(text(StatusCode::FORBIDDEN, cause));
    }
    if request.version() < http::Version::HTTP_2 && is_rebound(&gate.verifier, &request).await {
        return Ok(text(StatusCode::MISDIRECTED_REQUEST, REBOUND));
    }
    let mut response = match *request.method() {
        Method::POST if is_grpc(&request) => {
            GrpcWebLayer::new().layer(gate).oneshot(request).await?
        }
        Method::POST => text(StatusCode::UNSUPPORTED_MEDIA_TYPE, NOT_GRPC),
        Method::OPTIONS => Response::default(),
        _ => text(StatusCode::METHOD_NOT_ALLOWED, NOT_GRPC),
    };
    if let Some(origin) = origin {
        response.headers_mut().extend([
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin),
            (header::ACCESS_CONTROL_ALLOW_METHODS, HeaderValue::from_static("POST")),
            (header::ACCESS_CONTROL_ALLOW_HEADERS, HeaderValue::from_static(SENT)),
            (header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static(READ)),
            (header::ACCESS_CONTROL_MAX_AGE, HeaderValue::from_static("600")),
            (header::VARY, HeaderValue::from_static("origin")),
        ]);
    }
    Ok(response)
}

const NOT_GRPC: &str = "this port serves gRPC and gRPC-Web, and no pages or plain JSON. For results \
    as JSON, ask the pages' port (--http) for a page with .json added, such as /tournaments/3.json. \
    To make a call in JSON, use grpcurl: `grpcurl HOST:PORT list` names the services";

fn is_grpc<T>(request: &Request<T>) -> bool {
    let kind = request.headers().get(header::CONTENT_TYPE);
    kind.is_some_and(|kind| kind.as_bytes().to_ascii_lowercase().starts_with(b"application/grpc"))
}

/// Serves a page, unless its connection is refused or the name that it is asked by is suspect.
pub async fn page(
    pages: axum::Router,
    verifier: TokenVerifier,
    mut request: Request<Body>,
) -> Result<Response<Body>, Infallible> {
    if let Some(refusal) = request.extensions().get::<Peer>().and_then(|peer| peer.refusal.as_ref())
    {
        let is_full = refusal.code() == tonic::Code::ResourceExhausted;
        let status = if is_full { StatusCode::TOO_MANY_REQUESTS } else { StatusCode::BAD_REQUEST };
        return Ok(text(status, refusal.message()));
    }
    let is_another_user = request.extensions().get::<Peer>().is_some_and(|it| it.is_another_user);
    if is_another_user && verifier.is_open().await {
        return Ok(text(StatusCode::FORBIDDEN, OTHER_USER));
    }
    // HTTP/2 names the host in the address instead.
    if let Some(Ok(host)) = request.uri().authority().map(|host| host.as_str().parse()) {
        request.headers_mut().insert(header::HOST, host);
    }
    if is_rebound(&verifier, &request).await {
        return Ok(text(StatusCode::MISDIRECTED_REQUEST, REBOUND));
    }
    Ok(pages.oneshot(request).await?.map(Body::new))
}

const REBOUND: &str = "a league without tokens answers only as localhost or at a loopback address";

/// Detects DNS rebinding: a server that needs no token is called by a name that anyone could point
/// at it.
fn is_rebound<T>(
    verifier: &TokenVerifier,
    request: &Request<T>,
) -> impl Future<Output = bool> + use<T> {
    let named = || Authority::try_from(request.headers().get(header::HOST)?.as_bytes()).ok();
    let is_local =
        request.uri().authority().cloned().or_else(named).is_some_and(|it| is_loopback(it.host()));
    let verifier = verifier.clone();
    async move { !is_local && verifier.is_open().await }
}

fn text(status: StatusCode, message: &str) -> Response<Body> {
    let mut response = Response::new(Body::new(format!("{message}\n")));
    *response.status_mut() = status;
    let plain = HeaderValue::from_static("text/plain; charset=utf-8");
    response.headers_mut().insert(header::CONTENT_TYPE, plain);
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_read_as_a_browser_would_send_it() {
        for (given, sent) in
            [("HTTPS://A.org:443/", "https://a.org"), ("http://a.org:8080", "http://a.org:8080")]
        {
            assert_eq!(given.parse::<Origin>().unwrap().0, sent);
        }
        for bad in ["*", "null", "a.org", "https://*.a.org", "https://a.org/page", "https://"] {
            assert!(bad.parse::<Origin>().is_err(), "{bad}");
        }
    }
}
