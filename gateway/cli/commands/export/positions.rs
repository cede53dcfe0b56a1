//! `--format positions`: a line for each move that a bot chose, one game in memory at a time.

use std::io::Write;

use agon_proto::v1::{Record, Tournament};
use agon_report::figures::count;
use agon_report::positions::Position;
use agon_runtime::{Channel, replay};

use crate::ui::failure::{Failure, Result};
use crate::ui::terminal;

/// Records are held a page at a time, and each may be long.
const PAGE_SIZE: u32 = 100;

/// Which moves are written.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    /// Only this game's.
    pub game: Option<&'a str>,
    /// Only those of the entrant with this name, in any of its versions.
    pub bot: Option<&'a str>,
    /// Only blunders, each with what it takes to set it up again.
    pub blunders: bool,
}

/// Writes the positions to `out`, and returns their number.
pub async fn write(
    league: &Channel,
    rules: &Channel,
    tournament: &Tournament,
    wanted: Selection<'_>,
    mut out: impl Write,
) -> Result<usize> {
    let entrants = tournament.entrants.iter();
    let versions: Vec<_> =
        entrants.filter(|it| wanted.bot == Some(it.entry_name())).map(|it| it.name()).collect();
    let is_wanted = |player: &String| wanted.bot.is_none() || versions.contains(player);
    let has_wanted = |record: &Record| {
        wanted.game.is_none_or(|id| record.id == id) && record.players.iter().any(is_wanted)
    };
    let has_analyses = !crate::wiring::league::accuracies(league, &tournament.id).await?.is_empty();
    let analyze = format!("`agon analyze {}`", wanted.game.unwrap_or(&tournament.id));
    if wanted.blunders && !has_analyses {
        return Err(Failure::usage(format!("no game has been graded yet: run {analyze} first")));
    }
    let (mut written, mut ungraded) = (0, 0);
    let mut records = league.records(&tournament.id, PAGE_SIZE);
    while let Some(listed) = records.next().await? {
        if listed.secrets_withheld {
            let why = "they would give away games that are still to be played";
            return Err(Failure::other(format!("its positions cannot be exported yet: {why}")));
        }
        let Some(record) = &listed.record.filter(has_wanted) else { continue };
        let analysis = if has_analyses { league.get_analysis(&record.id).await? } else { None };
        ungraded += usize::from(wanted.blunders && analysis.is_none());
        let positions = (0..record.moves.len())
            .map(|index| Position { record, analysis: analysis.as_ref(), index })
            .filter(|it| it.was_chosen() && (!wanted.blunders || it.is_blunder()))
            .filter(|it| {
                record.players.get(record.moves[it.index].seat as usize).is_some_and(is_wanted)
            });
        let positions: Vec<_> = positions.collect();
        if positions.is_empty() {
            continue;
        }
        let mut steps = replay::steps(rules, record).await?;
        for position in positions {
            let step = std::mem::take(&mut steps[position.index]);
            let (seat, turn) = (step.seat, record.turn(position.index + 1, step));
            let request = agon_bots::dialect::request_text(seat, &turn).map_err(Failure::other)?;
            position.write(&request, wanted.blunders, &mut out)?;
            written += 1;
        }
    }
    out.flush()?;
    if ungraded > 0 {
        let games = count(ungraded, "game");
        terminal::warn(&format!("this leaves out {games} that {analyze} has yet to grade"));
    }
    Ok(written)
}
