//! Late entries, disqualifications and reruns. Each is one transaction, which adds to the
//! tournament's log and sets aside the results that no longer count. The planner does the rest.

use std::time::SystemTime;

use agon_proto::v1::{
    AddEntrantRequest, AddEntrantResponse, Correction, CorrectionKind, DisqualifyEntrantRequest,
    DisqualifyEntrantResponse, Entrant, Format, RerunEntrantRequest, RerunEntrantResponse,
    TournamentState,
};
use agon_runtime::{status, text};
use agon_tournament::format::{Corrected, Next, Schedule};
use agon_tournament::played::{EntrantId, Pairing, Played};
use tonic::{Result, Status};

use super::{Tournaments, memory, spec};
use crate::access::{Caller, Member};
use crate::entrants::roster;
use crate::id::MatchId;
use crate::store::lookup::find;
use crate::store::tables::requests::RequestKey;
use crate::store::tables::tournaments::{self, Row};
use crate::store::tables::{corrections, entrants, queue, results};
use crate::store::{Connection, Transaction};

const MAX_CORRECTIONS: usize = 1000;
const MAX_REASON_BYTES: usize = 500;

/// The notice of a tournament that was told to finish, which no correction opens again.
pub const ENDED_EARLY: &str = "It was ended before all of its games had been played.";
const SECRETS_WERE_OUT: &str = "A bot was entered or rerun after the tournament had finished, when its deals were no longer secret.";

pub async fn was_ended_early(connection: &mut Connection, row: &Row) -> Result<bool> {
    let notices = tournaments::notices(connection, row.id).await?;
    Ok(row.state == TournamentState::Finished && notices.iter().any(|it| it == ENDED_EARLY))
}

/// A tournament's schedule as its corrections have left it, if it has had any.
pub async fn corrected(
    connection: &mut Connection,
    row: &Row,
    schedule: &Schedule,
) -> Result<Option<Corrected>> {
    if !row.is_corrected() {
        return Ok(None);
    }
    let (all, log) =
        (entrants::all(connection, row.id).await?, corrections::all(connection, row).await?);
    Ok(Some(Corrected::new(schedule.clone(), &all, &log)))
}

/// A tournament that is being corrected, under the write lock.
struct Draft {
    transaction: Transaction,
    row: Row,
    entrants: Vec<Entrant>,
    log: Vec<Correction>,
    stored: Vec<Played>,
    unfinished: Vec<Pairing>,
    was_ended_early: bool,
    /// The author and the reason.
    blank: Correction,
}

impl Tournaments {
    /// Whether the tournament that a request names is a ladder, where an entry is no correction.
    pub async fn is_ladder(&self, id: &str) -> Result<bool> {
        Ok(find(&mut *self.context.store.read().await?, id).await?.spec.format() == Format::Ladder)
    }

    pub async fn enter_late(
        &self,
        request: AddEntrantRequest,
        by: &Member,
    ) -> Result<AddEntrantResponse> {
        let entrant = roster::admit(request.entrant.unwrap_or_default(), by.caller)?;
        let mut draft = self.begin(&request.tournament_id, request.reason, by).await?;
        let name = entrant.name();
        if let Some(known) = draft.entrants.iter().find(|it| it.name() == name) {
            let is_same = match entrant.content_hash.as_str() {
                "" => known.player == entrant.player,
                hash => known.content_hash == hash,
            };
            if known.disqualified {
                return Err(draft.refuse(&format!("has disqualified {name}: undo that instead")));
            } else if !is_same {
                let advice = "rerun it to put this one in its place, or give this one another name";
                return Err(draft.refuse(&format!("already has a bot named {name}: {advice}")));
            }
            return Ok(AddEntrantResponse { entrant: Some(entrant), ..Default::default() });
        }
        let (number, spec) = (draft.entrants.len(), &draft.row.spec);
        let round = draft.round_for(CorrectionKind::Entry, number);
        match spec.format() {
            Format::Knockout => {
                return Err(draft.refuse("is a knockout, whose draw is made: start a new one"));
            }
            Format::Swiss if round >= spec.rounds => {
                return Err(
                    draft.refuse("is a Swiss with no round left to pair, so nobody can join it")
                );
            }
            _ => {}
        }
        spec::schedule(spec, number + 1).resolve().map_err(|it| status::invalid("entrant", it))?;
        draft.admit(&entrant, false).await?;
        draft.entrants.push(entrant.clone());
        draft.row.entrants += 1;
        let reopened = self.commit(draft, CorrectionKind::Entry, number, round).await?;
        Ok(AddEntrantResponse { entrant: Some(entrant), added: true, reopened })
    }

