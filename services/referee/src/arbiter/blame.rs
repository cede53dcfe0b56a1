//! Finds whose move spoiled a simultaneous turn.
//!
//! A game whose moves are not listed may store each one unchecked, and fail only at the last. The
//! turn is then played again with one move changed at a time, to see which the failure follows.

use agon_proto::FORFEIT;
use agon_proto::v1::{RecordedMove, Step};

use super::rules::{Refusal, Rules};

/// How many moves of each kind are tried in a seat's place.
const STAND_INS: usize = 2;
/// Moves that no game should take. They differ in type, so that one fails unlike any other move.
const JUNK: [&str; 2] = ["no such move", r#"{"no such move": 0}"#];

/// A turn as far as the move that was refused.
pub struct RefusedTurn<'a> {
    pub rules: &'a Rules,
    /// The moves of the turns before it.
    pub earlier: &'a [RecordedMove],
    /// Each move with the step at which it was made. The last is the refused one.
    pub moves: Vec<(&'a Step, &'a str)>,
    pub refusal: &'a Refusal,
}

/// What comes of the refused move when the turn is changed.
#[derive(PartialEq)]
enum Effect {
    Accepted,
    FailsDifferently,
    /// It is refused as before, or the turn does not get as far.
    Nothing,
}

impl RefusedTurn<'_> {
    /// The seats to blame. It is empty if that is the refused seat alone.
    pub async fn culprits(&self) -> Vec<u32> {
        let last = self.moves.len() - 1;
        // A refusal that the game meant has no traceback, and stands if the move has any part in it.
        let is_meant = self.refusal.note.is_empty();
        if is_meant && self.matters(last).await {
            return Vec::new();
        }
        let mut suspects = Vec::new();
        for (place, (step, r#move)) in self.moves.iter().enumerate() {
            if self.rules.is_unlisted(step) && *r#move != FORFEIT && self.matters(place).await {
                suspects.push(place);
            }
        }
        for stand_ins in [Self::known_moves, Self::rivals_moves] {
            let mut cured = Vec::new();
            for &place in suspects.iter().filter(|_| suspects.len() > 1) {
                if self.any(place, stand_ins(self, place), |it| it == Effect::Accepted).await {
                    cured.push(place);
                }
            }
            narrow(&mut suspects, |place| cured.contains(place));
        }
        let error = self.refusal.note.lines().last().unwrap_or_default();
        narrow(&mut suspects, |place| error.contains(&format!("'{}'", self.moves[*place].1)));
        if suspects == [last] {
            return Vec::new();
        }
        suspects.into_iter().map(|place| self.moves[place].0.seat).collect()
    }

    /// A seat's examples and its latest moves, which the game has taken.
    fn known_moves(&self, place: usize) -> Vec<&str> {
        let step = self.moves[place].0;
        let own = self.earlier.iter().rev().filter(|made| made.seat == step.seat);
        let own = own.map(|made| &*made.r#move).take(STAND_INS);
        step.legal_moves.iter().map(String::as_str).take(STAND_INS).chain(own).collect()
    }

    fn rivals_moves(&self, place: usize) -> Vec<&str> {
        let others = self.moves.iter().map(|it| it.1);
        others.filter(|it| ![self.moves[place].1, FORFEIT].contains(it)).take(STAND_INS).collect()
    }

    /// Whether the failure depends on the move at `place`.
    async fn matters(&self, place: usize) -> bool {
        let stand_ins = [JUNK.into(), self.known_moves(place), self.rivals_moves(place)].concat();
        self.any(place, stand_ins, |it| it != Effect::Nothing).await
    }

    async fn any(&self, place: usize, stand_ins: Vec<&str>, wanted: fn(Effect) -> bool) -> bool {
        for stand_in in stand_ins {
            if wanted(self.effect(place, stand_in).await) {
                return true;
            }
        }
        false
    }

    async fn effect(&self, place: usize, stand_in: &str) -> Effect {
        let mut step = self.moves[place].0.clone();
        for (at, (_, r#move)) in self.moves.iter().enumerate().skip(place) {
            step = match self.rules.apply(&step, if at == place { stand_in } else { r#move }).await
            {
                Ok(Ok(applied)) => applied.step,
                Ok(Err(refusal)) if at + 1 == self.moves.len() && refusal != *self.refusal => {
                    return Effect::FailsDifferently;
                }
                // A made-up move may break the game, which shows nothing and need not stop the match.
                _ => return Effect::Nothing,
            };
        }
        Effect::Accepted
    }
}

/// Keeps the suspects of whom a sign is true, if there are any.
fn narrow(suspects: &mut Vec<usize>, sign: impl Fn(&usize) -> bool) {
    if suspects.iter().any(&sign) {
        suspects.retain(sign);
    }
}
