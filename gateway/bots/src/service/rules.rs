//! The RulesService of a gateway's game programs.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use agon_bundle::{Bundle, CHUNK_BYTES, MAX_UPLOAD_BYTES};

use agon_proto::reference;
use agon_proto::v1::rules_service_server::RulesService;
use agon_proto::v1::{self, ReplayResponse, SearchResponse, view};
use agon_runtime::status;

use tokio_stream::Stream;
use tonic::{Request, Response, Result, Status, Streaming};

use crate::game::protocol::{Ask, Count, Export};
use crate::game::replay::{search, steps, walk};
use crate::game::{HostedGame, State, drawing, openings};
use crate::gateway::{Gateway, Shared};

/// How long a count or an export may take. A call over the network has no longer.
const LONG_ANSWER_TIME: Duration = Duration::from_secs(55);

type Answer<T> = Result<Response<T>>;
type Pieces<T> = Pin<Box<dyn Stream<Item = Result<T>> + Send>>;

impl Shared {
    /// Refuses to run a game that could not be confined, unless this gateway's user chose that.
    fn check_may_run_games(&self) -> Result<()> {
        let cause = match (self.config.sandbox, self.check_sandbox()) {
            (true, Ok(())) => return Ok(()),
            (false, _) if self.config.trusts_games => return Ok(()),
            (false, _) => {
                "a server runs a game program only in the sandbox, and this one's is off".into()
            }
            (true, Err(lack)) => format!(
                "a game program cannot be confined here: {lack}. If you trust it, give --sandbox off"
            ),
        };
        Err(status::precondition("sandbox", cause))
    }

    /// `begins` is for a call that may begin a match, and so can afford a look at the disk.
    async fn game(&self, reference: &str, begins: bool) -> Result<Arc<HostedGame>> {
        if let Some(game) = self.games.known(reference, begins) {
            return Ok(game);
        }
        if reference::package(reference).is_some() {
            self.check_may_run_games()?;
        }
        self.games.load(reference, None).await
    }

    pub(super) async fn load_game(&self, mut pieces: Streaming<v1::LoadGameRequest>) -> Result<()> {
        self.check_may_run_games()?;
        let v1::LoadGameRequest { game, chunk: mut tar } =
            pieces.message().await?.unwrap_or_default();
        while let Some(piece) = pieces.message().await? {
            tar.extend(piece.chunk);
            if tar.len() > MAX_UPLOAD_BYTES {
                return Err(status::invalid(
                    "chunk",
                    format!("a game has at most {} MiB", MAX_UPLOAD_BYTES >> 20),
                ));
            }
        }
        let bundle = Bundle::from_tar(&tar, reference::split(&game).1);
        let bundle = bundle.map_err(|cause| status::invalid("chunk", cause))?;
        self.games.load(&game, Some(bundle)).await.map(drop)
    }
}

fn check_searchable(game: &HostedGame) -> Result<()> {
    match game.game.program.as_ref().is_some_and(|it| it.searchable) {
        true => Ok(()),
        false => Err(status::precondition(&game.game.name, "this game cannot be searched")),
    }
}

#[tonic::async_trait]
impl RulesService for Gateway {
    type SearchStream = Pieces<SearchResponse>;
    type ExportMatchStream = Pieces<v1::ExportMatchResponse>;

    /// A gateway knows its games only by reference, and so lists none.
    async fn list_games(&self, _: Request<v1::ListGamesRequest>) -> Answer<v1::ListGamesResponse> {
        Ok(Response::new(v1::ListGamesResponse::default()))
    }

    async fn get_game(&self, request: Request<v1::GetGameRequest>) -> Answer<v1::GetGameResponse> {
        let game = self.0.game(&request.get_ref().game, true).await?;
        Ok(Response::new(v1::GetGameResponse { game: Some(game.game.clone()) }))
    }

