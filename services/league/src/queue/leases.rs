//! Hands matches out to referees, and keeps track of who has which.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::atomic::Ordering;
use std::time::Duration;

use agon_proto::time::{from_proto, to_proto};
use agon_proto::v1::{Entrant, Format, Lease, LeaseMatchRequest, Match, TournamentState};
use agon_runtime::status;
use agon_tournament::played::EntrantId;
use tokio::time::Instant;
use tonic::{Result, Status};

use super::batches::Batches;
use super::{Queue, dial_in};
use crate::access::Caller;
use crate::context::stopping;
use crate::entrants::roster;
use crate::id::{MatchId, Token, TournamentId};
use crate::store::lookup::{find, load};
use crate::store::tables::entrants;
use crate::store::tables::queue::{self, Queued, Terms};
use crate::store::tables::tournaments::{self, Row};
use crate::store::{self, Connection};
use crate::tournaments::{openings, tune};

const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// How often a resting ladder's last matches are looked at while they wait for dial-in bots. A bot
/// that connects wakes its ladder at once.
const AWAITING: Duration = Duration::from_secs(5);
const MAX_WORKER_BYTES: usize = 300;
const MAX_TOKENS: usize = 10_000;

const MAX_AVOIDED: usize = 1000;

/// The names of the workers that wait for a lease, batched by the tournaments that they accept.
pub type LeaseRequests = Batches<Scope, String, Option<Lease>>;

/// The tournaments that a worker takes matches from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    only: Option<TournamentId>,
    caller: Caller,
    avoided: Vec<TournamentId>,
}

impl Queue {
    /// Leases a match, waiting for one as long as the request allows.
    pub async fn lease(
        &self,
        request: &LeaseMatchRequest,
        caller: Caller,
    ) -> Result<Option<Lease>> {
        if !(1..=MAX_WORKER_BYTES).contains(&request.worker.len()) {
            let cause = format!("a worker needs a name, of at most {MAX_WORKER_BYTES} bytes");
            return Err(status::invalid("worker", cause));
        }
        let deadline =
            Instant::now() + request.wait.map_or(Duration::ZERO, from_proto).min(LONGEST_WAIT);
        let only = match request.tournament_id.as_str() {
            "" => None,
            id => Some(match TournamentId::parse(id) {
                Some(id) => id,
                None => find(&mut *self.context.store.read().await?, id).await?.id,
            }),
        };
        if request.avoided_tournament_ids.len() > MAX_AVOIDED {
            return Err(status::invalid(
                "avoided_tournament_ids",
                format!("at most {MAX_AVOIDED}"),
            ));
        }
        let avoided =
            request.avoided_tournament_ids.iter().filter_map(|id| TournamentId::parse(id));
        let scope = Scope { only, caller, avoided: avoided.collect() };
        let mut changes = self.context.changes();
        while !self.context.stop.is_draining() {
            let (this, shared) = (self.clone(), scope.clone());
            let work = move |workers: Vec<String>| {
                let (this, scope) = (this.clone(), shared.clone());
                async move { this.lease_to_each(&scope, &workers).await }
            };
            if let Some(lease) =
                self.lease_requests.join(scope.clone(), request.worker.clone(), work).await?
            {
                return Ok(Some(lease));
            }
            if tokio::time::timeout_at(deadline, changes.next()).await.is_err() {
                return Ok(None);
            }
        }
        Err(stopping())
    }

    async fn lease_to_each(&self, scope: &Scope, workers: &[String]) -> Vec<Result<Option<Lease>>> {
        let mut leases = Vec::new();
        let leased = match scope.only {
            Some(id) => self.lease_or_plan(id, workers, scope.caller, &mut leases).await,
            None => self.lease_in_turn(&scope.avoided, workers, &mut leases).await,
        };
        let rest = std::iter::repeat(leased.map(|()| None));
        leases.into_iter().map(|lease| Ok(Some(lease))).chain(rest).take(workers.len()).collect()
    }

    /// Serves the challenges in order. Then it shares the other workers among the tournaments, and
    /// fills up from any that has more.
    async fn lease_in_turn(
        &self,
        avoided: &[TournamentId],
        workers: &[String],
        leases: &mut Vec<Lease>,
    ) -> Result<()> {
        let with_awaiting = self.last_empty_look.lock().is_none_or(|it| it.elapsed() >= AWAITING);
        let mut on_offer =
            tournaments::on_offer(&mut *self.context.store.read().await?, with_awaiting).await?;
        on_offer.retain(|(id, _)| !avoided.contains(id));
        // An error in one tournament must not stop the others from leasing.
        let mut trouble = None;
        let mut note =
            |id, error: Status| trouble = Some(format!("tournament {id}: {}", error.message()));
        for (id, _) in
            on_offer.extract_if(.., |(_, is_challenge)| *is_challenge).collect::<Vec<_>>()
        {
            self.lease_or_plan(id, workers, Caller::Remote, leases)
                .await
                .unwrap_or_else(|it| note(id, it));
        }
        let mut on_offer: Vec<_> = on_offer.into_iter().map(|(id, _)| id).collect();
        let turn = self.turn.fetch_add(1, Ordering::Relaxed);
        let first = turn.checked_rem(on_offer.len()).unwrap_or(0);
        on_offer.rotate_left(first);
        while !on_offer.is_empty() && leases.len() < workers.len() {
            let share = (workers.len() - leases.len()).div_ceil(on_offer.len());
            for id in std::mem::take(&mut on_offer) {
                let wanted = workers.len().min(leases.len() + share);
                match self.lease_or_plan(id, &workers[..wanted], Caller::Remote, leases).await {
                    Ok(()) => on_offer.extend((leases.len() == wanted).then_some(id)),
                    Err(error) => note(id, error),
                }
            }
        }
        if with_awaiting && leases.is_empty() {
            *self.last_empty_look.lock() = Some(Instant::now());
        }
        trouble.map_or(Ok(()), |trouble| Err(Status::unavailable(trouble)))
    }

