//! Streams a tournament's results from the store, so that a watcher can lag or reconnect freely.

use std::time::Duration;

use agon_proto::v1::{TournamentState, WatchTournamentRequest, WatchTournamentResponse};
use agon_runtime::HEARTBEAT;
use tokio::time::Instant;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Result;

use super::Tournaments;
use super::describe::progress;
use crate::access::Member;
use crate::context::Watcher;
use crate::id::TournamentId;
use crate::store::lookup::{find, load};
use crate::store::tables::records;

const RECORDS_PER_MESSAGE: usize = 500;
/// Results that come faster than this are sent together.
const GATHER: Duration = Duration::from_millis(40);

impl Tournaments {
    /// Streams results and progress until there can be no more, or the caller has left.
    pub async fn watch(
        &self,
        request: &WatchTournamentRequest,
        member: Member,
    ) -> Result<ReceiverStream<Result<WatchTournamentResponse>>> {
        let row = find(&mut *self.context.store.read().await?, &request.tournament_id).await?;
        let cursor = request.cursor.and_then(|it| it.try_into().ok()).unwrap_or(row.last_sequence);
        Ok(self.context.stream(|to| self.clone().follow(row.id, cursor, member, to)))
    }

    async fn follow(
        self,
        id: TournamentId,
        mut cursor: i64,
        member: Member,
        watcher: Watcher<WatchTournamentResponse>,
    ) -> Result<()> {
        let mut changes = self.context.changes();
        let (mut last_sent, mut sent_at) = (None, Instant::now());
        loop {
            let mut snapshot = self.context.store.read().await?;
            let row = load(&mut snapshot, id).await?;
            let mut progress = progress(&mut snapshot, &row).await?;
            member.redact_progress(&mut snapshot, &row, &mut progress).await?;
            let mut stored =
                records::stored_after(&mut snapshot, id, cursor, RECORDS_PER_MESSAGE).await?;

            stored.iter_mut().for_each(|it| it.record.moves.retain(|made| made.forfeit.is_some()));
            member.redact_records(&mut snapshot, &row, &mut stored).await?;
            drop(snapshot);

            cursor = stored.last().map_or(row.last_sequence, |last| last.sequence);
            let is_over = row.state != TournamentState::Running && progress.running == 0;
            let is_news = !stored.is_empty() || last_sent.as_ref() != Some(&progress);
            if is_news || sent_at.elapsed() >= HEARTBEAT {
                let records = stored.into_iter().map(|stored| stored.record).collect();
                last_sent = Some(progress);
                let progress = last_sent.clone();
                let news =
                    WatchTournamentResponse { progress, records, cursor: cursor.unsigned_abs() };
                let _ = watcher.send(Ok(news)).await;
                sent_at = Instant::now();
            }
            if cursor >= row.last_sequence {
                if is_over {
                    return Ok(());
                }
                tokio::time::sleep(GATHER).await;
                changes.next().await;
            }
        }
    }
}
