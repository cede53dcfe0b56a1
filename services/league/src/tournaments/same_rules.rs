//! Holds a tournament to the rules that it began under, so that no table mixes two sets of them.

use agon_proto::v1::{RulesFingerprint, TournamentState};
use agon_runtime::{replay, status};
use tonic::{Code, Result};

use super::{Tournaments, openings};
use crate::store::Connection;
use crate::store::lookup::load;
use crate::store::tables::records;
use crate::store::tables::tournaments::{self, Row};

/// The latest records are replayed, up to this many or until they have had this many moves.
const REPLAYED_GAMES: usize = 50;
const REPLAYED_MOVES: usize = 2000;

impl Tournaments {
    /// Fails with `FAILED_PRECONDITION` if the league's rules are not the tournament's. Otherwise
    /// it gives their fingerprint, which a tournament that 0.1.0 stored does not have yet.
    pub(super) async fn check_rules(&self, row: &Row) -> Result<RulesFingerprint> {
        let checked = async {
            if let Some(known) = &row.game.fingerprint {
                self.context.rules.check_fingerprint(&row.game.reference(), known).await?;
            }
            self.replay_latest(row).await
        };
        checked.await.map_err(|error| match error.code() {
            Code::FailedPrecondition => {
                let (id, cause) = (row.id.to_string(), error.message());
                let advice = "Restore its rules, or start a new tournament";
                status::precondition(
                    &id,
                    format!("tournament {id} cannot go on: {cause}. {advice}"),
                )
            }
            _ => error,
        })?;
        Ok(match &row.game.fingerprint {
            Some(known) => known.clone(),
            None => {
                self.context
                    .rules
                    .fingerprint(&row.game, row.spec.options.clone(), row.spec.seats)
                    .await?
            }
        })
    }

    /// Real games reach positions that a fingerprint's random ones do not.
    async fn replay_latest(&self, row: &Row) -> Result<()> {
        let after = row.last_sequence - REPLAYED_GAMES as i64;
        let mut snapshot = self.context.store.read().await?;
        let latest = records::stored_after(&mut snapshot, row.id, after, REPLAYED_GAMES).await?;
        drop(snapshot);
        let mut moves = 0;
        for record in latest.iter().rev().map(|it| &it.record).filter(|it| !it.moves.is_empty()) {
            moves += replay::steps(&self.context.rules, record).await?.len();
            if moves >= REPLAYED_MOVES {
                break;
            }
        }
        Ok(())
    }

    /// Upgrades a tournament that 0.1.0 left running, or pauses it if its rules have changed.
    pub async fn upgrade_running(&self, row: &Row) -> Result<()> {
        let checked = self.check_rules(row).await;
        let mut transaction = self.context.store.write().await?;
        let mut row = load(&mut transaction, row.id).await?;
        match checked {
            Ok(fingerprint) => upgrade(&mut transaction, &mut row, fingerprint).await?,
            Err(error) if error.code() != Code::FailedPrecondition => return Err(error),
            Err(changed) if row.state == TournamentState::Running => {
                (row.state, row.state_reason) = (TournamentState::Paused, changed.message().into());
                tournaments::save(&mut transaction, &row).await?;
            }
            Err(_) => {}
        }
        self.context.commit(transaction).await
    }
}

/// Gives a tournament that 0.1.0 stored its fingerprint, and notes what it now does differently.
pub async fn upgrade(
    connection: &mut Connection,
    row: &mut Row,
    fingerprint: RulesFingerprint,
) -> Result<()> {
    if row.game.fingerprint.is_some() {
        return Ok(());
    }
    row.game.fingerprint = Some(fingerprint);
    tournaments::save_terms(connection, row).await?;
    if openings::deals_afresh(row) {
        let notice = format!(
            "This ladder deals afresh for every meeting after its first {} games. In those, each \
             pair had the same deals in the same order, which a bot could learn from its logs.",
            row.played
        );
        tournaments::add_notice(connection, row.id, &notice).await?;
    }
    Ok(())
}
