//! Watches one run: times its turns, pauses it between them, and holds it to its limits.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::process::{Pid, Signal};
use rustix::thread::CpuSet;

use super::cores::{self, CoreShare};
use super::launcher::Launcher;
use super::tree::Tree;
use crate::clock::{self, Interval, SchedulerStats, Surroundings, Timer, Usage};
use crate::wire::{self, Launched, Order, Report};
use crate::{Ending, Run, Spec, Turn};

/// How often a running tree is measured.
const SAMPLE_EVERY: Duration = Duration::from_millis(20);
/// So little time is charged as it stands, since looking into it would cost too large a part of it.
const BRIEF: Duration = Duration::from_millis(3);

/// What ends a wait for the launcher.
pub enum Event {
    Launcher(Launched),
    Stopped(Ending),
}

pub struct Watch<'a> {
    agon: &'a UnixStream,
    spec: &'a Spec,
    tree: &'a mut Tree,
    cores: &'a mut CoreShare,
    stats: &'a SchedulerStats,
    launcher: &'a mut Launcher,
    streams: Vec<OwnedFd>,
    usage: Usage,
    last_reading: Instant,
    /// The clock, while a turn is being timed.
    timer: Option<Timer>,
    is_paused: bool,
}

impl<'a> Watch<'a> {
    pub fn new(
        agon: &'a UnixStream,
        spec: &'a Spec,
        tree: &'a mut Tree,
        cores: &'a mut CoreShare,
        stats: &'a SchedulerStats,
        launcher: &'a mut Launcher,
        streams: Vec<OwnedFd>,
    ) -> Self {
        let usage = Usage::new(launcher.id, &launcher.stats, launcher.tracer.is_some());
        Self {
            agon,
            spec,
            tree,
            cores,
            stats,
            launcher,
            streams,
            usage,
            last_reading: Instant::now(),
            timer: None,
            is_paused: false,
        }
    }

    /// Starts the program, if there are streams for one. Gives what ended the wait, and the time charged.
    pub fn until_end(mut self, run: &Run) -> io::Result<(Event, Duration)> {
        self.tree.begin_run(self.spec);
        self.pin(self.cores.at_turn());
        if !run.has_turns {
            self.timer = Some(Timer::start(run.time_limit, Duration::ZERO, self.surroundings()));
        }
        if !self.streams.is_empty() {
            self.launcher.start(run, &self.streams)?;
        }
        let mut event = self.wait(run.has_turns)?;
        if matches!(event, Event::Launcher(Launched::Waited { left_processes: false, .. })) {
            self.tree.note_empty();
        }
        let elapsed = self.stop_timer().unwrap_or_default();
        if run.time_limit.is_some_and(|limit| elapsed > limit)
            && matches!(event, Event::Launcher(_))
        {
            event = Event::Stopped(Ending::Time);
        }
        self.resume();
        Ok((event, elapsed.min(run.time_limit.unwrap_or(Duration::MAX))))
    }

    fn wait(&mut self, has_turns: bool) -> io::Result<Event> {
        let mut next_sample = Instant::now() + SAMPLE_EVERY;
        loop {
            // A tree that its tracer holds can change nothing.
            let is_held = self.is_paused && self.is_traced();
            let deadline = self.timer.as_ref().and_then(Timer::deadline);
            let wake = deadline.map_or(next_sample, |deadline| deadline.min(next_sample));
            // While a launcher starts, Agon's orders are for the run that follows, so they stay unread.
            let takes_orders = !self.streams.is_empty();
            let ready =
                Ready::wait(self.agon, takes_orders, self.launcher, (!is_held).then_some(wake))?;
            let now = Instant::now();
            if let Some(timer) = &mut self.timer {
                timer.note_wake(wake, now);
                timer.needed_keeper |= ready.any();
            }
            if ready.launcher {
                // A program can kill its launcher, and that must cost the program, not Agon.
                let killed = Event::Stopped(Ending::Signalled(libc::SIGKILL));
                let word = wire::receive(&self.launcher.socket);
                return Ok(word.map_or(killed, |(word, _)| Event::Launcher(word)));
            }
            if ready.tracer && !self.serve_tracer(now) {
                return Ok(Event::Stopped(Ending::Processes));
            }
            if ready.agon {
                match wire::receive(self.agon) {
                    Ok((Order::BeginTurn(turn), _)) => self.begin_turn(turn),
                    Ok((Order::EndTurn { pause }, _)) => self.end_turn(pause)?,
                    _ => return Ok(Event::Stopped(Ending::Killed)),
                }
            }
            if now < wake {
                continue;
            }
            let used = clock::own_processor_time();
            if let Some(ending) = self.check_time() {
                if !has_turns || ending == Ending::Starved {
                    return Ok(Event::Stopped(ending));
                }
                // Its answer may be waiting for Agon to read it, so the program is only paused.
                self.end_turn(true)?;
            }
            if now >= next_sample {
                let is_traced = self.is_traced();
                if let Some(limit) = self.tree.passed_limit(self.spec, self.launcher.id, is_traced)
                {
                    return Ok(Event::Stopped(limit));
                }
                if self.is_paused && !is_traced {
                    self.pause();
                }
                // The sample's cost is counted in processor time, so that a freeze in it shows as lateness.
                next_sample = now + SAMPLE_EVERY + clock::own_processor_time().saturating_sub(used);
            }
        }
    }

