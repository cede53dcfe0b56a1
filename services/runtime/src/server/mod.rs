//! Serves on a socket, with a graceful stop: services behind their gate, pages, or probes.

pub mod browser;
pub mod health;
pub mod services;

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::routing::get;
use http::{Request, Response};
use tokio::net::{TcpListener, TcpSocket};
use tonic::body::Body;
use tonic::service::Routes;
use tonic::transport::Server;
use tonic_reflection::server::Builder;
use tower::{Service, service_fn};

use self::browser::Origin;
use self::services::Services;
use crate::client::remote::KEEPALIVE;
use crate::gate::{self, Gate, TokenVerifier};
use crate::grpc::deadline::Deadline;
use crate::net::accept;
use crate::net::tls::Tls;
use crate::stop::Stop;
use crate::telemetry;
use crate::telemetry::metrics;

/// The most calls that one connection has open. A client holds any more back.
const MAX_STREAMS: u32 = 8192;
/// What a connection may send ahead of its being read, and what one of its streams may.
const CONNECTION_WINDOW: u32 = 8 << 20;
const STREAM_WINDOW: u32 = 512 << 10;
const BACKLOG: u32 = 4096;
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Why a server could not start, or stopped by itself.
#[derive(Debug, thiserror::Error)]
pub enum ListenError {
    /// The address is not a loopback one, and there are no tokens.
    #[error(
        "will not listen on {0} without tokens, since anyone who could reach it would be an admin. \
         Give the league an admin token (--admin-token-file), and any other service its league \
         (--server). Or listen on a loopback address such as 127.0.0.1"
    )]
    NotLoopback(SocketAddr),
    /// The socket could not be opened.
    #[error("cannot listen on {0}: {1}")]
    Bind(SocketAddr, io::Error),
    /// The contract's descriptors could not be read.
    #[error("cannot offer reflection: {0}")]
    Reflection(#[from] tonic_reflection::server::Error),
    /// The server failed.
    #[error("the server failed: {0}")]
    Serve(#[from] tonic::transport::Error),
}

/// How a socket treats its clients.
#[derive(Clone, Debug)]
pub struct ListenerOptions {
    /// The certificate, if it speaks TLS.
    pub tls: Option<Tls>,
    /// The sites whose pages may call it.
    pub origins: Vec<Origin>,
    /// The most connections at once. One address may have half of them.
    pub connections: usize,
    /// When a connection is asked to make way for a new one, which may go to another replica. The
    /// calls that are open on it go on.
    pub connection_age: Duration,
}

impl Default for ListenerOptions {
    fn default() -> Self {
        Self {
            tls: None,
            origins: Vec::new(),
            connections: 10_000,
            connection_age: Duration::from_secs(120),
        }
    }
}

/// An open socket that is not yet served.
#[derive(Debug)]
pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    listener_options: ListenerOptions,
}

impl Listener {
    /// Opens a plain socket on a loopback address. Port 0 takes any free port.
    pub async fn bind(address: SocketAddr) -> Result<Self, ListenError> {
        Self::bind_guarded(address, &TokenVerifier::default(), ListenerOptions::default()).await
    }

    /// Opens a socket, which may be on any address if `verifier` asks for tokens.
    pub async fn bind_guarded(
        address: SocketAddr,
        verifier: &TokenVerifier,
        listener_options: ListenerOptions,
    ) -> Result<Self, ListenError> {
        if !address.ip().is_loopback() {
            if verifier.is_open().await {
                return Err(ListenError::NotLoopback(address));
            }
            gate::expose();
            if listener_options.tls.is_none() {
                tracing::warn!(
                    "{address} has no TLS, so tokens cross the network in plain text: \
                     give --tls-cert and --tls-key, unless a proxy or a mesh encrypts for it"
                );
            }
        }
        Self::open(address, listener_options)
    }

    /// Opens a socket that will serve health and metrics alone, and so may be on any address.
    pub fn bind_for_probes(address: SocketAddr) -> Result<Self, ListenError> {
        metrics::want();
        Self::open(address, ListenerOptions { connections: 256, ..ListenerOptions::default() })
    }

    fn open(address: SocketAddr, listener_options: ListenerOptions) -> Result<Self, ListenError> {
        let open = || {
            let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
            socket.set_reuseaddr(true)?;
            socket.bind(address)?;
            Ok(Self {
                address: socket.local_addr()?,
                socket: socket.listen(BACKLOG)?,
                listener_options,
            })
        };
        open().map_err(|error| ListenError::Bind(address, error))
    }

