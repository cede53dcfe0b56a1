//! [`Solver`] and the gRPC handlers of `SolverService`. Those of `PlayerService` are in `player`.

mod bot;
mod fingerprints;
pub(crate) mod memory;
mod player;
mod search_pool;

use std::sync::Arc;
use std::time::Duration;

use agon_proto::reference;
use agon_proto::time::{from_proto, to_proto};
use agon_proto::v1::solver_service_server::SolverService;
use agon_proto::v1::{AnalyzeRequest, AnalyzeResponse, Record, SolveRequest, SolveResponse};
use agon_runtime::{Channel, status};
use prost::Message;
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, mpsc};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Result};
use tracing::Instrument;

use self::memory::{Memory, MemoryPool};
use self::search_pool::SearchPool;
use crate::budget::{Budget, CORES};
use crate::engine::{Detail, Engine, Progress};
use crate::program::Programs;
use crate::{analysis, games};

/// The longest search for a caller on the network. One in this process may take any time.
const MAX_REMOTE_TIME: Duration = Duration::from_secs(600);
/// How many answers are buffered for a slow reader. Later ones are dropped, except the final one.
const BACKLOG: usize = 64;
/// The most requests to solve or analyse that a solver with a cap holds, searched or waiting.
const MAX_REQUESTS: usize = 128;

/// The Solver service, and the Player service of the built-in bots. Clones share their limits.
///
/// The default is for a program's own use, and turns nothing away. A server needs [`Self::capped`].
#[derive(Clone, Debug)]
pub struct Solver {
    /// Bots have a pool of their own, so that long solves cannot make them late.
    moves: SearchPool,
    solves: SearchPool,
    memory: Memory,
    requests: Arc<Semaphore>,
    programs: Option<Arc<Programs>>,
}

impl Default for Solver {
    fn default() -> Self {
        Self::new(Memory::default(), Semaphore::MAX_PERMITS)
    }
}

impl Solver {
    /// A solver that keeps within `bytes` of memory, or [`LEAST_MEMORY`](crate::LEAST_MEMORY) if
    /// that is more, and answers `RESOURCE_EXHAUSTED` to what it has no room for.
    pub fn capped(bytes: u64) -> Self {
        Self::new(Memory::capped(bytes), MAX_REQUESTS)
    }

    fn new(memory: Memory, requests: usize) -> Self {
        let cores = *CORES;
        Self {
            // A bot reserves its memory when its match starts, and not for each search.
            moves: SearchPool::new((8 * cores).clamp(64, 256), MemoryPool::default()),
            solves: SearchPool::new(cores.clamp(4, 64), memory.searches.clone()),
            memory,
            requests: Arc::new(Semaphore::new(requests)),
            programs: None,
        }
    }

    /// Lets it play, solve and grade the game programs of `rules`.
    #[must_use]
    pub fn with_programs(self, rules: Channel) -> Self {
        Self { programs: Some(Arc::new(Programs { rules })), ..self }
    }

    fn engine(&self, game: &str) -> Result<&dyn Engine> {
        match self.programs.as_deref().filter(|_| reference::is_program(game)) {
            Some(programs) => Ok(programs),
            None => games::find(game),
        }
    }

    /// Refuses a game that no engine can search.
    async fn check_game(&self, game: &str) -> Result<()> {
        match self.programs.as_deref().filter(|_| reference::is_program(game)) {
            Some(programs) => programs.check(game).await,
            None => games::find(game).map(drop),
        }
    }

    /// Answers a `Solve` request on this thread, which must be one of a runtime's blocking ones. It
    /// spares a caller in this process the call, which takes many times as long as an easy search.
    /// No cap on memory or requests applies.
    pub fn solve_here(
        &self,
        request: &SolveRequest,
        detail: Detail,
        progress: Progress,
    ) -> Result<SolveResponse> {
        Handle::current().block_on(self.check_game(&request.game))?;
        self.answer(request, detail, &budget_of(request, None), progress)
    }

