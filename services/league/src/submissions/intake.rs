//! Takes in a bot's next version, or a bot that is only to be checked.

use std::time::{Duration, Instant};

use agon_proto::time::from_proto;
use agon_proto::v1::player::Source;
use agon_proto::v1::{
    Check, CheckBotRequest, Entrant, Identity, Limits, Player, Role, StartRequest, Submission,
    SubmissionState, SubmitBotRequest,
};
use agon_runtime::status;
use tonic::Result;

use super::{Submissions, bundles, quota};
use crate::entrants::{limits, names};
use crate::store;
use crate::store::tables::bundles::replace_arrival;
use crate::store::tables::entrants;
use crate::store::tables::requests::RequestKey;
use crate::store::tables::submissions::{self, Entry};
use crate::tournaments::ladders::{self, Ladder};

/// The most that anyone but an admin may ask of a referee for a check.
const MAX_MOVE_TIME: Duration = Duration::from_secs(10);
const MAX_MEMORY: u64 = 1 << 30;
const MAX_OPTION_BYTES: usize = 64 << 10;
/// A bundle that is submitted later than this after its upload counts by the submission.
const SUBMIT_WITHIN: Duration = Duration::from_secs(60);

fn player(name: String, digest: &str) -> Option<Player> {
    Some(Player { name, source: Some(Source::Bundle(digest.into())), ..Default::default() })
}

impl Submissions {
    pub(super) async fn submit(
        &self,
        owner: Identity,
        SubmitBotRequest { name, game, digest, tournament_id }: SubmitBotRequest,
    ) -> Result<Submission> {
        let called = Instant::now();
        let (mut transaction, ladder) =
            self.tournaments.write_to_ladder(&tournament_id, &game, &name, &owner).await?;
        bundles::check_owned(&mut transaction, &owner, &digest).await?;
        let player = player(name.clone(), &digest);
        let (row, spec, game) = match &ladder {
            Ladder::Stored(row) => (Some(row), &row.spec, &row.game),
            Ladder::New(draft) => (None, &draft.spec, &draft.game),
        };
        let id = row.map(|row| row.id);
        let all = match id {
            Some(id) => entrants::all(&mut transaction, id).await?,
            None => Vec::new(),
        };
        let latest = submissions::latest(&mut transaction, &name, id, true).await?;
        if let Some(latest) = latest.map(|it| it.submission).filter(|it| it.digest == digest) {
            let is_playing = all.iter().any(|it| it.player == player && !it.retired);
            if is_playing || latest.state() == SubmissionState::Checking && latest.game == game.name
            {
                return Ok(latest);
            }
        }

        // However busy the league is, an upload counts by when its last byte came.
        let called = store::now(&mut transaction).await? - called.elapsed();
        let uploaded = replace_arrival(&mut transaction, &owner.name, &digest, None).await?;
        let arrived = uploaded.filter(|it| *it + SUBMIT_WITHIN > called).unwrap_or(called);
        if let Some(row) = row {
            ladders::check_in_time(row, arrived)?;
            // The ladder may still fill up during the check.
            limits::check_room(
                row.id,
                &all,
                &Entrant { player: player.clone(), ..Entrant::default() },
            )?;
        }
        quota::allow_check(&mut transaction, &owner, id.map(|id| (&*name, id))).await?;
        // The owner reads the trials, which must not give the ladder's secrets away.
        let mut options = spec.options.clone();
        game.hide_secret_options(&mut options);
        let check = Check { player, game: game.reference(), options, limits: spec.limits };
        let entry = Entry { ladder: id, arrived };
        let stored =
            submissions::insert(&mut transaction, &owner.name, &digest, Some(&entry), &check);
        let submission = stored.await?.submission;
        if let Some(row) = row {
            limits::check_share(&mut transaction, row, &owner).await?;
        }
        self.context.commit(transaction).await?;
        tracing::info!(bot = name, version = submission.version, owner = owner.name, "submitted");
        Ok(submission)
    }

    pub(super) async fn only_check(
        &self,
        owner: Identity,
        request: CheckBotRequest,
    ) -> Result<Submission> {
        let key = RequestKey::new(&owner, &request.request_id, &request)?;
        let CheckBotRequest { name, game, digest, options, limits, .. } = request;
        names::check(&name)?;
        if options.iter().map(|(key, value)| key.len() + value.len() + 4).sum::<usize>()
            > MAX_OPTION_BYTES
        {
            let cause = format!("options have at most {MAX_OPTION_BYTES} bytes");
            return Err(status::invalid("options", cause));
        }
        let described = self.context.rules.get_game(&game).await?;
        let game = described.reference();
        let start =
            StartRequest { game: game.clone(), options: options.clone(), ..Default::default() };
        self.context.rules.rules().start(start).await?;
        let Limits { move_time, memory_bytes, .. } = limits.unwrap_or_default();
        let limits = Limits { move_time, memory_bytes, ..Limits::default() };
        let limits = limits.resolve(&described);
        let limits = limits.map_err(|limit| status::invalid(limit.field, limit.message))?;
        let is_modest = limits.move_time.map(from_proto) <= Some(MAX_MOVE_TIME)
            && limits.memory_bytes <= MAX_MEMORY;
        if !is_modest && owner.role() != Role::Admin {
            let cause =
                format!("only an admin may ask for over {MAX_MOVE_TIME:?} a move, or 1 GiB");
            return Err(status::invalid("limits", cause));
        }

        let check = Check { player: player(name, &digest), game, options, limits: Some(limits) };
        let mut transaction = self.context.store.write().await?;
        if let Some(id) = key.made(&mut transaction).await?
            && let Some(stored) = submissions::get(&mut transaction, id).await?
        {
            return Ok(stored.submission);
        }
        bundles::check_owned(&mut transaction, &owner, &digest).await?;
        quota::allow_check(&mut transaction, &owner, None).await?;
        let stored =
            submissions::insert(&mut transaction, &owner.name, &digest, None, &check).await?;
        key.note(&mut transaction, stored.id).await?;
        self.context.commit(transaction).await?;
        Ok(stored.submission)
    }
}
