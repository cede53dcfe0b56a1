//! Creating, pausing and resuming a tournament.

use agon_proto::v1::{
    CreateTournamentRequest, Entrant, Format, Game, LocalSetup, ResumeTournamentRequest,
    ResumeTournamentResponse, StartRequest, Tournament, TournamentSpec, TournamentState,
};
use agon_runtime::status;
use tonic::Result;

use super::describe::describe;
use super::openings::FirstOpenings;
use super::{Tournaments, corrections, memory, same_rules, spec, sprt};
use crate::access::{Caller, Member};
use crate::entrants::roster;
use crate::id::TournamentId;
use crate::store::Connection;
use crate::store::lookup::{find, load};
use crate::store::tables::requests::RequestKey;
use crate::store::tables::tournaments::{self, Row};
use crate::store::tables::{bundles, entrants, queue};

/// A tournament that Rules has agreed to, and that is not yet stored.
pub struct Draft {
    pub spec: TournamentSpec,
    pub game: Game,
    entrants: Vec<Entrant>,
    local: Option<LocalSetup>,
    openings: FirstOpenings,
    notice: Option<&'static str>,
}

impl Tournaments {
    pub async fn create(
        &self,
        request: CreateTournamentRequest,
        Member { identity, caller }: Member,
    ) -> Result<Tournament> {
        caller.may_store_commands(request.local.is_some())?;
        let key = RequestKey::new(&identity, &request.request_id, &request)?;
        let entrants = roster::admit_all(request.entrants, caller)?;
        let spec =
            request.spec.ok_or_else(|| status::invalid("spec", "the request has no spec"))?;
        let draft = self.draft(spec, entrants, request.local).await?;

        let mut transaction = self.context.store.write().await?;
        if let Some(id) = key.made(&mut transaction).await? {
            let row = load(&mut transaction, TournamentId(id)).await?;
            return describe(&mut transaction, &row, caller).await;
        }
        roster::keep_bundles(&mut transaction, &draft.entrants).await?;
        let row = store(&mut transaction, draft).await?;
        key.note(&mut transaction, row.id.0).await?;
        let tournament = describe(&mut transaction, &row, caller).await?;
        self.context.commit(transaction).await?;
        tracing::info!(tournament = %row.id, game = row.game.name, entrants = row.entrants, "created");
        Ok(tournament)
    }

    pub async fn draft(
        &self,
        mut spec: TournamentSpec,
        mut entrants: Vec<Entrant>,
        local: Option<LocalSetup>,
    ) -> Result<Draft> {
        let described = self.context.rules.get_game(&spec.game).await?;
        let mut game = Game { check_positions: Vec::new(), ..described };
        spec.game.clone_from(&game.name);
        let (has_default_rounds, asked_limits) =
            (spec.rounds == 0, spec.limits.unwrap_or_default());
        sprt::fill_seats(&spec, &game, &mut entrants);
        let memory_matters = memory::matters(&spec, &game, &entrants, local.as_ref());
        let mut spec = spec::resolve(spec, &game, entrants.len(), memory_matters)?;
        if spec.tune.is_some() {
            entrants.iter().take(2).try_for_each(roster::check_takes_parameters)?;
        }
        spec.options = game.spell_options(&spec.options);
        // A wrong option is refused here, and not by every match in turn.
        let (options, seats) = (spec.options.clone(), spec.seats);
        let start =
            StartRequest { game: game.reference(), options, seats, ..StartRequest::default() };
        let own_limits = self.context.rules.rules().start(start).await?.into_inner().limits;
        let limits = asked_limits.or_times_of(own_limits).resolve(&game);
        spec.limits = Some(limits.map_err(|limit| status::invalid(limit.field, limit.message))?);
        game.fingerprint =
            Some(self.context.rules.fingerprint(&game, spec.options.clone(), seats).await?);
        let openings = self.first_openings(&mut spec, &game).await?;
        if memory_matters {
            memory::fit_file(&mut spec, entrants.len(), openings.count(), has_default_rounds)?;
        }
        if let Some(cause) = entrants.iter().find_map(|it| roster::file_leak(&spec, &game, it)) {
            return Err(status::invalid("spec.openings", cause));
        }
        let notice = memory_matters.then(|| memory::notice(&spec));
        Ok(Draft { spec, game, entrants, local, openings, notice })
    }

    pub async fn pause(&self, id: &str, caller: Caller) -> Result<Tournament> {
        let mut transaction = self.context.store.write().await?;
        let mut row = find(&mut transaction, id).await?;
        if row.state == TournamentState::Running {
            row.state = TournamentState::Paused;
            row.state_reason.clear();
            tournaments::save(&mut transaction, &row).await?;
        }
        let tournament = describe(&mut transaction, &row, caller).await?;
        self.context.commit(transaction).await?;
        Ok(tournament)
    }

