//! How a ladder's ratings, an SPRT's ratio and a tuning run's values stood after earlier numbers of matches.

use agon_proto::v1::{GetStandingsResponse, SprtSpec};
use agon_tournament::played::Played;
use agon_tournament::standings::{self, Field};
use agon_tournament::tune::Tuning;

use crate::tournaments::sprt::sprt_status;

const LADDER_STEPS: usize = 32;
const TEST_STEPS: usize = 256;

/// A tournament after its first `games` results.
#[derive(Clone, Debug, Default)]
pub struct Checkpoint {
    pub games: usize,
    /// The number of the last of those matches, which shows whether a late result has come between.
    last: u32,
    /// In the order of entry.
    pub ratings: Vec<Option<f64>>,
    pub llr: f64,
    pub parameters: Vec<f64>,
}

/// An even stride that covers `games` in at most `steps`. Being a power of two, it keeps its
/// stopping places as the tournament grows, so that they need not be worked out again.
fn stride(games: usize, steps: usize) -> usize {
    games.div_ceil(steps).next_power_of_two().max(2)
}

pub fn of_ladder(
    field: &Field,
    played: &[Played],
    now: &GetStandingsResponse,
    earlier: &[Checkpoint],
) -> Vec<Checkpoint> {
    let Some(latest) = played.last() else { return Vec::new() };
    let stride = stride(played.len(), LADDER_STEPS);
    let checkpoint = |games: usize| {
        let last = played[games - 1].number;
        let known =
            earlier.iter().find(|checkpoint| (checkpoint.games, checkpoint.last) == (games, last));
        known.cloned().unwrap_or_else(|| Checkpoint {
            games,
            last,
            ratings: standings::elos(field, &played[..games]),
            ..Checkpoint::default()
        })
    };
    let mut ratings = vec![None; field.names.len()];
    now.standings.iter().for_each(|row| ratings[row.entrant as usize] = row.elo);
    let present =
        Checkpoint { games: played.len(), last: latest.number, ratings, ..Checkpoint::default() };
    (stride..played.len()).step_by(stride).map(checkpoint).chain([present]).collect()
}

/// Like the test itself, this stops at the first pair that is still being played.
pub fn of_test(test: SprtSpec, played: &[Played]) -> Vec<Checkpoint> {
    let unbroken = (0..).zip(played).take_while(|(number, it)| it.number == *number).count() & !1;
    let stride = stride(unbroken, TEST_STEPS);
    let (mut pairs, mut history) =
        (agon_tournament::sprt::Pairs::default(), vec![Checkpoint::default()]);
    for (games, pair) in (2..).step_by(2).zip(played[..unbroken].chunks(2)) {
        pairs.add(pair);
        if (games % stride == 0 || games == unbroken)
            && let Ok(status) = sprt_status(test, pairs.counted().0)
        {
            history.push(Checkpoint { games, llr: status.llr, ..Checkpoint::default() });
        }
    }
    history
}

pub fn of_tuning(tuning: Tuning, played: &[Played]) -> Vec<Checkpoint> {
    let stride =
        (played.len() / 2).div_ceil(tuning.batch as usize * TEST_STEPS).next_power_of_two();
    let (mut course, mut history) = (tuning.course(played).enumerate().peekable(), Vec::new());
    while let Some((batches, (games, parameters))) = course.next() {
        if batches % stride == 0 || course.peek().is_none() {
            history.push(Checkpoint { games, parameters, ..Checkpoint::default() });
        }
    }
    history
}
