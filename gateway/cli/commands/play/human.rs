//! A person at the terminal, as a PlayerService like any other.

use std::io::{self, BufRead, Read};

use agon_proto::v1::play_request::Event;
use agon_proto::v1::player_service_server::PlayerService;
use agon_proto::v1::{
    ApplyRequest, Fault, FaultKind, GetBotRequest, GetBotResponse, PlayRequest, PlayResponse, Turn,
};
use agon_runtime::text::excerpt;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Request, Response, Streaming};

use crate::ui::failure::Result;
use crate::ui::match_display::MatchDisplay;
use crate::ui::terminal::{self, plain};

/// The address under which the referee knows the person.
pub const ADDRESS: &str = "terminal";
const MAX_LINE_BYTES: u64 = 1 << 20;

type Answers = mpsc::Sender<tonic::Result<PlayResponse>>;

/// A turn that waits for the person.
pub struct Question {
    pub turn: Turn,
    pub seat: u32,
    /// How many seats come before this one in its turn.
    pub earlier: usize,
    answers: Answers,
    /// A move that the rules remarked on, which stands if it is typed again.
    doubted: String,
}

/// What came of a line that was typed.
#[derive(PartialEq)]
pub enum Heard {
    Answered,
    /// The person wants their last move back.
    Undo,
    /// This is to be said before they are asked again.
    Remark(String),
}

/// Passes every turn of every human seat to whoever holds the terminal.
pub struct Human(pub mpsc::Sender<Question>);

#[tonic::async_trait]
impl PlayerService for Human {
    type PlayStream = ReceiverStream<tonic::Result<PlayResponse>>;

    async fn play(
        &self,
        request: Request<Streaming<PlayRequest>>,
    ) -> tonic::Result<Response<Self::PlayStream>> {
        let (mut requests, questions) = (request.into_inner(), self.0.clone());
        let (answers, stream) = mpsc::channel(1);
        tokio::spawn(async move {
            let mut seat = 0;
            while let Ok(Some(request)) = requests.message().await {
                if let Some(Event::Start(start)) = &request.event {
                    seat = start.seat;
                }
                let Some(Event::Turn(mut turn)) = request.event else { continue };
                if turn.probe {
                    // A person need not show that they can move.
                    let r#move = turn.legal_moves.pop().unwrap_or_default();
                    let _ = answers.send(Ok(PlayResponse { r#move, ..Default::default() })).await;
                } else {
                    let (answers, doubted) = (answers.clone(), String::new());
                    let _ =
                        questions.send(Question { turn, seat, earlier: 0, answers, doubted }).await;
                }
            }
        });
        Ok(Response::new(ReceiverStream::new(stream)))
    }

    async fn get_bot(&self, _: Request<GetBotRequest>) -> tonic::Result<Response<GetBotResponse>> {
        Ok(Response::new(GetBotResponse::default()))
    }
}

/// The lines that the person types. A thread reads them, so that a turn can run out meanwhile.
pub fn keyboard() -> mpsc::Receiver<String> {
    let (lines, typed) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        loop {
            let mut line = Vec::new();
            let read = stdin.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line);
            // The rest of a line that is too long is not another move.
            if line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
                let _ = stdin.skip_until(b'\n');
            }
            if !matches!(read, Ok(1..))
                || lines.blocking_send(String::from_utf8_lossy(&line).into()).is_err()
            {
                return;
            }
        }
    });
    typed
}

impl Question {
    /// Prompts until the person names a legal move in `state`, takes one back, or leaves.
    pub async fn ask(
        &mut self,
        display: &MatchDisplay,
        seat: u32,
        state: &[u8],
        keyboard: &mut mpsc::Receiver<String>,
    ) -> Result<Heard> {
        let time = self.turn.time_left.map(agon_proto::time::from_proto);
        let time = time.map(|left| format!(" [{left:.0?}]")).unwrap_or_default();
        terminal::note(self.choices());
        loop {
            terminal::prompt(&format!("{}{time}> ", display.who(seat)));
            let line = keyboard.recv().await.unwrap_or_else(|| "quit".into());
            match self.hear(display, state, &line).await? {
                Heard::Remark(remark) if remark.is_empty() => {}
                Heard::Remark(remark) => terminal::note(remark),
                heard => return Ok(heard),
            }
        }
    }

    fn choices(&self) -> String {
        let lead = if self.turn.legal_moves_are_examples { "For example" } else { "Legal moves" };
        let separator =
            if self.turn.legal_moves.iter().any(|it| it.contains(' ')) { " | " } else { " " };
        plain(&format!("{lead}: {}", excerpt(&self.turn.legal_moves.join(separator), 600)))
    }

    /// Answers the turn with a line that was typed, if that is an answer.
    pub async fn hear(
        &mut self,
        display: &MatchDisplay,
        state: &[u8],
        line: &str,
    ) -> Result<Heard> {
        let typed = line.trim().trim_start_matches('\u{feff}');
        let answer = match typed.to_lowercase().as_str() {
            "" => return Ok(Heard::Remark(String::new())),
            "quit" | "exit" | "resign" | agon_proto::FORFEIT => {
                Fault::new(FaultKind::Disconnect, "the player left the game").into()
            }
            "undo" if agon_proto::legal_move(&self.turn.legal_moves, typed).is_none() => {
                return Ok(Heard::Undo);
            }
            "?" | "help" => {
                let undo =
                    if display.game.has_secrets() { "" } else { ", or undo to take a move back" };
                let (notation, choices) = (plain(&display.game.notation), self.choices());
                return Ok(Heard::Remark(format!(
                    "{notation}\n{choices}\nType resign to give up{undo}."
                )));
            }
            _ if display.game.program.is_some() && !self.turn.legal_moves_are_examples => {
                let Some(legal) = agon_proto::legal_move(&self.turn.legal_moves, typed) else {
                    return Ok(Heard::Remark(plain(&format!(
                        "{typed:?} is not a legal move (? for help)"
                    ))));
                };
                PlayResponse { r#move: legal.into(), ..PlayResponse::default() }
            }
            _ => {
                // A slip of the finger must not cost the game, so the move is tried first.
                let game = display.game.reference();
                let request = ApplyRequest { game, state: state.into(), r#move: typed.into() };
                let tried = display
                    .rules
                    .try_move(request, self.earlier, self.turn.legal_moves.first())
                    .await;
                match tried.unwrap_or(Ok(Default::default())) {
                    Ok(tried) if !tried.note.is_empty() && self.doubted != typed => {
                        self.doubted = typed.into();
                        let remark = terminal::plain_lines(&tried.note, "");
                        return Ok(Heard::Remark(
                            remark + "\nMend it, or type the same again to insist.",
                        ));
                    }
                    Ok(_) => PlayResponse { r#move: typed.into(), ..PlayResponse::default() },
                    Err(refusal) if refusal.code() == Code::InvalidArgument => {
                        return Ok(Heard::Remark(format!(
                            "{} (? for help)",
                            plain(refusal.message())
                        )));
                    }
                    Err(failure) => return Err(failure.into()),
                }
            }
        };
        let _ = self.answers.send(Ok(answer)).await;
        Ok(Heard::Answered)
    }
}
