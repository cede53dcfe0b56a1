//! Authenticates each request, and gives its handler channels that carry the visitor's token.

use agon_proto::v1::player::Source;
use agon_proto::v1::{GetIdentityRequest, Identity, Player, Role};
use agon_runtime::Peer;
use axum::Extension;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;
use tonic::{Code, Result, Status};

use super::cookie;
use super::error::Error;
use super::site::{Channels, Site};

/// An authenticated visitor. As a handler's argument, it redirects anyone else to sign in.
#[derive(Clone, Debug)]
pub struct Visitor {
    /// The services, with this visitor's token.
    pub channels: Channels,
    pub identity: Identity,
    pub admission: Admission,
    /// The path and query that were asked for.
    pub address: String,
    /// Whether anything would play a new tournament, or check an upload.
    pub has_referees: bool,
}

/// How a visitor came to be let in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Admission {
    /// The league has no tokens.
    Open,
    /// They have not signed in, and look on with the operator's guest token.
    Guest,
    /// They have a token of their own.
    SignedIn,
}

impl Visitor {
    /// For choosing what to offer. The services decide what is allowed.
    pub fn is_admin(&self) -> bool {
        self.identity.role() == Role::Admin
    }

    /// Whether a referee would let this visitor play a bot.
    pub fn may_play(&self, bot: &Player) -> bool {
        match bot.source {
            Some(Source::Builtin(_)) | None => true,
            Some(Source::Gateway(_) | Source::Bundle(_)) => self.identity.role() != Role::Viewer,
            Some(Source::Address(_) | Source::DialIn(_)) => self.is_admin(),
        }
    }
}

impl<S: Sync> FromRequestParts<S> for Visitor {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Error> {
        let identified = parts.extensions.get::<Result<Self>>().cloned();
        Ok(identified.unwrap_or_else(|| Err(Status::internal("this route has no visitors")))?)
    }
}

/// Asks the league who each request is from, so that a revoked token stops working at once.
pub async fn identify(
    State(site): State<Site>,
    Extension(peer): Extension<Peer>,
    mut request: Request,
    next: Next,
) -> Response {
    let address = request.uri().path_and_query().map_or("/", |it| it.as_str()).to_owned();
    // A program sends its token as it would to the API. A proxy's own sign-in has another scheme.
    let header =
        request.headers().get(AUTHORIZATION).and_then(|it| it.to_str().ok()?.split_once(' '));
    let bearer = header.filter(|it| it.0.eq_ignore_ascii_case("bearer")).map(|it| it.1.to_owned());
    let token = bearer.clone().or_else(|| cookie::token(&site, request.headers()));
    let mut visitor = site.admit(token.as_deref(), &peer).await;
    if let Some(guest_token) = &site.settings.guest_token
        && bearer.is_none()
        && visitor.as_ref().is_err_and(|refusal| refusal.code() == Code::Unauthenticated)
    {
        visitor = site.admit_guest(guest_token, &peer).await;
    }
    request.extensions_mut().insert(visitor.map(|visitor| Visitor { address, ..visitor }));
    next.run(request).await
}

impl Site {
    /// The visitor who holds `token`, or holds none.
    pub(crate) async fn admit(&self, token: Option<&str>, peer: &Peer) -> Result<Visitor> {
        let channels = match token {
            Some(token) => self.anonymous.with_token(token)?,
            None => Channels::clone(&self.anonymous),
        };
        let league = channels.league.clone().for_peer(peer);
        let answer = league.access().get_identity(GetIdentityRequest {}).await?.into_inner();
        if answer.open && self.is_exposed {
            return Err(Status::permission_denied(
                "this league has no tokens, so its pages are only for its own machine. \
                 Its operator can make one with `agon token create`",
            ));
        }
        let admission = if answer.open { Admission::Open } else { Admission::SignedIn };
        let identity = answer.identity.unwrap_or_default();
        let has_referees = !self.settings.only_watching;
        Ok(Visitor { channels, identity, admission, address: "/".into(), has_referees })
    }

    /// A guest, unless the operator's token is one that could do more than look on.
    async fn admit_guest(&self, token: &str, peer: &Peer) -> Result<Visitor> {
        let guest = self.admit(Some(token), peer).await?;
        if guest.identity.role() != Role::Viewer {
            return Err(Status::unauthenticated("the guest token is not a viewer's"));
        }
        Ok(Visitor { admission: Admission::Guest, ..guest })
    }
}
