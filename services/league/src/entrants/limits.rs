//! The limits on a ladder's entrants and versions.

use agon_proto::v1::{Entrant, Identity, Role};
use agon_runtime::status;
use agon_tournament::format::MAX_ENTRANTS;
use prost::Message;
use tonic::Result;

use crate::id::TournamentId;
use crate::store::Connection;
use crate::store::tables::tournaments::Row;
use crate::store::tables::{entrants, settings, submissions};

/// The most versions in a ladder, the retired included, since all of them are rated together.
const MAX_ALL_VERSIONS: usize = agon_ratings::MAX_PLAYERS;
/// The most that their entries hold, since one message describes them all.
const MAX_ALL_BYTES: usize = 12 << 20;

/// Refuses a name that is not already playing, if the ladder is full.
pub fn check_place(id: TournamentId, all: &[Entrant], name: &str) -> Result<()> {
    let others = all.iter().filter(|it| !it.retired && it.entry_name() != name);
    if others.count() < MAX_ENTRANTS {
        return Ok(());
    }
    let cause = format!(
        "ladder {id} has the limit of {MAX_ENTRANTS} entrants: withdraw one, or open a new ladder"
    );
    Err(status::precondition(&id.to_string(), cause))
}

/// Refuses a new version that the ladder has no room for.
pub fn check_room(id: TournamentId, all: &[Entrant], entrant: &Entrant) -> Result<()> {
    check_place(id, all, entrant.entry_name())?;
    let bytes: usize = all.iter().chain([entrant]).map(Message::encoded_len).sum();
    if all.len() < MAX_ALL_VERSIONS && bytes <= MAX_ALL_BYTES {
        return Ok(());
    }
    let cause = format!(
        "ladder {id} has the limit of {MAX_ALL_VERSIONS} versions, old ones included, \
         or of {} MiB for their entries: open a new ladder",
        MAX_ALL_BYTES >> 20
    );
    Err(status::precondition(&id.to_string(), cause))
}

/// Refuses a transaction after which the caller would have too many versions in a ladder. Those
/// that wait for their check count, since nothing keeps them out once they pass.
pub async fn check_share(connection: &mut Connection, ladder: &Row, by: &Identity) -> Result<()> {
    let all = entrants::all(connection, ladder.id).await?;
    let entered = all.iter().filter(|entrant| entrant.owner == by.name).count();
    let waiting = submissions::waiting_for(connection, ladder.id, &by.name).await?;
    let most = settings::get(connection).await?.versions();
    if by.role() == Role::Admin || entered as u64 + u64::from(waiting) <= most {
        return Ok(());
    }
    let cause = format!(
        "ladder {} has the limit of {most} versions from {}: ask an admin for a new ladder",
        ladder.id, by.name
    );
    Err(status::precondition(&ladder.id.to_string(), cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retired_versions_count_only_towards_the_limits_on_a_ladders_history() {
        let has_room = |count, bytes| {
            let old = Entrant { retired: true, owner: "o".repeat(bytes), ..Entrant::default() };
            check_room(TournamentId(1), &vec![old; count], &Entrant::default()).is_ok()
        };
        assert!(has_room(MAX_ALL_VERSIONS - 1, 0) && !has_room(MAX_ALL_VERSIONS, 0));
        assert!(has_room(11, 1 << 20) && !has_room(12, 1 << 20));
    }
}