    pub async fn disqualify(
        &self,
        request: DisqualifyEntrantRequest,
        by: &Member,
    ) -> Result<DisqualifyEntrantResponse> {
        let DisqualifyEntrantRequest { tournament_id, name, reason, undo } = request;
        let mut draft = self.begin(&tournament_id, reason, by).await?;
        let number = draft.place_of(&name)?;
        if draft.entrants[number].disqualified != undo {
            return Ok(DisqualifyEntrantResponse::default());
        }
        let (format, seats) = (draft.row.spec.format(), draft.row.spec.seats as usize);
        let active = draft.entrants.iter().filter(|it| !it.disqualified).count();
        if !undo && format == Format::Gauntlet && number == 0 {
            return Err(draft.refuse(&format!("is a gauntlet, which has no games without {name}")));
        }
        if !undo && active <= seats && !matches!(format, Format::Ladder | Format::Knockout) {
            return Err(draft.refuse(&format!("could not fill a table of {seats} without {name}")));
        }
        let kind =
            if undo { CorrectionKind::Reinstatement } else { CorrectionKind::Disqualification };
        let round = draft.round_for(kind, number);
        // In a ladder, that is every version since the name was last released.
        let latest = draft.entrants[number].clone();
        let is_version =
            |it: &&mut Entrant| it.entry_name() == name && roster::share_owner(it, &latest);
        for entrant in draft.entrants.iter_mut().filter(is_version) {
            entrant.disqualified = !undo;
        }
        let reopened = self.commit(draft, kind, number, round).await?;
        Ok(DisqualifyEntrantResponse { changed: true, reopened })
    }

    pub async fn rerun(
        &self,
        request: RerunEntrantRequest,
        by: &Member,
    ) -> Result<RerunEntrantResponse> {
        let key = RequestKey::new(&by.identity, &request.request_id, &request)?;
        let asked = request.entrant.unwrap_or_default();
        let mut draft = self.begin(&request.tournament_id, request.reason, by).await?;
        if let Some(had_finished) = key.made(&mut draft.transaction).await? {
            return Ok(RerunEntrantResponse { reopened: had_finished != 0 });
        }
        key.note(&mut draft.transaction, (draft.row.state == TournamentState::Finished).into())
            .await?;
        if draft.row.spec.format() == Format::Ladder {
            let advice =
                "enter the fix under the same name, and it is rated afresh as the next version";
            return Err(draft.refuse(&format!("is a ladder: {advice}")));
        }
        let number = draft.place_of(asked.entry_name())?;
        let known = draft.entrants[number].clone();
        if known.disqualified {
            return Err(
                draft.refuse(&format!("has disqualified {}: undo that first", known.name()))
            );
        }
        let mut entrant = match asked.source() {
            None => known.clone(),
            Some(_) => roster::admit(asked, by.caller)?,
        };
        if entrant.owner.is_empty() {
            entrant.owner = known.owner;
        }
        draft.admit(&entrant, true).await?;
        draft.entrants[number] = entrant;
        draft.blank.previous_content_hash = known.content_hash;
        let reopened = self.commit(draft, CorrectionKind::Rerun, number, 0).await?;
        Ok(RerunEntrantResponse { reopened })
    }

    async fn begin(&self, id: &str, reason: String, by: &Member) -> Result<Draft> {
        if id.is_empty() {
            return Err(status::invalid("tournament_id", "name the tournament to correct"));
        }
        if reason.len() > MAX_REASON_BYTES {
            let cause = format!("a reason has at most {MAX_REASON_BYTES} bytes");
            return Err(status::invalid("reason", cause));
        }
        // In its own process, every caller is the same admin.
        let user = ["USER", "LOGNAME"].into_iter().find_map(|name| std::env::var(name).ok());
        let user = user.filter(|user| by.caller == Caller::Owner && !user.is_empty());
        let author = user.unwrap_or_else(|| by.identity.name.clone());

        let mut transaction = self.context.store.write().await?;
        let row = find(&mut transaction, id).await?;
        let draft = Draft {
            entrants: entrants::all(&mut transaction, row.id).await?,
            log: corrections::all(&mut transaction, &row).await?,
            stored: results::all(&mut transaction, &row).await?,
            unfinished: queue::pairings(&mut transaction, row.id).await?,
            was_ended_early: was_ended_early(&mut transaction, &row).await?,
            blank: Correction { author, reason: reason.trim().into(), ..Correction::default() },
            transaction,
            row,
        };
        if draft.row.spec.format() == Format::Tune {
            return Err(
                draft.refuse("is a tuning run, which cannot unlearn a game: start a new one")
            );
        }
        if draft.row.spec.format() == Format::Sprt {
            return Err(draft.refuse(
                "is an SPRT, whose error rates hold only if it is left alone: start a new one",
            ));
        }
        Ok(draft)
    }

