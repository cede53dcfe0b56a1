//! The keeper process: it takes Agon's orders, watches the limits, and leaves nothing behind.

#[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), path = "no_calls.rs")]
mod calls;
mod cores;
mod launcher;
mod run;
mod signals;
mod spawn;
mod tracer;
mod tree;
mod warm;

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use self::cores::CoreShare;
use self::launcher::Launcher;
use self::run::{Event, Ready, Watch};
use self::tree::Tree;
use crate::clock::SchedulerStats;
use crate::private_copy::PrivateCopy;
use crate::wire::{self, Launched, Order, Report};
use crate::{Ended, Ending, Run, Spec, Warm, scratch};

/// What `ps` shows. Without "agon" in it, killing Agon by name spares those who clean up after it.
pub const NAME: &str = "bot-keeper";
/// The environment variable that asks an executable to be a keeper.
pub const MARK: &str = "AGON_KEEPER";

/// How long a Python interpreter may take to get ready, before runs are started afresh instead.
const WARM_UP: Duration = Duration::from_secs(20);
/// A larger private copy is not kept between games, since many keepers may wait.
const KEPT_COPY_BYTES: u64 = 8 << 20;

/// If this process was started as a keeper, serves as one and never returns. Call it first in
/// `main`, before any thread is started.
pub fn become_keeper_if_asked() {
    if std::env::var_os(MARK).is_none() {
        return;
    }
    // SAFETY: a keeper's stdin is its socket to Agon, and nothing else in the process uses it.
    let agon = unsafe { UnixStream::from_raw_fd(0) };
    let served = serve(&agon);
    if let Err(error) = &served {
        let _ = wire::send(&agon, &Report::Failed(error.to_string()));
    }
    std::process::exit(served.is_err().into());
}

fn serve(agon: &UnixStream) -> io::Result<()> {
    detach();
    let (Order::Keep(spec), _) = wire::receive(agon)? else {
        return Err(io::Error::other("the keeper was not told what to keep"));
    };
    let tree = Tree::new()?;
    scratch::create(&spec.scratch)?;
    let (cores, stats) =
        (CoreShare::new(spec.cores), SchedulerStats::open(rustix::process::getpid()));
    let mut keeper = Keeper {
        agon,
        spec: *spec,
        tree,
        cores,
        stats,
        launcher: None,
        copy: None,
        is_between_games: true,
    };
    let served = keeper.obey();
    keeper.kill_all();
    let removed = scratch::remove(&keeper.spec.scratch);
    served.and(removed)
}

/// Sheds what was inherited from Agon, and ignores the signals that ask a process to stop: the
/// socket closes when Agon does stop.
fn detach() {
    let open = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<i32> =
        open.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|descriptor| *descriptor > 2) {
        // SAFETY: the process has just started, so nothing in it owns a descriptor above 2.
        unsafe { libc::close(descriptor) };
    }
    signals::reset();
    signals::ignore(&[libc::SIGHUP, libc::SIGINT, libc::SIGTERM, libc::SIGPIPE]);
    if let Ok(name) = std::ffi::CString::new(NAME) {
        let _ = rustix::thread::set_name(&name);
    }
}

struct Keeper<'a> {
    agon: &'a UnixStream,
    spec: Spec,
    tree: Tree,
    cores: CoreShare,
    stats: SchedulerStats,
    launcher: Option<Launcher>,
    copy: Option<PrivateCopy>,
    is_between_games: bool,
}

