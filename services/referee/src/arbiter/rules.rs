//! One match's calls to a Rules server, whose answers are checked before they are believed.

use std::collections::BTreeMap;

use agon_proto::FORFEIT;
use agon_proto::reference;
use agon_proto::v1::{
    ApplyRequest, EndSessionRequest, Game, GetGameRequest, Limits, Opening, Outcome, StartRequest,
    Step,
};
use agon_runtime::{Channel, status, telemetry};
use tonic::{Code, Result, Status};

use crate::requeue::RequeueReason;

/// The rules as one match uses them.
pub struct Rules {
    channel: Channel,
    match_id: String,
    pub seats: usize,
    pub game: Game,
    /// What names the game in a request.
    pub reference: String,
}

/// A match before its first move.
pub struct Started {
    pub step: Step,
    /// The options in force.
    pub options: BTreeMap<String, String>,
    /// The game's own times.
    pub limits: Option<Limits>,
    pub session: Option<Session>,
}

/// A game program's process for one match, which is freed when this is dropped.
pub struct Session(Channel, EndSessionRequest);

impl Drop for Session {
    fn drop(&mut self) {
        let (mut rules, request) = (self.0.rules(), std::mem::take(&mut self.1));
        // If this fails, the session runs out by itself.
        tokio::spawn(async move { rules.end_session(request).await });
    }
}

/// Why the rules refused a move.
#[derive(Clone, Default, PartialEq)]
pub struct Refusal {
    pub cause: String,
    /// What the record keeps for the organiser, such as a traceback.
    pub note: String,
}

/// A move that the rules accepted.
pub struct Applied {
    pub step: Step,
    pub r#move: String,
    pub public_move: String,
    pub note: String,
    pub unreadable: bool,
}

impl Rules {
    /// Looks a game up, and checks that it can be played with `seats` seats.
    pub async fn find(channel: Channel, match_id: &str, game: &str, seats: usize) -> Result<Self> {
        let rules = Self::for_fewest_seats(channel, match_id, game).await?;
        rules.game.check_seats(seats).map_err(|cause| status::invalid("match.players", cause))?;
        Ok(Self { seats, ..rules })
    }

    /// Looks a game up, to be played with as few seats as it allows.
    pub async fn for_fewest_seats(channel: Channel, match_id: &str, game: &str) -> Result<Self> {
        let request = telemetry::for_match(match_id, GetGameRequest { game: game.into() });
        let described = channel.rules().get_game(request).await.map_err(unknown_here)?.into_inner();
        let described = described.game.ok_or_else(|| nonsense("no description of the game"))?;
        let seats = (described.min_seats as usize).clamp(1, agon_proto::MAX_SEATS);
        let game = Game { name: reference::split(game).0.into(), ..described };
        Ok(Self { channel, match_id: match_id.into(), seats, reference: game.reference(), game })
    }

    /// Sets a match up. In a `session`, a game program's states mean nothing to anyone else.
    pub async fn start(&self, opening: &Opening, session: bool) -> Result<Started> {
        let session = session && self.game.program.is_some();
        let mut options = self.game.spell_options(&opening.options);
        let request = StartRequest {
            game: self.reference.clone(),
            options: options.clone(),
            seed: opening.seed,
            seats: self.seats as u32,
            session,
        };
        let request = telemetry::for_match(&self.match_id, request);
        let started = self.channel.rules().start(request).await.map_err(pass_on)?.into_inner();
        options.extend(started.options);
        let step = self.check(started.step)?;
        let session = session.then(|| {
            let (game, state) = (self.reference.clone(), step.state.clone());
            Session(self.channel.clone(), EndSessionRequest { game, state })
        });
        Ok(Started { step, options, limits: started.limits, session })
    }

    /// Makes a move. The inner error says why it is not legal.
    pub async fn apply(&self, step: &Step, r#move: &str) -> Result<Result<Applied, Refusal>> {
        let request = ApplyRequest {
            game: self.reference.clone(),
            state: step.state.clone(),
            r#move: r#move.into(),
        };
        let applied = match self.channel.apply(&self.match_id, request).await {
            Ok(applied) => applied,
            Err(refusal) if refusal.code() == Code::InvalidArgument => {
                let cause = refusal.message();
                if r#move == FORFEIT
                    || !self.is_unlisted(step)
                        && step.legal_moves.iter().any(|legal| legal == r#move)
                {
                    return Err(nonsense(&format!(
                        "a refusal of the legal move {move:?}: {cause}"
                    )));
                }
                return Ok(Err(Refusal { cause: cause.into(), note: status::note(&refusal) }));
            }
            Err(failure) => return Err(failed(&failure)),
        };
        Ok(Ok(Applied {
            step: self.check(applied.step)?,
            r#move: if applied.r#move.is_empty() { r#move.into() } else { applied.r#move },
            public_move: applied.public_move,
            note: applied.note,
            unreadable: applied.unreadable,
        }))
    }

    /// Whether a game program cannot list the moves. Its examples may be none, and need not be legal.
    pub fn is_unlisted(&self, step: &Step) -> bool {
        step.legal_moves_are_examples && self.game.program.is_some()
    }

    fn check(&self, step: Option<Step>) -> Result<Step> {
        let step = step.ok_or_else(|| nonsense("no step"))?;
        match &step.outcome {
            None if step.movers().any(|seat| seat as usize >= self.seats) => {
                Err(nonsense("a seat that is not there"))
            }
            None if step.legal_moves.is_empty() && !self.is_unlisted(&step) => {
                Err(nonsense("no outcome and no legal move"))
            }
            Some(outcome) if !outcome.is_sound(self.seats) => Err(nonsense(&format!(
                "an outcome without a rank for each seat, or past the limits: {}",
                Outcome::limits()
            ))),
            _ => Ok(step),
        }
    }
}

/// An error for an answer that breaks the Rules API.
pub fn nonsense(what: &str) -> Status {
    failed(&Status::internal(format!("it answered with {what}")))
}

/// Keeps a refusal of the caller's own game or options as it is.
fn pass_on(status: Status) -> Status {
    if status::is_refusal(&status) { status } else { failed(&status) }
}

/// If this referee lacks the game, cannot run it or cannot reach its rules, another may do better,
/// so the match is queued again.
fn unknown_here(status: Status) -> Status {
    match status.code() {
        Code::NotFound | Code::FailedPrecondition => RequeueReason::Unfit.mark(status),
        Code::Unavailable => RequeueReason::Unfit.mark(failed(&status)),
        _ => pass_on(status),
    }
}

fn failed(status: &Status) -> Status {
    let cause = agon_runtime::text::excerpt(status.message(), 960);
    // A game program's failure says whose it is.
    if status.code() == Code::Aborted {
        return Status::unavailable(cause);
    }
    Status::unavailable(format!("the rules server failed: {cause}"))
}