    pub async fn finish(&self, id: &str, caller: Caller) -> Result<Tournament> {
        if id.is_empty() {
            return Err(status::invalid("tournament_id", "name the tournament to finish"));
        }
        let mut transaction = self.context.store.write().await?;
        let mut row = find(&mut transaction, id).await?;
        if !is_whole(&mut transaction, &row).await? && row.spec.format() != Format::Ladder {
            tournaments::add_notice(&mut transaction, row.id, corrections::ENDED_EARLY).await?;
        }
        if row.state != TournamentState::Finished {
            row.state = TournamentState::Finished;
            row.state_reason.clear();
        }
        queue::cancel(&mut transaction, row.id, None).await?;
        tournaments::save(&mut transaction, &row).await?;
        let tournament = describe(&mut transaction, &row, caller).await?;
        self.context.commit(transaction).await?;
        Ok(tournament)
    }

    pub async fn resume(
        &self,
        request: ResumeTournamentRequest,
        caller: Caller,
    ) -> Result<ResumeTournamentResponse> {
        caller.may_store_commands(request.local.is_some())?;
        let mut snapshot = self.context.store.read().await?;
        let row = find(&mut snapshot, &request.tournament_id).await?;
        if is_whole(&mut snapshot, &row).await? {
            let tournament = Some(describe(&mut snapshot, &row, caller).await?);
            return Ok(ResumeTournamentResponse { tournament, changed: Vec::new() });
        }
        drop(snapshot);
        let fingerprint = self.check_rules(&row).await?;

        let mut transaction = self.context.store.write().await?;
        let mut row = load(&mut transaction, row.id).await?;
        let mut changed = Vec::new();
        if !is_whole(&mut transaction, &row).await? {
            changed = note_changes(&mut transaction, &row, &request).await?;
            same_rules::upgrade(&mut transaction, &mut row, fingerprint).await?;
            row.state = TournamentState::Running;
            row.state_reason.clear();
            (row.local, row.resting) = (request.local, false);
            queue::reset_attempts(&mut transaction, row.id).await?;
            tournaments::save(&mut transaction, &row).await?;
        }
        let tournament = describe(&mut transaction, &row, caller).await?;
        self.context.commit(transaction).await?;
        Ok(ResumeTournamentResponse { tournament: Some(tournament), changed })
    }
}

/// Whether a tournament has finished, with no match left that could not be played.
async fn is_whole(connection: &mut Connection, row: &Row) -> Result<bool> {
    let is_finished = row.state == TournamentState::Finished;
    Ok(is_finished && queue::counts(connection, row.id).await?.failed == 0)
}

pub async fn store(connection: &mut Connection, draft: Draft) -> Result<Row> {
    let Draft { spec, game, entrants, local, openings, notice } = draft;
    if !game.digest().is_empty() {
        bundles::keep(connection, game.digest()).await?;
    }
    let mut row = tournaments::insert(connection, &spec, &game, local.as_ref()).await?;
    for (number, entrant) in entrants.iter().enumerate() {
        entrants::save(connection, row.id, number, entrant).await?;
    }
    row.entrants = entrants.len();
    row.dials_in = entrants.iter().any(roster::dials_in);
    openings.store(connection, &row).await?;
    if let Some(notice) = notice {
        tournaments::add_notice(connection, row.id, notice).await?;
    }
    tournaments::save(connection, &row).await?;
    Ok(row)
}

/// Checks that the entrants can be played, and notes and names those whose content has changed.
async fn note_changes(
    connection: &mut Connection,
    row: &Row,
    request: &ResumeTournamentRequest,
) -> Result<Vec<String>> {
    let mut changed = Vec::new();
    for (number, mut entrant) in entrants::all(connection, row.id).await?.into_iter().enumerate() {
        let name = entrant.name();
        if entrant.program.is_some() && request.local.is_none() {
            let cause = format!(
                "{name} is a program on the machine that holds the store: \
                 resume tournament {} there, with no server",
                row.id
            );
            return Err(status::precondition(&request.tournament_id, cause));
        }
        if let Some(hash) = request.content_hashes.get(entrant.entry_name())
            && !entrant.retired
            && !entrant.disqualified
            && *hash != entrant.content_hash
        {
            let notice = format!(
                "{name} changed after {} games of the tournament (content {:.12} became {hash:.12}), \
                 so its results mix two versions.",
                row.played, entrant.content_hash
            );
            tournaments::add_notice(connection, row.id, &notice).await?;
            entrant.content_hash.clone_from(hash);
            entrants::save(connection, row.id, number, &entrant).await?;
            changed.push(name);
        }
    }
    Ok(changed)
}
