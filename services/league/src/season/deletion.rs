//! Deletes a tournament, and the uploads that nothing else uses.

use std::collections::BTreeSet;

use agon_proto::v1::Entrant;
use agon_proto::v1::player::Source;
use agon_runtime::status;
use tonic::Result;

use crate::context::Context;
use crate::store::Connection;
use crate::store::lookup::find;
use crate::store::tables::tournaments::{self, Row};
use crate::store::tables::{bundles, deleted, entrants, games, submissions};

/// How many challenges go in one transaction.
const BATCH: usize = 100;

/// Deletes a tournament. Its challenges go first, so that it can be asked for again if that is
/// interrupted.
pub async fn delete(context: &Context, id: &str) -> Result<()> {
    if id.is_empty() {
        return Err(status::invalid("tournament_id", "name the tournament to delete"));
    }
    loop {
        let mut transaction = context.store.write().await?;
        let row = find(&mut transaction, id).await?;
        let challenges = tournaments::list(&mut transaction, Some(row.id), i64::MAX, BATCH).await?;
        for challenge in &challenges {
            deleted::mark(&mut transaction, challenge.id).await?;
            deleted::sweep(&mut transaction).await?;
        }
        if challenges.len() == BATCH {
            context.commit(transaction).await?;
            continue;
        }
        let mut digests =
            BTreeSet::from_iter(submissions::digests(&mut transaction, row.id).await?);
        digests.extend(used_by(&mut transaction, &row).await?);
        deleted::mark(&mut transaction, row.id).await?;
        forget_unused(&mut transaction, digests).await?;
        context.commit(transaction).await?;
        sweep(context).await?;
        return Ok(context.store.drop_old_copies().await?);
    }
}

/// Deletes the games that deleted tournaments have left.
pub async fn sweep(context: &Context) -> Result<()> {
    let mut has_more = deleted::unswept(&mut *context.store.read().await?).await?.is_some();
    while has_more {
        let mut transaction = context.store.write().await?;
        has_more = deleted::sweep(&mut transaction).await?;
        transaction.commit().await?;
    }
    Ok(())
}

pub fn digest(entrant: &Entrant) -> Option<String> {
    let Source::Bundle(digest) = entrant.source()? else { return None };
    Some(digest.clone())
}

/// The bundles of a tournament's bots and of its game.
async fn used_by(connection: &mut Connection, row: &Row) -> Result<Vec<String>> {
    let all = entrants::all(connection, row.id).await?;
    let game = Some(row.game.digest().to_owned()).filter(|it| !it.is_empty());
    Ok(all.iter().filter_map(digest).chain(game).collect())
}

/// Deletes those of these bundles that no tournament, added game or submission has.
pub async fn forget_unused(
    connection: &mut Connection,
    mut digests: BTreeSet<String>,
) -> Result<()> {
    for game in games::all(connection).await? {
        digests.remove(game.digest());
    }
    // A challenge uses only what its ladder does.
    for row in tournaments::list(connection, None, i64::MAX, usize::MAX).await? {
        for used in used_by(connection, &row).await? {
            digests.remove(&used);
        }
    }
    for digest in digests {
        bundles::forget_unless_submitted(connection, &digest).await?;
    }
    Ok(())
}
