//! One turn of a match: asks the seats that are to move, and judges their answers.

use agon_proto::v1::{
    Fault, FaultKind, Forfeit, PlayResponse, RecordedMove, SeatTurn, Step, Turn, Warning,
};
use agon_proto::{FORFEIT, seed};
use agon_runtime::text::excerpt;
use futures_util::future::try_join_all;
use tonic::Result;

use super::rules::{Applied, Refusal, nonsense};
use super::{Arbiter, forfeits, logs};
use crate::seat::Seat;

const MAX_WARNINGS_PER_SEAT: usize = 8;
const MAX_EVIDENCE_BYTES: usize = 32 << 10;
const MAX_MESSAGE_BYTES: usize = 4 << 10;

impl Arbiter {
    /// Has each seat that is to move make its move, or forfeit.
    pub(super) async fn take_turn(&mut self, seats: &mut [Seat]) -> Result<()> {
        let mut answers = self.ask_movers(seats).await?;
        loop {
            let seat = self.step.seat as usize;
            let (applied, made) = match answers[seat].take() {
                Some(answer) => self.hear(answer).await?,
                None if self.forfeited[seat] => self.draw_move().await?,
                None => return Err(nonsense("a move in mid-turn for a seat that was not asked")),
            };
            self.commit(applied, made).await;
            if !self.step.mid_turn {
                return Ok(());
            }
        }
    }

    /// Asks the seats that are to move, all at once. Nothing is made of one's answer, and nobody
    /// is told of it, until all have answered.
    async fn ask_movers(&mut self, seats: &mut [Seat]) -> Result<Vec<Option<PlayResponse>>> {
        let first = SeatTurn {
            seat: self.step.seat,
            view: self.step.view.take(),
            legal_moves: self.step.legal_moves.clone(),
            legal_moves_are_examples: self.step.legal_moves_are_examples,
        };
        let mut turns = vec![None; seats.len()];
        for mover in std::iter::once(first).chain(self.step.others.clone()) {
            let seat = mover.seat as usize;
            turns[seat] = (!self.forfeited[seat]).then(|| Turn {
                number: self.record.moves.len() as u32 + 1,
                view: mover.view,
                legal_moves: mover.legal_moves,
                legal_moves_are_examples: mover.legal_moves_are_examples,
                moves: self.news(seat),
                position: self.searches[seat].then(|| self.record.opening(usize::MAX)),
                ..Turn::default()
            });
        }
        let ask = async |(seat, turn): (&mut Seat, Option<Turn>)| match turn {
            Some(turn) => seat.ask(turn).await.map(Some),
            None => Ok(None),
        };
        let asking: Vec<_> = seats.iter_mut().zip(turns).map(ask).collect();
        try_join_all(asking).await
    }

    /// Applies the answer of the seat to move, or its forfeit.
    async fn hear(&mut self, answer: PlayResponse) -> Result<(Applied, RecordedMove)> {
        self.note_warnings(self.step.seat, &answer.warnings);
        let (applied, made) = self.judge(&self.step, answer).await?;
        let Some(applied) = applied else {
            self.forfeited[self.step.seat as usize] = true;
            self.before_forfeit.get_or_insert((self.step.clone(), self.record.moves.len()));
            let applied = self.rules.apply(&self.step, FORFEIT).await?;
            return Ok((applied.map_err(|it| nonsense(&it.cause))?, made));
        };
        Ok((applied, made))
    }

    /// Makes a random move for a seat that has forfeited, and that a game program cannot take out.
    async fn draw_move(&self) -> Result<(Applied, RecordedMove)> {
        let Step { legal_moves, legal_moves_are_examples, .. } = &self.step;
        if self.rules.game.program.is_none() || *legal_moves_are_examples {
            return Err(nonsense("a turn for a seat that has forfeited"));
        }
        let lot = seed::derive(self.record.seed, "drawn move", self.record.moves.len() as u64);
        let applied = self.rules.apply(&self.step, &legal_moves[lot as usize % legal_moves.len()]);
        let applied = applied.await?.map_err(|it| nonsense(&it.cause))?;
        Ok((applied, RecordedMove { drawn: true, ..RecordedMove::default() }))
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
        let answer = player.ask(turn).await?;
        self.note_warnings(step.seat, &answer.warnings);
        if let (None, made) = self.judge(&step, answer).await? {
            self.forfeited[seat] = true;
            let failed = RecordedMove { seat: step.seat, r#move: FORFEIT.into(), ..made };
            self.record.failed_probes.push(failed);
        }
        Ok(())
    }

    /// Where an answer leads from `step` unless it forfeits, and what the record keeps of it.
    async fn judge(
        &self,
        step: &Step,
        mut answer: PlayResponse,
    ) -> Result<(Option<Applied>, RecordedMove)> {
        let mut note = String::new();
        let verdict = match answer.fault.take() {
            Some(fault) => Err(fault),
            None => self.try_move(step, &answer.r#move).await?.map_err(|refusal| {
                note = refusal.note;
                illegal(step, &refusal.cause)
            }),
        };
        let made = RecordedMove {
            elapsed: answer.elapsed,
            log: excerpt(&answer.log, logs::MOVE_BYTES).into(),
            note,
            ..RecordedMove::default()
        };
        Ok(match verdict {
            Ok(applied) => (Some(applied), made),
            Err(fault) => {
                tracing::debug!(seat = step.seat, reason = fault.kind().name(), "forfeit");
                (None, RecordedMove { forfeit: Some(evidence(fault, &answer)), ..made })
            }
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

    fn note_warnings(&mut self, seat: u32, messages: &[String]) {
        let warnings = &mut self.record.warnings;
        for message in messages.iter().take(MAX_WARNINGS_PER_SEAT) {
            let warning = Warning { seat, message: excerpt(message, MAX_MESSAGE_BYTES).into() };
            let own = warnings.iter().filter(|earlier| earlier.seat == seat).count();
            if own < MAX_WARNINGS_PER_SEAT && !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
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
