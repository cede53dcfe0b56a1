//! Replays a record, and says which game it is and why if the rules no longer give it.

use agon_proto::reference;
use agon_proto::v1::{
    ApplyRequest, ExportMatchRequest, Record, ReplayRequest, SeatResult, StartRequest, Step,
};
use tonic::{Code, Result, Status};

use crate::client::channel::Channel;
use crate::grpc::status;
use crate::text;

/// The endings that a referee or a person brings about while the rules would play on.
const IMPOSED_ENDINGS: [&str; 3] = ["repetition", "move-limit", "resignation"];

/// The step before each move, and the one after the last. It fails with `FAILED_PRECONDITION`
/// where the rules have changed. A game program's steps lack their states, each of which would
/// hold all the moves before it: [`state`] gives one.
pub async fn steps(rules: &Channel, record: &Record) -> Result<Vec<Step>> {
    let start = start(record);
    let keeps_states = !reference::is_program(&start.game);
    let started = rules.rules().start(start).await;
    let started = started.map_err(|error| explain(record, "its start", error))?;
    let (mut step, mut steps) = (started.into_inner().step.unwrap_or_default(), Vec::new());
    for (number, made) in (1..).zip(&record.moves) {
        check_step(record, number - 1, &step)?;
        let state = if keeps_states { step.state.clone() } else { std::mem::take(&mut step.state) };
        let game = record.game_reference();
        let applied = rules.apply("", ApplyRequest { game, state, r#move: made.r#move.clone() });
        let applied = applied.await.map_err(|it| explain(record, &format!("move {number}"), it))?;
        steps.push(std::mem::replace(&mut step, applied.step.unwrap_or_default()));
    }
    check_ending(record, &step)?;
    steps.push(step);
    Ok(steps)
}

/// Asks for the start of a record's match.
pub fn start(record: &Record) -> StartRequest {
    let (options, seats) = (record.options.clone(), record.players.len() as u32);
    StartRequest {
        game: record.game_reference(),
        options,
        seed: record.seed,
        seats,
        session: false,
    }
}

/// Asks for the position after a record's first `moves` moves.
pub fn request(record: &Record, moves: usize) -> ReplayRequest {
    let (game, seats) = (record.game_reference(), record.players.len() as u32);
    ReplayRequest { game, opening: Some(record.opening(moves)), seats, ..ReplayRequest::default() }
}

/// The state after a record's first `moves` moves.
pub async fn state(rules: &Channel, record: &Record, moves: usize) -> Result<Vec<u8>> {
    Ok(rules
        .rules()
        .replay(request(record, moves))
        .await?
        .into_inner()
        .step
        .unwrap_or_default()
        .state)
}

impl Channel {
    /// A stored match, in one of its game program's own formats. The program plays it again for
    /// that, so it is refused unless it still ends as it did.
    pub async fn export_match(&self, record: &Record, format: &str) -> Result<Vec<u8>> {
        let replayed = self.rules().replay(request(record, usize::MAX)).await;
        let replayed = replayed.map_err(|error| explain(record, "its record", error))?;
        check_ending(record, &replayed.into_inner().step.unwrap_or_default())?;
        let fault = |seat| {
            let own = record.forfeits().find(|(made, _)| made.seat as usize == seat);
            own.map_or(0, |(_, forfeit)| forfeit.kind().into())
        };
        let request = ExportMatchRequest {
            faults: (0..record.players.len()).map(fault).collect(),
            game: record.game_reference(),
            opening: Some(record.opening(usize::MAX)),
            players: record.players.clone(),
            format: format.into(),
        };
        let export = async {
            let (mut pieces, mut bytes) =
                (self.rules().export_match(request).await?.into_inner(), Vec::new());
            while let Some(piece) = pieces.message().await? {
                bytes.extend(piece.chunk);
            }
            Ok(bytes)
        };
        export.await.map_err(|error| explain(record, "its record", error))
    }
}

/// Checks that `step`, which follows a record's first `moves` moves, is as the record has it.
pub fn check_step(record: &Record, moves: usize, step: &Step) -> Result<()> {
    let number = moves + 1;
    match record.moves.get(moves) {
        None => check_ending(record, step),
        Some(_) if step.outcome.is_some() => {
            Err(changed(record, &format!("it now ends before move {number}")))
        }
        Some(made) if step.seat != made.seat => {
            Err(changed(record, &format!("move {number} is now another seat's")))
        }
        Some(_) => Ok(()),
    }
}

/// Checks that `last`, the step after all of a record's moves, ends the match as it was recorded.
pub fn check_ending(record: &Record, last: &Step) -> Result<()> {
    let Some(then) = &record.outcome else { return Ok(()) };
    let is_same = |(a, b): (&SeatResult, &SeatResult)| {
        a.rank == b.rank && (a.score - b.score).abs() <= 1e-6 * a.score.abs().max(1.0)
    };
    match &last.outcome {
        None if IMPOSED_ENDINGS.contains(&then.reason.as_str()) => Ok(()),
        None => Err(changed(record, "its last move no longer ends it")),
        // The referee has overruled the rules.
        Some(_) if then.seats.iter().any(|seat| seat.defaulted) => Ok(()),
        Some(now) if now.seats.iter().zip(&then.seats).all(is_same) => Ok(()),
        Some(_) => Err(changed(record, "its moves now give another result")),
    }
}

/// Names the game in an error that the rules gave for `what`, a part of its record.
pub fn explain(record: &Record, what: &str, error: Status) -> Status {
    let cause = text::excerpt(error.message(), 900);
    match error.code() {
        Code::InvalidArgument => changed(record, &format!("{what} is now refused ({cause})")),
        code => Status::new(code, format!("game {} cannot be replayed: {cause}", record.id)),
    }
}

fn changed(record: &Record, how: &str) -> Status {
    let Record { id, game, .. } = record;
    let cause = format!(
        "game {id} cannot be replayed, because the rules of {game} have changed since it was \
         played: {how}"
    );
    status::precondition(id, cause)
}