    /// Adds to `leases` until each of `workers` has one, or the tournament has no more to give.
    async fn lease_or_plan(
        &self,
        id: TournamentId,
        workers: &[String],
        caller: Caller,
        leases: &mut Vec<Lease>,
    ) -> Result<()> {
        let mut planned = false;
        while leases.len() < workers.len() {
            let Some(more) = self.lease_queued(id, &workers[leases.len()..], caller).await? else {
                break;
            };
            leases.extend(more);
            // Someone else may have planned meanwhile, so the queue is worth one more look.
            if leases.len() < workers.len()
                && !self.plan(id).await?
                && std::mem::replace(&mut planned, true)
            {
                break;
            }
        }
        Ok(())
    }

    /// Leases to as many of `workers` as the queue allows. `None` if the tournament is not on
    /// offer.
    async fn lease_queued(
        &self,
        id: TournamentId,
        workers: &[String],
        caller: Caller,
    ) -> Result<Option<Vec<Lease>>> {
        let mut transaction = self.context.store.write_unsynced().await?;
        let row = match tournaments::peek(&mut transaction, id).await? {
            Some(row) if !row.dials_in => row,
            // A bot's connections are shared by all its tournaments, so only one transaction at a
            // time may count them.
            _ => {
                store::exclude_others(&mut transaction).await?;
                load(&mut transaction, id).await?
            }
        };
        if row.state != TournamentState::Running || row.local.is_some() && caller != Caller::Owner {
            return Ok(None);
        }
        if row.game.fingerprint.is_none() {
            // A call to Rules may be slow, so it is never made while the write lock is held.
            drop(transaction);
            return self.tournaments.upgrade_running(&row).await.map(|()| Some(Vec::new()));
        }
        let (mut leases, mut known) = (Vec::new(), HashMap::new());
        let mut first = MatchId { tournament: id, number: 0 };
        for worker in workers {
            let token = &format!("{:032x}", rand::random::<u128>());
            let terms = Terms { worker, token, duration: self.lease_duration };
            let queued = match row.dials_in {
                true => dial_in::lease(&mut transaction, &row, terms).await?,
                false => queue::lease(&mut transaction, first, terms).await?,
            };
            let Some(queued) = queued else { break };
            first.number = queued.id.number + 1;
            leases.push(describe(&mut transaction, &row, &queued, terms, &mut known).await?);
        }
        if !leases.is_empty() {
            transaction.commit().await?;
        }
        Ok(Some(leases))
    }

    /// Extends leases, and returns the tokens of those that no longer hold.
    pub async fn renew(&self, tokens: Vec<String>) -> Result<Vec<String>> {
        if tokens.len() > MAX_TOKENS {
            return Err(status::invalid("lease_tokens", format!("at most {MAX_TOKENS} at once")));
        }
        let mut transaction = self.context.store.write_unsynced().await?;
        let mut lost = Vec::new();
        for text in tokens {
            let held = match Token::parse(&text) {
                Some(Token { id, secret }) => {
                    queue::renew(&mut transaction, id, secret, self.lease_duration).await?
                }
                None => false,
            };
            lost.extend((!held).then_some(text));
        }
        transaction.commit().await?;
        Ok(lost)
    }

    /// Takes back a worker's leases, and counts them.
    pub async fn release(&self, worker: &str) -> Result<u32> {
        let mut transaction = self.context.store.write_unsynced().await?;
        let released = queue::release(&mut transaction, worker).await?;
        self.context.commit(transaction).await?;
        Ok(u32::try_from(released).unwrap_or(u32::MAX))
    }
}

/// What a worker is told of a lease. `known` holds the entrants that have been read already.
async fn describe(
    connection: &mut Connection,
    row: &Row,
    queued: &Queued,
    terms: Terms<'_>,
    known: &mut HashMap<EntrantId, Entrant>,
) -> Result<Lease> {
    let (mut players, mut content_hashes) = (Vec::new(), Vec::new());
    for number in &queued.pairing.seats {
        let entrant = match known.entry(*number) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(entrants::get(connection, row.id, *number).await?),
        };
        content_hashes.push(entrant.content_hash.clone());
        players.push(roster::player(entrant.clone()));
    }
    tune::give_values(row, &queued.pairing, &mut players);
    let remembers = row.spec.deal_each_match || players.iter().any(roster::is_server);
    let opening = openings::of_match(connection, row, queued.id.number, &queued.pairing, remembers);
    let spec = Match {
        id: queued.id.to_string(),
        opening: Some(opening.await?),
        game: row.game.reference(),
        players,
        limits: row.spec.limits,
    };
    tracing::debug!(match_id = spec.id, worker = terms.worker, "leased");
    Ok(Lease {
        token: Token { id: queued.id, secret: terms.token }.to_string(),
        r#match: Some(spec),
        duration: Some(to_proto(terms.duration)),
        content_hashes,
        check_content: row.spec.format() == Format::Ladder,
        rules_fingerprint: row.game.fingerprint.clone(),
    })
}
