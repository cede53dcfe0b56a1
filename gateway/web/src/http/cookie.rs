//! The cookie that holds a signed-in visitor's token.

use axum::http::{HeaderMap, HeaderName, header};
use axum::response::{IntoResponse, Redirect, Response};

use super::site::Site;

/// A browser lets no other host, and nothing but HTTPS, set a cookie with the `__Host-` prefix.
fn cookie_name(site: &Site) -> &'static str {
    if site.is_secure() { "__Host-agon" } else { "agon" }
}

/// The header that has the browser keep `token` for `seconds`.
pub fn set(site: &Site, token: &str, seconds: u32) -> [(HeaderName, String); 1] {
    let (name, secure) = (cookie_name(site), if site.is_secure() { "; Secure" } else { "" });
    let cookie =
        format!("{name}={token}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
    [(header::SET_COOKIE, cookie)]
}

/// Does that, and redirects to `next`.
pub fn set_and_redirect(site: &Site, token: &str, seconds: u32, next: &str) -> Response {
    (set(site, token, seconds), Redirect::to(next)).into_response()
}

/// The token in a request's cookie.
pub fn token(site: &Site, headers: &HeaderMap) -> Option<String> {
    let lines = headers.get_all(header::COOKIE).iter();
    let cookies = lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    let mut pairs =
        cookies.filter_map(|cookie| str::from_utf8(cookie).ok()?.trim().split_once('='));
    pairs.find(|(name, _)| *name == cookie_name(site)).map(|(_, token)| token.to_owned())
}
