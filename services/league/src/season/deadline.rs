//! Sets, moves and lifts a ladder's deadline. Every change to one that stood is a notice.

use agon_proto::v1::{CloseLadderRequest, Format, Tournament, TournamentState};
use agon_runtime::status;
use humantime::format_rfc3339_seconds as spelled;
use tonic::Result;

use crate::access::Member;
use crate::context::{self, Context};
use crate::store;
use crate::store::lookup::find;
use crate::store::tables::tournaments;
use crate::tournaments::describe::describe;
use crate::tournaments::ladders::refuse;

pub async fn set(
    context: &Context,
    request: &CloseLadderRequest,
    by: &Member,
) -> Result<Tournament> {
    let (id, asked) = (&request.tournament_id, context::time("close_time", request.close_time)?);
    if id.is_empty() {
        return Err(status::invalid("tournament_id", "name the ladder to close"));
    }
    let mut transaction = context.store.write().await?;
    let (mut row, now) = (find(&mut transaction, id).await?, store::now(&mut transaction).await?);
    if row.spec.format() != Format::Ladder {
        let cause = format!("tournament {id} is not a ladder, so it takes no uploads in any case");
        return Err(status::precondition(id, cause));
    } else if row.local.is_some() {
        return Err(refuse(
            &row,
            "follows its bots' files, and takes no uploads: finish it instead",
        ));
    } else if row.state == TournamentState::Finished {
        return Err(refuse(&row, "has finished"));
    }
    let closes = match asked {
        _ if request.undo => None,
        None => Some(row.closes.map_or(now, |closes| closes.min(now))),
        // What has been entered since could not be taken out again.
        Some(past) if past < now && asked != row.closes => {
            let cause = format!("{} has passed: close it now, or at a time to come", spelled(past));
            return Err(status::invalid("close_time", cause));
        }
        later => later,
    };
    if let Some(before) =
        std::mem::replace(&mut row.closes, closes).filter(|it| Some(*it) != closes)
    {
        let change =
            closes.map_or("lifted".into(), |closes| format!("moved to {}", spelled(closes)));
        let (before, author) = (spelled(before), &by.identity.name);
        let notice = format!("The deadline of {before} was {change} by {author}.");
        tournaments::add_notice(&mut transaction, row.id, &notice).await?;
    }
    tournaments::save(&mut transaction, &row).await?;
    let tournament = describe(&mut transaction, &row, by.caller).await?;
    context.commit(transaction).await?;
    let closes = closes.map(|closes| spelled(closes).to_string());
    tracing::info!(tournament = id, closes, by = by.identity.name, "deadline set");
    Ok(tournament)
}