    /// Stores a correction to entrant `number`, and says whether that has reopened the tournament.
    async fn commit(
        &self,
        mut draft: Draft,
        kind: CorrectionKind,
        number: usize,
        round: u32,
    ) -> Result<bool> {
        if draft.log.len() >= MAX_CORRECTIONS {
            return Err(draft.refuse(&format!(
                "has the limit of {MAX_CORRECTIONS} corrections: start a new one"
            )));
        }
        let (id, name) = (draft.row.id, draft.entrants[number].entry_name().to_owned());
        let correction = Correction {
            kind: kind.into(),
            entrant: number as u32,
            name: name.clone(),
            create_time: Some(SystemTime::now().into()),
            content_hash: draft.entrants[number].content_hash.clone(),
            scheduled: draft.row.scheduled,
            round,
            ..draft.blank.clone()
        };
        corrections::save(&mut draft.transaction, id, draft.log.len(), &correction).await?;
        draft.log.push(correction);
        for (number, entrant) in
            draft.entrants.iter().enumerate().filter(|it| it.1.entry_name() == name)
        {
            entrants::save(&mut draft.transaction, id, number, entrant).await?;
            if matches!(kind, CorrectionKind::Disqualification | CorrectionKind::Rerun) {
                queue::cancel(&mut draft.transaction, id, Some(number)).await?;
            }
        }
        draft.requeue(kind, number as EntrantId).await?;

        let corrected = draft.corrected();
        let Draft { mut transaction, mut row, stored, was_ended_early, .. } = draft;
        let unfinished = queue::pairings(&mut transaction, id).await?;
        corrections::save_set_aside(&mut transaction, &mut row, &corrected.set_aside(&stored))
            .await?;
        let to_come = corrected.unscheduled(&stored, &unfinished);
        row.planned =
            to_come.and_then(|it| (it + (stored.len() + unfinished.len()) as u64).try_into().ok());
        let reopened = row.state == TournamentState::Finished
            && !was_ended_early
            && row.spec.format() != Format::Ladder
            && corrected.next(row.scheduled, &stored, &unfinished) != Next::Done;
        if reopened {
            row.state = TournamentState::Running;
        }
        row.resting = false;
        tournaments::save(&mut transaction, &row).await?;
        self.context.commit(transaction).await?;
        tracing::info!(tournament = %id, bot = name, kind = kind.as_str_name(), "corrected");
        Ok(reopened)
    }
}

impl Draft {
    fn refuse(&self, cause: &str) -> Status {
        let id = self.row.id.to_string();
        status::precondition(&id, format!("tournament {id} {cause}"))
    }

    fn corrected(&self) -> Corrected {
        Corrected::new(spec::schedule(&self.row.spec, self.row.entrants), &self.entrants, &self.log)
    }

    fn round_for(&self, kind: CorrectionKind, number: usize) -> u32 {
        self.corrected().round_for(kind, number as EntrantId, &self.stored, &self.unfinished)
    }

    /// The place of the latest version of a bot.
    fn place_of(&self, name: &str) -> Result<usize> {
        self.entrants.iter().rposition(|it| it.entry_name() == name).ok_or_else(|| {
            let names: Vec<_> = self.entrants.iter().map(Entrant::entry_name).collect();
            status::not_found("entrant", name, text::unknown("bot", name, &names))
        })
    }

    /// Checks that a bot can come in now, and keeps what it needs to play.
    async fn admit(&mut self, entrant: &Entrant, has_played: bool) -> Result<()> {
        let notices = tournaments::notices(&mut self.transaction, self.row.id).await?;
        let had_finished = self.row.state == TournamentState::Finished
            || notices.iter().any(|it| it == SECRETS_WERE_OUT);
        let were_out = had_finished && self.row.game.has_secrets();
        let is_unchanged =
            |it: &Entrant| it == entrant && !it.player.as_ref().is_some_and(roster::is_server);
        if were_out
            && self.row.local.is_none()
            && !self.was_ended_early
            && !self.entrants.iter().any(is_unchanged)
        {
            return Err(self.refuse("had finished, so the league has shown everyone its deals, and a new bot could know them: start a new one"));
        }
        if self.was_ended_early {
            return Err(self.refuse("was ended for good, so it plays no more games"));
        }
        if let Some(cause) = memory::refusal(&self.row, entrant, has_played) {
            return Err(self.refuse(&cause));
        }
        roster::check_reachable(&self.row, entrant)?;
        roster::keep_bundles(&mut self.transaction, std::slice::from_ref(entrant)).await?;
        self.row.dials_in |= roster::dials_in(entrant);
        if were_out {
            tournaments::add_notice(&mut self.transaction, self.row.id, SECRETS_WERE_OUT).await?;
        }
        Ok(())
    }

    /// Brings the queue into line with a correction, once the entrant's own matches have left it.
    async fn requeue(&mut self, kind: CorrectionKind, entrant: EntrantId) -> Result<()> {
        let (id, is_rerun) = (self.row.id, kind == CorrectionKind::Rerun);
        match self.row.spec.format() {
            // Its pairings are known only from the results and the queue, so they go back in, under
            // numbers that count.
            Format::Swiss if is_rerun => {
                self.unfinished.retain(|pairing| pairing.seats.contains(&entrant));
                let first = MatchId { tournament: id, number: self.row.scheduled };
                queue::push(&mut self.transaction, first, &self.unfinished).await?;
                self.row.scheduled += self.unfinished.len() as u32;
            }
            // A change of the field seats others differently too.
            Format::RoundRobin | Format::Gauntlet if self.row.spec.seats > 2 && !is_rerun => {
                queue::cancel(&mut self.transaction, id, None).await?;
            }
            _ => {}
        }
        Ok(())
    }
}
