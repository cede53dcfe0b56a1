//! `--from`: the versions that are in another tournament, the best first.

use std::collections::HashMap;

use agon_proto::v1::player::Source;
use agon_proto::v1::{Entrant, Format, Progress, Standing, TournamentSpec, TournamentState};
use agon_report::figures::count;

use crate::ui::failure::{Failure, Result};
use crate::ui::terminal::{self, plain};
use crate::wiring::store_args::StoreArgs;
use crate::wiring::{games, league};

/// The entrants that go through from tournament `id`. `spec` takes from that its game's options and
/// its limits, where it has none of its own, since the bots were checked and rated under those.
pub async fn of(
    store: &StoreArgs,
    id: &str,
    best: Option<u32>,
    spec: &mut TournamentSpec,
) -> Result<Vec<Entrant>> {
    let league = store.open().await?;
    let mut source = league.get_tournament(id).await?;
    let (before, game) =
        (source.spec.clone().unwrap_or_default(), source.game.clone().unwrap_or_default());
    if spec.game != game.name && !games::is_path(&spec.game) {
        return Err(Failure::usage(format!(
            "tournament {id} plays {}, not {}",
            game.name, spec.game
        )));
    }
    if source.local.is_some() == store.server().is_some() {
        let place = if source.local.is_some() {
            "on its store, with --db"
        } else {
            "on its league, with --server"
        };
        return Err(Failure::usage(format!(
            "the bots of tournament {id} can be played only {place}"
        )));
    }
    let progress = source.progress.clone().unwrap_or_default();
    let can_rest = before.rest_after != Some(0);
    let is_settled = |it: &Progress| {
        let is_playing = it.state() == TournamentState::Running && !it.resting && can_rest;
        it.checks == 0 && !(it.closed && is_playing)
    };
    if !progress.closed && progress.state() != TournamentState::Finished {
        let state =
            if before.format() == Format::Ladder { "is still open" } else { "has not finished" };
        terminal::warn(&format!(
            "tournament {id} {state}, so this takes its bots and ranks as they are now"
        ));
    } else if !is_settled(&progress) {
        terminal::note(format_args!(
            "Waiting for ladder {id} to settle: it has {} to end, and plays until its ranks hold. \
             `agon finish {id}` cuts the games short.",
            count(progress.checks, "check")
        ));
        source = league::tournament_when(&league, id, is_settled).await?;
    }

    let mut options = before.options;
    game.hide_secret_options(&mut options);
    options.extend(game.spell_options(&spec.options));
    spec.options = options;
    let (own, before) = (spec.limits.unwrap_or_default(), before.limits.unwrap_or_default());
    spec.limits = Some(own.or(before));
    if spec.game == game.name {
        spec.game = game.reference();
    }

    let standings = league.get_standings(id).await?.standings;
    let mut ranked = ranked(&source.entrants, &standings);
    let cut = ranked.len().min(best.map_or(usize::MAX, |best| best as usize));
    if let [(last, inside), (next, outside), ..] = &ranked[cut.max(1) - 1..]
        && last == next
    {
        let (inside, outside) = (inside.entry_name(), outside.entry_name());
        terminal::warn(&plain(&format!(
            "{inside} and {outside} are level, and {inside} goes through by the order of entry"
        )));
    }
    ranked.truncate(cut);
    Ok(ranked.into_iter().map(|(_, entrant)| entrant.clone()).collect())
}

/// The entrants that are in, with their ranks. A version that has not played has that of the last
/// one before it that has.
fn ranked<'a>(entrants: &'a [Entrant], standings: &[Standing]) -> Vec<(u32, &'a Entrant)> {
    let rows: HashMap<_, _> = standings.iter().map(|row| (row.entrant as usize, row)).collect();
    let mut ranks = HashMap::new();
    for (number, entrant) in entrants.iter().enumerate() {
        if let Some(row) = rows.get(&number).filter(|row| row.games > 0) {
            ranks.insert(entrant.entry_name(), row.rank);
        }
    }
    let present = entrants.iter().filter(|it| !it.retired && !it.disqualified && has_program(it));
    let mut ranked: Vec<_> =
        present.map(|it| (*ranks.get(it.entry_name()).unwrap_or(&u32::MAX), it)).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked
}

/// Not so of a student who handed in nothing, or of an entrant whose data has been removed.
fn has_program(entrant: &Entrant) -> bool {
    let is_mended = entrant.program.is_some() && !entrant.content_hash.is_empty();
    (entrant.no_program.is_empty() || is_mended)
        && entrant.source() != Some(&Source::Bundle(String::new()))
}

#[cfg(test)]
mod tests {
    use agon_proto::v1::Player;

    use super::*;

    #[test]
    fn only_present_versions_go_through_and_an_unplayed_one_has_its_last_rank() {
        // Each one's name, whether it has retired, its rank and its games.
        let field = [
            ("ada", true, 1, 9),
            ("bob", false, 3, 9),
            ("cy", true, 2, 9),
            ("cy", false, 5, 0),
            ("dee", false, 5, 0),
            ("ada", false, 4, 9),
        ];
        let entrants = field.map(|(name, retired, ..)| Entrant {
            player: Some(Player { name: name.into(), ..Player::default() }),
            retired,
            ..Entrant::default()
        });
        let row = |(entrant, (_, _, rank, games))| Standing {
            entrant,
            rank,
            games,
            ..Standing::default()
        };
        let standings: Vec<_> = (0..).zip(field).map(row).collect();
        let order: Vec<_> =
            ranked(&entrants, &standings).iter().map(|it| it.1.entry_name()).collect();
        assert_eq!(order, ["cy", "bob", "ada", "dee"]);
    }
}