    fn serve_tracer(&mut self, now: Instant) -> bool {
        let with_waits = self.timer.as_ref().is_some_and(|timer| now > timer.began + BRIEF);
        let launcher = self.launcher.id;
        let may_fork = || self.tree.may_fork(self.spec, launcher);
        let exited = |id| self.usage.note_exit(id, with_waits);
        self.launcher.tracer.as_mut().is_none_or(|tracer| tracer.serve(may_fork, exited))
    }

    fn begin_turn(&mut self, turn: Turn) {
        // The keeper did not see the turn begin, so it holds only work against the program.
        let (processor, length) = (self.read().processor, turn.age);
        let unseen = length.min(processor.max(BRIEF));
        let mut timer = Timer::start(turn.time_limit, turn.start_up, self.surroundings());
        timer.charge.add(&Interval { length: unseen, ..Interval::default() });
        self.timer = Some(timer);
        self.pin(self.cores.at_turn());
        self.resume();
    }

    fn end_turn(&mut self, pause: bool) -> io::Result<()> {
        if pause {
            self.pause();
        }
        self.stop_timer()
            .map_or(Ok(()), |charged| wire::send(self.agon, &Report::TurnOver(charged)))
    }

    /// The time charged for the turn, if one was being timed.
    fn stop_timer(&mut self) -> Option<Duration> {
        let timer = self.timer.as_mut()?;
        let length = timer.began.elapsed();
        if length < BRIEF {
            timer.charge.add(&Interval { length, ..Interval::default() });
        } else {
            self.read();
        }
        self.timer.take().map(|timer| timer.charge.elapsed())
    }

    /// Takes a reading, and says why the turn must end, if it must.
    fn check_time(&mut self) -> Option<Ending> {
        if self.is_paused {
            return None;
        }
        self.read();
        let charge = &self.timer.as_ref()?.charge;
        if charge.left() == Some(Duration::ZERO) {
            return Some(Ending::Time);
        }
        if !charge.is_overstretched() {
            return None;
        }
        self.pause();
        Some(if clock::is_machine_overloaded() { Ending::Starved } else { Ending::Time })
    }

    /// Measures the interval since the last reading, charges it to the turn, and moves the tree to
    /// other cores if it must.
    fn read(&mut self) -> Interval {
        let (processes, now) = (self.processes(), Instant::now());
        let since = std::mem::replace(&mut self.last_reading, now);
        let since = self.timer.as_ref().map_or(since, |timer| timer.last_reading);
        let interval = self.usage.interval(&processes, now - since);
        let around = Surroundings { keeper: self.stats, streams: &self.streams };
        if let Some(timer) = &mut self.timer {
            // The keeper may have lost its core since it woke, and been called meanwhile.
            let called = Ready::wait(self.agon, !self.streams.is_empty(), self.launcher, Some(now));
            timer.needed_keeper |= called.is_ok_and(|ready| ready.any());
            timer.add(interval, SAMPLE_EVERY, around);
        }
        let cores = self.cores.after(&interval);
        self.pin(cores);
        interval
    }

    fn pause(&mut self) {
        match &mut self.launcher.tracer {
            Some(_) if self.is_paused => {}
            Some(tracer) => tracer.pause(),
            None => self.tree.signal(Signal::STOP),
        }
        self.is_paused = true;
    }

    fn resume(&mut self) {
        match &mut self.launcher.tracer {
            _ if !self.is_paused => {}
            Some(tracer) => tracer.resume(),
            None => self.tree.signal(Signal::CONT),
        }
        self.is_paused = false;
    }

    fn pin(&mut self, cores: Option<CpuSet>) {
        if let Some(cores) = cores {
            let processes = [self.launcher.id].into_iter().chain(self.processes());
            cores::pin(processes.flat_map(clock::threads_of), &cores);
        }
    }

    fn processes(&mut self) -> Vec<Pid> {
        self.tree.program_ids(self.launcher.id, self.is_traced())
    }

    fn is_traced(&self) -> bool {
        self.launcher.tracer.is_some()
    }

    fn surroundings(&self) -> Surroundings<'_> {
        Surroundings { keeper: self.stats, streams: &self.streams }
    }
}

/// Which of the keeper's descriptors can be read.
pub struct Ready {
    pub agon: bool,
    pub launcher: bool,
    pub tracer: bool,
}

impl Ready {
    fn any(&self) -> bool {
        self.agon || self.launcher || self.tracer
    }

    /// Without `takes_orders`, Agon counts as ready only once it has closed its socket.
    pub fn wait(
        agon: &UnixStream,
        takes_orders: bool,
        launcher: &Launcher,
        until: Option<Instant>,
    ) -> io::Result<Self> {
        let tracer = launcher.tracer.as_ref().map_or(agon.as_fd(), AsFd::as_fd);
        let mut sources = [agon.as_fd(), launcher.socket.as_fd(), tracer]
            .map(|it| PollFd::from_borrowed_fd(it, PollFlags::IN));
        if !takes_orders {
            sources[0] = PollFd::new(agon, PollFlags::empty());
        }
        let count = 2 + usize::from(launcher.tracer.is_some());
        let wait =
            until.map(|until| Timespec::try_from(until.saturating_duration_since(Instant::now())));
        match rustix::event::poll(
            &mut sources[..count],
            wait.transpose().map_err(io::Error::other)?.as_ref(),
        ) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let [agon, launcher, tracer] = sources.map(|source| !source.revents().is_empty());
        Ok(Self { agon, launcher, tracer })
    }
}
