//! Decides what a program did with a turn: the move, or the fault and what to change.

use std::time::Duration;

use agon_proto::v1::{Fault, FaultKind, Turn};
use agon_proto::values::Values;
use agon_runtime::text::excerpt;
use agon_sandbox::{Ended, Ending, Spec};
use bytesize::ByteSize;

use crate::launch::{MAX_OUTPUT_BYTES, Program};
use crate::talk::{Answer, Protocol, Talk, other_protocol};

const EXTRA_OUTPUT: &str =
    "it prints more than its answer to stdout; debugging text belongs on stderr";
const STATUS: &str = "it answers, but then exits with a failure; see its stderr";
const LEFTOVERS: &str = "it leaves processes running when it exits; they are killed";

/// What runtimes say when an allocation is refused.
const OUT_OF_MEMORY: [&str; 5] = [
    "MemoryError",
    "heap out of memory",
    "std::bad_alloc",
    "memory allocation of",
    "runtime: out of memory",
];

/// What runtimes say, in lower case, when they are refused.
const DENIED: [&str; 5] =
    ["permission denied", "not permitted", "eacces", "accessdenied", "cannot open shared object"];
const CONFINED: &str =
    ". The sandbox probably refused it something: bots have no network, and only their own files";
const HOW_TO_ALLOW: &str =
    ". If you trust it, use --allow-read PATH, --allow-write PATH or --sandbox off";

/// How the wait for an answer ended.
pub enum Stop {
    /// A `lines:` program answered.
    Answered(Answer),
    /// A `lines:` program printed its answer as a Python dict, which is not JSON.
    Malformed,
    Flooded,
    TimedOut,
    Ended(Ended),
}

/// All that is known of one turn.
pub struct Evidence<'a> {
    pub program: &'a Program,
    pub talk: &'a mut dyn Talk,
    pub turn: &'a Turn,
    pub output: &'a [u8],
    pub log: &'a str,
    pub elapsed: Duration,
    pub memory_bytes: u64,
    pub request_unread: bool,
    pub answered_before: bool,
    pub confined: bool,
}

