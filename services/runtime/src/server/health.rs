//! Whether a server can do its job, as gRPC's health service and `/healthz` report it.

use std::collections::BTreeMap;
use std::sync::Arc;

use http::StatusCode;
use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};
use tokio_stream::wrappers::ReceiverStream;
use tonic::service::Routes;
use tonic::{Request, Response, Result, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_server::{self, HealthServer};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

use crate::stop::Stop;

/// Why each part of a server cannot do its job. Clones share it. With nothing, it is healthy.
#[derive(Clone, Debug, Default)]
pub struct Health {
    causes: watch::Sender<BTreeMap<&'static str, String>>,
    remarks: Arc<Mutex<BTreeMap<&'static str, String>>>,
}

impl Health {
    /// Says why `part` cannot do its job or, with `None`, that it can. `/healthz` shows the cause
    /// to anyone.
    pub fn set(&self, part: &'static str, cause: Option<String>) {
        self.causes.send_modify(|causes| match cause {
            Some(cause) => drop(causes.insert(part, cause)),
            None => drop(causes.remove(part)),
        });
    }

    /// Notes in `/healthz` what `part` has been configured not to do. The server stays healthy.
    pub fn remark(&self, part: &'static str, remark: Option<String>) {
        match remark {
            Some(remark) => self.remarks.lock().insert(part, remark),
            None => self.remarks.lock().remove(part),
        };
    }

    /// The answer to `/healthz`.
    pub(crate) fn page(&self) -> (StatusCode, String) {
        let remarks: String = self.remarks.lock().values().map(|it| format!("{it}\n")).collect();
        let causes = self.causes.borrow();
        if causes.is_empty() {
            return (StatusCode::OK, format!("serving\n{remarks}"));
        }
        let lines = causes.values().map(|cause| format!("not serving: {cause}\n"));
        (StatusCode::SERVICE_UNAVAILABLE, lines.chain([remarks]).collect())
    }

    /// Adds gRPC's health service. The named services follow this health until `stop` drains.
    pub(crate) fn add_to(&self, routes: Routes, names: &[&'static str], stop: &Stop) -> Routes {
        let service =
            HealthService { health: self.clone(), names: names.into(), stop: stop.clone() };
        routes.add_service(HealthServer::new(service).max_decoding_message_size(4 << 10))
    }
}

/// `grpc.health.v1.Health`. tonic's own never ends a watch, and refuses one of an unknown service.
#[derive(Clone)]
struct HealthService {
    health: Health,
    names: Arc<[&'static str]>,
    stop: Stop,
}

impl HealthService {
    /// The empty name stands for the server as a whole.
    fn status(&self, name: &str) -> ServingStatus {
        if !name.is_empty() && !self.names.contains(&name) {
            ServingStatus::ServiceUnknown
        } else if self.stop.is_draining() || !self.health.causes.borrow().is_empty() {
            ServingStatus::NotServing
        } else {
            ServingStatus::Serving
        }
    }

    /// Sends each change. It ends when the server stops, which would otherwise wait for it.
    async fn follow(self, name: String, watcher: mpsc::Sender<Result<HealthCheckResponse>>) {
        let (mut causes, mut sent) = (self.health.causes.subscribe(), None);
        loop {
            let (is_last, status) = (self.stop.is_draining(), self.status(&name));
            if sent.replace(status) != Some(status) {
                let _ = watcher.send(Ok(HealthCheckResponse { status: status.into() })).await;
            }
            if is_last {
                let _ = watcher.send(Err(Status::unavailable("this server is stopping"))).await;
                return;
            }
            tokio::select! {
                _ = causes.changed() => {}
                () = self.stop.draining() => {}
                () = watcher.closed() => return,
            }
        }
    }
}

#[tonic::async_trait]
impl health_server::Health for HealthService {
    type WatchStream = ReceiverStream<Result<HealthCheckResponse>>;

    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>> {
        match self.status(&request.get_ref().service) {
            ServingStatus::ServiceUnknown => {
                Err(Status::not_found("this server has no such service"))
            }
            status => Ok(Response::new(HealthCheckResponse { status: status.into() })),
        }
    }

    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>> {
        let (watcher, changes) = mpsc::channel(1);
        tokio::spawn(self.clone().follow(request.into_inner().service, watcher));
        Ok(Response::new(ReceiverStream::new(changes)))
    }
}