    async fn start(&self, request: Request<v1::StartRequest>) -> Answer<v1::StartResponse> {
        let may_keep =
            matches!(agon_runtime::identity(&request).role(), v1::Role::Worker | v1::Role::Admin);
        let request = request.into_inner();
        let game = self.0.game(&request.game, true).await?;
        let history = game.history(&request.options, request.seed, request.seats)?;
        let mut borrowed = game.borrow(&history).await?;
        // Always afresh, so that a game that does not repeat itself is seen not to.
        if let Err(error) = game.restart(&mut borrowed.playback, &history).await {
            return borrowed.finish(Err(error));
        }
        let (options, limits) = (history.options, borrowed.playback.limits);
        let step = match request.session && may_keep {
            true => self.0.games.sessions.begin(borrowed.playback),
            false => {
                let step = borrowed.playback.step(None);
                borrowed.finish(Ok(step))?
            }
        };
        Ok(Response::new(v1::StartResponse { step: Some(step), options, limits }))
    }

    async fn apply(&self, request: Request<v1::ApplyRequest>) -> Answer<v1::ApplyResponse> {
        let v1::ApplyRequest { game, state, r#move: text } = request.into_inner();
        let (game, state) = (self.0.game(&game, false).await?, State::read(&state)?);
        let sessions = &self.0.games.sessions;
        let (step, r#move) = match sessions.play(&game, &state, &text).await? {
            Some(played) => played,
            None => {
                Box::pin(async {
                    let history = sessions.history(state).await?;
                    let mut borrowed = game.borrow(&history).await?;
                    let playback = &mut borrowed.playback;
                    let played = async {
                        game.seek(playback, &history).await?;
                        playback.play(&text).await?;
                        Ok((
                            playback.step(None),
                            playback.history.moves.last().cloned().unwrap_or_default(),
                        ))
                    };
                    let played = played.await;
                    borrowed.finish(played)
                })
                .await?
            }
        };
        let is_hidden = game.game.hidden_state && r#move != agon_proto::FORFEIT;
        let public_move = if is_hidden { "?".into() } else { String::new() };
        Ok(Response::new(v1::ApplyResponse {
            step: Some(step),
            r#move,
            public_move,
            ..Default::default()
        }))
    }

    async fn replay(&self, request: Request<v1::ReplayRequest>) -> Answer<ReplayResponse> {
        let v1::ReplayRequest { game, opening, seats, each_step, frames } = request.into_inner();
        let game = self.0.game(&game, true).await?;
        let history = game.history_of(opening.unwrap_or_default(), seats)?;
        let first = frames.map_or(if each_step { 0 } else { u64::MAX }, |it| it.first.into());
        let mut borrowed = game.borrow(&history.cut(first)).await?;
        let playback = &mut borrowed.playback;
        let replayed = async {
            let mut earlier_steps = match each_step || frames.is_some() {
                true => steps(&game, playback, &history, frames).await?,
                false => {
                    walk(&game, playback, &history).await.map(|()| vec![playback.step(None)])?
                }
            };
            Ok(ReplayResponse {
                step: earlier_steps.pop(),
                opening: Some(playback.history.opening()),
                earlier_steps,
            })
        };
        let replayed = replayed.await;
        borrowed.finish(replayed).map(Response::new)
    }

    async fn render(&self, request: Request<v1::RenderRequest>) -> Answer<v1::RenderResponse> {
        let v1::RenderRequest { game, state, seat, color } = request.into_inner();
        let (game, state) = (self.0.game(&game, false).await?, State::read(&state)?);
        let (sessions, shown) = (&self.0.games.sessions, state.shown);
        let view = match sessions.render(&state, seat).await? {
            Some(view) => view,
            None => {
                let history = sessions.history(state).await?.cut(shown);
                let mut borrowed = game.borrow(&history).await?;
                let playback = &mut borrowed.playback;
                let view = async {
                    game.seek(playback, &history).await?;
                    if playback.is_mid_turn() {
                        return Err(status::invalid(
                            "state",
                            "pass the state of a step as it was given",
                        ));
                    }
                    playback.render(seat).await
                };
                let view = view.await;
                borrowed.finish(view)?
            }
        };
        let Some(view::Game::Program(seen)) = &view.game else {
            return Err(Status::internal("no view"));
        };
        let text = drawing::draw(&game.game, &seen.json, color);
        Ok(Response::new(v1::RenderResponse { text, view: Some(view) }))
    }

    async fn draw_openings(
        &self,
        request: Request<v1::DrawOpeningsRequest>,
    ) -> Answer<v1::DrawOpeningsResponse> {
        let game = self.0.game(&request.get_ref().game, true).await?;
        Ok(Response::new(v1::DrawOpeningsResponse {
            openings: openings::draw(&game, request.get_ref()).await?,
        }))
    }

    async fn parse_openings(
        &self,
        request: Request<v1::ParseOpeningsRequest>,
    ) -> Answer<v1::ParseOpeningsResponse> {
        let game = self.0.game(&request.get_ref().game, true).await?;
        Ok(Response::new(v1::ParseOpeningsResponse {
            openings: openings::parse(&game, request.get_ref()).await?,
        }))
    }

    async fn end_session(
        &self,
        request: Request<v1::EndSessionRequest>,
    ) -> Answer<v1::EndSessionResponse> {
        let v1::EndSessionRequest { game, state } = request.into_inner();
        self.0
            .games
            .sessions
            .end(self.0.games.known(&game, false).as_deref(), &State::read(&state)?)
            .await;
        Ok(Response::new(v1::EndSessionResponse {}))
    }

    async fn search(&self, request: Request<v1::SearchRequest>) -> Answer<Self::SearchStream> {
        let mut request = request.into_inner();
        let game = self.0.game(&request.game, false).await?;
        check_searchable(&game)?;
        let history = game.history_of(request.opening.take().unwrap_or_default(), request.seats)?;
        let found = async move {
            let mut borrowed = game.borrow_searcher(&history).await?;
            let found = search(&game, &mut borrowed.playback, &history, &request).await;
            borrowed.finish(found)
        };
        Ok(Response::new(Box::pin(futures_util::stream::once(found))))
    }

    async fn count_moves(
        &self,
        request: Request<v1::CountMovesRequest>,
    ) -> Answer<v1::CountMovesResponse> {
        let v1::CountMovesRequest { game, options, depth } = request.into_inner();
        let game = self.0.game(&game, true).await?;
        let history = game.history(&options, 0, 0)?;
        if !game.is_counted_in_python() {
            return Err(Status::unimplemented("this game's moves are counted one by one"));
        }
        let mut borrowed = game.borrow_searcher(&history).await?;
        let playback = &mut borrowed.playback;
        let count = async {
            game.seek(playback, &history).await?;
            let count: Count =
                playback.process.ask(&Ask::Count { depth }, LONG_ANSWER_TIME).await?;
            count.sequences.map_err(|cause| status::invalid("depth", cause))
        };
        let count = count.await;
        Ok(Response::new(v1::CountMovesResponse { sequences: borrowed.finish(count)? }))
    }

    async fn export_match(
        &self,
        request: Request<v1::ExportMatchRequest>,
    ) -> Answer<Self::ExportMatchStream> {
        let name = |kind: v1::FaultKind| (kind != v1::FaultKind::Unspecified).then(|| kind.name());
        let faults: Vec<_> = request.get_ref().faults().map(name).collect();
        let v1::ExportMatchRequest { game, opening, players, format, .. } = request.into_inner();
        let game = self.0.game(&game, true).await?;
        if !game.game.exports(&format) {
            return Err(status::precondition(
                &format,
                format!("{} has no such format of its own", game.game.name),
            ));
        }
        let history = game.history_of(opening.unwrap_or_default(), players.len() as u32)?;
        let mut borrowed = game.borrow(&history).await?;
        let playback = &mut borrowed.playback;
        let export = async {
            game.seek(playback, &history).await?;
            playback
                .process
                .ask(
                    &Ask::Export { format: &format, players: &players, faults: &faults },
                    LONG_ANSWER_TIME,
                )
                .await
        };
        let export = export.await;
        let Export { text } = borrowed.finish(export)?;
        let piece = |chunk: &[u8]| Ok(v1::ExportMatchResponse { chunk: chunk.into() });
        let pieces: Vec<_> = text.as_bytes().chunks(CHUNK_BYTES).map(piece).collect();
        Ok(Response::new(Box::pin(tokio_stream::iter(pieces))))
    }
}