impl Evidence<'_> {
    /// The move and its values, with the program's tolerated mistakes added to `warnings`.
    pub fn judge(
        &mut self,
        stop: Stop,
        warnings: &mut Vec<&'static str>,
    ) -> Result<(String, Values), Fault> {
        self.read(stop, warnings).map_err(|mut fault| {
            let is_json = matches!(self.program.protocol, Protocol::OneShot | Protocol::Lines);
            if is_json
                && !self.answered_before
                && let Some(prefix) =
                    other_protocol(self.turn, &String::from_utf8_lossy(self.output), self.log)
            {
                let advice = match &*self.program.given {
                    "" => format!("put {prefix} before its name"),
                    given if given.contains(' ') => format!("try \"{prefix}{given}\""),
                    given => format!("try {prefix}{given}"),
                };
                fault.message +=
                    &format!(". It seems to be written for another protocol: {advice}");
            }
            fault
        })
    }

    fn read(
        &mut self,
        stop: Stop,
        warnings: &mut Vec<&'static str>,
    ) -> Result<(String, Values), Fault> {
        let answer = match stop {
            Stop::Answered(answer) => answer,
            Stop::Malformed => return Err(self.talk.no_answer(self.turn, self.output)),
            Stop::TimedOut => return Err(self.timeout()),
            Stop::Flooded => {
                let limit = ByteSize(MAX_OUTPUT_BYTES as u64);
                let message = format!(
                    "it wrote more than {limit} to stdout for one move; logs belong on stderr"
                );
                return Err(Fault::new(FaultKind::BadOutput, message));
            }
            Stop::Ended(ended) => {
                let answer =
                    self.answer_at_exit(&ended.how).map_err(|fault| self.blame_sandbox(fault))?;
                if ended.how != Ending::Exited(0) {
                    warnings.push(STATUS);
                } else if ended.left_processes {
                    warnings.push(LEFTOVERS);
                }
                answer
            }
        };
        let around = [&self.output[..answer.place.start], &self.output[answer.place.end..]];
        if around.iter().any(|text| !matches!(text.trim_ascii(), b"" | b"\xef\xbb\xbf")) {
            warnings.push(EXTRA_OUTPUT);
        }
        Ok((answer.r#move?, answer.values))
    }

    /// The answer of a program that has ended.
    fn answer_at_exit(&mut self, how: &Ending) -> Result<Answer, Fault> {
        let crash = |message: &str| Fault::new(FaultKind::Crash, message);
        let death = match how {
            Ending::Exited(0) => None,
            Ending::Exited(status) => Some(format!("it exited with status {status}")),
            Ending::Signalled(signal) => Some(format!("it died of {}", signal_name(*signal))),
            Ending::Time | Ending::Starved | Ending::Killed => return Err(self.timeout()),
            Ending::Memory => return Err(self.memory("it used more than")),
            Ending::Scratch => {
                let [most, least] = [Spec::SCRATCH_BYTES, Spec::SCRATCH_ENTRY_BYTES].map(ByteSize);
                return Err(crash(&format!(
                    "it wrote more than {most} to its scratch folder, where each file counts as \
                     {least} or more"
                )));
            }
            Ending::Processes => {
                let most = format!("{} processes or {} threads", Spec::PROCESSES, Spec::THREADS);
                return Err(crash(&format!("it started more than {most}")));
            }
            Ending::NotStarted(cause) => {
                let message =
                    format!("cannot run {}: {cause}", self.program.executable().display());
                return Err(Fault::new(FaultKind::NoStart, message));
            }
        };
        if let Some(answer) = self.talk.last_answer(self.turn, self.output) {
            return Ok(answer);
        }
        let file = self.program.main_file();
        Err(match death {
            Some(_) if !file.exists() => {
                Fault::new(FaultKind::NoStart, format!("{} is no longer there", file.display()))
            }
            Some(_) if OUT_OF_MEMORY.iter().any(|sign| self.log.contains(sign)) => {
                self.memory("it asked for more than")
            }
            Some(death) => crash(&format!("{death} without answering{}", self.last_line())),
            None if self.is_lines()
                && self.answered_before
                && self.output.trim_ascii().is_empty() =>
            {
                crash(
                    "it exited in mid-game; a program that stays up must answer each request until its input ends",
                )
            }
            None => self.talk.no_answer(self.turn, self.output),
        })
    }

    /// If the sandbox may have caused a fault, says so and how to allow the access.
    fn blame_sandbox(&self, mut fault: Fault) -> Fault {
        let said = [self.log, &fault.message].concat().to_lowercase();
        if self.confined && DENIED.iter().any(|sign| said.contains(sign)) {
            fault.message += CONFINED;
            if self.program.is_uploaded {
                return fault;
            }
            fault.message += HOW_TO_ALLOW;
        }
        fault
    }

    fn is_lines(&self) -> bool {
        self.program.protocol != Protocol::OneShot
    }

    fn memory(&self, verb: &str) -> Fault {
        let limit = ByteSize(self.memory_bytes);
        Fault::new(
            FaultKind::Memory,
            format!("{verb} its {limit} of memory; --memory sets the limit"),
        )
    }

    fn timeout(&mut self) -> Fault {
        let has_written = !self.output.trim_ascii().is_empty();
        let hint = if self.request_unread {
            "it did not read its request"
        } else if !self.is_lines() && self.talk.last_answer(self.turn, self.output).is_some() {
            "it printed an answer, but a one-shot program must also exit"
        } else if self.is_lines() && (has_written || !self.answered_before) {
            self.talk.timeout_hint(has_written)
        } else {
            ""
        };
        let hint = if hint.is_empty() { String::new() } else { format!("; {hint}") };
        let limit = Duration::from_millis(self.elapsed.as_millis() as u64);
        Fault::new(FaultKind::Timeout, format!("no move within {limit:?}{hint}"))
    }

    /// The line of stderr that most likely names the error.
    fn last_line(&self) -> String {
        let lines = || self.log.lines().rev().filter(|line| !line.trim().is_empty());
        let names_error = |line: &&str| {
            !line.starts_with(char::is_whitespace)
                && ["Error", "Exception"].iter().any(|it| line.contains(it))
        };
        let line = lines().take(40).find(names_error).or_else(|| lines().next());
        line.map(|line| format!(": {}", excerpt(line.trim(), 300))).unwrap_or_default()
    }
}

fn signal_name(number: i32) -> String {
    use rustix::process::Signal;
    let names = [
        (Signal::SEGV, "a segmentation fault (SIGSEGV)"),
        (Signal::ABORT, "an abort (SIGABRT)"),
        (Signal::BUS, "a bus error (SIGBUS)"),
        (Signal::FPE, "an arithmetic error (SIGFPE)"),
        (Signal::ILL, "an illegal instruction (SIGILL)"),
        (Signal::XFSZ, "writing too large a file (SIGXFSZ)"),
        (Signal::KILL, "SIGKILL"),
        (Signal::TERM, "SIGTERM"),
    ];
    let name = names.iter().find(|(signal, _)| signal.as_raw() == number);
    name.map_or_else(|| format!("signal {number}"), |(_, name)| (*name).into())
}
