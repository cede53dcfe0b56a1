//! Calls to a server over the network: deadlines, spreading over replicas, and trying again.

use std::error::Error;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response};
use http_body::Frame;
use http_body_util::{BodyExt, Full};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, timeout};
use tonic::body::Body;
use tonic::{Code, Result, Status};
use tower::ServiceExt;

use super::plain_http;
use crate::grpc::contract;
use crate::grpc::status::{NoConnection, PUSHBACK, is_unconnected};
use crate::net::dial::Address;
use crate::telemetry::traces;

/// How often a quiet connection is probed, and how long the probe may take.
pub const KEEPALIVE: Duration = Duration::from_secs(20);
/// The connections to a name that may stand for several replicas.
const LANES: usize = 8;
const RETRIES: u32 = 4;
/// The wait before the first of them. It doubles each time.
const BACKOFF: Duration = Duration::from_millis(50);
/// No try is begun this long after the first.
const RETRY_WINDOW: Duration = Duration::from_secs(3);

type Answer = Result<Response<Body>>;

/// What is at an address.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// One server.
    Server,
    /// Servers of which any will do.
    Replicas,
    /// Someone's bot.
    Bot,
}

#[derive(Debug)]
pub struct Remote {
    written: String,
    pub address: Address,
    kind: Kind,
    lanes: Vec<tonic::transport::Channel>,
    turn: AtomicUsize,
    /// How many times a connection has been opened.
    pub dials: Arc<AtomicU64>,
}

impl Remote {
    pub fn new(written: &str, mut address: Address, kind: Kind) -> Self {
        if kind != Kind::Bot {
            let endpoint = address.endpoint.http2_keep_alive_interval(KEEPALIVE);
            address.endpoint = endpoint.keep_alive_timeout(KEEPALIVE);
        }
        let lanes = if kind == Kind::Replicas && address.is_name() { LANES } else { 1 };
        let first = usize::from(rand::random::<u16>());
        let dials = Arc::<AtomicU64>::default();
        let lanes =
            (first..first + lanes).map(|lane| address.channel(lane, dials.clone())).collect();
        Self { written: written.into(), address, kind, lanes, turn: AtomicUsize::new(0), dials }
    }

    pub async fn call(&self, mut request: Request<Body>) -> Answer {
        if self.kind == Kind::Bot {
            return self.send(request).await;
        }
        traces::carry(request.headers_mut());
        let method = contract::METHODS.get(request.uri().path());
        let deadline = contract::deadline(request.uri().path());
        let answer = async {
            match method.is_some_and(|method| method.is_idempotent && !method.takes_stream) {
                true => self.repeat(request).await,
                false => self.deliver(request).await,
            }
        };
        timeout(deadline, answer).await.map_err(|_| {
            Status::deadline_exceeded(format!(
                "{} did not answer within {deadline:?}",
                self.written
            ))
        })?
    }

    /// Makes a call that is safe to repeat, and again while the server is away or asks for a pause.
    async fn repeat(&self, request: Request<Body>) -> Answer {
        let (head, body) = request.into_parts();
        let (message, began) = (body.collect().await?.to_bytes(), Instant::now());
        let mut retries = 0;
        loop {
            let body = Body::new(Full::new(message.clone()));
            let answer = self.send(Request::from_parts(head.clone(), body)).await;
            let backoff = (BACKOFF * (1 << retries)).mul_f64(rand::random_range(0.8..1.2));
            match pause(&answer, backoff) {
                Some(pause) if retries < RETRIES && began.elapsed() + pause < RETRY_WINDOW => {
                    tracing::debug!(method = head.uri.path(), "trying {} again", self.written);
                    sleep(pause).await;
                }
                _ => return answer,
            }
            retries += 1;
        }
    }

    /// Makes a call at most once. One that never left, because its connection had just been
    /// retired, goes by a new connection.
    async fn deliver(&self, request: Request<Body>) -> Answer {
        let (head, mut body) = request.into_parts();
        let mut spare_tries = self.lanes.len() + 1;
        loop {
            let waiting = Arc::new(Mutex::new(Some(body)));
            let unsent = Unsent { waiting: waiting.clone(), taken: None };
            let answer = self.send(Request::from_parts(head.clone(), Body::new(unsent))).await;
            let has_failed = answer.as_ref().is_err_and(|status| !is_unconnected(status));
            match (has_failed && spare_tries > 0).then(|| waiting.lock().take()).flatten() {
                Some(untouched) => (body, spare_tries) = (untouched, spare_tries - 1),
                None => return answer,
            }
        }
    }

    async fn send(&self, request: Request<Body>) -> Answer {
        let lane = self.turn.fetch_add(1, Ordering::Relaxed) % self.lanes.len();
        let sent = self.lanes[lane].clone().oneshot(request).await;
        let response = sent.map_err(|error| self.unreachable(error))?;
        Ok(plain_http::refusal(&self.written, &response).map_or(response, Status::into_http))
    }

    /// Names the address and the root cause, where tonic would say only "transport error".
    fn unreachable(&self, error: tonic::transport::Error) -> Status {
        let mut cause: &(dyn Error + 'static) = &error;
        while let Some(source) = cause.source() {
            cause = source;
        }
        let mut status = Status::unavailable(format!("cannot reach {}: {cause}", self.written));
        if let Some(cause) = cause.downcast_ref::<NoConnection>() {
            status.set_source(Arc::new(cause.clone()));
        }
        status
    }
}

/// How long to wait before trying again, if that may help.
fn pause(answer: &Answer, backoff: Duration) -> Option<Duration> {
    let Ok(response) = answer else { return Some(backoff) };
    let header = |name| response.headers().get(name);
    match Code::from_bytes(response.headers().get(Status::GRPC_STATUS)?.as_bytes()) {
        Code::Unavailable => Some(backoff),
        Code::ResourceExhausted => {
            let asked: u32 = header(PUSHBACK)?.to_str().ok()?.parse().ok()?;
            Some(backoff.max(Duration::from_millis(asked.into())))
        }
        _ => None,
    }
}

/// A request's messages, which can be taken back until the first is asked for.
struct Unsent {
    waiting: Arc<Mutex<Option<Body>>>,
    taken: Option<Body>,
}

impl http_body::Body for Unsent {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>>>> {
        if self.taken.is_none() {
            let taken = self.waiting.lock().take();
            self.taken = taken;
        }
        match &mut self.taken {
            Some(body) => Pin::new(body).poll_frame(context),
            None => {
                Poll::Ready(Some(Err(Status::cancelled("the call went by another connection"))))
            }
        }
    }

    fn is_end_stream(&self) -> bool {
        self.taken.as_ref().is_some_and(Body::is_end_stream)
    }
}
