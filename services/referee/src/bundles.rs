//! Has the gateway hold the uploaded programs that are about to play, and brings it those it lacks.

use std::time::Duration;

use agon_proto::v1::hold_bundle_request::Part;
use agon_proto::v1::hold_bundle_response::State;
use agon_proto::v1::player::Source;
use agon_proto::v1::{
    FetchBundleRequest, HoldBundleRequest, HoldBundleResponse, Player, StoreBuildRequest,
};
use agon_runtime::{Channel, status, text};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Result, Status, Streaming};

use crate::Referee;
use crate::requeue::RequeueReason;

/// How long a bundle may take to be made ready, its build and its wait behind others included.
const PREPARE_TIMEOUT: Duration = Duration::from_secs(1800);
/// How often the league is asked for a bundle that another referee is building.
const BUILD_POLL: Duration = Duration::from_millis(250);

/// A bundle that the gateway keeps until this is dropped.
pub struct Held {
    /// Why its program cannot start. Empty if it can.
    pub cannot_start: String,
    _requests: mpsc::Sender<HoldBundleRequest>,
    _answers: Streaming<HoldBundleResponse>,
}

impl Referee {
    /// Holds the bundle of each player that is one.
    pub(crate) async fn hold_bundles(&self, players: &[Player]) -> Result<Vec<Held>> {
        let (mut held, mut digests) = (Vec::new(), Vec::new());
        for player in players.iter().take(agon_proto::MAX_SEATS) {
            let Some(source @ Source::Bundle(digest)) = &player.source else { continue };
            if digests.contains(&digest) {
                continue;
            }
            let league = self.league.as_ref().ok_or_else(|| {
                let cause = "this referee works for no league, so it has no uploaded bots";
                status::precondition(digest, cause)
            })?;
            let gateway = self.players.channel(source)?;
            let late = |_| Status::unavailable("an uploaded bot was not made ready in time");
            let holding = async {
                loop {
                    match hold(&gateway, league, digest).await.transpose() {
                        Some(held) => return held,
                        None => tokio::time::sleep(BUILD_POLL).await,
                    }
                }
            };
            held.push(tokio::time::timeout(PREPARE_TIMEOUT, holding).await.map_err(late)??);
            digests.push(digest);
        }
        Ok(held)
    }
}

/// `None` while another referee builds it. The gateway is not kept waiting meanwhile.
async fn hold(gateway: &Channel, league: &Channel, digest: &str) -> Result<Option<Held>> {
    let (requests, outgoing) = mpsc::channel(1);
    // A broken stream shows on its reading side, with the cause.
    let send = async |part| requests.send(HoldBundleRequest { part: Some(part) }).await.is_ok();
    send(Part::Digest(digest.into())).await;
    let opened = gateway.gateway().hold_bundle(ReceiverStream::new(outgoing)).await;
    let mut answers = opened.map_err(gateway_refused)?.into_inner();
    // The league leaves the building to this referee for as long as it keeps the `claim` open.
    let (mut build, mut claim) = (Vec::new(), None);
    loop {
        match answers.message().await.map_err(gateway_failed)?.and_then(|answer| answer.state) {
            Some(State::BuildChunk(chunk)) => {
                build.push(StoreBuildRequest { digest: digest.into(), chunk })
            }
            Some(State::Held(held)) => {
                if claim.is_some() && build.is_empty() {
                    build.push(StoreBuildRequest { digest: digest.into(), chunk: Vec::new() });
                }
                if !build.is_empty()
                    && let Err(error) =
                        league.submission().store_build(tokio_stream::iter(build)).await
                {
                    tracing::warn!(digest, %error, "a build was not stored, so other gateways will repeat it");
                }
                let cannot_start = held.cannot_start;
                return Ok(Some(Held { cannot_start, _requests: requests, _answers: answers }));
            }
            Some(State::Missing(missing)) => {
                let request = FetchBundleRequest {
                    digest: digest.into(),
                    prefer_build: missing.takes_builds,
                };
                let mut pieces = match league.submission().fetch_bundle(request).await {
                    Err(busy) if busy.code() == Code::Aborted => return Ok(None),
                    fetched => fetched.map_err(league_failed)?.into_inner(),
                };
                while let Some(piece) = pieces.message().await.map_err(league_failed)? {
                    if piece.chunk.is_empty() {
                        claim = Some(pieces);
                        break;
                    }
                    if !piece.build_digest.is_empty() {
                        send(Part::BuildDigest(piece.build_digest)).await;
                    }
                    if !send(Part::Chunk(piece.chunk)).await {
                        break;
                    }
                }
                send(Part::Chunk(Vec::new())).await;
            }
            None => return Err(gateway_failed(Status::aborted("it closed its stream"))),
        }
    }
}

/// A gateway that refused the call never saw the bot, so the failure is this referee's.
fn gateway_refused(status: Status) -> Status {
    let error = gateway_failed(status);
    if status::is_refusal(&error) { error } else { RequeueReason::Unfit.mark(error) }
}

fn gateway_failed(status: Status) -> Status {
    match status.code() {
        Code::InvalidArgument => status::invalid("match.players.bundle", status.message()),
        Code::FailedPrecondition => {
            RequeueReason::Unfit.mark(Status::unavailable(status.message()))
        }
        _ => failed("the gateway", &status),
    }
}

fn league_failed(status: Status) -> Status {
    if status.code() == Code::NotFound { status } else { failed("fetching a bundle", &status) }
}

fn failed(what: &str, status: &Status) -> Status {
    Status::unavailable(format!("{what} failed: {}", text::excerpt(status::cause(status), 900)))
}
