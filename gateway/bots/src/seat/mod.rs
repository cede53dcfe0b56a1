//! One program in one seat of one match: starts it, gives it each turn, and waits for its answer.

mod alarm;
mod lines;
mod parameters;
mod verdict;

use std::io;
use std::time::Duration;

use agon_proto::seed;
use agon_proto::time::{from_proto, to_proto};
use agon_proto::v1::{Fault, FaultKind, PlayResponse, Start, Turn};
use agon_runtime::status;
use agon_sandbox::{Ending, Keeper, Run};
use tonic::Status;

use self::lines::Lines;

use self::verdict::{Evidence, Stop};

use crate::gateway::{Bot, Shared};
use crate::launch::{Log, Pipes, Program, Purpose, cgroup};
use crate::talk::{EngineOptions, Protocol, Talk, Unaskable};

const DEFAULT_MEMORY: u64 = 1 << 30;
/// How long an engine has for each part of its greeting.
const GREETING_TIME: Duration = Duration::from_secs(10);

pub struct Seat<'a> {
    gateway: &'a Shared,
    bot: &'a Bot,
    start: Start,
    purpose: Purpose,
    keeper: Option<Keeper>,
    /// The program's own, with the match's parameters.
    engine_options: EngineOptions,
    talk: Option<Box<dyn Talk>>,
    /// A program that stays up, while it runs.
    running: Option<Lines>,
    starts: u64,
    answered_before: bool,
    warned: Vec<&'static str>,
    /// The cgroup's count of out-of-memory kills when the match began.
    oom_kills_before: Option<u64>,
}

impl<'a> Seat<'a> {
    pub fn new(gateway: &'a Shared, bot: &'a Bot, start: Start) -> Self {
        Self {
            gateway,
            bot,
            start,
            purpose: Purpose::default(),
            keeper: None,
            engine_options: EngineOptions::default(),
            talk: None,
            running: None,
            starts: 0,
            answered_before: false,
            warned: Vec::new(),
            oom_kills_before: oom_kills(gateway),
        }
    }

    /// Gets a keeper ahead of the first turn, and starts a `lines:` program that may ponder.
    pub async fn prepare(&mut self) -> Result<(), Status> {
        let Ok(program) = self.program().await? else { return Ok(()) };
        let memory = self.start.limits.map(|limits| limits.memory_bytes).filter(|bytes| *bytes > 0);
        self.purpose = self.gateway.purpose(self.bot, program, memory.unwrap_or(DEFAULT_MEMORY));
        self.purpose.cores = Some(self.gateway.cores_for_a_seat(self.start.seats)?);
        let with_parameters;
        let program = if self.start.parameters.is_empty() {
            program
        } else {
            with_parameters = parameters::apply(program, &self.start.parameters)
                .map_err(|cause| status::invalid("start.parameters", cause))?;
            // A keeper starts only the command that it was made for.
            let command = format!("{:?}", with_parameters.command);
            self.purpose.definition = seed::derive(self.purpose.definition, &command, 0);
            &with_parameters
        };
        self.engine_options.clone_from(&program.engine_options);
        let prepare = async {
            self.keeper = Some(self.gateway.keeper(program, self.purpose).await?);
            if program.protocol != Protocol::OneShot && self.gateway.config.ponder {
                self.running = Some(self.start_lines().await?);
            }
            Ok(())
        };
        prepare.await.map_err(|error| self.our_fault(&error))
    }

    pub async fn answer(&mut self, mut turn: Turn) -> Result<PlayResponse, Status> {
        let program = match self.program().await? {
            Ok(program) => program,
            Err(cause) => return Ok(Fault::new(FaultKind::NoStart, cause).into()),
        };
        let mut talk = self
            .talk
            .take()
            .unwrap_or_else(|| program.protocol.begin(&self.start, &self.engine_options));
        let answer = self.converse(program, &mut *talk, &mut turn).await;
        self.talk = Some(talk);
        answer
    }

