//! Checks what an organiser has asked for, and fills in the defaults.

use agon_proto::seed;
use agon_proto::v1::{Format, Game, TournamentSpec};
use agon_runtime::status;
use agon_tournament::format::{Kind, Schedule};
use tonic::Result;

use super::{sprt, tune};

const MAX_NAME_BYTES: usize = 200;
/// Between equals, this many games leave a rating within about 30 Elo, 19 times in 20.
const REST_AFTER: u32 = 500;

/// The schedule of a tournament in which nobody has retired.
pub fn schedule(spec: &TournamentSpec, entrants: usize) -> Schedule {
    let kind = match spec.format() {
        Format::Unspecified | Format::RoundRobin => Kind::RoundRobin,
        Format::Gauntlet => Kind::Gauntlet,
        Format::Swiss => Kind::Swiss,
        Format::Knockout => Kind::Knockout,
        Format::Ladder => Kind::Ladder,
        Format::Sprt => Kind::Sprt,
        Format::Tune => Kind::Tune { batch: spec.tune.as_ref().map_or(0, |tune| tune.batch) },
    };
    let seats = spec.seats as usize;
    let (rounds, seed) = (spec.rounds, spec.seed());
    let rest_after = if rounds == 0 { spec.rest_after.unwrap_or(REST_AFTER) } else { 0 };
    Schedule { kind, entrants, seats, rounds, seed, retired: Vec::new(), rest_after }
}

/// `memory_matters` says whether an entrant could remember the game's secrets between matches.
pub fn resolve(
    mut spec: TournamentSpec,
    game: &Game,
    entrants: usize,
    memory_matters: bool,
) -> Result<TournamentSpec> {
    if spec.name.len() > MAX_NAME_BYTES {
        let cause = format!("a tournament's name has at most {MAX_NAME_BYTES} bytes");
        return Err(status::invalid("spec.name", cause));
    }
    match Format::try_from(spec.format) {
        Ok(Format::Unspecified) => spec.set_format(Format::RoundRobin),
        Ok(_) => {}
        Err(unknown) => return Err(status::invalid("spec.format", unknown)),
    }
    if spec.rest_after.is_some() && (spec.format() != Format::Ladder || spec.rounds != 0) {
        let cause = "only a ladder with no limit on its rounds rests";
        return Err(status::invalid("spec.rest_after", cause));
    }
    spec.seed.get_or_insert_with(seed::fresh);
    let limits = spec.limits.unwrap_or_default().resolve(game);
    spec.limits = Some(limits.map_err(|limit| status::invalid(limit.field, limit.message))?);

    if spec.seats == 0 {
        let usual = match spec.format() {
            Format::RoundRobin if memory_matters => 1,
            Format::RoundRobin => game.default_seats.min(entrants as u32),
            Format::Sprt | Format::Tune => (entrants as u32).min(game.max_seats).max(2),
            _ if game.min_seats <= 2 => 2,
            Format::Ladder => game.default_seats,
            _ => game.default_seats.min(entrants as u32),
        };
        spec.seats = usual.max(game.min_seats).max(1);
    }
    game.check_seats(spec.seats as usize).map_err(|cause| status::invalid("spec.seats", cause))?;
    spec.deal_each_match = memory_matters && spec.seats > 1;
    let rounds = |spec: &TournamentSpec| match schedule(spec, entrants).resolve() {
        Ok(schedule) => Ok(schedule.rounds),
        Err(cause) => Err(status::invalid("spec", cause)),
    };
    if spec.rounds == 0 && !matches!(spec.format(), Format::Ladder | Format::Sprt) {
        spec.rounds = rounds(&spec)?.max(game.default_rounds);
    }
    spec.rounds = rounds(&spec)?;
    tune::resolve(&mut spec)?;

    spec.sprt = match (spec.format(), spec.sprt) {
        (Format::Sprt, Some(test)) => Some(sprt::resolve(test)?),
        (Format::Sprt, None) => {
            return Err(status::invalid("spec.sprt", "an SPRT needs its bounds"));
        }
        (_, Some(_)) => return Err(status::invalid("spec.sprt", "only an SPRT has bounds")),
        (_, None) => None,
    };
    Ok(spec)
}
