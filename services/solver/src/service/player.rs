//! The built-in bots as a Player service.

use std::sync::Arc;
use std::time::Duration;

use agon_proto::reference;
use agon_proto::time::to_proto;
use agon_proto::v1::play_request::Event;
use agon_proto::v1::player_service_server::PlayerService;
use agon_proto::v1::{
    Fault, FaultKind, GetBotRequest, GetBotResponse, PlayRequest, PlayResponse, Start,
};
use agon_runtime::{status, telemetry};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Result, Streaming};
use tracing::Instrument;

use super::bot::Bot;
use super::{Solver, fingerprints, search_pool};
use crate::budget::Budget;

type Answers = mpsc::Sender<Result<PlayResponse>>;

#[tonic::async_trait]
impl PlayerService for Solver {
    type PlayStream = ReceiverStream<Result<PlayResponse>>;

    async fn play(
        &self,
        request: Request<Streaming<PlayRequest>>,
    ) -> Result<Response<Self::PlayStream>> {
        let (solver, expiry, events) =
            (self.clone(), search_pool::expiry(&request), request.into_inner());
        let (answers, receiver) = mpsc::channel(1);
        let seat = async move {
            let ended = tokio::select! {
                ended = solver.serve_seat(events, &answers) => ended,
                late = expiry => Err(late),
                () = answers.closed() => Ok(()),
            };
            if let Err(status) = ended {
                drop(answers.send(Err(status)).await);
            }
        };
        tokio::spawn(seat.in_current_span());
        Ok(Response::new(ReceiverStream::new(receiver)))
    }

    async fn get_bot(&self, request: Request<GetBotRequest>) -> Result<Response<GetBotResponse>> {
        let GetBotRequest { bot, game } = request.into_inner();
        let bot = Bot::named(&bot)?;
        self.check_bot(&bot, &game).await?;
        let content_hash = fingerprints::content_hash(&game, bot.strength).into();
        Ok(Response::new(GetBotResponse { content_hash }))
    }
}

impl Solver {
    /// Refuses a bot that cannot play a game.
    async fn check_bot(&self, bot: &Bot, game: &str) -> Result<()> {
        if bot.strength.is_none() {
            return Ok(());
        }
        self.check_game(game).await.map_err(|cause| {
            if reference::is_program(game) {
                return cause;
            }
            let cause =
                format!("of the built-in bots only builtin:random plays an {}", cause.message());
            status::not_found("game", game, cause)
        })
    }

    async fn serve_seat(
        &self,
        mut events: Streaming<PlayRequest>,
        answers: &Answers,
    ) -> Result<()> {
        match events.message().await?.map(|request| request.event) {
            Some(Some(Event::Start(start))) => {
                let span = telemetry::match_span(&start.match_id);
                self.play_match(start, events, answers).instrument(span).await
            }
            Some(_) => Err(status::invalid("start", "the first message must be a start")),
            None => Ok(()),
        }
    }

    async fn play_match(
        &self,
        start: Start,
        mut events: Streaming<PlayRequest>,
        answers: &Answers,
    ) -> Result<()> {
        let mut bot = Bot::named(&start.bot)?;
        let reservation = Arc::new(bot.reserve_memory(&self.memory.seats)?);
        self.check_bot(&bot, &start.game).await?;
        let chooser =
            bot.strength.map(|strength| self.engine(&start.game)?.chooser(strength, &start));
        let (mut chooser, mut random) =
            (chooser.transpose()?, ChaCha8Rng::seed_from_u64(start.seed));
        tracing::debug!(bot = start.bot, seat = start.seat, "seated");

        while let Some(request) = events.message().await? {
            let turn = match request.event {
                Some(Event::Turn(turn)) => turn,
                Some(Event::End(_)) => break,
                Some(Event::Start(_)) => {
                    return Err(status::invalid("start", "a stream is for one match"));
                }
                None => continue,
            };
            let number = turn.number;
            let Some(any) = turn.legal_moves.choose(&mut random).cloned() else {
                if turn.legal_moves_are_examples {
                    let cause = "a built-in bot cannot play a game that lists no moves and gives no `examples`";
                    drop(answers.send(Ok(Fault::new(FaultKind::NoStart, cause).into())).await);
                    continue;
                }
                return Err(status::invalid("turn.legal_moves", "a turn must have a legal move"));
            };
            let (mut chosen, mut elapsed) = (any, Duration::ZERO);
            if let Some(mut searching) = chooser.take() {
                let budget = bot.budget(bot.time(&start, &turn));
                // The search may outlast this task, so it holds the memory too.
                let reservation = reservation.clone();
                let think = move |budget: &Budget| {
                    let _reservation = reservation;
                    let chosen = searching.choose(&turn, budget, &mut random)?;
                    // A search stops when its time is up, so any overrun is the machine's delay,
                    // and is not charged.
                    let elapsed =
                        budget.started.elapsed().min(budget.time.unwrap_or(Duration::MAX));
                    Ok((chosen, elapsed, Some(searching), random))
                };
                (chosen, elapsed, chooser, random) = self.moves.search(budget, think).await?;
            }
            tracing::debug!(number, chosen, ?elapsed, "moved");
            let elapsed = Some(to_proto(elapsed));
            drop(
                answers
                    .send(Ok(PlayResponse { r#move: chosen, elapsed, ..Default::default() }))
                    .await,
            );
        }
        Ok(())
    }
}
