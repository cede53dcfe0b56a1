//! A match in play, from which a person can take moves back.
//!
//! A referee never goes back. So the match is abandoned, and begun again with the moves that are
//! kept as its opening.

use agon_proto::v1::play_match_response::Event;
use agon_proto::v1::{Match, MoveMade, PlayMatchRequest, PlayMatchResponse, RecordedMove};
use agon_proto::whole_turns;
use agon_referee::Referee;
use agon_runtime::{Channel, Services};
use tokio::sync::mpsc;
use tonic::Streaming;

use super::human::{self, Human, Question};
use super::screen::Screen;
use crate::ui::failure::{Failure, Result};
use crate::wiring::stack::Stack;

pub struct Session<'a> {
    pub events: Streaming<PlayMatchResponse>,
    /// The turns that wait for a person.
    pub asked: mpsc::Receiver<Question>,
    stack: &'a Stack,
    server: Option<Channel>,
    spec: Match,
    /// The moves so far, as they were first made.
    moves: Vec<RecordedMove>,
}

impl<'a> Session<'a> {
    /// Has `server`, or else a referee of this process, begin a match.
    pub async fn begin(stack: &'a Stack, server: Option<Channel>, spec: Match) -> Result<Self> {
        let (questions, asked) = mpsc::channel(1);
        let referee = server.clone().unwrap_or_else(|| {
            let terminal = Services::default().player(Human(questions)).channel();
            let players = stack.players().register(human::ADDRESS, terminal);
            Services::default().referee(Referee::new(stack.rules.clone(), players)).channel()
        });
        let request = PlayMatchRequest { r#match: Some(spec.clone()) };
        let events = referee.referee().play_match(request).await?.into_inner();
        Ok(Self { events, asked, stack, server, spec, moves: Vec::new() })
    }

    fn opening_moves(&self) -> usize {
        self.spec.opening.as_ref().map_or(0, |opening| opening.moves.len())
    }

    /// The event in a message of `events`. A record is as if no move had been taken back.
    pub fn note(&mut self, message: Option<PlayMatchResponse>) -> Result<Event> {
        let mut event = event(message)?;
        match &mut event {
            Event::Started(_) => {}
            Event::Moved(moved) => self.moves.extend(moved.r#move.clone()),
            Event::Record(record) if record.opening_moves as usize > self.opening_moves() => {
                record.moves.clone_from(&self.moves);
                record.opening_moves = self.opening_moves() as u32;
            }
            Event::Record(_) => {}
        }
        Ok(event)
    }

    /// Goes back to before a person's last move, and gives the position there, or says why not.
    pub async fn take_back(&mut self, screen: &Screen) -> Result<Result<MoveMade, &'static str>> {
        if screen.display.game.has_secrets() {
            return Ok(Err("No move can be taken back in a game with secrets."));
        }
        let last = self.moves.iter().rposition(|made| screen.is_human(made.seat));
        let Some(last) = last.filter(|last| *last >= self.opening_moves()) else {
            return Ok(Err("You have no move to take back."));
        };
        let kept = whole_turns(&self.moves[..last]).len().max(self.opening_moves());
        self.moves.truncate(kept);
        let mut spec = self.spec.clone();
        let moves = self.moves.iter().map(|made| made.r#move.clone());
        spec.opening.get_or_insert_default().moves = moves.collect();
        let again = Self::begin(self.stack, self.server.clone(), spec).await?;
        (self.events, self.asked) = (again.events, again.asked);
        loop {
            let reached = match event(self.events.message().await?)? {
                Event::Started(started) => MoveMade {
                    state: started.state,
                    next_seat: Some(started.next_seat),
                    other_seats: started.other_seats,
                    ..MoveMade::default()
                },
                Event::Moved(moved) => moved,
                Event::Record(_) => return Err(Failure::other("the game did not repeat itself")),
            };
            if reached.number as usize == kept {
                return Ok(Ok(reached));
            }
        }
    }
}

fn event(message: Option<PlayMatchResponse>) -> Result<Event> {
    let event = message.and_then(|message| message.event);
    event.ok_or_else(|| Failure::other("the referee left before the game was over"))
}
