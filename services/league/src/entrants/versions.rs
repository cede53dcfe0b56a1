//! Bots that come, go and change: a ladder's entries and versions, and notices in other formats.

use agon_proto::v1::player::Source;
use agon_proto::v1::{AddEntrantResponse, Entrant, Format, TournamentState};
use agon_runtime::{status, text};
use agon_tournament::played::EntrantId;
use tonic::Result;

use super::{Entrants, limits, roster};
use crate::access::{Caller, Member};
use crate::store::lookup::find;
use crate::store::tables::tournaments::{self, Row};
use crate::store::tables::{entrants, names, queue};
use crate::store::{self, Connection};

const MAX_HASH_BYTES: usize = 200;

/// What becomes of a match in which a bot was not the version that was leased.
pub enum Credit {
    /// It counts.
    Given,
    /// It is dropped, and the ladder pairs the new version afresh.
    Dropped,
    /// It cannot be played as it was scheduled, for this reason.
    Refused(String),
}

impl Entrants {
    /// Enters a bot in a ladder, in place of any other version of it.
    pub async fn enter(
        &self,
        id: &str,
        entrant: Entrant,
        caller: Caller,
    ) -> Result<AddEntrantResponse> {
        let mut entrant = roster::admit(entrant, caller)?;
        let mut transaction = self.context.store.write().await?;
        // What an admin enters under someone's name, as for an extension, is theirs.
        if entrant.owner.is_empty() {
            entrant.owner =
                names::owner(&mut transaction, entrant.entry_name()).await?.unwrap_or_default();
        }
        let mut row = open_ladder(&mut transaction, id).await?;
        roster::check_reachable(&row, &entrant)?;
        roster::keep_bundles(&mut transaction, std::slice::from_ref(&entrant)).await?;
        let entered = enter(&mut transaction, &mut row, entrant).await?;
        if let Some(late) = entered.entrant.as_ref().filter(|_| entered.added)
            && let Some(closes) = row.closes
            && closes < store::now(&mut transaction).await?
        {
            let notice = format!("{} was entered by an admin after the deadline.", late.name());
            tournaments::add_notice(&mut transaction, row.id, &notice).await?;
        }
        tournaments::save(&mut transaction, &row).await?;
        self.context.commit(transaction).await?;
        Ok(entered)
    }

    /// Takes a bot out of a ladder.
    pub async fn withdraw(&self, id: &str, name: &str, member: &Member) -> Result<Entrant> {
        let mut transaction = self.context.store.write().await?;
        let row = open_ladder(&mut transaction, id).await?;
        let all = entrants::all(&mut transaction, row.id).await?;
        let number =
            all.iter().rposition(|entrant| entrant.entry_name() == name).ok_or_else(|| {
                let names: Vec<_> =
                    all.iter().filter(|it| !it.retired).map(Entrant::entry_name).collect();
                status::not_found("entrant", name, text::unknown("bot", name, &names))
            })?;
        member.may_change(&all[number])?;
        let mut retired = retire(&mut transaction, &row, number, &all[number]).await?;
        self.context.commit(transaction).await?;
        member.caller.redact_entrant(&mut retired);
        Ok(retired)
    }
}

pub async fn open_ladder(connection: &mut Connection, id: &str) -> Result<Row> {
    let row = find(connection, id).await?;
    let cause = match (row.spec.format(), row.state) {
        (Format::Ladder, TournamentState::Finished) => "has finished",
        (Format::Ladder, _) => return Ok(row),
        _ => {
            "is not a ladder, whose bots come and go: an organiser can correct it with \
              `agon enter`, `agon disqualify` and `agon rerun`"
        }
    };
    Err(status::precondition(id, format!("tournament {} {cause}", row.id)))
}

