//! Who is in a tournament: checking entrants, and naming them to referees.

use std::collections::HashSet;

use agon_proto::v1::player::Source;
use agon_proto::v1::{Entrant, Format, Game, Player, TournamentSpec, openings};
use agon_runtime::{Channel, status};
use prost::Message;
use tonic::{Result, Status};

use crate::access::Caller;
use crate::store::Connection;
use crate::store::tables::bundles;
use crate::store::tables::tournaments::Row;

const MAX_NAME_BYTES: usize = 200;
const MAX_ENTRANT_BYTES: usize = 6 << 10;

/// An entrant as a referee is told of it.
pub fn player(entrant: Entrant) -> Player {
    Player { name: entrant.name(), ..entrant.player.unwrap_or_default() }
}

/// Whether nothing says that two entries are different people's.
pub fn share_owner(a: &Entrant, b: &Entrant) -> bool {
    a.owner == b.owner || a.owner.is_empty() || b.owner.is_empty()
}

pub fn dials_in(entrant: &Entrant) -> bool {
    matches!(entrant.source(), Some(Source::DialIn(_)))
}

/// Whether a bot's process outlives a match, so that it can remember one in the next.
pub fn is_server(player: &Player) -> bool {
    matches!(player.source, Some(Source::Address(_) | Source::DialIn(_)))
}

/// Why a bot may not play in a ladder, if it would remember secrets that come round again. A ladder
/// never ends, so it must use the lines of an openings file more than once.
pub fn file_leak(spec: &TournamentSpec, game: &Game, entrant: &Entrant) -> Option<String> {
    let Some(openings::Source::File(file)) = &spec.openings.as_ref()?.source else { return None };
    let remembers = spec.deal_each_match || entrant.player.as_ref().is_some_and(is_server);
    (spec.format() == Format::Ladder && game.has_secrets() && remembers).then(|| {
        format!(
            "{} can remember between games, and a ladder would deal it the lines of {} again: \
             play it in a ladder that has no openings file",
            entrant.name(),
            file.name
        )
    })
}

/// Refuses a program on this machine for a tournament that this machine does not play.
pub fn check_reachable(row: &Row, entrant: &Entrant) -> Result<()> {
    if entrant.program.is_none() || row.local.is_some() {
        return Ok(());
    }
    let id = row.id.to_string();
    let cause = format!(
        "tournament {id} is played by a server's referees, which cannot run a local program"
    );
    Err(status::precondition(&id, cause))
}

/// Checks a new tournament's entrants, and makes each the first version of its name.
pub fn admit_all(entrants: Vec<Entrant>, caller: Caller) -> Result<Vec<Entrant>> {
    let mut names = HashSet::new();
    let admit_once = |entrant| {
        let entrant = admit(entrant, caller)?;
        if names.insert(entrant.name()) { Ok(entrant) } else { Err(name_taken(&entrant)) }
    };
    entrants.into_iter().map(admit_once).collect()
}

pub fn admit(entrant: Entrant, caller: Caller) -> Result<Entrant> {
    caller.may_store_commands(entrant.program.is_some())?;
    let name = entrant.entry_name();
    let refuse = |cause: String| status::invalid("entrants", cause);
    if name.trim().is_empty() || name.len() > MAX_NAME_BYTES {
        return Err(refuse(format!("a bot's name has from 1 to {MAX_NAME_BYTES} bytes: {name:?}")));
    }
    if entrant.encoded_len() > MAX_ENTRANT_BYTES {
        return Err(refuse(format!("{name}: an entry has at most {MAX_ENTRANT_BYTES} bytes")));
    }
    if let Some(player) = entrant.player.as_ref().filter(|it| !it.parameters.is_empty()) {
        agon_proto::parameters::check(&player.parameters).map_err(refuse)?;
        check_takes_parameters(&entrant)?;
    }
    match entrant.source() {
        None => return Err(refuse(format!("{name} needs a source, such as builtin"))),
        Some(Source::DialIn(bot)) => super::names::check(bot)?,
        Some(Source::Address(address)) => {
            Channel::to_bot(address).map_err(|cause| refuse(format!("{name}: {cause}")))?;
        }
        Some(_) => {}
    }
    Ok(Entrant { version: 1, retired: false, disqualified: false, ..entrant })
}

pub fn check_takes_parameters(entrant: &Entrant) -> Result<()> {
    let Some(source @ Source::Builtin(_)) = entrant.source() else { return Ok(()) };
    Err(status::invalid("entrants", format!("{} takes no parameters", source.bot())))
}

pub fn name_taken(entrant: &Entrant) -> Status {
    status::invalid("entrants", format!("two bots are named {:?}: rename one", entrant.name()))
}

/// Checks that the bundles of entrants that an organiser names are there, and keeps them for good.
pub async fn keep_bundles(connection: &mut Connection, entrants: &[Entrant]) -> Result<()> {
    for entrant in entrants {
        if let Some(Source::Bundle(digest)) = entrant.source() {
            bundles::keep(connection, digest).await?;
        }
    }
    Ok(())
}
