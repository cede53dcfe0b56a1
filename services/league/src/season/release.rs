//! Takes a bot's name from its owner.

use agon_proto::v1::{Format, ReleaseNameResponse};
use agon_runtime::{status, text};
use tonic::Result;

use crate::context::Context;
use crate::entrants::versions;
use crate::store::lookup::load;
use crate::store::tables::{bot_connections, entrants, names, tournaments};

pub async fn release(context: &Context, name: &str) -> Result<ReleaseNameResponse> {
    let mut transaction = context.store.write().await?;
    let Some(owner) = names::owner(&mut transaction, name).await? else {
        let (known, _): (Vec<_>, Vec<_>) = names::all(&mut transaction).await?.into_iter().unzip();
        return Err(status::not_found("name", name, text::unknown("name", name, &known)));
    };
    let is_it = |other: &str| names::key(other) == names::key(name);
    // Its connections would otherwise play for the name's next owner.
    if bot_connections::online(&mut transaction, "").await?.iter().any(|bot| is_it(&bot.name)) {
        let cause = format!("{name} is online: have {owner} stop it, or revoke their token, first");
        return Err(status::precondition(name, cause));
    }
    names::remove(&mut transaction, name).await?;
    let mut tournament_ids = Vec::new();
    let open = tournaments::unfinished(&mut transaction).await?;
    for ladder in open.iter().filter(|row| row.spec.format() == Format::Ladder) {
        let ladder = load(&mut transaction, ladder.id).await?;
        for (number, entrant) in
            entrants::all(&mut transaction, ladder.id).await?.iter().enumerate()
        {
            if is_it(entrant.entry_name()) && entrant.owner == owner && !entrant.retired {
                versions::retire(&mut transaction, &ladder, number, entrant).await?;
                tournament_ids.push(ladder.id.to_string());
            }
        }
    }
    context.commit(transaction).await?;
    Ok(ReleaseNameResponse { owner, tournament_ids })
}