/// Makes an entrant the present version of its name. The caller saves the row. Every refusal comes
/// before the first write.
pub async fn enter(
    connection: &mut Connection,
    row: &mut Row,
    mut entrant: Entrant,
) -> Result<AddEntrantResponse> {
    if let Some(cause) = roster::file_leak(&row.spec, &row.game, &entrant) {
        return Err(status::precondition(&row.id.to_string(), cause));
    }
    let all = entrants::all(connection, row.id).await?;
    let previous = all.iter().enumerate().rfind(|(_, it)| it.entry_name() == entrant.entry_name());
    if let Some((number, previous)) = previous {
        // Whoever is given a released name is given neither its logs nor its disqualification.
        let is_new_owner = previous.retired && !roster::share_owner(&entrant, previous);
        entrant.disqualified = previous.disqualified && !is_new_owner;
        if entrant.content_hash.is_empty() && entrant.player == previous.player {
            entrant.content_hash.clone_from(&previous.content_hash);
        }
        if (&entrant.content_hash, &entrant.player) == (&previous.content_hash, &previous.player)
            && !is_new_owner
        {
            entrant.version = previous.version;
            limits::check_place(row.id, &all, entrant.entry_name())?;
            entrants::save(connection, row.id, number, &entrant).await?;
            let (entrant, added) = (Some(entrant), previous.retired);
            row.resting &= !added;
            return Ok(AddEntrantResponse { entrant, added, reopened: false });
        }
        entrant.version = previous.version + 1;
    }
    if all.iter().any(|other| other.name() == entrant.name()) {
        return Err(roster::name_taken(&entrant));
    }
    limits::check_room(row.id, &all, &entrant)?;

    if let Some((number, previous)) = previous {
        retire(connection, row, number, previous).await?;
    }
    entrants::save(connection, row.id, row.entrants, &entrant).await?;
    (row.entrants, row.resting) = (row.entrants + 1, false);
    row.dials_in |= roster::dials_in(&entrant);
    Ok(AddEntrantResponse { entrant: Some(entrant), added: true, reopened: false })
}

/// Lets a transaction go on after a step that may have been refused. A refusal becomes the inner
/// error, and undoes all that was written since the savepoint that the caller set before the step.
pub async fn catch_refusal<T>(
    connection: &mut Connection,
    step: Result<T>,
) -> Result<Result<T, String>> {
    match step {
        Err(refusal) if status::is_refusal(&refusal) => {
            connection.roll_back_to_savepoint().await?;
            Ok(Err(refusal.message().into()))
        }
        step => step.map(Ok),
    }
}

pub async fn retire(
    connection: &mut Connection,
    row: &Row,
    number: usize,
    entrant: &Entrant,
) -> Result<Entrant> {
    let retired = Entrant { retired: true, ..entrant.clone() };
    entrants::save(connection, row.id, number, &retired).await?;
    if matches!(entrant.source(), Some(Source::Bundle(_) | Source::DialIn(_))) {
        // Its owner must not get out of a game that is going badly, or out of the return game.
        queue::cancel_unbegun(connection, row.id, number, row.spec.seats).await?;
    } else {
        // Its name may now lead to other code, which must not play for it.
        queue::cancel(connection, row.id, Some(number)).await?;
    }
    Ok(retired)
}

pub fn check_hash(field: &str, hash: &str) -> Result<()> {
    if hash.len() > MAX_HASH_BYTES {
        return Err(status::invalid(field, format!("a hash has at most {MAX_HASH_BYTES} bytes")));
    }
    Ok(())
}

/// Records the content hash that a referee saw for an entrant during a match. An empty hash means
/// that its files had gone.
pub async fn note_content(
    connection: &mut Connection,
    row: &mut Row,
    number: EntrantId,
    hash: String,
) -> Result<Credit> {
    check_hash("content_hashes", &hash)?;
    let known = entrants::get(connection, row.id, number).await?;
    let found = Entrant { content_hash: hash, ..known.clone() };
    let name = known.name();
    if known.content_hash.is_empty() && known.program.is_none() {
        entrants::save(connection, row.id, number.into(), &found).await?;
    } else if known == found {
        // Another referee has already said so.
    } else if row.spec.format() != Format::Ladder {
        if !found.content_hash.is_empty() {
            let notice =
                format!("{name} changed during the tournament, so its results mix versions.");
            tournaments::add_notice(connection, row.id, &notice).await?;
            entrants::save(connection, row.id, number.into(), &found).await?;
        }
    } else if known.program.is_some() {
        // The process that runs it enters or retires it, once its files have settled.
        return Ok(Credit::Dropped);
    } else if found.content_hash.is_empty() {
        return Ok(Credit::Refused(format!("the files of {name} have gone")));
    } else {
        let all = entrants::all(connection, row.id).await?;
        // Referees with different copies, as during an upgrade, must not keep entering new
        // versions.
        if all.iter().any(|it| it.player == found.player && it.content_hash == found.content_hash) {
            return Ok(Credit::Refused(format!("a referee has an earlier version of {name}")));
        }
        connection.savepoint().await?;
        let entered = enter(connection, row, found).await;
        return Ok(match catch_refusal(connection, entered).await? {
            Ok(_) => Credit::Dropped,
            Err(cause) => Credit::Refused(format!("{name} has changed, and {cause}")),
        });
    }
    Ok(Credit::Given)
}
