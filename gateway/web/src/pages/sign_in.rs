//! Signing in with a token, which the browser then keeps in a cookie that scripts cannot read.

use agon_proto::v1::RedeemSignInCodeRequest;
use agon_runtime::Peer;
use askama::Template;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Form, Router};
use serde::Deserialize;
use tonic::Code;

use super::layout::{Layout, render};
use crate::http::cookie;
use crate::http::error::Result;
use crate::http::site::Site;
use crate::http::visitor::Visitor;

const COOKIE_SECONDS: u32 = 30 * 24 * 60 * 60;
const MAX_TOKEN_BYTES: usize = 1000;

pub fn routes() -> Router<Site> {
    Router::new().route("/sign-in", get(form).post(sign_in)).route("/sign-out", post(sign_out))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    token: String,
    /// From a link that signs in once.
    code: String,
    next: String,
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct Page<'a> {
    layout: Layout,
    next: &'a str,
    refusal: Option<&'a str>,
    /// A link's code. It is used only at the press of a button, since mail scanners follow links.
    code: &'a str,
    /// The token that it was traded for.
    secret: &'a str,
}

async fn form(
    Extension(visitor): Extension<tonic::Result<Visitor>>,
    Query(fields): Query<Fields>,
) -> Result<Response> {
    let layout = Layout::new("/sign-in", visitor.as_ref().ok());
    render(&Page {
        layout,
        next: own_path(&fields.next),
        refusal: None,
        code: &fields.code,
        secret: "",
    })
}

async fn sign_in(
    State(site): State<Site>,
    Extension(peer): Extension<Peer>,
    Form(fields): Form<Fields>,
) -> Result<Response> {
    let token = fields.token.trim_matches(|it: char| it.is_whitespace() || it == '\u{feff}');
    let next = own_path(&fields.next);
    if !fields.code.is_empty() {
        let request = RedeemSignInCodeRequest { sign_in_code: fields.code };
        let mut league = site.anonymous.league.clone().for_peer(&peer).access();
        let secret = &league.redeem_sign_in_code(request).await?.into_inner().secret;
        let layout = Layout::new("/sign-in", site.admit(Some(secret), &peer).await.ok().as_ref());
        let page = render(&Page { layout, next, refusal: None, code: "", secret })?;
        return Ok((cookie::set(&site, secret, COOKIE_SECONDS), page).into_response());
    }
    let fits_a_cookie = (1..=MAX_TOKEN_BYTES).contains(&token.len())
        && token.bytes().all(|byte| byte.is_ascii_graphic() && !b"\",;\\".contains(&byte));
    if fits_a_cookie {
        match site.admit(Some(token), &peer).await {
            Ok(_) => return Ok(cookie::set_and_redirect(&site, token, COOKIE_SECONDS, next)),
            Err(status) if status.code() != Code::Unauthenticated => return Err(status.into()),
            Err(_) => {}
        }
    }
    let refusal = Some("This league has no such token, or it has expired or been revoked.");
    let page = render(&Page {
        layout: Layout::new("/sign-in", None),
        next,
        refusal,
        code: "",
        secret: "",
    })?;
    Ok((StatusCode::FORBIDDEN, page).into_response())
}

async fn sign_out(State(site): State<Site>) -> Response {
    cookie::set_and_redirect(&site, "", 0, "/")
}

/// `next` if it leads to a page of this site, and otherwise the front page.
fn own_path(next: &str) -> &str {
    let is_plain = next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_plain && next.starts_with('/') && !next.starts_with("//") { next } else { "/" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signing_in_never_leads_to_another_site() {
        assert_eq!(own_path("/tournaments/3?page=2"), "/tournaments/3?page=2");
        for other in ["", "//a.example", "/\\a.example", "/\t/a.example", "https://a.example"] {
            assert_eq!(own_path(other), "/");
        }
    }
}
