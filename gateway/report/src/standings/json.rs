//! Standings as JSON.

use agon_proto::v1::{CrosstableRow, GetStandingsResponse, Standing, Tally, Tournament};
use serde_json::{Map, Value, json};

use crate::json::{add_metrics, number, sprt};
use crate::tournament::{format_name, state};

/// A larger field's crosstable is given only when it is asked for.
pub const CROSSTABLE_FIELD: usize = 16;

fn tally(tally: &Tally) -> Value {
    json!({"wins": tally.wins, "draws": tally.draws, "losses": tally.losses})
}

/// One row of the standings.
pub fn row(tournament: &Tournament, standing: &Standing) -> Value {
    let total = standing.tally.unwrap_or_default();

    let tie_breaks = standing.tie_breaks.iter().map(|it| (it.name.clone(), number(it.value)));
    let mut row = json!({
        "rank": standing.rank,
        "name": standing.name,
        "points": number(standing.points),
        "games": standing.games,
        "wins": total.wins,
        "draws": total.draws,
        "losses": total.losses,
        "forfeits": standing.forfeits,
        "elo": standing.elo,
        "elo_error": standing.elo_error,
        "pool": standing.pool,
        "byes": standing.byes,
        "by_seat": standing.by_seat.iter().map(tally).collect::<Value>(),
        "tie_breaks": tie_breaks.collect::<Map<_, _>>(),
        "mean_score": standing.mean_score,
        "retired": super::is_retired(tournament, standing),
    });
    if let Some(row) = row.as_object_mut() {
        add_metrics(
            row,
            standing.metrics.iter().map(|(name, mean)| (name.clone(), json!(mean))).collect(),
        );
    }
    row
}

/// The keys that the manual lists for standings.
pub fn json(
    tournament: &Tournament,
    standings: &GetStandingsResponse,
    crosstable: Option<&[CrosstableRow]>,
) -> Value {
    let spec = tournament.spec.clone().unwrap_or_default();
    let progress = tournament.progress.clone().unwrap_or_default();
    let hashes = tournament.entrants.iter().map(|it| (it.name(), json!(it.content_hash)));
    let mut json = json!({
        "id": tournament.id,
        "name": spec.name,
        "game": spec.game,
        "format": format_name(spec.format()),
        "seed": spec.seed.map(|seed| seed.to_string()),
        "state": state(tournament),
        "resting": progress.resting,
        "deadline": tournament.close_time.and_then(crate::figures::timestamp),
        "games": standings.games,
        "failed": progress.failed,
        "repeated_games": standings.repeated_games,
        "redundant_games": standings.redundant_games,
        "set_aside_games": standings.set_aside_games,
        "corrections": crate::corrections::json(tournament),
        "identical": super::identical(tournament),
        "elo_anchor": Some(&standings.anchor).filter(|anchor| !anchor.is_empty()),
        "notices": super::notices(tournament, standings),
        "content_hashes": hashes.collect::<Map<_, _>>(),
        "standings": standings.standings.iter().map(|it| row(tournament, it)).collect::<Value>(),
    });
    if let Some(rows) = crosstable {
        let name = |entrant: &u32| Some(tournament.entrants.get(*entrant as usize)?.name());
        let cells = |row: &CrosstableRow| {
            row.opponents.iter().filter_map(|(it, met)| Some((name(it)?, tally(met)))).collect()
        };
        let rows =
            rows.iter().filter_map(|row| Some((name(&row.entrant)?, Value::Object(cells(row)))));
        json["crosstable"] = Value::Object(rows.collect());
    }
    if let Some(status) = &progress.sprt {
        json["sprt"] = sprt(status);
    }
    if let Some(status) = &progress.tune {
        json["parameters"] = crate::tuning::json(tournament).into();
        json["pairs"] = status.pairs.into();
    }
    json
}