    fn answer(
        &self,
        request: &SolveRequest,
        detail: Detail,
        budget: &Budget,
        progress: Progress,
    ) -> Result<SolveResponse> {
        let stamp = |answer, done| SolveResponse {
            elapsed: Some(to_proto(budget.started.elapsed())),
            done,
            ..answer
        };
        let (engine, progress) =
            (self.engine(&request.game)?, &mut |answer| progress(stamp(answer, false)));
        let answer = match detail {
            Detail::Scores => engine.score(request, budget, progress),
            Detail::Lines => engine.solve(request, budget, progress),
        };
        answer.map(|answer| stamp(answer, true))
    }

    /// How many searches hold threads now.
    pub fn searches(&self) -> usize {
        self.moves.taken() + self.solves.taken()
    }

    /// Streams the intermediate answers of `search`, and then its final one. It stops when the
    /// caller disconnects or its deadline passes.
    fn stream<R: Message + 'static, T: Send + 'static>(
        &self,
        request: Request<R>,
        recorded_moves: usize,
        budget: Budget,
        search: impl FnOnce(&R, &Budget, &dyn Fn(T)) -> Result<T> + Send + 'static,
    ) -> Result<Response<ReceiverStream<Result<T>>>> {
        let ticket = self.requests.clone().try_acquire_owned().map_err(|_| {
            let cause = format!("this solver has {MAX_REQUESTS} requests already: try again soon");
            status::exhausted(cause, Some(memory::RETRY))
        })?;
        let (expiry, request) = (search_pool::expiry(&request), request.into_inner());
        let bytes = memory::for_request(request.encoded_len(), recorded_moves);
        let held = (ticket, self.memory.requests.reserve(bytes, "this request")?);

        let (sender, receiver) = mpsc::channel(BACKLOG);
        let (early, pool) = (sender.clone(), self.solves.clone());
        let search = move |budget: &Budget| {
            let _held = held;
            search(&request, budget, &|news| drop(early.try_send(Ok(news))))
        };
        let answer = async move {
            let last = tokio::select! {
                last = pool.search(budget, search) => last,
                late = expiry => Err(late),
                () = sender.closed() => return tracing::debug!("the caller left"),
            };
            drop(sender.send(last).await);
        };
        tokio::spawn(answer.in_current_span());
        Ok(Response::new(ReceiverStream::new(receiver)))
    }
}

#[tonic::async_trait]
impl SolverService for Solver {
    type SolveStream = ReceiverStream<Result<SolveResponse>>;
    type AnalyzeStream = ReceiverStream<Result<AnalyzeResponse>>;

    async fn analyze(
        &self,
        request: Request<AnalyzeRequest>,
    ) -> Result<Response<Self::AnalyzeStream>> {
        let time = (!agon_runtime::is_in_process(&request)).then_some(MAX_REMOTE_TIME);
        let none = Record::default();
        let record = request.get_ref().record.as_ref().unwrap_or(&none);
        let (solver, game, moves) = (self.clone(), record.game_reference(), record.moves.len());
        self.check_game(&game).await?;
        analysis::check_size(record)?;
        self.stream(request, moves, Budget::new(time, None), move |request, budget, tell| {
            let (record, nodes) = (request.record.as_ref().unwrap_or(&none), request.nodes);
            let mut progress = |graded| tell(AnalyzeResponse { graded, analysis: None });
            let engine = solver.engine(&game)?;
            let nodes = if nodes == 0 { engine.nodes_to_grade() } else { nodes };
            let analysis = analysis::analyze(record, nodes, budget, &mut progress, |task| {
                engine.review(task)
            })?;
            Ok(AnalyzeResponse { graded: record.moves.len() as u32, analysis: Some(analysis) })
        })
    }

    async fn solve(&self, request: Request<SolveRequest>) -> Result<Response<Self::SolveStream>> {
        let most = (!agon_runtime::is_in_process(&request)).then_some(MAX_REMOTE_TIME);
        self.check_game(&request.get_ref().game).await?;
        let (solver, budget) = (self.clone(), budget_of(request.get_ref(), most));
        self.stream(request, 0, budget, move |request, budget, tell| {
            solver.answer(request, Detail::Lines, budget, &mut |answer| tell(answer))
        })
    }
}

/// What a request asks for, within the `most` time that its caller may have.
fn budget_of(request: &SolveRequest, most: Option<Duration>) -> Budget {
    let time = request.time.map(from_proto).into_iter().chain(most).min();
    Budget::new(time, (request.nodes > 0).then_some(request.nodes)).on_threads(request.threads)
}
