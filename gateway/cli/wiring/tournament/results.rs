//! Fetches a tournament's results, and prints them.

use std::collections::HashMap;

use agon_proto::v1::{GetConductRequest, SprtStatus, Tournament};
use agon_report::figures::count;
use agon_report::standings::{CROSSTABLE_FIELD, Conduct, csv, identical, notices};
use agon_report::tournament::{activity, heading, season};
use agon_runtime::Channel;
use serde_json::Value;

use crate::ui::failure::Result;
use crate::ui::terminal::{self, plain};
use crate::ui::{sprt, standings as tables};
use crate::wiring::league;
use crate::wiring::store_args::StoreArgs;

/// Prints an SPRT's verdict, a tuning run's values, or any other tournament's standings.
pub async fn print(
    league: &Channel,
    tournament: &Tournament,
    json: bool,
    store: &StoreArgs,
) -> Result<()> {
    match tournament.progress.as_ref().and_then(|progress| progress.sprt.as_ref()) {
        Some(status) => print_sprt(league, tournament, status, json).await,
        None if is_tuning(tournament) => print_tuning(league, tournament, json, store).await,
        None => print_standings(league, tournament, json, false).await,
    }
}

pub async fn print_standings(
    league: &Channel,
    tournament: &Tournament,
    json: bool,
    crosstable: bool,
) -> Result<()> {
    let standings = league.get_standings(&tournament.id).await?;
    let is_small = (2..=CROSSTABLE_FIELD).contains(&standings.standings.len());
    let crosstable = match crosstable || is_small {
        true => Some(league::crosstable(league, &tournament.id).await?),
        false => None,
    };
    let notices = notices(tournament, &standings);
    if json {
        terminal::print(agon_report::standings::json(
            tournament,
            &standings,
            crosstable.as_deref(),
        ))?;
    } else {
        let state = activity(tournament);
        let games = count(standings.games, "game");
        terminal::print(format_args!("{}: {games}, {state}\n", plain(&heading(tournament))))?;
        terminal::print(tables::standings(tournament, &standings))?;
        if let Some(rows) = crosstable.filter(|_| standings.games > 0) {
            terminal::print(format_args!("\n{}", tables::crosstable(&standings.standings, &rows)))?;
        }
        if let Some(status) = tournament.progress.as_ref().and_then(|it| it.sprt.as_ref()) {
            terminal::print(format_args!("\n{}", sprt::live_line(status)))?;
        }
        season(tournament).iter().for_each(|sentence| terminal::note(plain(sentence)));
    }
    warn(tournament, &notices);
    Ok(())
}

/// Prints the standings for a spreadsheet.
pub async fn print_marks(league: &Channel, tournament: &Tournament) -> Result<()> {
    let standings = league.get_standings(&tournament.id).await?;
    let mut conduct = HashMap::<_, Conduct>::new();
    for row in standings.standings.iter().filter(|row| row.forfeits > 0) {
        let request =
            GetConductRequest { tournament_id: tournament.id.clone(), entrant: row.entrant };
        let found = league.overview().get_conduct(request).await?.into_inner();
        conduct.entry(row.entrant).or_default().forfeits = found.forfeits;
    }
    for found in league::accuracies(league, &tournament.id).await? {
        conduct.entry(found.entrant).or_default().accuracy = found.accuracy;
    }
    terminal::print(csv(tournament, &standings, &conduct)?.trim_end())?;
    warn(tournament, &notices(tournament, &standings));
    Ok(())
}

/// Identical submissions are no notice, since notices are handed round with the standings.
fn warn(tournament: &Tournament, notices: &[String]) {
    notices.iter().for_each(|notice| terminal::warn(&plain(notice)));
    for names in identical(tournament) {
        terminal::warn(&plain(&format!("These submissions are identical: {}.", names.join(", "))));
    }
}

/// Prints the result of a test that was played.
async fn print_sprt(
    league: &Channel,
    tournament: &Tournament,
    status: &SprtStatus,
    as_json: bool,
) -> Result<()> {
    let standings = league.get_standings(&tournament.id).await?;
    let notices = notices(tournament, &standings);
    let name =
        |index: usize| tournament.entrants.get(index).map(|it| it.name()).unwrap_or_default();
    if as_json {
        // `resume` prints this too, and its callers expect standings.
        let mut json = agon_report::standings::json(tournament, &standings, None);
        if let (Some(json), Value::Object(test)) =
            (json.as_object_mut(), agon_report::json::sprt(status))
        {
            json.extend(test);
        }
        terminal::print(json)?;
    } else {
        let test = tournament.spec.as_ref().and_then(|spec| spec.sprt).unwrap_or_default();
        terminal::print(sprt::report(&test, status, &plain(&name(0)), &plain(&name(1))))?;
        for row in standings.standings.iter().filter(|row| row.forfeits > 0) {
            let forfeits = count(row.forfeits, "game");
            terminal::warn(&format!("{} forfeited {forfeits}, counted as lost", plain(&row.name)));
        }
    }
    notices.iter().for_each(|notice| terminal::warn(&plain(notice)));
    Ok(())
}

pub fn is_tuning(tournament: &Tournament) -> bool {
    tournament.spec.as_ref().is_some_and(|spec| spec.tune.is_some())
}

/// Prints a tuning run's values, and the command that would test them.
async fn print_tuning(
    league: &Channel,
    tournament: &Tournament,
    as_json: bool,
    store: &StoreArgs,
) -> Result<()> {
    let standings = league.get_standings(&tournament.id).await?;
    let command = super::confirm::command(tournament, &store.flags()).unwrap_or_default();
    if as_json {
        let mut json = agon_report::standings::json(tournament, &standings, None);
        let is_shown = !agon_report::tuning::values(tournament).is_empty();
        json["confirm"] = is_shown.then_some(command).into();
        terminal::print(json)?;
    } else {
        let (values, command) = (crate::ui::tuning::report(tournament), plain(&command));
        let found = agon_report::tuning::values(tournament);
        if found.is_empty() {
            terminal::print("Only an admin and the bot's owner are shown its values.")?;
        } else if found.iter().all(|(it, value)| agon_report::tuning::start(it) == *value) {
            terminal::print(format_args!("{values}\n\nNo value has moved from its start."))?;
        } else {
            terminal::print(format_args!("{values}\n\nTo confirm them:\n{command}"))?;
        }
    }
    let forfeits: u64 = standings.standings.iter().map(|row| row.forfeits).sum();
    if forfeits > 0 {
        terminal::warn(&format!("the bot forfeited {}, counted as lost", count(forfeits, "time")));
    }
    notices(tournament, &standings).iter().for_each(|notice| terminal::warn(&plain(notice)));
    Ok(())
}
