//! A game for any number of seats, players that follow a script, and a referee between them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use agon_proto::time::to_proto;
use agon_proto::v1::player::Source;
use agon_proto::v1::player_service_server::PlayerService;
use agon_proto::v1::rules_service_server::RulesService;
use agon_proto::v1::*;
use agon_referee::{Players, Referee};
use agon_runtime::Services;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};

type Answer<T> = Result<Response<T>, Status>;

/// Seats take turns to `pass` or `whisper` until one says `win`, or one is left. The state is the
/// seat to move and then whether each seat is in. Other moves make the rules themselves misbehave.
struct Circle;

fn step(state: Vec<u8>, repetition_key: &[u8]) -> Step {
    let legal_moves = ["pass", "win", "jam"].map(String::from).into();
    Step {
        seat: state[0].into(),
        state,
        legal_moves,
        repetition_key: repetition_key.into(),
        ..Step::default()
    }
}

agon_runtime::rules_without_programs! {
impl RulesService for Circle {
    async fn get_game(&self, _: Request<GetGameRequest>) -> Answer<GetGameResponse> {
        let options =
            vec![GameOption { name: "word".into(), secret: true, ..GameOption::default() }];
        let game =
            Game { min_seats: 1, max_seats: 8, default_max_moves: 50, options, ..Game::default() };
        Ok(Response::new(GetGameResponse { game: Some(game) }))
    }

    async fn start(&self, request: Request<StartRequest>) -> Answer<StartResponse> {
        let state = [vec![0], vec![1; request.get_ref().seats as usize]].concat();
        let options =
            [("word", "swordfish"), ("size", "9")].map(|(key, value)| (key.into(), value.into()));
        Ok(Response::new(StartResponse {
            step: Some(step(state, b"")),
            options: BTreeMap::from(options), ..Default::default() }))
    }

    async fn apply(&self, request: Request<ApplyRequest>) -> Answer<ApplyResponse> {
        let ApplyRequest { mut state, r#move, .. } = request.into_inner();
        let (mover, seats) = (usize::from(state[0]), state.len() - 1);
        state[1 + mover] = u8::from(r#move != "forfeit");
        let next =
            (1..=seats).map(|ahead| (mover + ahead) % seats).find(|seat| state[1 + seat] == 1);
        state[0] = next.unwrap_or(0) as u8;
        let won = |winner, reason: &str| {
            let result = |seat| SeatResult {
                rank: if seat == winner { 1 } else { 2 },
                ..SeatResult::default()
            };
            let outcome =
                Outcome { reason: reason.into(), seats: (0..seats).map(result).collect() };
            Step { outcome: Some(outcome), ..Step::default() }
        };
        let mut answer = ApplyResponse::default();
        answer.step = Some(match r#move.as_str() {
            "win" => won(mover, "said-so"),
            "forfeit" if state[1..].iter().sum::<u8>() <= 1 => won(state[0].into(), "forfeit"),
            "pass" | "forfeit" => step(state, b""),
            "again" => step(state, b"same"),
            "whisper" => {
                answer.public_move = "hush".into();
                step(state, b"")
            }
            "ghost" => Step { seat: 99, ..step(state, b"") },
            "mute" => Step { legal_moves: Vec::new(), ..step(state, b"") },
            "unranked" => Step { outcome: Some(Outcome::default()), ..Step::default() },
            "die" => return Err(Status::internal("the rules fell over")),
            _ => return Err(Status::invalid_argument("that is no move")),
        });
        Ok(Response::new(answer))
    }

    async fn list_games(&self, _: Request<ListGamesRequest>) -> Answer<ListGamesResponse> {
        Err(Status::unimplemented(""))
    }
    async fn replay(&self, _: Request<ReplayRequest>) -> Answer<ReplayResponse> {
        Err(Status::unimplemented(""))
    }
    async fn render(&self, _: Request<RenderRequest>) -> Answer<RenderResponse> {
        Err(Status::unimplemented(""))
    }
    async fn draw_openings(&self, _: Request<DrawOpeningsRequest>) -> Answer<DrawOpeningsResponse> {
        Err(Status::unimplemented(""))
    }
    async fn parse_openings(
        &self,
        _: Request<ParseOpeningsRequest>,
    ) -> Answer<ParseOpeningsResponse> {
        Err(Status::unimplemented(""))
    }
}
}

/// What a player does on one turn.
#[derive(Clone)]
pub enum Act {
    /// Answers after this many milliseconds.
    Answer(u64, Box<PlayResponse>),
    Break,
    Leave,
}

pub fn say(r#move: &str) -> Act {
    after(0, r#move)
}

pub fn after(millis: u64, r#move: &str) -> Act {
    Act::Answer(millis, PlayResponse { r#move: r#move.into(), ..PlayResponse::default() }.into())
}

/// Answers after `millis`, and says that it took `claimed`.
pub fn claiming(millis: u64, claimed: u64, r#move: &str) -> Act {
    let elapsed = Some(to_proto(Duration::from_millis(claimed)));
    Act::Answer(
        millis,
        PlayResponse { r#move: r#move.into(), elapsed, ..PlayResponse::default() }.into(),
    )
}

/// Plays each seat by its script, whose last act repeats, and notes all that it is sent.
#[derive(Clone)]
struct Actors {
    scripts: Vec<Vec<Act>>,
    heard: Arc<Mutex<Vec<Vec<play_request::Event>>>>,
}

#[tonic::async_trait]
impl PlayerService for Actors {
    type PlayStream = ReceiverStream<Result<PlayResponse, Status>>;

    async fn play(&self, request: Request<Streaming<PlayRequest>>) -> Answer<Self::PlayStream> {
        let (mut requests, actors) = (request.into_inner(), self.clone());
        let (answers, stream) = mpsc::channel(1);
        tokio::spawn(async move {
            let (mut seat, mut turns) = (0, 0);
            while let Ok(Some(PlayRequest { event: Some(event) })) = requests.message().await {
                if let play_request::Event::Start(start) = &event {
                    seat = start.seat as usize;
                }
                actors.heard.lock().unwrap()[seat].push(event.clone());
                let play_request::Event::Turn(_) = event else { continue };
                let script = &actors.scripts[seat];
                let answer = match script[turns.min(script.len() - 1)].clone() {
                    Act::Answer(millis, answer) => {
                        tokio::time::sleep(Duration::from_millis(millis)).await;
                        Ok(*answer)
                    }
                    Act::Break => Err(Status::internal("it broke")),
                    Act::Leave => return,
                };
                turns += 1;
                let _ = answers.send(answer).await;
            }
        });
        Ok(Response::new(ReceiverStream::new(stream)))
    }

    async fn get_bot(&self, _: Request<GetBotRequest>) -> Answer<GetBotResponse> {
        Err(Status::unimplemented(""))
    }
}

/// A match that is about to be played.
pub struct Table {
    pub spec: Match,
    actors: Actors,
}

impl Table {
    /// Players that are servers of their own.
    pub fn of(scripts: &[&[Act]]) -> Self {
        let source = Some(Source::Address("actors".into()));
        let players =
            vec![Player { name: "actor".into(), source, ..Default::default() }; scripts.len()];
        let heard = Arc::new(Mutex::new(vec![Vec::new(); scripts.len()]));
        Self {
            spec: Match { id: "m".into(), game: "circle".into(), players, ..Match::default() },
            actors: Actors {
                scripts: scripts.iter().map(|script| script.to_vec()).collect(),
                heard,
            },
        }
    }

    /// Puts the players behind the referee's own gateway.
    pub fn behind_gateway(mut self) -> Self {
        self.spec
            .players
            .iter_mut()
            .for_each(|it| it.source = Some(Source::Gateway("actor".into())));
        self
    }

    pub fn limits(mut self, limits: Limits) -> Self {
        self.spec.limits = Some(limits);
        self
    }

    pub async fn events(&self) -> Result<Vec<play_match_response::Event>, Status> {
        let actors = Services::default().player(self.actors.clone()).channel();
        let players = Players::new(actors.clone(), actors.clone()).register("actors", actors);
        let referee = Referee::new(Services::default().rules(Circle).channel(), players);
        let mut client = Services::default().referee(referee).channel().referee();
        let request = PlayMatchRequest { r#match: Some(self.spec.clone()) };
        let (mut stream, mut events) = (client.play_match(request).await?.into_inner(), Vec::new());
        while let Some(response) = stream.message().await? {
            events.extend(response.event);
        }
        Ok(events)
    }

    pub async fn play(&self) -> Result<Record, Status> {
        match self.events().await?.pop() {
            Some(play_match_response::Event::Record(record)) => Ok(record),
            last => panic!("the last event was {last:?}"),
        }
    }

    /// All that a seat was sent.
    pub fn heard(&self, seat: usize) -> Vec<play_request::Event> {
        self.actors.heard.lock().unwrap()[seat].clone()
    }
}

/// A record's moves, reason and ranks, on one line.
pub fn story(record: &Record) -> String {
    let moves: Vec<_> = record.moves.iter().map(|made| made.r#move.as_str()).collect();
    let outcome = record.outcome.as_ref().unwrap();
    let ranks: Vec<_> = outcome.seats.iter().map(|seat| seat.rank).collect();
    format!("{}: {} {ranks:?}", moves.join(" "), outcome.reason)
}
