//! Counts an SPRT's pairs in scheduled order, and ends it at the first run of them that decides.
//!
//! Counting pairs as they finish would favour quick games, and quick games are not a fair sample.

use std::collections::HashMap;

use agon_proto::v1::{
    self, EloModel, Entrant, Format, Game, SprtSpec, SprtStatus, TournamentSpec, TournamentState,
};
use agon_ratings::{Model, Sprt, SprtError, Verdict};
use agon_runtime::status;
use agon_tournament::sprt::Pairs;
use parking_lot::Mutex;
use tonic::Result;

use crate::id::TournamentId;
use crate::store::Connection;
use crate::store::tables::tournaments::{self, Row};
use crate::store::tables::{openings, queue, results};

const DEFAULT_ERROR_RATE: f64 = 0.05;
const MAX_KEPT_TESTS: usize = 64;

const ONLY_REPEATS: &str = "the test stopped because it can learn no more. The bots are \
    deterministic and have played every opening, so further games would only repeat these. Give it \
    more openings (--openings), or bots that vary their play";
const ONLY_FORFEITS: &str =
    "the test stopped because it can learn no more. Both bots forfeit, so neither wins";

/// The pairs of the tests in progress, so that a result need not have all the earlier ones read
/// again. They only save time: a test that is not here is read from the store.
#[derive(Debug, Default)]
pub struct PairsCache(Mutex<HashMap<TournamentId, Pairs>>);

impl PairsCache {
    /// Takes a test's pairs out, so that a transaction that fails leaves nothing of itself here.
    pub fn take(&self, id: TournamentId) -> Pairs {
        self.0.lock().remove(&id).unwrap_or_default()
    }

    /// Keeps pairs whose results have been committed.
    pub fn keep(&self, row: &Row, pairs: Pairs) {
        if pairs.added > 0 && row.state != TournamentState::Finished {
            let mut kept = self.0.lock();
            if kept.len() >= MAX_KEPT_TESTS {
                kept.clear();
            }
            kept.insert(row.id, pairs);
        }
    }
}

fn test(spec: SprtSpec) -> Result<Sprt, SprtError> {
    let model = match spec.model() {
        EloModel::Unspecified | EloModel::Normalized => Model::Normalized,
        EloModel::Logistic => Model::Logistic,
    };
    Sprt::new(spec.elo0, spec.elo1, spec.alpha, spec.beta, model)
}

/// Checks a test, and fills in its defaults.
pub fn resolve(mut spec: SprtSpec) -> Result<SprtSpec> {
    for rate in [&mut spec.alpha, &mut spec.beta] {
        if *rate == 0.0 {
            *rate = DEFAULT_ERROR_RATE;
        }
    }
    if spec.model() == EloModel::Unspecified {
        spec.set_model(EloModel::Normalized);
    }
    test(spec).map_err(|cause| status::invalid("spec.sprt", cause))?;
    Ok(spec)
}

/// Fills the further seats of a test or a tuning run that has only two bots with copies of the second.
pub fn fill_seats(spec: &TournamentSpec, game: &Game, entrants: &mut Vec<Entrant>) {
    let [_, baseline] = &entrants[..] else { return };
    let usual = if game.min_seats > 2 { game.default_seats.max(game.min_seats) } else { 2 };
    let seats = if spec.seats == 0 { usual } else { spec.seats } as usize;
    if !matches!(spec.format(), Format::Sprt | Format::Tune) || seats > agon_proto::MAX_SEATS {
        return;
    }
    let baseline = baseline.clone();
    for number in 2.. {
        let name = format!("{}-{number}", baseline.entry_name().trim_end_matches('-'));
        if entrants.len() >= seats {
            break;
        } else if entrants[0].entry_name() != name {
            let player = baseline.player.clone().map(|player| v1::Player { name, ..player });
            entrants.push(Entrant { player, ..baseline.clone() });
        }
    }
}

/// Where a test stands after the pairs that `pentanomial` counts.
pub fn sprt_status(spec: SprtSpec, pentanomial: [u64; 5]) -> Result<SprtStatus> {
    let test = test(spec).map_err(|cause| status::invalid("spec.sprt", cause))?;
    let counts = agon_ratings::Pentanomial(pentanomial);
    let (llr, estimate) = (test.llr(counts), counts.elo());
    let verdict = match test.verdict(llr) {
        None => v1::Verdict::Undecided,
        Some(Verdict::H0) => v1::Verdict::H0,
        Some(Verdict::H1) => v1::Verdict::H1,
    };
    Ok(SprtStatus {
        pentanomial: pentanomial.into(),
        llr,
        lower: test.lower(),
        upper: test.upper(),
        verdict: verdict.into(),
        elo: estimate.elo,
        elo_error: estimate.error,
        los: estimate.los,
        stop_reason: String::new(),
    })
}

/// A tournament's test so far, if it is one.
pub fn status(row: &Row) -> Option<SprtStatus> {
    let status = sprt_status(row.spec.sprt?, row.pentanomial.0).ok()?;
    let stop_reason = if row.state == TournamentState::Finished { &*row.state_reason } else { "" };
    Some(SprtStatus { stop_reason: stop_reason.into(), ..status })
}

/// Counts the pairs that the result of match `number` has completed. Once the test ends, the games
/// that were played beyond that point are discarded, so that the records do not depend on
/// concurrency.
pub async fn count(
    connection: &mut Connection,
    row: &mut Row,
    pairs: &mut Pairs,
    number: u32,
) -> Result<()> {
    let Some(Ok(test)) = row.spec.sprt.map(test) else { return Ok(()) };
    // This reads many only after a restart, or where another replica has been counting.
    let mut wanted = 2;
    loop {
        let first = 2 * pairs.added;
        let mut read = results::range(connection, row, first..first.saturating_add(wanted)).await?;
        read.truncate((first..).zip(&read).take_while(|(at, it)| it.number == *at).count());
        results::recover_starts(connection, row, &mut read, 1).await?;
        for pair in read.chunks_exact(2) {
            pairs.add(pair);
            row.pentanomial = pairs.counted();
            // The test has already gone on from any earlier pair.
            if 2 * pairs.added <= number {
                continue;
            }
            if let Some(reason) = ending(connection, row, &test, pairs).await? {
                return end(connection, row, 2 * pairs.added, reason).await;
            }
        }
        if read.len() < wanted as usize {
            return Ok(());
        }
        wanted = (2 * wanted).min(results::CHUNK);
    }
}

/// Why the test ends with these pairs, if it does. A verdict needs no reason.
async fn ending(
    connection: &mut Connection,
    row: &Row,
    test: &Sprt,
    pairs: &Pairs,
) -> Result<Option<&'static str>> {
    if test.verdict(test.llr(pairs.counted())).is_some() {
        return Ok(Some(""));
    }
    if pairs.only_repeat() {
        // A file may hold one opening many times over, and new ones after that.
        let supply = openings::supply(connection, row.id).await?;
        return Ok((pairs.added >= supply.stored).then_some(ONLY_REPEATS));
    }
    Ok(pairs.only_forfeit().then_some(ONLY_FORFEITS))
}

async fn end(connection: &mut Connection, row: &mut Row, played: u32, reason: &str) -> Result<()> {
    (row.played, row.state, row.state_reason) = (played, TournamentState::Finished, reason.into());
    if !reason.is_empty() {
        tournaments::add_notice(connection, row.id, &format!("Undecided: {reason}.")).await?;
    }
    results::discard_from(connection, row.id, played).await?;
    Ok(queue::cancel(connection, row.id, None).await?)
}