    /// The address that was bound.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Whether it has a certificate.
    pub fn speaks_tls(&self) -> bool {
        self.listener_options.tls.is_some()
    }

    /// The address after `scheme`, which is `grpc` or `http` and gains an `s` under TLS.
    pub fn url(&self, scheme: &str) -> String {
        let secure = if self.speaks_tls() { "s" } else { "" };
        format!("{scheme}{secure}://{}", self.address)
    }

    /// Serves gRPC and gRPC-Web until `stop` drains and the calls in flight have ended, or until
    /// it aborts.
    pub async fn serve(self, services: Services, stop: Stop) -> Result<(), ListenError> {
        let routes = services
            .health
            .add_to(services.routes, &services.names, &stop)
            .add_service(reflection(&services.names).build_v1()?)
            .add_service(reflection(&services.names).build_v1alpha()?);
        let gate = Gate { routes: routes.prepare(), verifier: services.verifier };
        let origins: Arc<[Origin]> = self.listener_options.origins.clone().into();
        let calls = service_fn(move |mut request| {
            Deadline::note(&mut request);
            let (gate, origins) = (gate.clone(), origins.clone());
            async move { browser::call(gate, &origins, request).await }
        });
        self.run(calls, stop).await
    }

    /// Serves web pages likewise. While `verifier` needs no token, they answer only to this
    /// machine's own names. Each request has a [`Peer`](crate::Peer) among its
    /// extensions.
    pub async fn serve_pages(
        self,
        pages: axum::Router,
        verifier: TokenVerifier,
        stop: Stop,
    ) -> Result<(), ListenError> {
        let pages =
            service_fn(move |request| browser::page(pages.clone(), verifier.clone(), request));
        self.run(pages, stop).await
    }

    /// Serves only the health of `services`, `/healthz`, `/livez` and `/metrics`, until `stop`
    /// drains.
    pub async fn serve_probes(self, services: &Services, stop: Stop) -> Result<(), ListenError> {
        let scrape =
            async || ([(http::header::CONTENT_TYPE, OPEN_METRICS)], metrics::scrape().await);
        let health = services.health.clone();
        let probes = health
            .add_to(Routes::default(), &services.names, &stop)
            .into_axum_router()
            .route("/healthz", get(async move || health.page()))
            .route("/livez", get(async || "alive\n"))
            .route("/metrics", get(scrape));
        self.run(Routes::from(probes).prepare(), stop).await
    }

    async fn run<S>(self, service: S, stop: Stop) -> Result<(), ListenError>
    where
        S: Service<Request<Body>, Response = Response<Body>, Error = Infallible>,
        S: Clone + Send + 'static,
        S::Future: Send,
    {
        let ListenerOptions { tls, connections, connection_age, .. } = self.listener_options;
        let connections = accept::connections(self.socket, tls, connections);
        let server = Server::builder()
            .accept_http1(true)
            .max_concurrent_streams(MAX_STREAMS)
            .max_connection_age(connection_age)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .initial_stream_window_size(STREAM_WINDOW)
            // A referee that abandons its matches resets all their streams at once.
            .http2_max_pending_accept_reset_streams(Some(MAX_STREAMS as usize))
            // Unless told, tonic lifts hyper's limit on the streams that a client may get wrong.
            .http2_max_local_error_reset_streams(Some(MAX_STREAMS as usize))
            .http2_keepalive_interval(Some(KEEPALIVE))
            .http2_keepalive_timeout(Some(KEEPALIVE))
            .trace_fn(telemetry::call_span)
            .serve_with_incoming_shutdown(service, connections, stop.draining());
        tokio::select! {
            served = server => Ok(served?),
            () = stop.aborted() => Ok(()),
        }
    }
}

/// Reflection that lists what this server offers, and not all that the contract has.
fn reflection(names: &[&str]) -> Builder<'static> {
    let builder = Builder::configure()
        .register_encoded_file_descriptor_set(agon_proto::DESCRIPTORS)
        .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        .with_service_name(tonic_health::pb::health_server::SERVICE_NAME);
    names.iter().fold(builder, |builder, name| builder.with_service_name(*name))
}
