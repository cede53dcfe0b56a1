//! Goes on with a stored tournament.

use agon_proto::v1::{
    Entrant, Format, LocalSetup, ReleaseLeasesRequest, ResumeTournamentRequest, Tournament,
    TournamentState,
};
use agon_runtime::{Channel, worker_name};

use super::host::HostArgs;
use super::ladder::Ladder;
use super::{follow, results};
use crate::ui::failure::Result;
use crate::ui::terminal;
use crate::wiring::bots::{Bot, PlayedBy, Preflight};
use crate::wiring::stack::Stack;

/// Has the rest of a tournament played, if there is any, and prints its result.
pub async fn run(mut host: HostArgs, league: Channel, mut tournament: Tournament) -> Result<()> {
    let progress = tournament.progress.clone().unwrap_or_default();
    if progress.state() == TournamentState::Finished && progress.failed == 0 {
        return results::print(&league, &tournament, host.json, &host.store).await;
    }

    let before = tournament.local.clone().unwrap_or_default();
    host.stack.default_to(&before);
    let stack = host.stack()?;
    let mut request =
        ResumeTournamentRequest { tournament_id: tournament.id.clone(), ..Default::default() };
    if let Some(stack) = &stack {
        stack.games.find_uploads(host.store.uploads(&league));
        if let Some(ladder) = Ladder::of(&tournament, &league, stack) {
            ladder.catch_up().await?.iter().for_each(|news| terminal::note(terminal::plain(news)));
            tournament = league.get_tournament(&tournament.id).await?;
        }
        let entrants = preflight(&tournament, stack, host.keep_going).await?;
        let known = entrants.into_iter().filter(|entrant| !entrant.content_hash.is_empty());
        request.content_hashes =
            known.map(|it| (it.entry_name().into(), it.content_hash)).collect();
        request.local = Some(LocalSetup { sources: before.sources, ..host.local_setup() });
        for worker in progress
            .workers
            .into_iter()
            .filter(|worker| worker_name::has_ended(worker) == Some(true))
        {
            league.league().release_leases(ReleaseLeasesRequest { worker }).await?;
        }
    }

    let host = host.host(stack).await?;
    let resumed = host.league.league().resume_tournament(request).await?.into_inner();
    for name in resumed.changed {
        terminal::warn(&format!(
            "{name} has changed since it last played. Its new version plays the remaining games, \
             and the standings will say so"
        ));
    }
    follow::run(host, resumed.tournament.unwrap_or_default()).await
}

/// Checks that the entrants can still play, and finds what they now hold.
async fn preflight(
    tournament: &Tournament,
    stack: &Stack,
    keep_going: bool,
) -> Result<Vec<Entrant>> {
    let spec = tournament.spec.clone().unwrap_or_default();
    let playing = tournament.entrants.iter().filter(|it| !it.retired);
    let (out, playing): (Vec<_>, Vec<_>) = playing.partition(|it| it.disqualified);
    // A bot that could not be read at the start was let in knowingly.
    let (excused, bots) =
        playing.into_iter().partition(|it| it.program.is_some() && it.content_hash.is_empty());
    let [out, excused, bots] =
        [out, excused, bots].map(|it| Vec::from_iter(it.into_iter().filter_map(Bot::of)));
    let versioned = spec.format() == Format::Ladder;
    let keep_going = Some(keep_going);
    let game = &tournament.game.clone().unwrap_or_default().reference();
    let preflight = Preflight { game, played_by: PlayedBy::Here(stack), keep_going, versioned };
    // The files of the disqualified stay their own.
    let places = preflight.introduce(&[&bots[..], &excused, &out].concat());
    let mut entrants = preflight.entrants_among(&bots, &places).await?;
    let lenient = Preflight { keep_going: Some(true), ..preflight };
    entrants.extend(lenient.entrants_among(&excused, &places).await?);
    Ok(entrants)
}
