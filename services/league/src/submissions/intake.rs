//! Takes in a bot's next version, or a bot that is only to be checked.

use std::time::Duration;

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
use crate::store::tables::{entrants, submissions};

/// The most that anyone but an admin may ask of a referee for a check.
const MAX_MOVE_TIME: Duration = Duration::from_secs(10);
const MAX_MEMORY: u64 = 1 << 30;
const MAX_OPTION_BYTES: usize = 64 << 10;

fn player(name: String, digest: &str) -> Option<Player> {
    Some(Player { name, source: Some(Source::Bundle(digest.into())), ..Default::default() })
}

impl Submissions {
    pub(super) async fn submit(
        &self,
        owner: Identity,
        SubmitBotRequest { name, game, digest, tournament_id }: SubmitBotRequest,
    ) -> Result<Submission> {
        let (mut transaction, ladder) =
            self.tournaments.write_to_ladder(&tournament_id, &game, &name, &owner).await?;
        bundles::check_owned(&mut transaction, &owner, &digest).await?;
        let player = player(name.clone(), &digest);

        let all = entrants::all(&mut transaction, ladder.id).await?;
        let latest = submissions::latest(&mut transaction, &name, ladder.id, true).await?;
        if let Some(latest) = latest.map(|it| it.submission).filter(|it| it.digest == digest) {
            let is_playing = all.iter().any(|it| it.player == player && !it.retired);
            if is_playing || latest.state() == SubmissionState::Checking {
                return Ok(latest);
            }
        }

        // The ladder may still fill up during the check.
        let entrant = Entrant { player: player.clone(), ..Entrant::default() };
        limits::check_room(ladder.id, &all, &entrant)?;
        quota::allow_check(&mut transaction, &owner).await?;
        // The owner reads the trials, which must not give the ladder's secrets away.
        let mut options = ladder.spec.options.clone();
        ladder.game.hide_secret_options(&mut options);
        let check =
            Check { player, game: ladder.game.reference(), options, limits: ladder.spec.limits };
        let stored =
            submissions::insert(&mut transaction, &owner.name, &digest, Some(ladder.id), &check);
        let submission = stored.await?.submission;
        limits::check_share(&mut transaction, &ladder, &owner).await?;
        self.context.commit(transaction).await?;
        tracing::info!(bot = name, version = submission.version, owner = owner.name, "submitted");
        Ok(submission)
    }

    pub(super) async fn only_check(
        &self,
        owner: Identity,
        CheckBotRequest { name, game, digest, options, limits }: CheckBotRequest,
    ) -> Result<Submission> {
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
        bundles::check_owned(&mut transaction, &owner, &digest).await?;
        quota::allow_check(&mut transaction, &owner).await?;
        let stored =
            submissions::insert(&mut transaction, &owner.name, &digest, None, &check).await?;
        self.context.commit(transaction).await?;
        Ok(stored.submission)
    }
}
