//! A tournament's results at one moment, with all that takes long to work out from them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use agon_proto::v1::{Format, GetStandingsResponse, Stage};
use agon_tournament::played::Played;
use agon_tournament::standings::Field;
use agon_tournament::tune::Tuning;
use tonic::Result;

use super::bracket;
use super::history::{self, Checkpoint};
use crate::context::off_thread;
use crate::id::TournamentId;
use crate::store::Store;
use crate::store::lookup::load;
use crate::store::tables::results;
use crate::store::tables::tournaments::Row;
use crate::tournaments::queries::{field, table};

#[derive(Debug)]
pub struct ResultsSnapshot {
    pub row: Row,
    pub field: Field,
    /// The results that count, in scheduled order.
    pub played: Vec<Played>,
    /// The others.
    pub set_aside: Vec<Played>,
    pub standings: GetStandingsResponse,
    pub bracket: Vec<Stage>,
    pub history: Vec<Checkpoint>,
    pub made: Instant,
    /// How long it took to make.
    pub cost: Duration,
}

impl ResultsSnapshot {
    /// Reads a tournament afresh. What is still true of `earlier`'s history is kept.
    pub async fn read(store: &Store, id: TournamentId, earlier: Option<Arc<Self>>) -> Result<Self> {
        let began = Instant::now();
        let mut snapshot = store.read().await?;
        let row = load(&mut snapshot, id).await?;
        let (field, played, set_aside) = field(&mut snapshot, &row).await?;
        let means = results::means(&mut snapshot, id).await?;
        drop(snapshot);

        off_thread(move || {
            let standings = table(&row, &field, &played, &means);
            let earlier = earlier.as_ref().filter(|earlier| earlier.row.revision == row.revision);
            let earlier = earlier.map_or(&[][..], |earlier| &earlier.history);
            let history = match (row.spec.format(), row.spec.sprt) {
                (Format::Ladder, _) => history::of_ladder(&field, &played, &standings, earlier),
                (_, Some(test)) => history::of_test(test, &played),
                _ => Tuning::of(&row.spec).map_or(Vec::new(), |it| history::of_tuning(it, &played)),
            };
            let bracket = bracket::stages(&field, &played);
            let (made, cost) = (Instant::now(), began.elapsed());
            Self { row, field, played, set_aside, standings, bracket, history, made, cost }
        })
        .await
    }

    /// Whether it leaves out a result, an entrant or a correction that `now` counts.
    pub fn is_behind(&self, now: &Row) -> bool {
        self.row.last_sequence < now.last_sequence
            || self.row.entrants < now.entrants
            || self.row.revision < now.revision
    }
}
