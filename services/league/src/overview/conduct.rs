//! Why an entrant has forfeited, how long it has lately taken to move, and what it thought.

use std::collections::BTreeMap;

use agon_proto::time::{from_proto, to_proto};
use agon_proto::v1::{GetConductResponse, RecordedMove, ValueMean};
use agon_proto::values;
use agon_tournament::played::Played;
use prost::Message;
use tonic::Result;

use super::Overview;
use crate::access::Member;
use crate::context::off_thread;
use crate::id::MatchId;
use crate::store::lookup::load;
use crate::store::tables::{forfeits, records};

const TIMED_GAMES: usize = 100;
const TIMED_BYTES: usize = 4 << 20;

impl Overview {
    pub(super) async fn conduct(
        &self,
        id: &str,
        entrant: u32,
        member: &Member,
    ) -> Result<GetConductResponse> {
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
        let (mut games, mut bytes) = (Vec::new(), 0);
        for (number, seat) in latest {
            let stored = records::get(&mut snapshot, MatchId { tournament, number }).await?;
            let Some(mut stored) = stored else { continue };
            bytes += stored.record.encoded_len();
            stored.record.moves.retain(|made| made.seat == seat);
            games.push(stored);
            if bytes > TIMED_BYTES {
                break;
            }
        }
        let moves = || games.iter().flat_map(|stored| &stored.record.moves);
        let mut times: Vec<_> = moves().filter_map(|made| made.elapsed).map(from_proto).collect();
        if moves().any(|made| !made.values.is_empty()) {
            let row = load(&mut snapshot, tournament).await?;
            member.redact_records(&mut snapshot, &row, &mut games).await?;
        }
        times.sort_unstable();
        let percentile = |at: usize| times.get((times.len().checked_sub(1)? * at + 50) / 100);
        let move_times = (0..=100).filter_map(percentile).copied().map(to_proto).collect();
        Ok(GetConductResponse {
            forfeits,
            timed_games: games.len() as u32,
            timed_moves: times.len() as u64,
            move_times,
            value_means: means(games.iter().flat_map(|stored| &stored.record.moves)),
        })
    }
}

fn means<'a>(moves: impl Iterator<Item = &'a RecordedMove>) -> Vec<ValueMean> {
    let mut means = BTreeMap::<_, (f64, u64)>::new();
    for (name, value) in moves.flat_map(|made| &made.values) {
        if let Some(number) = values::number(name, value).filter(|number| number.is_finite()) {
            let (mean, count) = means.entry(values::order(name)).or_default();
            *count += 1;
            // Unlike a sum, this cannot overflow.
            *mean += number / *count as f64 - *mean / *count as f64;
        }
    }
    let means = means.into_iter().take(values::MAX_VALUES);
    means.map(|((_, name), (mean, moves))| ValueMean { name: name.into(), mean, moves }).collect()
}
