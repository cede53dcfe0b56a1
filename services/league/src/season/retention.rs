//! Deletes the stderr of games and checks that are older than an admin has asked to keep it.

use std::time::SystemTime;

use agon_proto::time::from_proto;
use agon_proto::v1::Record;
use tonic::Result;

use crate::context::Context;
use crate::id::TournamentId;
use crate::store::tables::{records, settings, submissions, tournaments};
use crate::store::{self, Connection};

/// How many records are looked at in one transaction.
const BATCH: usize = 200;

pub async fn enforce(context: &Context) -> Result<()> {
    let mut snapshot = context.store.read().await?;
    let retention = settings::get(&mut snapshot).await?.stderr_retention.map(from_proto);
    let now = store::now(&mut snapshot).await?;
    let Some(cutoff) = retention.filter(|it| !it.is_zero()).and_then(|it| now.checked_sub(it))
    else {
        return Ok(());
    };
    let ids = tournaments::with_logs(&mut snapshot, cutoff).await?;
    drop(snapshot);
    for id in ids {
        // Most looks find nothing, and need no write.
        while !due(&mut *context.store.read().await?, id, cutoff, 1).await?.is_empty() {
            clear_records(context, id, cutoff).await?;
        }
    }
    while !submissions::with_logs(&mut *context.store.read().await?, cutoff).await?.is_empty() {
        clear_checks(context, cutoff).await?;
    }
    Ok(())
}

/// Up to `count` of a tournament's next records that ended before `cutoff`.
async fn due(
    connection: &mut Connection,
    id: TournamentId,
    cutoff: SystemTime,
    count: usize,
) -> Result<Vec<records::Stored>> {
    let Some(row) = tournaments::get(connection, id).await? else { return Ok(Vec::new()) };
    let next = records::stored_after(connection, id, row.logs_cleared, count).await?;
    let ended = |it: &records::Stored| SystemTime::try_from(it.record.end_time?).ok();
    Ok(next.into_iter().take_while(|it| ended(it) < Some(cutoff)).collect())
}

async fn clear_records(context: &Context, id: TournamentId, cutoff: SystemTime) -> Result<()> {
    let mut transaction = context.store.write().await?;
    let Some(mut row) = tournaments::get(&mut transaction, id).await? else { return Ok(()) };
    for mut stored in due(&mut transaction, id, cutoff, BATCH).await? {
        if clear(&mut stored.record) {
            records::replace(&mut transaction, id, &stored).await?;
        }
        row.logs_cleared = stored.sequence;
    }
    tournaments::save(&mut transaction, &row).await?;
    Ok(transaction.commit().await?)
}

async fn clear_checks(context: &Context, cutoff: SystemTime) -> Result<()> {
    let mut transaction = context.store.write().await?;
    for id in submissions::with_logs(&mut transaction, cutoff).await? {
        let mut found = submissions::findings(&mut transaction, id).await?;
        found.trials.iter_mut().flat_map(|it| &mut it.record).for_each(|it| _ = clear(it));
        submissions::save_without_logs(&mut transaction, id, &found).await?;
    }
    Ok(transaction.commit().await?)
}

/// Removes a record's stderr, and says whether it had any.
fn clear(record: &mut Record) -> bool {
    let all = record.moves.iter_mut().chain(&mut record.failed_probes);
    all.map(|made| std::mem::take(&mut made.log).len()).sum::<usize>() > 0
}
