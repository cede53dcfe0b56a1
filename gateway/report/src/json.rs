//! Records, lists and sequential tests as JSON, for the command line and the pages alike.

use std::collections::BTreeSet;

use agon_proto::time::from_proto;
use agon_proto::v1::{
    GetQueueResponse, ListedResult, Record, SeatParameters, SprtStatus, Tournament, Verdict,
};
use serde_json::{Map, Value, json};

use crate::figures::timestamp;
use crate::tournament::{format_name, state};

/// A number that is written without a fraction where it has none.
pub fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e15 { json!(value as i64) } else { json!(value) }
}

/// All of a record that is the same whenever the same bots play the same match: no times or logs,
/// other than the evidence for a forfeit.
pub fn record(record: &Record) -> Map<String, Value> {
    let outcome = record.outcome.clone().unwrap_or_default();
    let numbered = || (1_u32..).zip(&record.moves);
    let probes = record.failed_probes.iter().map(|failed| (None, failed));
    let turns = numbered().map(|(number, made)| (Some(number), made)).chain(probes);
    let forfeits = turns.filter_map(|(number, made)| {
        let forfeit = made.forfeit.as_ref()?;
        Some(json!({
            "seat": made.seat,
            "move": number,
            "reason": forfeit.kind().name(),
            "message": forfeit.fault.as_ref().map(|fault| &fault.message),
            "request": forfeit.request,
            "stdout": forfeit.output,
            "stderr": made.log,
        }))
    });
    let notes = numbered()
        .filter(|(_, made)| !made.note.is_empty())
        .map(|(number, made)| json!({"seat": made.seat, "move": number, "note": made.note}));
    let fields = [
        ("version", json!(record.version)),
        ("id", json!(record.id)),
        ("game", json!(record.game)),
        ("options", json!(record.options)),
        ("seed", json!(record.seed.to_string())),
        ("players", json!(record.players)),
        ("moves", record.moves.iter().map(|made| json!(made.r#move)).collect()),
        ("opening_moves", json!(record.opening_moves)),
        ("scores", outcome.seats.iter().map(|seat| number(seat.score)).collect()),
        ("ranks", outcome.seats.iter().map(|seat| json!(seat.rank)).collect()),
        ("defaulted", outcome.seats.iter().map(|seat| json!(seat.defaulted)).collect()),
        ("reason", json!(outcome.reason)),
        ("forfeits", forfeits.collect()),
        ("notes", notes.collect()),
    ];
    let mut json: Map<_, _> = fields.into_iter().map(|(key, value)| (key.into(), value)).collect();

    if !record.game_digest.is_empty() {
        json.insert("game_digest".into(), json!(record.game_digest));
    }
    if !record.parameters.is_empty() {
        let seat = |seat: &SeatParameters| {
            Value::Object(
                seat.values.iter().map(|(it, value)| (it.clone(), number(*value))).collect(),
            )
        };
        json.insert("parameters".into(), record.parameters.iter().map(seat).collect());
    }
    if record.moves.iter().any(|made| made.sealed) {
        json.insert("sealed".into(), record.moves.iter().map(|made| json!(made.sealed)).collect());
    }
    // With these, a reader can tell whose each move is without playing the game.
    if agon_proto::reference::is_program(&record.game_reference()) {
        json.insert("movers".into(), record.moves.iter().map(|made| json!(made.seat)).collect());
    }

    let metrics: BTreeSet<_> = outcome.seats.iter().flat_map(|seat| seat.metrics.keys()).collect();
    let values = |name: &String| {
        outcome.seats.iter().map(|seat| seat.metrics.get(name).copied().map(number)).collect()
    };
    add_metrics(&mut json, metrics.into_iter().map(|name| (name.clone(), values(name))).collect());
    json
}

/// A record with its times, its logs and the bots' own values.
pub fn replay(record: &Record, round: u32) -> Value {
    let mut json = self::record(record);
    let millis = |elapsed| from_proto(elapsed).as_secs_f64() * 1000.0;
    json.insert("round".into(), json!(round));
    json.insert("seats".into(), record.moves.iter().map(|made| json!(made.seat)).collect());
    json.insert(
        "times_ms".into(),
        record.moves.iter().map(|made| json!(made.elapsed.map(millis))).collect(),
    );
    json.insert("stderr".into(), record.moves.iter().map(|made| json!(made.log)).collect());
    let values = record.moves.iter().map(|made| crate::values::json(&made.values));
    json.insert("values".into(), values.collect());
    json.into()
}

/// A match in a list.
pub fn result(result: &ListedResult, set_aside: bool) -> Value {
    let outcome = result.outcome.clone().unwrap_or_default();
    json!({
        "id": result.match_id,
        "round": result.round,
        "players": result.players,
        "scores": outcome.seats.iter().map(|seat| number(seat.score)).collect::<Value>(),
        "reason": outcome.reason,
        "set_aside": set_aside,
    })
}

/// A tournament in a list.
pub fn summary(tournament: &Tournament) -> Value {
    let spec = tournament.spec.clone().unwrap_or_default();
    let progress = tournament.progress.clone().unwrap_or_default();
    json!({
        "id": tournament.id,
        "name": spec.name,
        "game": spec.game,
        "format": format_name(spec.format()),
        "created": tournament.create_time.and_then(timestamp).unwrap_or_default(),
        "bots": tournament.entrant_count,
        "games": progress.played,
        "planned": progress.planned,
        "failed": progress.failed,
        "state": state(tournament),
        "waiting_reason": Some(progress.waiting_reason).filter(|it| !it.is_empty()),
        "running": progress.running,
        "resting": progress.resting,
        "deadline": tournament.close_time.and_then(timestamp),
        "checks": progress.checks,
        "challenge": tournament.challenge.as_ref().map(|it| json!({"ladder": it.ladder_id, "by": it.challenger})),
    })
}

/// What waits for a league's referees.
pub fn queue(queue: &GetQueueResponse) -> Value {
    json!({
        "check_count": queue.check_count,
        "checks": queue.checks.iter().map(crate::submission::json).collect::<Value>(),
        "tournaments": queue.tournaments.iter().map(summary).collect::<Value>(),
    })
}

/// Puts a game's metrics under `metrics`, and also beside the other keys where their names are free.
pub fn add_metrics(json: &mut Map<String, Value>, metrics: Map<String, Value>) {
    json.insert("metrics".into(), metrics.clone().into());
    for (name, value) in metrics {
        json.entry(name).or_insert(value);
    }
}

/// A sequential test so far.
pub fn sprt(status: &SprtStatus) -> Value {
    json!({
        "llr": status.llr,
        "lower": status.lower,
        "upper": status.upper,
        "verdict": match status.verdict() {
            Verdict::H0 => "H0",
            Verdict::H1 => "H1",
            Verdict::Undecided | Verdict::Unspecified => "undecided",
        },
        "pentanomial": status.pentanomial,
        "elo": status.elo,
        "elo_error": status.elo_error,
        "los": status.los,
        "stop_reason": Some(&status.stop_reason).filter(|reason| !reason.is_empty()),
    })
}