    /// Greets the program if that is still to be done, and asks it for its move.
    async fn converse(
        &mut self,
        program: &Program,
        talk: &mut dyn Talk,
        turn: &mut Turn,
    ) -> Result<PlayResponse, Status> {
        while let Some(greeting) = talk.greeting() {
            let answer = self.ask(program, talk, turn, greeting, Some(GREETING_TIME)).await;
            let answer = answer.map_err(|error| self.our_fault(&error))?;
            if answer.fault.is_some() {
                return Ok(PlayResponse { elapsed: Some(Default::default()), ..answer });
            }
        }
        let request = match talk.request(turn) {
            Ok(request) => request,
            Err(Unaskable::Invalid(cause)) => return Err(status::invalid("turn", cause)),
            Err(Unaskable::Unsuited(cause)) => {
                return Ok(Fault::new(FaultKind::NoStart, cause).into());
            }
        };
        let answer = self.ask(program, talk, turn, request, turn.time_left.map(from_proto)).await;
        answer.map_err(|error| self.our_fault(&error))
    }

    /// What is run, or why nothing can be.
    async fn program(&self) -> Result<Result<&'a Program, String>, Status> {
        self.gateway.program(self.bot).await.map_err(|error| self.our_fault(&error))
    }

    /// Keeps the program from running until its next turn. It may be cancelled, and returns only an error.
    pub async fn wait_for_turn(&mut self) -> Status {
        let Some((lines, keeper)) = self.running.as_mut().zip(self.keeper.as_mut()) else {
            return std::future::pending().await;
        };
        let Err(error) = lines.wait_for_turn(keeper).await;
        self.our_fault(&error)
    }

    /// Lets a `lines:` program see the end of its input, and waits until it is gone.
    pub async fn finish(&mut self) {
        if let Some((lines, keeper)) = self.running.take().zip(self.keeper.as_mut())
            && lines
                .finish(keeper, self.talk.as_ref().map_or("", |talk| talk.farewell()))
                .await
                .is_err()
            && let Some(keeper) = self.keeper.take()
        {
            keeper.close().await;
        }
    }

    /// Frees the keeper for another game, once the program is finished.
    pub async fn leave(self) {
        if let Some(keeper) = self.keeper {
            self.gateway.pool.put(self.purpose, keeper).await;
        }
    }

    /// Kills the program at once, whatever it is doing.
    pub async fn abandon(self) {
        if let Some(keeper) = self.keeper {
            keeper.close().await;
        }
    }

    async fn ask(
        &mut self,
        program: &Program,
        talk: &mut dyn Talk,
        turn: &Turn,
        request: String,
        limit: Option<Duration>,
    ) -> io::Result<PlayResponse> {
        let (mut once, mut lines) = (None, None);
        let (pipes, (stop, elapsed)) = match program.protocol {
            Protocol::OneShot => {
                let (pipes, answered) = self.ask_once(&request, limit).await?;
                (once.insert(pipes), answered)
            }
            _ => {
                let lines = lines.insert(match self.running.take() {
                    Some(lines) => lines,
                    None => self.start_lines().await?,
                });
                let answered =
                    lines.ask(self.keeper()?, &request, limit, (&mut *talk, turn)).await?;
                (&mut lines.pipes, answered)
            }
        };
        if matches!(&stop, Stop::Ended(ended) if ended.how == Ending::Starved) {
            return Err(io::Error::other("the machine is too busy to give it its time"));
        }
        let log = pipes.log.take();
        let mut evidence = Evidence {
            program,
            talk,
            turn,
            output: &pipes.output,
            log: &log,
            elapsed,
            memory_bytes: self.purpose.memory_bytes,
            request_unread: pipes.has_unsent(),
            answered_before: self.answered_before,
            confined: self.gateway.config.sandbox,
        };
        let still_runs = matches!(stop, Stop::Answered(_));
        // A shell gives 137 when its child dies of SIGKILL. Agon's own kills have other endings.
        let was_killed = matches!(&stop, Stop::Ended(ended) if matches!(ended.how, Ending::Signalled(9) | Ending::Exited(137)));
        let mut warnings = Vec::new();
        let verdict = evidence.judge(stop, &mut warnings);
        warnings.retain(|warning| !self.warned.contains(warning));
        self.warned.extend(&warnings);
        self.answered_before = true;
        let output = match program.protocol {
            Protocol::OneShot => &pipes.output,
            // The end of an answer's line may come with it, or only after the next request.
            _ => pipes.output.trim_ascii(),
        };
        let mut response = PlayResponse {
            log,
            elapsed: Some(to_proto(elapsed)),
            request,
            output: Log::of(output),
            warnings: warnings.into_iter().map(Into::into).collect(),
            ..PlayResponse::default()
        };
        match verdict {
            Ok((r#move, values)) => {
                (response.r#move, response.values) = (r#move, values);
                // The referee would too, but all of them may not fit in a message to it.
                response.warnings.extend(agon_proto::values::trim(&mut response.values));
            }
            Err(fault) => {
                if was_killed
                    && self.oom_kills_before.is_some_and(|it| oom_kills(self.gateway) > Some(it))
                {
                    return Err(io::Error::other(
                        "the kernel killed it, since the container or the machine is out of memory",
                    ));
                }
                self.check_own_files()?;
                tracing::debug!(
                    bot = self.bot.name,
                    reason = fault.kind().name(),
                    cause = fault.message,
                    "fault"
                );
                response.fault = Some(fault);
            }
        }
        self.running = lines.filter(|_| still_runs);
        Ok(response)
    }

    /// Fails if files that Agon keeps for the program are gone, which may be why it has failed.
    fn check_own_files(&self) -> io::Result<()> {
        if let Some(copy) = self.bot.prepared().and_then(|it| it.damaged_copy()) {
            let copy = copy.display();
            return Err(io::Error::other(format!(
                "files have been removed from its copy in {copy}"
            )));
        }
        let config = &self.gateway.config;
        // A program that is not confined may have removed its scratch folder itself.
        let has_scratch = match &self.keeper {
            Some(keeper) if config.sandbox => keeper.has_scratch(),
            _ => config.temp.is_dir(),
        };
        has_scratch
            .then_some(())
            .ok_or_else(|| io::Error::other("its scratch folder has been removed"))
    }

    /// Runs a one-shot program to its end. Its keeper holds the clock.
    async fn ask_once(
        &mut self,
        request: &str,
        limit: Option<Duration>,
    ) -> io::Result<(Pipes, (Stop, Duration))> {
        let (mut pipes, streams) = Pipes::new()?;
        pipes.send(request.as_bytes(), true);
        let run = Run { variables: self.variables(limit), time_limit: limit, has_turns: false };
        let keeper = self.keeper()?;
        keeper.start(run, streams).await?;
        let ended = pipes.until_exit(keeper).await?;
        let elapsed = ended.elapsed;
        let stop = if pipes.is_flooded() { Stop::Flooded } else { Stop::Ended(ended) };
        Ok((pipes, (stop, elapsed)))
    }

    async fn start_lines(&mut self) -> io::Result<Lines> {
        let limits = self.start.limits.unwrap_or_default();
        let times = [limits.move_time, limits.clock.and_then(|clock| clock.base)];
        let variables = self.variables(times.into_iter().flatten().map(from_proto).min());
        let may_ponder = self.gateway.config.ponder;
        Lines::start(self.keeper()?, variables, may_ponder).await
    }

    /// The variables for the next start of the program.
    fn variables(&mut self, move_time: Option<Duration>) -> Vec<(String, String)> {
        // 31 bits fit every language's plain integer and every library's seed.
        let seed = seed::derive(self.start.seed, "program", self.starts) >> 33;
        self.starts += 1;
        let mut variables = vec![("AGON_SEED".into(), seed.to_string())];
        variables.extend(
            move_time.map(|time| ("AGON_MOVE_TIME_MS".into(), time.as_millis().to_string())),
        );
        variables
    }

    fn keeper(&mut self) -> io::Result<&mut Keeper> {
        self.keeper.as_mut().ok_or_else(|| io::Error::other("the seat has no keeper"))
    }

    fn our_fault(&self, error: &io::Error) -> Status {
        tracing::warn!(bot = self.bot.name, %error, "cannot run a bot");
        Status::unavailable(format!("the gateway cannot run {}: {error}", self.bot.name))
    }
}

fn oom_kills(gateway: &Shared) -> Option<u64> {
    cgroup::oom_kills(gateway.config.oom_counter.as_deref()?)
}
