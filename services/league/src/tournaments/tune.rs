//! A tuning run: what each seat of a match plays with, and the update between two batches.

use agon_proto::v1::{Format, Player, TournamentSpec, TournamentState, TuneStatus};
use agon_runtime::status;
use agon_tournament::played::Pairing;
use agon_tournament::tune::{self, Tuning};
use tonic::{Result, Status};

use crate::store::Connection;
use crate::store::tables::results;
use crate::store::tables::tournaments::{self, Row};

/// A run is paused once both sides have lost every game of at least this many pairs, or of all.
const PATIENCE: u32 = 8;
const ONLY_FORFEITS: &str =
    "the bot forfeits every game on both sides, so there is nothing to learn from";

/// Checks what is to be tuned, and fills in its defaults. `spec` has its rounds.
pub fn resolve(spec: &mut TournamentSpec) -> Result<()> {
    let resolved = match (spec.format(), &mut spec.tune) {
        (Format::Tune, Some(run)) => tune::resolve(run, spec.rounds),
        (Format::Tune, None) => Err("a tuning run needs its parameters".into()),
        (_, Some(_)) => Err("only a tuning run has parameters".into()),
        (_, None) => Ok(()),
    };
    resolved.map_err(|cause| status::invalid("spec.tune", cause))
}

fn values(row: &Row, tuning: &Tuning) -> Vec<f64> {
    if row.tuned.1.is_empty() { tuning.start() } else { row.tuned.1.clone() }
}

/// A tournament's values so far, if it is a tuning run.
pub fn status(row: &Row) -> Option<TuneStatus> {
    let tuning = Tuning::of(&row.spec)?;
    Some(TuneStatus { values: tuning.rounded(&values(row, &tuning)), pairs: row.tuned.0 })
}

/// Gives the players of a match their values. Only one batch is ever queued, so those are the row's.
pub fn give_values(row: &Row, pairing: &Pairing, players: &mut [Player]) {
    let Some(tuning) = Tuning::of(&row.spec) else { return };
    let values = values(row, &tuning);
    let sides = tuning.sides(&values, pairing.round);
    let second = pairing.seats.iter().position(|entrant| *entrant == 1);
    let copied = second.and_then(|seat| players[seat].source.clone());
    for (player, entrant) in players.iter_mut().zip(&pairing.seats) {
        if let Some(side) = sides.get(usize::from(*entrant)) {
            player.parameters.extend(side.clone());
        } else if player.source == copied {
            let names = tuning.parameters.iter().map(|parameter| parameter.name.clone());
            player.parameters.extend(names.zip(tuning.rounded(&values)));
        }
    }
}

/// Whether a run has been paused for its forfeits, and so is not to finish even after its last game.
pub fn only_forfeits(row: &Row) -> bool {
    row.state_reason == ONLY_FORFEITS
}

/// What a run has learned from a batch.
pub struct Update {
    tuned: (u32, Vec<f64>),
    only_forfeits: bool,
}

impl Update {
    /// The update that is due, if any is. Every match that was scheduled must have its result.
    pub async fn due(connection: &mut Connection, row: &Row) -> Result<Option<Self>> {
        let first = 2 * row.tuned.0;
        let Some(tuning) = Tuning::of(&row.spec).filter(|_| first < row.scheduled) else {
            return Ok(None);
        };
        let from = first.min(row.scheduled.saturating_sub(2 * PATIENCE));
        let latest = results::range(connection, row, from..row.scheduled).await?;
        if latest.len() != (from..row.scheduled).len() {
            return Err(Status::data_loss(format!("tuning run {} lacks a result", row.id)));
        }
        let mut values = values(row, &tuning);
        tuning.learn(&mut values, &latest[(first - from) as usize..]);
        let only_forfeits =
            latest.len() >= 2 * PATIENCE.min(row.spec.rounds) as usize && tune::are_void(&latest);
        Ok(Some(Self { tuned: (row.scheduled / 2, values), only_forfeits }))
    }

    /// Stores it, in the transaction that has just queued the next batch.
    pub async fn save(self, connection: &mut Connection, row: &mut Row) -> Result<()> {
        row.tuned = self.tuned;
        if self.only_forfeits {
            (row.state, row.state_reason) = (TournamentState::Paused, ONLY_FORFEITS.into());
        }
        Ok(tournaments::save_tuned(connection, row).await?)
    }
}
