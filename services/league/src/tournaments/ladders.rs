//! Finds the ladder that someone's own bot is for, or opens one for an admin, and holds bots to its
//! deadline.

use std::time::SystemTime;

use agon_proto::v1::{Entrant, Format, Identity, Role, TournamentSpec};
use agon_runtime::status;
use tonic::{Result, Status};

use super::Tournaments;
use super::lifecycle::Draft;
use crate::entrants::{names, roster, versions};
use crate::store::lookup::load;
use crate::store::tables::entrants;
use crate::store::tables::tournaments::{self, Row};
use crate::store::{Connection, Transaction};

/// Where a bot is to play.
pub enum Ladder {
    Stored(Row),
    /// The game has none, and the caller may open this one.
    New(Draft),
}

impl Tournaments {
    /// Begins a write in which `name` is the caller's, and is free to play in the ladder `id`, or
    /// else in the game's latest.
    pub async fn write_to_ladder(
        &self,
        id: &str,
        game: &str,
        name: &str,
        by: &Identity,
    ) -> Result<(Transaction, Ladder)> {
        let mut draft = None;
        let (mut transaction, ladder) = loop {
            let mut transaction = self.context.store.write().await?;
            let found = match id {
                "" => latest(&mut transaction, game).await?,
                id => Some(versions::open_ladder(&mut transaction, id).await?),
            };
            if let Some(ladder) = found.map(Ladder::Stored).or(draft.map(Ladder::New)) {
                break (transaction, ladder);
            }
            // A call to Rules may be slow, so it is never made while the write lock is held.
            drop(transaction);
            if by.role() != Role::Admin {
                self.context.rules.get_game(game).await?;
                let cause = format!(
                    "no ladder is open for {game}, and only an admin opens one: \
                     agon tournament {game} --format ladder --detach"
                );
                return Err(status::precondition(game, cause));
            }
            draft = Some(self.draft_ladder(game).await?);
        };
        names::claim(&mut transaction, name, by).await?;
        let Ladder::Stored(row) = &ladder else { return Ok((transaction, ladder)) };
        if row.spec.game != game {
            return Err(refuse(row, &format!("plays {}, not {game}", row.spec.game)));
        }
        if row.local.is_some() {
            return Err(refuse(row, "is played by the command that made it, and not by referees"));
        }
        let all = entrants::all(&mut transaction, row.id).await?;
        let mut namesakes = all.iter().filter(|it| it.entry_name().eq_ignore_ascii_case(name));
        let leaves_it_free = |it: &Entrant| match it.owner.as_str() {
            // An organiser may have entered a dial-in name before anyone had it.
            "" => roster::dials_in(it),
            // Another's bot has been retired if its name was released.
            owner => owner == by.name || it.retired,
        };
        if by.role() != Role::Admin && !namesakes.all(leaves_it_free) {
            return Err(names::taken(name));
        }
        Ok((transaction, ladder))
    }

    /// A ladder with every default.
    pub async fn draft_ladder(&self, game: &str) -> Result<Draft> {
        let (game, format) = (game.into(), Format::Ladder.into());
        self.draft(TournamentSpec { game, format, ..TournamentSpec::default() }, Vec::new(), None)
            .await
    }
}

pub fn refuse(ladder: &Row, cause: &str) -> Status {
    status::precondition(&ladder.id.to_string(), format!("ladder {} {cause}", ladder.id))
}

/// Refuses what has `arrived` after a ladder's deadline.
pub fn check_in_time(ladder: &Row, arrived: SystemTime) -> Result<()> {
    match ladder.closes.filter(|closes| arrived > *closes) {
        Some(closes) => {
            let [closes, arrived] = [closes, arrived].map(humantime::format_rfc3339_millis);
            Err(refuse(ladder, &format!("closed at {closes}, and this arrived at {arrived}")))
        }
        None => Ok(()),
    }
}

/// The game's latest ladder that referees play and that has not finished, even if it is paused or
/// closed.
pub async fn latest(connection: &mut Connection, game: &str) -> Result<Option<Row>> {
    let open = tournaments::unfinished(connection).await?;
    match open.iter().find(|row| row.spec.format() == Format::Ladder && row.spec.game == game) {
        Some(row) => load(connection, row.id).await.map(Some),
        None => Ok(None),
    }
}
