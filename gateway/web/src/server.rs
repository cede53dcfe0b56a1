//! Puts the pages behind their middleware, and serves them on a socket.

use std::time::Duration;

use agon_runtime::{ListenError, Listener, TokenVerifier};
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Router, middleware};

use crate::http::error::Error;
use crate::http::site::Site;
use crate::http::{security, visitor};
use crate::{assets, pages};

/// How long the requests in flight may take once the site is stopping.
const LAST_REQUESTS: Duration = Duration::from_secs(3);

/// The most that a request's body may hold, unless its route sets a limit of its own.
const MAX_BODY_BYTES: usize = 256 << 10;

impl Site {
    /// Serves until the site's stop drains. `verifier` is that of its league.
    pub async fn serve(
        mut self,
        listener: Listener,
        verifier: TokenVerifier,
    ) -> Result<(), ListenError> {
        self.is_exposed |= !listener.address().ip().is_loopback();
        self.speaks_tls = listener.speaks_tls();
        let overdue = async {
            self.stop.draining().await;
            tokio::time::sleep(LAST_REQUESTS).await;
        };
        tokio::select! {
            served = listener.serve_pages(self.router(), verifier, self.stop.clone()) => served,
            () = overdue => Ok(()),
        }
    }

    fn router(&self) -> Router {
        pages::routes()
            .fallback(async || Error::not_found("there is no page at this address"))
            .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
            .layer(middleware::map_response(name_the_limit))
            .layer(middleware::from_fn(pages::error::render_as_page))
            .layer(middleware::from_fn(pages::json::answer))
            .layer(middleware::from_fn_with_state(self.clone(), visitor::identify))
            .route("/assets/{*name}", get(assets::serve))
            .layer(middleware::from_fn_with_state(self.clone(), security::protect))
            .with_state(self.clone())
    }
}

/// Adds the size limit to axum's refusal of a large body, which does not state it.
async fn name_the_limit(response: Response) -> Response {
    if response.status() != StatusCode::PAYLOAD_TOO_LARGE {
        return response;
    }
    let message =
        format!("a form has at most {} KiB, besides an uploaded file", MAX_BODY_BYTES >> 10);
    Error { status: response.status(), message }.into_response()
}
