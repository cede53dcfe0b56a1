//! One turn of a match: asks the seats that are to move, and judges their answers.

use agon_proto::v1::{
    Fault, FaultKind, Forfeit, PlayResponse, RecordedMove, SeatTurn, Step, Turn, Warning,
};
use agon_proto::{FORFEIT, seed};
use agon_runtime::text::excerpt;
use futures_util::future::try_join_all;
use tonic::Result;

use super::rules::{Applied, Refusal, nonsense};
use super::{Arbiter, blame, forfeits, logs};
use crate::seat::Seat;

const MAX_WARNINGS_PER_SEAT: usize = 8;
const MAX_EVIDENCE_BYTES: usize = 32 << 10;
const MAX_MESSAGE_BYTES: usize = 4 << 10;

/// A move or a forfeit that the rules have applied, and what the record keeps of it.
type Heard = (Applied, RecordedMove);

/// A seat's answer, and why it forfeits, once that is known.
struct Answer {
    response: PlayResponse,
    failure: Option<Failure>,
}

#[derive(Clone)]
enum Failure {
    Fault(Fault),
    Refused(Refusal),
}

impl From<PlayResponse> for Answer {
    fn from(mut response: PlayResponse) -> Self {
        Self { failure: response.fault.take().map(Failure::Fault), response }
    }
}

impl Arbiter {
    /// Has each seat that is to move make its move, or forfeit.
    pub(super) async fn take_turn(&mut self, seats: &mut [Seat]) -> Result<()> {
        let mut answers = self.ask_movers(seats).await?;
        // Nothing is recorded until the turn is whole, since a move may prove illegal only then.
        let mut turn: Vec<Heard> = Vec::new();
        while turn.last().is_none_or(|(applied, _)| applied.step.mid_turn) {
            let step = turn.last().map_or(&self.step, |(applied, _)| &applied.step);
            let seat = step.seat as usize;
            let mut own = turn.iter().map(|(_, made)| made).filter(|made| made.seat == step.seat);
            let has_moved = own.clone().next().is_some();
            if self.forfeited[seat] || own.any(|made| made.forfeit.is_some()) {
                let drawn = self.draw_move(step, self.record.moves.len() + turn.len()).await?;
                turn.push(drawn);
                continue;
            }
            let unasked = || nonsense("a move in mid-turn for a seat that was not asked");
            let answer = answers[seat].as_ref().filter(|_| !has_moved).ok_or_else(unasked)?;
            let (applied, made) = match self.judge(step, answer).await? {
                Ok(applied) => (applied, recorded(step, answer)),
                Err(failure) => {
                    let culprits = self.culprits(&turn, step, answer, &failure).await;
                    if !culprits.is_empty() {
                        for seat in culprits {
                            let answer = answers[seat as usize].as_mut().ok_or_else(unasked)?;
                            answer.failure = Some(failure.clone());
                        }
                        turn.clear();
                        continue;
                    }
                    let applied = self.rules.apply(step, FORFEIT).await?;
                    (applied.map_err(|it| nonsense(&it.cause))?, forfeited(step, answer, failure))
                }
            };
            turn.push((applied, made));
        }
        for (applied, mut made) in turn {
            if let Some(mut answer) = answers[made.seat as usize].take() {
                self.admit(made.seat, &mut answer.response);
                made.values = answer.response.values;
            }
            if made.forfeit.is_some() {
                self.forfeited[made.seat as usize] = true;
                self.before_forfeit.get_or_insert((self.step.clone(), self.record.moves.len()));
            }
            self.commit(applied, made).await;
        }
        Ok(())
    }

