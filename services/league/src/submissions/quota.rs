//! How much of a league one owner may take up. Admins are held only to what memory allows.

use std::collections::HashMap;

use agon_bundle::MAX_UPLOAD_BYTES;
use agon_proto::v1::{Findings, Identity, LeagueSettings, Role, SubmissionState};
use agon_runtime::status;
use parking_lot::Mutex;
use tonic::{Result, Status};

use crate::id::TournamentId;
use crate::store::Connection;
use crate::store::tables::bundles::{self, Holding};
use crate::store::tables::{settings, submissions};

/// The most that a league holds in memory of uploads on their way, from everyone together.
const MAX_BYTES_IN_FLIGHT: usize = 3 * MAX_UPLOAD_BYTES;

/// The bytes of each owner's uploads that are still being received.
#[derive(Debug, Default)]
pub struct UploadsInFlight(Mutex<HashMap<String, usize>>);

/// One upload's share of them, which is given back when this is dropped.
pub struct UploadInFlight<'a> {
    all: &'a UploadsInFlight,
    owner: &'a str,
    bytes: usize,
}

impl UploadsInFlight {
    pub fn begin<'a>(&'a self, owner: &'a str) -> UploadInFlight<'a> {
        UploadInFlight { all: self, owner, bytes: 0 }
    }
}

impl UploadInFlight<'_> {
    pub fn grow(&mut self, bytes: usize) -> Result<()> {
        if self.bytes + bytes > MAX_UPLOAD_BYTES {
            let cause = format!("an upload has at most {} MiB", MAX_UPLOAD_BYTES >> 20);
            return Err(status::invalid("chunk", cause));
        }
        let mut by_owner = self.all.0.lock();
        let is_full = by_owner.values().sum::<usize>() + bytes > MAX_BYTES_IN_FLIGHT;
        let own = by_owner.entry(self.owner.into()).or_default();
        if is_full || *own + bytes > MAX_UPLOAD_BYTES {
            let [own, all] = [MAX_UPLOAD_BYTES, MAX_BYTES_IN_FLIGHT].map(|bytes| bytes >> 20);
            return Err(Status::resource_exhausted(format!(
                "too much is being uploaded, past {own} MiB for one name or {all} MiB in all: \
                 try again soon"
            )));
        }
        *own += bytes;
        self.bytes += bytes;
        Ok(())
    }
}

impl Drop for UploadInFlight<'_> {
    fn drop(&mut self) {
        self.all.0.lock().retain(|owner, bytes| {
            *bytes -= if owner == self.owner { self.bytes } else { 0 };
            *bytes > 0
        });
    }
}

/// Forgets the owner's oldest bundles that nothing needs, until the rest and the latest fit.
pub async fn fit_bundles(connection: &mut Connection, owner: &Identity) -> Result<()> {
    if owner.role() == Role::Admin {
        return Ok(());
    }
    let holdings = bundles::holdings(connection, &owner.name).await?;
    let quotas = settings::get(connection).await?;
    let surplus = surplus(&holdings, &quotas).ok_or_else(|| {
        Status::resource_exhausted(format!(
            "with the bots that {} has in play, this would pass the limit of {} bundles \
             and {} MiB",
            owner.name,
            quotas.bundles(),
            quotas.stored_bytes() as f64 / f64::from(1 << 20)
        ))
    })?;
    for holding in surplus {
        bundles::forget(connection, &owner.name, &holding.digest).await?;
    }
    Ok(())
}

/// Which of these, the oldest first, must go. `None` if that cannot be enough.
fn surplus<'a>(holdings: &'a [Holding], quotas: &LeagueSettings) -> Option<Vec<&'a Holding>> {
    let mut bytes: u64 = holdings.iter().map(|holding| holding.bytes).sum();
    let mut spare = holdings.split_last()?.1.iter().filter(|holding| !holding.is_needed);
    let mut surplus = Vec::new();
    while bytes > quotas.stored_bytes()
        || (holdings.len() - surplus.len()) as u64 > quotas.bundles()
    {
        let oldest = spare.next()?;
        bytes -= oldest.bytes;
        surplus.push(oldest);
    }
    Some(surplus)
}

/// Refuses one more check where the owner has asked for too many. A new version of a `bot` in a
/// ladder takes the place of its earliest that waits, so that slow checks cannot shut it out.
pub async fn allow_check(
    connection: &mut Connection,
    owner: &Identity,
    bot: Option<(&str, TournamentId)>,
) -> Result<()> {
    if owner.role() == Role::Admin {
        return Ok(());
    }
    let quotas = settings::get(connection).await?;
    let (mut waiting, today) = submissions::usage(connection, &owner.name).await?;
    if let Some((name, ladder)) = bot.filter(|_| waiting >= quotas.checks_waiting())
        && let Some(mut earliest) = submissions::first_waiting(connection, name, ladder).await?
    {
        earliest.submission.set_state(SubmissionState::Unchecked);
        earliest.submission.state_reason = "a later version took its place in the queue".into();
        submissions::settle(connection, &earliest, &Findings::default()).await?;
        waiting -= 1;
    }
    let limit = match (quotas.checks_waiting(), quotas.checks_a_day()) {
        (most, _) if waiting >= most => format!("{most} checks waiting"),
        (_, most) if today >= most => format!("{most} checks in a day"),
        _ => return Ok(()),
    };
    let cause = format!("{} has reached the limit of {limit}: try again later", owner.name);
    Err(Status::resource_exhausted(cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_bundles_that_nothing_needs_make_room() {
        let gone = |needed: &str| {
            let holding = |(number, flag): (usize, char)| Holding {
                digest: number.to_string(),
                bytes: settings::defaults().stored_bytes() / 3,
                is_needed: flag == 'n',
            };
            let holdings: Vec<_> = needed.chars().enumerate().map(holding).collect();
            surplus(&holdings, &settings::defaults())
                .map(|all| all.iter().map(|it| &*it.digest).collect::<String>())
        };
        assert_eq!(gone("---").as_deref(), Some(""));
        assert_eq!(gone("n-n--").as_deref(), Some("13"));
        assert_eq!(gone("nnn-"), None);
    }

    #[test]
    fn one_owner_cannot_fill_a_leagues_memory_and_room_comes_back() {
        let uploads = UploadsInFlight::default();
        let mut first = uploads.begin("ada");
        first.grow(MAX_UPLOAD_BYTES).unwrap();
        assert_eq!(first.grow(1).unwrap_err().code(), tonic::Code::InvalidArgument);
        assert!(uploads.begin("ada").grow(1).is_err());
        let mut others = ["bob", "cy"].map(|owner| uploads.begin(owner));
        others.iter_mut().for_each(|other| other.grow(MAX_UPLOAD_BYTES).unwrap());
        assert!(uploads.begin("dee").grow(1).is_err());
        drop(first);
        uploads.begin("ada").grow(MAX_UPLOAD_BYTES).unwrap();
    }
}
