//! Removes what a league holds of one person. Their bots' games stay, with no name and no logs,
//! since others' results rest on them.
//!
//! It takes many transactions. Each entry keeps its name until all its records have lost theirs, so
//! a removal that is interrupted can be asked for again.

use std::collections::{BTreeMap, BTreeSet};

use agon_proto::v1::player::Source;
use agon_proto::v1::{DeleteEntrantResponse, Entrant, Format, Player, TournamentState};
use agon_runtime::{TokenVerifier, status};
use tonic::Result;

use super::deletion;
use crate::context::Context;
use crate::id::MatchId;
use crate::store::Connection;
use crate::store::lookup::find;
use crate::store::tables::tournaments::{self, Row};
use crate::store::tables::{
    bundles, corrections, deleted, entrants, names, queue, records, results, submissions, tokens,
};

/// How many records are changed in one transaction.
const BATCH: usize = 200;

/// Someone's entries in a tournament, by their numbers. A bot that an organiser entered for them
/// has no owner, and is known by its name.
async fn entries(
    connection: &mut Connection,
    row: &Row,
    name: &str,
) -> Result<BTreeMap<usize, Entrant>> {
    let is_theirs =
        |it: &Entrant| it.owner == name || it.owner.is_empty() && it.entry_name() == name;
    let all = entrants::all(connection, row.id).await?;
    Ok(all.into_iter().enumerate().filter(|(_, it)| is_theirs(it)).collect())
}

/// What there is to remove. It fails if there is nothing, or if a tournament still needs their bot.
pub async fn survey(context: &Context, name: &str) -> Result<DeleteEntrantResponse> {
    if name.is_empty() {
        return Err(status::invalid("name", "name the entrant to remove"));
    }
    let found = holdings(context, name).await?;
    let mut snapshot = context.store.read().await?;
    if found == DeleteEntrantResponse::default() && names::count(&mut snapshot, name).await? == 0 {
        let cause = match names::owner(&mut snapshot, name).await? {
            Some(owner) => format!("{name} is a bot of {owner}: name its owner"),
            None => format!("nothing here is of {name:?}"),
        };
        return Err(status::not_found("entrant", name, cause));
    }
    Ok(found)
}

async fn holdings(context: &Context, name: &str) -> Result<DeleteEntrantResponse> {
    let mut snapshot = context.store.read().await?;
    let (mut bots, mut tournament_ids) = (BTreeSet::new(), Vec::new());
    for id in tournaments::all(&mut snapshot).await? {
        let Some(row) = tournaments::peek(&mut snapshot, id).await? else { continue };
        let theirs = entries(&mut snapshot, &row, name).await?;
        // A command's ladder would enter their files again.
        let can_leave =
            row.challenge.is_some() || row.spec.format() == Format::Ladder && row.local.is_none();
        if let Some(needed) = theirs.values().find(|it| !it.disqualified && !it.retired)
            && row.state != TournamentState::Finished
            && !can_leave
        {
            let bot = needed.entry_name();
            let cause = format!(
                "{bot} is still to play in tournament {id}: disqualify it, or finish that, first"
            );
            return Err(status::precondition(name, cause));
        }
        tournament_ids.extend((!theirs.is_empty()).then(|| id.to_string()));
        bots.extend(
            theirs
                .values()
                .filter(|_| row.challenge.is_none())
                .map(|it| it.entry_name().to_owned()),
        );
    }
    Ok(DeleteEntrantResponse {
        tokens: tokens::count_of_user(&mut snapshot, name).await?,
        bundles: bundles::holdings(&mut snapshot, name).await?.len() as u32,
        bots: bots.into_iter().collect(),
        tournament_ids,
    })
}

/// Removes all that [`survey`] finds.
pub async fn erase(context: &Context, verifier: &TokenVerifier, name: &str) -> Result<()> {
    let mut transaction = context.store.write().await?;
    tokens::forget_user(&mut transaction, name).await?;
    submissions::delete_of_owner(&mut transaction, name).await?;
    context.commit(transaction).await?;
    verifier.forget();

    let mut digests = BTreeSet::new();
    // Others can challenge their bots for as long as those have names, so it looks twice.
    for _ in 0..2 {
        for id in &holdings(context, name).await?.tournament_ids {
            let Some(numbers) = take_out(context, id, name, &mut digests).await? else { continue };
            for batch in numbers.chunks(BATCH) {
                anonymise_records(context, id, name, batch).await?;
            }
            anonymise_entries(context, id, name).await?;
        }
    }
    let mut transaction = context.store.write().await?;
    for holding in bundles::holdings(&mut transaction, name).await? {
        bundles::forget(&mut transaction, name, &holding.digest).await?;
    }
    deletion::forget_unused(&mut transaction, digests).await?;
    for (bot, _) in names::all(&mut transaction).await?.iter().filter(|it| it.1 == name) {
        names::remove(&mut transaction, bot).await?;
    }
    context.commit(transaction).await?;
    deletion::sweep(context).await?;
    Ok(context.store.drop_old_copies().await?)
}