impl Keeper<'_> {
    /// Carries out orders until Agon's socket closes.
    fn obey(&mut self) -> io::Result<()> {
        self.prepare(&[])?;
        let mut report = Some(Report::Ready);
        loop {
            if let Some(report) = &report {
                wire::send(self.agon, report)?;
            }
            self.idle()?;
            report = match wire::receive(self.agon) {
                Ok((Order::Start(run), streams)) => Some(Report::Ended(self.run(&run, streams)?)),
                Ok((Order::Clean, _)) => {
                    self.clean()?;
                    Some(Report::Ready)
                }
                Ok((
                    Order::BeginTurn(_) | Order::EndTurn { .. } | Order::Kill | Order::Keep(_),
                    _,
                )) => None,
                Err(_) => return Ok(()),
            };
        }
    }

    /// Leaves nothing of the last game in the scratch folder, and gets ready for the next.
    fn clean(&mut self) -> io::Result<()> {
        let is_small = self.copy.as_ref().is_none_or(|it| it.bytes <= KEPT_COPY_BYTES);
        let is_tidy = |copy: &PrivateCopy| copy.tidy(&self.spec.scratch).unwrap_or(false);
        if !(is_small && self.copy.as_ref().is_some_and(is_tidy)) {
            self.discard_files()?;
        }
        if let Some(copy) = &mut self.copy {
            copy.may_be_thinned = false;
        }
        self.is_between_games = true;
        if is_small {
            self.prepare(&[])?;
        }
        Ok(())
    }

    fn discard_files(&mut self) -> io::Result<()> {
        if self.copy.take().is_some() {
            // A waiting interpreter has its working folder there.
            self.kill_all();
        }
        scratch::empty(&self.spec.scratch)
    }

    /// Waits for Agon. A warm launcher forks ahead meanwhile, for which it needs its tracer.
    fn idle(&mut self) -> io::Result<()> {
        while let Some(launcher) = &mut self.launcher {
            let ready = Ready::wait(self.agon, true, launcher, None)?;
            if let Some(tracer) = launcher.tracer.as_mut().filter(|_| ready.tracer) {
                tracer.serve(|| true, |_| {});
            }
            if ready.launcher {
                // It has nothing to say between runs, so it has died, or its waiting child has.
                self.kill_all();
            }
            if ready.agon {
                break;
            }
        }
        Ok(())
    }

    fn run(&mut self, run: &Run, streams: Vec<OwnedFd>) -> io::Result<Ended> {
        if std::mem::take(&mut self.is_between_games)
            && self.copy.as_ref().is_some_and(PrivateCopy::is_damaged)
        {
            self.discard_files()?;
        }
        let (event, elapsed) = match self.prepare(&streams)? {
            Some(event) => (event, Duration::ZERO),
            None => self.watch(run, streams)?,
        };
        let (how, left_processes, reusable) = match event {
            Event::Stopped(how) => (how, false, false),
            Event::Launcher(Launched::Waited { status, left_processes }) => {
                (ending(ExitStatus::from_raw(status)), left_processes, !left_processes)
            }
            Event::Launcher(Launched::NotStarted { errno }) => (not_started(errno)?, false, false),
            Event::Launcher(Launched::Failed(cause)) => return Err(io::Error::other(cause)),
            Event::Launcher(Launched::Ready) => return Err(io::Error::other("a launcher erred")),
        };
        if let Some(copy) = &mut self.copy {
            let tracer = self.launcher.as_mut().and_then(|it| it.tracer.as_mut());
            // Most such calls leave the copy whole, as when Python renames a file into its cache.
            copy.may_be_thinned |= tracer
                .is_none_or(|it| std::mem::take(&mut it.calls.has_removed) && copy.is_damaged());
            if how != Ending::Exited(0) && copy.is_damaged() {
                return Err(io::Error::other("files have been removed from its private copy"));
            }
        }
        if !reusable {
            self.kill_all();
        }
        Ok(Ended { how, elapsed, left_processes })
    }

    /// Sees that a launcher is waiting, unless an event comes first. It must not inherit `held`.
    fn prepare(&mut self, held: &[OwnedFd]) -> io::Result<Option<Event>> {
        if let (Some(source), None) = (&self.spec.copied_folder, &self.copy) {
            let copy = PrivateCopy::make(source.as_ref(), &self.spec.private_copy());
            let copy =
                copy.map_err(|it| io::Error::other(format!("cannot copy its folder: {it}")))?;
            self.tree.allow_for(&copy);
            self.copy = Some(copy);
        }
        while self.launcher.is_none() {
            self.launcher = Some(Launcher::fork(&self.spec, held)?);
            let is_warm = self.spec.warm.is_some();
            let warm_up = Run { time_limit: is_warm.then_some(WARM_UP), ..Run::default() };
            let event = match self.watch(&warm_up, Vec::new())?.0 {
                Event::Launcher(Launched::Ready) => break,
                event => event,
            };
            self.kill_all();
            match event {
                Event::Launcher(Launched::Failed(cause)) => return Err(io::Error::other(cause)),
                Event::Stopped(Ending::Killed | Ending::Scratch) => return Ok(Some(event)),
                _ if is_warm => {
                    let warm = self.spec.warm.take().filter(|it| it.loads_libraries);
                    self.spec.warm = warm.map(|it| Warm { loads_libraries: false, ..it });
                }
                _ => return Err(io::Error::other("a launcher was lost")),
            }
        }
        Ok(None)
    }

    /// Starts the program on `streams`, if there are any, and waits for the launcher's message, an
    /// order to stop, or a limit. Also gives the time charged.
    fn watch(&mut self, run: &Run, streams: Vec<OwnedFd>) -> io::Result<(Event, Duration)> {
        let Self { agon, spec, tree, cores, stats, launcher, .. } = self;
        let launcher = launcher.as_mut().ok_or_else(|| io::Error::other("there is no launcher"))?;
        Watch::new(agon, spec, tree, cores, stats, launcher, streams).until_end(run)
    }

    fn kill_all(&mut self) {
        if let Some(launcher) = self.launcher.take() {
            self.tree.kill(launcher.id);
        }
    }
}

fn ending(status: ExitStatus) -> Ending {
    status.code().map_or(Ending::Signalled(status.signal().unwrap_or(0)), Ending::Exited)
}

/// Tells a program that cannot be run from a machine that cannot run anything.
fn not_started(errno: i32) -> io::Result<Ending> {
    let error = io::Error::from_raw_os_error(errno);
    match errno {
        libc::EAGAIN | libc::ENOMEM | libc::EMFILE | libc::ENFILE => {
            Err(io::Error::other(format!("cannot start a process: {error}")))
        }
        _ => Ok(Ending::NotStarted(error.to_string())),
    }
}
