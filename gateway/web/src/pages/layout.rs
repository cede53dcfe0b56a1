//! The layout that surrounds every page: the links at the top, and who is signed in.

use askama::Template;
use axum::response::{Html, IntoResponse, Response};

use crate::html::text;
use crate::http::error::Result;
use crate::http::visitor::{Admission, Visitor};

/// Each section's name, its address, and how the addresses of its other pages begin.
const SECTIONS: [(&str, &str, &[&str]); 5] = [
    ("Tournaments", "/", &["/?", "/tournaments", "/games"]),
    ("Play", "/play", &["/play"]),
    ("Analysis", "/analysis", &["/analysis"]),
    ("Uploads", "/submissions", &["/submissions"]),
    ("Queue", "/queue", &["/queue"]),
];

/// What `base.html` shows. A template that extends it has one of these as its field `layout`.
#[derive(Clone, Debug)]
pub struct Layout {
    address: String,
    /// The visitor's name and role, if they have signed in.
    pub account: Option<(String, String)>,
    /// Whether the league has no tokens, so that there is no signing in.
    pub is_open: bool,
    /// After how many milliseconds the page fetches itself again, if it is to.
    pub refresh: Option<u32>,
    has_uploads: bool,
}

/// A link among several, of which one may lead to where the visitor is.
pub struct Tab {
    pub name: &'static str,
    pub href: String,
    pub is_current: bool,
}

impl Layout {
    pub fn new(address: &str, visitor: Option<&Visitor>) -> Self {
        let signed_in =
            visitor.filter(|it| it.admission == Admission::SignedIn).map(|it| &it.identity);
        let account = signed_in.map(|it| (it.name.clone(), agon_runtime::role_name(it.role())));
        let is_open = visitor.is_some_and(|visitor| visitor.admission == Admission::Open);
        let has_uploads = visitor.is_none_or(|visitor| visitor.has_referees);
        Self { address: address.into(), account, is_open, refresh: None, has_uploads }
    }

    /// Makes the page refresh itself. Guests share one rate limit, so their pages do so less often.
    pub fn live_if(self, is_live: bool) -> Self {
        let pause = if self.is_open || self.account.is_some() { 1000 } else { 3000 };
        Self { refresh: is_live.then_some(pause), ..self }
    }

    pub fn sections(&self) -> impl Iterator<Item = Tab> {
        let offered = SECTIONS
            .into_iter()
            .filter(|it| self.has_uploads || !["Uploads", "Queue"].contains(&it.0));
        offered.map(|(name, href, starts)| {
            let is_current =
                self.address == href || starts.iter().any(|start| self.address.starts_with(start));
            Tab { name, href: href.into(), is_current }
        })
    }

    /// Where to sign in, and then come back here.
    pub fn sign_in_link(&self) -> String {
        if self.address == "/" || self.address.starts_with("/sign-in") {
            return "/sign-in".into();
        }
        format!("/sign-in?next={}", text::in_query(&self.address))
    }
}

impl Visitor {
    /// What `base.html` needs, as the field `layout` of a page's template.
    pub fn layout(&self) -> Layout {
        Layout::new(&self.address, Some(self))
    }
}

/// A template as a handler's answer.
pub fn render(page: &impl Template) -> Result<Response> {
    Ok(Html(page.render()?).into_response())
}
