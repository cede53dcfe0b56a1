//! A client's channel to services, over the network or in this process, with a deadline on each
//! call.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::{Context, Poll};

use agon_proto::v1::access_service_client::AccessServiceClient;
use agon_proto::v1::analysis_service_client::AnalysisServiceClient;
use agon_proto::v1::catalog_service_client::CatalogServiceClient;
use agon_proto::v1::dial_in_service_client::DialInServiceClient;
use agon_proto::v1::gateway_service_client::GatewayServiceClient;
use agon_proto::v1::league_service_client::LeagueServiceClient;
use agon_proto::v1::live_service_client::LiveServiceClient;
use agon_proto::v1::overview_service_client::OverviewServiceClient;
use agon_proto::v1::player_service_client::PlayerServiceClient;
use agon_proto::v1::referee_service_client::RefereeServiceClient;
use agon_proto::v1::rules_service_client::RulesServiceClient;
use agon_proto::v1::season_service_client::SeasonServiceClient;
use agon_proto::v1::solver_service_client::SolverServiceClient;
use agon_proto::v1::submission_service_client::SubmissionServiceClient;
use agon_proto::v1::{
    ApplyRequest, ApplyResponse, GetIdentityRequest, GetIdentityResponse, Identity, Role,
};
use tonic::body::Body;
use tonic::service::Routes;
use tonic::{Code, Result, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tower::Service;

use super::remote::{Kind, Remote};
use super::shortcut::{Seats, Shortcuts};
use crate::gate::{Authority, Gate, InProcess};
use crate::grpc::MAX_MESSAGE_BYTES;
use crate::net::accept::Peer;
use crate::net::dial::{Address, BadAddress};
use crate::replay_size;
use crate::telemetry;

/// A channel to a set of services. Clones share its connections.
#[derive(Clone, Debug)]
pub struct Channel {
    route: Route,
    /// The value of the `authorization` header.
    token: Option<http::HeaderValue>,
    /// Set where the server is a stranger's, which no token may reach.
    is_foreign: bool,
    /// What to do if the server does not accept this process, where that is no caller's fault.
    advice: Option<Arc<str>>,
}

#[derive(Clone, Debug)]
enum Route {
    Owner(Routes, Shortcuts),
    /// The same services, which take the caller for a viewer from elsewhere.
    Spectator(Routes),
    Visitor(Gate, Option<Peer>),
    Network(Arc<Remote>),
}

macro_rules! clients {
    ($($(#[$doc:meta])* $name:ident: $client:ident,)*) => {$(
        $(#[$doc])*
        pub fn $name(&self) -> $client<Self> {
            $client::new(self.clone()).max_decoding_message_size(MAX_MESSAGE_BYTES)
        }
    )*};
}

impl Channel {
    pub(crate) fn in_process(routes: Routes, shortcuts: Shortcuts) -> Self {
        Self::by(Route::Owner(routes, shortcuts))
    }

    pub(crate) fn through(gate: Gate) -> Self {
        Self::by(Route::Visitor(gate, None))
    }

    fn by(route: Route) -> Self {
        Self { route, token: None, is_foreign: false, advice: None }
    }

    fn remote(address: &str, kind: Kind) -> Result<Self, BadAddress> {
        Ok(Self::by(Route::Network(Arc::new(Remote::new(address, Address::parse(address)?, kind)))))
    }

    /// A channel to `grpc://host:port` or just `host:port`, or with TLS to `grpcs://host:port`. It
    /// connects when it is first used, and again whenever the connection has broken. A call that
    /// the contract marks as idempotent is tried again for a moment if the server is away.
    pub fn to(address: &str) -> Result<Self, BadAddress> {
        Self::remote(address, Kind::Server)
    }

    /// The same where a name may stand for several replicas, over which calls are then spread.
    pub fn to_replicas(address: &str) -> Result<Self, BadAddress> {
        Self::remote(address, Kind::Replicas)
    }

    /// A channel to a bot that is a server, whose caller must time it. It has no deadline, since
    /// many servers send nothing before their first answer, and no keepalive, since many hang up
    /// on a client that pings them while they think. It never sends a token.
    pub fn to_bot(address: &str) -> Result<Self, BadAddress> {
        Self::remote(address, Kind::Bot).map(Self::foreign)
    }

    /// A channel with this one's token to a certain replica of the same server. Under TLS, that
    /// must have a certificate for the name that this channel was given, and needs none for its
    /// address.
    pub fn to_sibling(&self, address: &str) -> Result<Self, BadAddress> {
        let mut sibling = Address::parse(address)?;
        if let Route::Network(own) = &self.route {
            sibling.certified_name.clone_from(&own.address.certified_name);
        }
        let route = Route::Network(Arc::new(Remote::new(address, sibling, Kind::Server)));
        Ok(Self { route, ..self.clone() })
    }

    /// How many times it has dialled its servers, which goes up when one is restarted. `None` for
    /// services that are wholly in this process.
    pub fn dials(&self) -> Option<u64> {
        match &self.route {
            Route::Network(remote) => Some(remote.dials.load(Ordering::Relaxed)),
            Route::Owner(_, shortcuts) => {
                shortcuts.servers.iter().filter_map(Self::dials).reduce(|sum, dials| sum + dials)
            }
            _ => None,
        }
    }

    /// The same channel, to services in this process that pass calls on to these `servers`.
    #[must_use]
    pub fn standing_for(mut self, servers: &[Self]) -> Self {
        if let Route::Owner(_, shortcuts) = &mut self.route {
            shortcuts.servers = servers.into();
        }
        self
    }

    /// Whether it sends a token of its own.
    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// The same channel, with this token on every call, or with none if it is empty.
    pub fn with_token(&self, secret: &str) -> Result<Self> {
        let secret = secret.trim();
        let mut token = http::HeaderValue::try_from(format!("Bearer {secret}"))
            .ok()
            .filter(|_| secret.bytes().all(|byte| byte.is_ascii_graphic()))
            .ok_or_else(|| {
                Status::unauthenticated("that is not a token: one is a single word in ASCII")
            })?;
        token.set_sensitive(true);
        Ok(Self {
            token: (!secret.is_empty() && !self.is_foreign).then_some(token),
            ..self.clone()
        })
    }

    /// The same channel, to a server that is not trusted. It never sends a token.
    #[must_use]
    pub fn foreign(self) -> Self {
        Self { token: None, is_foreign: true, ..self }
    }

    /// The same channel, for a service that depends on the server. If the server rejects this
    /// process's token, the error is `UNAVAILABLE` with `advice`, so that the service's own callers
    /// do not take it to be about their token.
    #[must_use]
    pub fn with_advice(self, advice: &str) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    /// Ties a visitor channel to one peer, so that its failed sign-ins are rate-limited separately.
    #[must_use]
    pub fn for_peer(mut self, peer: &Peer) -> Self {
        if let Route::Visitor(_, visitor) = &mut self.route {
            *visitor = Some(peer.clone());
        }
        self
    }

    /// The same channel, whose calls to services in this process have only a viewer's rights.
    #[must_use]
    pub fn as_spectator(&self) -> Self {
        match &self.route {
            Route::Owner(routes, _) => Self::by(Route::Spectator(routes.clone())),
            _ => self.clone(),
        }
    }

    /// Whether what it sends may leave this machine unencrypted.
    pub fn is_in_the_clear(&self) -> bool {
        matches!(&self.route, Route::Network(it) if !it.address.is_tls && !it.address.is_loopback())
    }

    /// Calls `RulesService.Apply` for a match.
    pub async fn apply(&self, match_id: &str, request: ApplyRequest) -> Result<ApplyResponse> {
        let applied = match &self.route {
            Route::Owner(_, Shortcuts { rules: Some(rules), servers, .. })
                if servers.is_empty() =>
            {
                rules.apply(tonic::Request::new(request)).await
            }
            _ => Box::pin(self.rules().apply(telemetry::for_match(match_id, request))).await,
        };
        applied.map(tonic::Response::into_inner)
    }

    /// The seats of a Player service in this process, if it offers them directly.
    pub fn seats(&self) -> Option<&dyn Seats> {
        let Route::Owner(_, shortcuts) = &self.route else { return None };
        shortcuts.seats.as_deref()
    }

    /// Whether the server says that it is healthy, by gRPC's health service.
    pub async fn is_serving(&self) -> Result<bool> {
        let answer = HealthClient::new(self.clone()).check(HealthCheckRequest::default()).await?;
        Ok(answer.get_ref().status() == ServingStatus::Serving)
    }

    clients! {
        /// A client of the Rules service at the other end.
        rules: RulesServiceClient,
        /// A client of the Player service at the other end.
        player: PlayerServiceClient,
        /// A client of the Gateway service at the other end.
        gateway: GatewayServiceClient,
        /// A client of the Referee service at the other end.
        referee: RefereeServiceClient,
        /// A client of the Solver service at the other end.
        solver: SolverServiceClient,
        /// A client of the League service at the other end.
        league: LeagueServiceClient,
        /// A client of the Live service at the other end.
        live: LiveServiceClient,
        /// A client of the Overview service at the other end.
        overview: OverviewServiceClient,
        /// A client of the Access service at the other end.
        access: AccessServiceClient,
        /// A client of the Submission service at the other end.
        submission: SubmissionServiceClient,
        /// A client of the Analysis service at the other end.
        analysis: AnalysisServiceClient,
        /// A client of the Catalog service at the other end.
        catalog: CatalogServiceClient,
        /// A client of the DialIn service at the other end.
        dial_in: DialInServiceClient,
        /// A client of the Season service at the other end.
        season: SeasonServiceClient,
    }
}

/// A league elsewhere is asked with the caller's own token, so asking it needs none.
#[tonic::async_trait]
impl Authority for Channel {
    async fn identify(&self, secret: &str) -> Result<GetIdentityResponse> {
        let league = self.with_token(secret)?;
        Ok(league.access().get_identity(GetIdentityRequest {}).await?.into_inner())
    }
}

type Answer = Result<http::Response<Body>>;

impl Service<http::Request<Body>> for Channel {
    type Response = http::Response<Body>;
    type Error = Status;
    type Future = Pin<Box<dyn Future<Output = Answer> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, mut request: http::Request<Body>) -> Self::Future {
        if let Some(token) = &self.token {
            request.headers_mut().insert(http::header::AUTHORIZATION, token.clone());
        }
        replay_size::announce(&mut request);
        match &mut self.route {
            Route::Owner(routes, _) => {
                request.extensions_mut().insert(InProcess);
                let answer = routes.call(request);
                Box::pin(async move { answer.await.map_err(|never| match never {}) })
            }
            Route::Spectator(routes) => {
                let viewer = Identity { name: String::new(), role: Role::Viewer.into() };
                request.extensions_mut().insert(viewer);
                let answer = routes.call(request);
                Box::pin(async move { answer.await.map_err(|never| match never {}) })
            }
            Route::Visitor(gate, peer) => {
                // A request that a handler passes on must not keep its earlier identity.
                request.extensions_mut().clear();
                if let Some(peer) = peer {
                    request.extensions_mut().insert(peer.clone());
                }
                let answer = gate.call(request);
                Box::pin(async move { answer.await.map_err(|never| match never {}) })
            }
            Route::Network(remote) => {
                let (remote, advice) = (remote.clone(), self.advice.clone());
                Box::pin(async move { advise(remote.call(request).await?, advice) })
            }
        }
    }
}

fn advise(response: http::Response<Body>, advice: Option<Arc<str>>) -> Answer {
    if let Some(advice) = advice
        && let Some(status) = Status::from_header_map(response.headers())
        && matches!(status.code(), Code::Unauthenticated | Code::PermissionDenied)
    {
        return Err(Status::unavailable(format!("{advice}. It said: {}", status.message())));
    }
    Ok(response)
}
