//! Why an entrant has forfeited, and how long it has lately taken to move.

use agon_proto::time::{from_proto, to_proto};
use agon_proto::v1::GetConductResponse;
use agon_tournament::played::Played;
use prost::Message;
use tonic::Result;

use super::Overview;
use crate::context::off_thread;
use crate::id::MatchId;
use crate::store::tables::{forfeits, records};

const TIMED_GAMES: usize = 100;
const TIMED_BYTES: usize = 4 << 20;

impl Overview {
    pub(super) async fn conduct(&self, id: &str, entrant: u32) -> Result<GetConductResponse> {
        let (cached, _) = self.snapshot(id).await?;
        let tournament = cached.row.id;
        let latest: Vec<_> = off_thread(move || {
            let seat = |played: &Played| {
                let seat = played.seats.iter().position(|it| entrant == u32::from(it.entrant))?;
                Some((played.number, seat as u32))
            };
            cached.played.iter().rev().filter_map(seat).take(TIMED_GAMES).collect()
        })
        .await?;

        let mut snapshot = self.context.store.read().await?;
        let forfeits = forfeits::of(&mut snapshot, tournament, entrant).await?;
        let (mut times, mut timed_games, mut bytes) = (Vec::new(), 0, 0);
        for (number, seat) in latest {
            let stored = records::get(&mut snapshot, MatchId { tournament, number }).await?;
            let Some(record) = stored.map(|stored| stored.record) else { continue };
            let own = record.moves.iter().filter(|made| made.seat == seat);
            times.extend(own.filter_map(|made| made.elapsed).map(from_proto));
            timed_games += 1;
            bytes += record.encoded_len();
            if bytes > TIMED_BYTES {
                break;
            }
        }
        times.sort_unstable();
        let percentile = |at: usize| times.get((times.len().checked_sub(1)? * at + 50) / 100);
        let move_times = (0..=100).filter_map(percentile).copied().map(to_proto).collect();
        Ok(GetConductResponse {
            forfeits,
            timed_games,
            timed_moves: times.len() as u64,
            move_times,
            value_means: Vec::new(),
        })
    }
}