    /// The seats to blame for the `failure` of the move at `step`, if one of them moved earlier in
    /// the `turn`.
    async fn culprits(
        &self,
        turn: &[Heard],
        step: &Step,
        answer: &Answer,
        failure: &Failure,
    ) -> Vec<u32> {
        let Failure::Refused(refusal) = failure else { return Vec::new() };
        let is_reserved = answer.response.r#move.trim().eq_ignore_ascii_case(FORFEIT);
        if turn.is_empty()
            || answer.failure.is_some()
            || is_reserved
            || !self.rules.is_unlisted(step)
        {
            return Vec::new();
        }
        let steps = std::iter::once(&self.step).chain(turn.iter().map(|it| &it.0.step));
        let moves = turn.iter().map(|it| &*it.0.r#move).chain([&*answer.response.r#move]);
        let refused = blame::RefusedTurn {
            rules: &self.rules,
            earlier: &self.record.moves,
            moves: steps.zip(moves).collect(),
            refusal,
        };
        refused.culprits().await
    }

    /// Asks the seats that are to move, all at once. Nothing is made of one's answer, and nobody
    /// is told of it, until all have answered.
    async fn ask_movers(&mut self, seats: &mut [Seat]) -> Result<Vec<Option<Answer>>> {
        let first = SeatTurn {
            seat: self.step.seat,
            view: self.step.view.take(),
            legal_moves: self.step.legal_moves.clone(),
            legal_moves_are_examples: self.step.legal_moves_are_examples,
        };
        if self.step.others.is_empty() {
            // Joining would move each seat's large future to the heap, at every move of most games.
            let seat = first.seat as usize;
            let mut answers: Vec<_> = seats.iter().map(|_| None).collect();
            if let Some(turn) = self.turn_for(first) {
                answers[seat] = Some(seats[seat].ask(turn).await?.into());
            }
            return Ok(answers);
        }
        let mut turns = vec![None; seats.len()];
        for mover in std::iter::once(first).chain(self.step.others.clone()) {
            let seat = mover.seat as usize;
            turns[seat] = self.turn_for(mover);
        }
        let ask = async |(seat, turn): (&mut Seat, Option<Turn>)| match turn {
            Some(turn) => seat.ask(turn).await.map(|response| Some(response.into())),
            None => Ok(None),
        };
        let asking: Vec<_> = seats.iter_mut().zip(turns).map(ask).collect();
        try_join_all(asking).await
    }

    /// What a seat that is to move is sent, unless it has forfeited.
    fn turn_for(&mut self, mover: SeatTurn) -> Option<Turn> {
        let seat = mover.seat as usize;
        (!self.forfeited[seat]).then(|| Turn {
            number: self.record.moves.len() as u32 + 1,
            view: mover.view,
            legal_moves: mover.legal_moves,
            legal_moves_are_examples: mover.legal_moves_are_examples,
            moves: self.news(seat),
            position: self.searches[seat].then(|| self.record.opening(usize::MAX)),
            ..Turn::default()
        })
    }

    /// Makes a random move for a seat that has forfeited, and that a game program cannot take out.
    async fn draw_move(&self, step: &Step, made: usize) -> Result<Heard> {
        let Step { legal_moves, legal_moves_are_examples, .. } = step;
        if self.rules.game.program.is_none() || *legal_moves_are_examples {
            return Err(nonsense("a turn for a seat that has forfeited"));
        }
        let lot = seed::derive(self.record.seed, "drawn move", made as u64);
        let applied = self.rules.apply(step, &legal_moves[lot as usize % legal_moves.len()]);
        let applied = applied.await?.map_err(|it| nonsense(&it.cause))?;
        Ok((applied, RecordedMove { seat: step.seat, drawn: true, ..RecordedMove::default() }))
    }

    /// Has a seat that has had no turn show that it can move, or forfeit.
    pub(super) async fn probe(&mut self, seat: usize, player: &mut Seat) -> Result<()> {
        let probe = forfeits::probe(&self.rules, &self.record, self.before_forfeit.as_ref(), seat);
        // Our solver cannot search a position that is made up, and need not show that it can move.
        if self.searches[seat] {
            return Ok(());
        }
        let Some((mut turn, step)) = probe.await? else { return Ok(()) };
        if self.hides_moves() {
            turn.moves.clear();
        }
        let mut answer = Answer::from(player.ask(turn).await?);
        self.admit(step.seat, &mut answer.response);
        if let Err(failure) = self.judge(&step, &answer).await? {
            self.forfeited[seat] = true;
            let made = forfeited(&step, &answer, failure);
            self.record.failed_probes.push(RecordedMove { r#move: FORFEIT.into(), ..made });
        }
        Ok(())
    }

    /// Where an answer leads from `step`, or why it forfeits.
    async fn judge(&self, step: &Step, answer: &Answer) -> Result<Result<Applied, Failure>> {
        Ok(match &answer.failure {
            Some(failure) => Err(failure.clone()),
            None => self.try_move(step, &answer.response.r#move).await?.map_err(Failure::Refused),
        })
    }

    /// Tries a move that someone else chose, which the reserved move must never be.
    pub(super) async fn try_move(
        &self,
        step: &Step,
        r#move: &str,
    ) -> Result<Result<Applied, Refusal>> {
        let cause = || format!("only the referee may play {FORFEIT:?}");
        let reserved = || Err(Refusal { cause: cause(), ..Refusal::default() });
        if r#move.trim().eq_ignore_ascii_case(FORFEIT) {
            return Ok(reserved());
        }
        let applied = self.rules.apply(step, r#move).await?;
        Ok(applied
            .and_then(|applied| if applied.r#move == FORFEIT { reserved() } else { Ok(applied) }))
    }

    /// Notes an answer's warnings, and leaves it only the values that can be kept.
    fn admit(&mut self, seat: u32, answer: &mut PlayResponse) {
        let dropped = self.value_budgets[seat as usize].admit(&mut answer.values);
        let warnings = &mut self.record.warnings;
        for message in answer.warnings.iter().take(MAX_WARNINGS_PER_SEAT).chain(&dropped) {
            let warning = Warning { seat, message: excerpt(message, MAX_MESSAGE_BYTES).into() };
            let own = warnings.iter().filter(|earlier| earlier.seat == seat).count();
            if own < MAX_WARNINGS_PER_SEAT && !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
    }
}

/// What the record keeps of an answer, besides its move.
fn recorded(step: &Step, answer: &Answer) -> RecordedMove {
    RecordedMove {
        seat: step.seat,
        elapsed: answer.response.elapsed,
        log: excerpt(&answer.response.log, logs::MOVE_BYTES).into(),
        ..RecordedMove::default()
    }
}

fn forfeited(step: &Step, answer: &Answer, failure: Failure) -> RecordedMove {
    let (fault, note) = match failure {
        Failure::Fault(fault) => (fault, String::new()),
        Failure::Refused(refusal) => (illegal(step, &refusal.cause), refusal.note),
    };
    tracing::debug!(seat = step.seat, reason = fault.kind().name(), "forfeit");
    RecordedMove {
        forfeit: Some(evidence(fault, &answer.response)),
        note,
        ..recorded(step, answer)
    }
}

fn illegal(step: &Step, cause: &str) -> Fault {
    let legal = step.legal_moves.join(", ");
    let lead = if step.legal_moves_are_examples { "include" } else { "are" };
    let cause = cause.trim_end_matches('.');
    let message = match legal.as_str() {
        "" => cause.into(),
        legal => format!("{cause}. The legal moves {lead}: {}", excerpt(legal, 2000)),
    };
    Fault::new(FaultKind::IllegalMove, message)
}

fn evidence(fault: Fault, answer: &PlayResponse) -> Forfeit {
    let output = if answer.output.is_empty() { &answer.r#move } else { &answer.output };
    Forfeit {
        fault: Some(Fault::new(fault.kind(), excerpt(&fault.message, MAX_MESSAGE_BYTES))),
        request: excerpt(&answer.request, MAX_EVIDENCE_BYTES).into(),
        output: excerpt(output, MAX_EVIDENCE_BYTES).into(),
    }
}
