//! Takes bundles in, and gives them out to referees.

use std::time::{Duration, Instant};

use agon_bundle::{Bundle, BundleError};
use agon_proto::v1::{
    FetchBundleRequest, FetchBundleResponse, Identity, Role, StoreBuildRequest,
    UploadBundleRequest, UploadBundleResponse,
};
use agon_runtime::{status, text};
use tokio::sync::{Semaphore, mpsc};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Result, Status, Streaming};

use super::{Submissions, quota};
use crate::context::off_thread;
use crate::store::tables::bundles;
use crate::store::{self, Connection};

/// How long an upload may take to arrive.
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(600);
/// A small archive may unpack to a large bundle, so few are unpacked at once.
static UNPACKING: Semaphore = Semaphore::const_new(2);

impl Submissions {
    pub(super) async fn upload(
        &self,
        owner: Identity,
        mut pieces: Streaming<UploadBundleRequest>,
    ) -> Result<UploadBundleResponse> {
        let mut upload = self.uploads.begin(&owner.name);
        let gather = async {
            let mut whole = pieces.message().await?.unwrap_or_default();
            upload.grow(whole.chunk.len() + whole.file_name.len() + whole.run.len())?;
            while let Some(piece) = pieces.message().await? {
                upload.grow(piece.chunk.len())?;
                whole.chunk.extend(piece.chunk);
            }
            Ok::<_, Status>(whole)
        };
        let late =
            |_| Status::deadline_exceeded(format!("an upload has {UPLOAD_TIMEOUT:?} to arrive"));
        let UploadBundleRequest { file_name, run, chunk } =
            tokio::time::timeout(UPLOAD_TIMEOUT, gather).await.map_err(late)??;
        let arrived = Instant::now();
        if file_name.is_empty() {
            return Err(status::invalid("file_name", "the first message must name the file"));
        }

        // The permit moves into the blocking task, which goes on if the call is cancelled.
        let turn = UNPACKING.acquire().await;
        let unpacked = off_thread(move || {
            let refuse = |error: BundleError| {
                status::invalid("chunk", format!("{}: {error}", text::excerpt(&file_name, 200)))
            };
            let packed = Bundle::from_upload(&file_name, chunk, &run).map_err(refuse)?;
            let tar = packed.bundle.to_tar().map_err(refuse)?;
            Ok::<_, Status>((packed.bundle.digest(), tar, packed.left_out, turn))
        });
        let (digest, tar, left_out, _turn) = unpacked.await??;

        let mut transaction = self.context.store.write().await?;
        if !bundles::has(&mut transaction, &digest).await? {
            bundles::insert(&mut transaction, &digest, &tar).await?;
        }
        bundles::own(&mut transaction, &owner.name, &digest).await?;
        let arrived = store::now(&mut transaction).await? - arrived.elapsed();
        bundles::replace_arrival(&mut transaction, &owner.name, &digest, Some(arrived)).await?;
        quota::fit_bundles(&mut transaction, &owner).await?;
        self.context.commit(transaction).await?;
        tracing::info!(owner = owner.name, digest, bytes = tar.len(), "uploaded");
        Ok(UploadBundleResponse { digest, left_out })
    }

    pub(super) async fn keep_build(&self, mut pieces: Streaming<StoreBuildRequest>) -> Result<()> {
        let StoreBuildRequest { digest: source, chunk: mut tar } =
            pieces.message().await?.unwrap_or_default();
        if !agon_bundle::is_digest(&source) {
            return Err(status::invalid("digest", "the first message must have a digest"));
        }
        let mut upload = self.uploads.begin(&source);
        upload.grow(tar.len())?;
        let gather = async {
            while let Some(piece) = pieces.message().await? {
                upload.grow(piece.chunk.len())?;
                tar.extend(piece.chunk);
            }
            Ok::<_, Status>(())
        };
        let late =
            |_| Status::deadline_exceeded(format!("a build has {UPLOAD_TIMEOUT:?} to arrive"));
        tokio::time::timeout(UPLOAD_TIMEOUT, gather).await.map_err(late)??;
        if tar.is_empty() {
            let mut transaction = self.context.store.write().await?;
            bundles::set_no_build(&mut transaction, &source).await?;
            return Ok(transaction.commit().await?);
        }
        let turn = UNPACKING.acquire().await;
        let read =
            off_thread(move || Bundle::digest_of_tar(&tar).map(|digest| (digest, tar, turn)));
        let (build, tar, _turn) = read.await?.map_err(|error| status::invalid("chunk", error))?;

        let mut transaction = self.context.store.write().await?;
        if !bundles::has(&mut transaction, &source).await? {
            return Err(bundles::missing(&source));
        }
        if build != source && bundles::build_of(&mut transaction, &source).await?.is_none() {
            if !bundles::has(&mut transaction, &build).await? {
                bundles::insert(&mut transaction, &build, &tar).await?;
            }
            bundles::set_build(&mut transaction, &source, &build).await?;
            tracing::info!(digest = source, bytes = tar.len(), "built");
        }
        self.context.commit(transaction).await
    }

    /// Reads a chunk at a time, so that a slow referee holds neither memory nor a transaction.
    pub(super) async fn fetch(
        &self,
        FetchBundleRequest { digest, prefer_build }: FetchBundleRequest,
    ) -> Result<ReceiverStream<Result<FetchBundleResponse>>> {
        if !bundles::has(&mut *self.context.store.read().await?, &digest).await? {
            return Err(bundles::missing(&digest));
        }
        let (mut build, claim) = match prefer_build {
            true => self.build_or_claim(&digest).await?,
            false => (None, None),
        };
        let digest = build.clone().unwrap_or(digest);
        let (this, (referee, chunks)) = (self.clone(), mpsc::channel(1));
        tokio::spawn(async move {
            let send = async {
                for number in 0.. {
                    let store = &this.context.store;
                    let read =
                        async { bundles::chunk(&mut *store.read().await?, &digest, number).await };
                    let Some(chunk) = read.await.transpose() else { break };
                    let is_last = chunk.is_err();
                    let build_digest = build.take().unwrap_or_default();
                    let piece = chunk
                        .map(|chunk| FetchBundleResponse { chunk, build_digest })
                        .map_err(Status::from);
                    if referee.send(piece).await.is_err() || is_last {
                        return;
                    }
                }
                // A builder keeps its claim by keeping this stream, so an empty piece ends the bundle.
                if claim.is_some() && referee.send(Ok(Default::default())).await.is_ok() {
                    this.context.stop.draining().await;
                }
            };
            let Some(token) = &claim else { return send.await };
            let building = async {
                tokio::select! {
                    () = send => {}
                    () = referee.closed() => {}
                }
            };
            this.keep_claim(&digest, token, building).await;
        });
        Ok(ReceiverStream::new(chunks))
    }
}

/// Refuses a bundle that the caller has not uploaded: digests are public, and code is not.
pub async fn check_owned(
    connection: &mut Connection,
    caller: &Identity,
    digest: &str,
) -> Result<()> {
    let is_theirs = match caller.role() {
        Role::Admin => bundles::has(connection, digest).await?,
        _ => bundles::is_owned(connection, &caller.name, digest).await?,
    };
    if !is_theirs {
        return Err(bundles::missing(digest));
    }
    Ok(bundles::own(connection, &caller.name, digest).await?)
}