/// Stops their bots from playing, adds their bundles to `digests`, and gives the numbers of their
/// matches. A challenge rates nobody, so it is deleted instead.
async fn take_out(
    context: &Context,
    id: &str,
    name: &str,
    digests: &mut BTreeSet<String>,
) -> Result<Option<Vec<u32>>> {
    let mut transaction = context.store.write().await?;
    let row = find(&mut transaction, id).await?;
    let theirs = entries(&mut transaction, &row, name).await?;
    digests.extend(theirs.values().filter_map(deletion::digest));
    if row.challenge.is_some() {
        deleted::mark(&mut transaction, row.id).await?;
        return context.commit(transaction).await.map(|()| None);
    }
    for (number, entrant) in &theirs {
        let retired = entrant.retired || row.spec.format() == Format::Ladder;
        entrants::save(&mut transaction, row.id, *number, &Entrant { retired, ..entrant.clone() })
            .await?;
        queue::cancel(&mut transaction, row.id, Some(*number)).await?;
    }
    context.commit(transaction).await?;
    let mut played = results::all(&mut *context.store.read().await?, &row).await?;
    played.retain(|it| it.seats.iter().any(|seat| theirs.contains_key(&seat.entrant.into())));
    Ok(Some(played.iter().map(|it| it.number).collect()))
}

/// An entry as it is left: under a name that all its versions share, with nothing to play.
fn anonymous(entrant: &Entrant, theirs: &BTreeMap<usize, Entrant>) -> Entrant {
    let first = theirs.iter().find(|(_, it)| it.entry_name() == entrant.entry_name());
    let name = format!("(removed {})", first.map_or(0, |(number, _)| number + 1));
    let source = Some(Source::Bundle(String::new()));
    let Entrant { version, retired, disqualified, .. } = *entrant;
    let player = Some(Player { name, source, ..Player::default() });
    Entrant { player, version, retired, disqualified, ..Entrant::default() }
}

async fn anonymise_records(context: &Context, id: &str, name: &str, numbers: &[u32]) -> Result<()> {
    let mut transaction = context.store.write().await?;
    let row = find(&mut transaction, id).await?;
    let theirs = entries(&mut transaction, &row, name).await?;
    let new_names: BTreeMap<_, _> =
        theirs.values().map(|it| (it.name(), anonymous(it, &theirs).name())).collect();
    for &number in numbers {
        let found = records::get(&mut transaction, MatchId { tournament: row.id, number }).await?;
        let Some(mut stored) = found else { continue };
        let seats: Vec<_> = stored.record.players.iter().map(|it| new_names.get(it)).collect();
        stored.record.hide_logs(|seat| seats.get(seat as usize).is_none_or(Option::is_none));
        for (player, new_name) in stored.record.players.iter_mut().zip(seats) {
            new_name.inspect(|it| player.clone_from(it));
        }
        records::replace(&mut transaction, row.id, &stored).await?;
    }
    context.commit(transaction).await
}

async fn anonymise_entries(context: &Context, id: &str, name: &str) -> Result<()> {
    let mut transaction = context.store.write().await?;
    let mut row = find(&mut transaction, id).await?;
    let theirs = entries(&mut transaction, &row, name).await?;
    for (number, entrant) in &theirs {
        entrants::save(&mut transaction, row.id, *number, &anonymous(entrant, &theirs)).await?;
    }
    for (number, mut correction) in
        corrections::all(&mut transaction, &row).await?.into_iter().enumerate()
    {
        let Some(entrant) = theirs.get(&(correction.entrant as usize)) else { continue };
        correction.name = anonymous(entrant, &theirs).entry_name().into();
        correction.reason.clear();
        corrections::save(&mut transaction, row.id, number, &correction).await?;
    }
    // A notice about a bot begins with its name.
    for notice in tournaments::notices(&mut transaction, row.id).await? {
        let renamed = theirs.values().find_map(|it| {
            let rest = notice.strip_prefix(it.entry_name()).filter(|it| it.starts_with(' '))?;
            Some(format!("{}{rest}", anonymous(it, &theirs).entry_name()))
        });
        if let Some(renamed) = renamed {
            tournaments::replace_notice(&mut transaction, row.id, &notice, &renamed).await?;
        }
    }
    // This makes every replica read its cached standings afresh.
    row.last_sequence += 1;
    tournaments::save(&mut transaction, &row).await?;
    context.commit(transaction).await
}
