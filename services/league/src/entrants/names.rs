//! A bot's name belongs to the identity that first uses it, for an upload or to dial in, unless it
//! is reserved for another.

use agon_proto::v1::player::Source;
use agon_proto::v1::{Identity, Role};
use agon_runtime::{status, text};
use tonic::{Result, Status};

use crate::store::Connection;
use crate::store::tables::{entrants, names, settings, tokens, tournaments};

const MAX_NAME_BYTES: usize = 100;

/// Refuses a name that could not be shown, or that would pass for another bot's.
pub fn check(name: &str) -> Result<()> {
    let is_version =
        |word: &str| word.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok());
    let cause = if !(1..=MAX_NAME_BYTES).contains(&name.len()) {
        format!("has from 1 to {MAX_NAME_BYTES} bytes")
    } else if name.trim() != name || name.contains(char::is_control) {
        "has no control character, and no space at either end".into()
    } else if name.rsplit_once(' ').is_some_and(|(_, last)| is_version(last)) {
        "does not end in a version, since the league counts those".into()
    } else {
        return Ok(());
    };
    Err(status::invalid("name", format!("a bot's name {cause}: {:?}", text::excerpt(name, 200))))
}

/// Makes a name the caller's, unless it is someone else's. The transaction must be one that writes.
pub async fn claim(connection: &mut Connection, name: &str, by: &Identity) -> Result<()> {
    check(name)?;
    match names::owner(connection, name).await? {
        Some(owner) if owner == by.name => return Ok(()),
        Some(_) => return Err(taken(name)),
        None if by.role() == Role::Admin => {
            return Ok(names::insert(connection, name, &by.name).await?);
        }
        None => {}
    }
    if is_reserved(connection, name, &by.name).await? {
        return Err(Status::permission_denied(format!(
            "the name {name:?} is someone else's, and is kept for their token: choose another, \
             or ask an admin for a token named {name:?}"
        )));
    }
    let (all, is_alike) = (names::all(connection).await?, looks_like(name));
    if name != by.name && all.iter().any(|(other, owner)| *owner != by.name && is_alike(other)) {
        return Err(taken(name));
    }
    let most = settings::get(connection).await?.names();
    if names::count(connection, &by.name).await? >= most {
        let cause = format!("{} has the limit of {most} bots: use one's name", by.name);
        return Err(status::precondition(name, cause));
    }
    Ok(names::insert(connection, name, &by.name).await?)
}

/// Tells whether a name would pass for this one: in another letter case, with look-alike letters of
/// another script, or with characters that do not show.
fn looks_like(name: &str) -> impl Fn(&str) -> bool + use<> {
    let shapes = |name: &str| {
        let shape = |name: &str| {
            let shown = unicode_security::skeleton(name)
                .filter(|it| it.is_alphanumeric() || it.is_ascii_graphic());
            shown.collect::<String>().to_lowercase()
        };
        [shape(name), shape(&names::key(name))]
    };
    let (key, own) = (names::key(name), shapes(name));
    move |other| {
        key == names::key(other)
            || shapes(other).iter().any(|it| !it.is_empty() && own.contains(it))
    }
}

/// Whether a name that nobody has used yet is kept for someone other than `claimant`. A name that
/// an admin has entered to dial in is kept for the entry's owner, or else for the token of that
/// name. So is the name of an entrant's token, which could otherwise be taken before it is entered.
async fn is_reserved(connection: &mut Connection, name: &str, claimant: &str) -> Result<bool> {
    let is_name = |other: &str| names::key(other) == names::key(name);
    let mut is_entered = false;
    for row in tournaments::unfinished(connection).await?.iter().filter(|row| row.dials_in) {
        for entrant in entrants::all(connection, row.id).await? {
            if matches!(entrant.source(), Some(Source::DialIn(bot)) if is_name(bot)) {
                match entrant.owner.as_str() {
                    "" => is_entered = true,
                    owner => return Ok(owner != claimant),
                }
            }
        }
    }
    let (holders, is_alike) = (tokens::entrant_names(connection).await?, looks_like(name));
    Ok(match holders.iter().find(|it| *it == name) {
        Some(holder) => holder != claimant,
        None => (is_entered || holders.iter().any(|it| is_alike(it))) && !is_name(claimant),
    })
}

pub fn taken(name: &str) -> Status {
    Status::permission_denied(format!("the name {name:?} is someone else's: choose another"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_would_pass_for_each_other_are_alike() {
        for alike in ["LUCY", "Iucy", "lu\u{441}y", "lu\u{200b}cy", "l u c y"] {
            assert!(looks_like("lucy")(alike) && looks_like(alike)("lucy"), "{alike}");
        }
        for (a, b) in [("lucy", "lucy2"), ("team-1", "team-2"), ("李明", "李朋"), ("🦊", "🐙")]
        {
            assert!(!looks_like(a)(b), "{a} {b}");
        }
    }
}
