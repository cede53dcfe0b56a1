//! What belongs to a bot's owner: its logs, its address, its parameters, and the right to withdraw it.

use std::collections::HashSet;

use agon_proto::SeatAccess;
use agon_proto::v1::player::Source;
use agon_proto::v1::{Entrant, Identity, Progress, Role, Tournament};
use tonic::{Request, Result, Status};

use super::Caller;
use crate::store::Connection;
use crate::store::tables::entrants;
use crate::store::tables::records::Stored;
use crate::store::tables::tournaments::Row;

/// A caller, as the owner of some bots or of none.
#[derive(Clone, Debug)]
pub struct Member {
    pub identity: Identity,
    pub caller: Caller,
}

impl Member {
    pub fn of<T>(request: &Request<T>) -> Self {
        Self { identity: agon_runtime::identity(request), caller: Caller::of(request) }
    }

    pub fn may_change(&self, entrant: &Entrant) -> Result<()> {
        if self.identity.owns(&entrant.owner) {
            return Ok(());
        }
        Err(Status::permission_denied(format!(
            "{} is not a bot of {}",
            entrant.entry_name(),
            self.identity.name
        )))
    }

    /// Whether a tuning run's parameters, and what it has learned of them, are this caller's.
    pub async fn owns_tuning(&self, connection: &mut Connection, row: &Row) -> Result<bool> {
        if row.spec.tune.is_none() {
            return Ok(false);
        }
        Ok(self.identity.owns(&entrants::get(connection, row.id, 0).await?.owner))
    }

    /// Removes the parameters of other people's bots, and their addresses, since anyone who knows
    /// one can call that bot.
    pub async fn redact_tournament(
        &self,
        connection: &mut Connection,
        row: &Row,
        tournament: &mut Tournament,
    ) -> Result<()> {
        let others = tournament.entrants.iter_mut().filter(|it| !self.identity.owns(&it.owner));
        for player in others.filter_map(|entrant| entrant.player.as_mut()) {
            player.parameters.clear();
            if let Some(Source::Address(address)) = &mut player.source {
                address.clear();
            }
        }
        if let Some(tune) = tournament.spec.as_mut().and_then(|spec| spec.tune.as_mut())
            && !self.owns_tuning(connection, row).await?
        {
            tune.parameters.clear();
        }
        self.redact_progress(connection, row, tournament.progress.get_or_insert_default()).await
    }

    /// Removes the values of another's tuning run. It leaves only the first line of why a match
    /// failed, since a game's traceback may tell of its secrets. An admin is told all.
    pub async fn redact_progress(
        &self,
        connection: &mut Connection,
        row: &Row,
        progress: &mut Progress,
    ) -> Result<()> {
        if let Some(tune) = &mut progress.tune
            && !self.owns_tuning(connection, row).await?
        {
            tune.values.clear();
        }
        for text in [&mut progress.failure, &mut progress.state_reason] {
            if let Some((first, _)) =
                text.split_once('\n').filter(|_| self.identity.role() != Role::Admin)
            {
                let closing = if first.contains('(') && !first.contains(')') { ")" } else { "" };
                *text = format!("{}{closing}", first.trim_end_matches(':'));
            }
        }
        Ok(())
    }

    /// Takes out of a tournament's records the logs of other people's bots, and the game's secrets
    /// if they are withheld, which it returns. While they are, an admin is a spectator like any other.
    pub async fn redact_records(
        &self,
        connection: &mut Connection,
        row: &Row,
        stored: &mut [Stored],
    ) -> Result<bool> {
        let secrets_withheld = self.caller.must_withhold_secrets(connection, row).await?;
        if self.identity.role() == Role::Admin && !secrets_withheld {
            return Ok(false);
        }
        let mut own = HashSet::new();
        if self.identity.role() == Role::Entrant && !stored.is_empty() {
            let all = entrants::all(connection, row.id).await?;
            own.extend(all.iter().filter(|it| self.identity.owns(&it.owner)).map(Entrant::name));
        }
        for Stored { record, .. } in stored {
            let owned: Vec<_> = record.players.iter().map(|name| own.contains(name)).collect();
            let is_own = |seat: u32| owned.get(seat as usize) == Some(&true);
            if secrets_withheld {
                let access =
                    |seat| if is_own(seat) { SeatAccess::Logs } else { SeatAccess::Public };
                record.redact_secrets(&row.game, access);
            } else {
                record.hide_logs(is_own);
            }
        }
        Ok(secrets_withheld)
    }
}
