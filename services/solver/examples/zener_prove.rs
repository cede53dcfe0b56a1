//! Proves how soon each side can force a win in Zener, from the start and after each first move.
//!
//! ```text
//! cargo run --release -p agon-solver --example zener_prove -- FOLDER
//!     [--time 2h] [--moves N] [--only start|MOVE]... [--memory MIB] [--save-every 5m] [--rules original]
//! ```
//!
//! The work is kept in the folder, so a second run goes on where the first stopped or was killed.
//! `--time 0s` only prints what is proven. The two sides' proofs share no facts, so each has a
//! thread, a file and half of the memory.

use std::error::Error;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use agon_games::Side;
use agon_games::zener::{Move, Position, Rules, color};
use agon_solver::checkpoint;
use agon_solver::games::zener::{Branch, MAX_MOVES, Survey};
use humantime::parse_duration;

const USAGE: &str = "usage: zener_prove FOLDER [--time T] [--moves N] [--only start|MOVE]... \
                     [--memory MIB] [--save-every T] [--rules RULES]";
/// The work between looks at the clock, which is a few seconds'.
const SLICE_NODES: u64 = 1 << 23;

struct Settings {
    folder: PathBuf,
    time: Duration,
    moves: u8,
    only: Vec<String>,
    /// For the tables. Saving them takes up to an eighth more.
    mebibytes: u32,
    save_every: Duration,
    rules: Rules,
}

fn main() -> Result<(), Box<dyn Error>> {
    let settings = Settings::read()?;
    let _lock = checkpoint::lock(&settings.folder).map_err(|error| error.to_string())?;
    let (start, bytes) = (Position::start(settings.rules), (settings.mebibytes as usize) << 19);
    let mut surveys = Side::ALL.map(|side| Survey::new(&start, side, bytes));
    let known: Vec<_> = surveys[0].branches().iter().flat_map(names).collect();
    if let Some(name) = settings.only.iter().find(|name| !known.contains(name)) {
        return Err(format!("--only takes one of {}, not {name}", known.join(", ")).into());
    }
    for (side, survey) in Side::ALL.into_iter().zip(&mut surveys) {
        survey.resume(&settings.file(side)).map_err(|error| error.to_string())?;
    }
    std::thread::scope(|scope| {
        let [white, black] = &mut surveys;
        let other = scope.spawn(|| settings.prove(Side::Second, black));
        settings.prove(Side::First, white).and(other.join().expect("the prover does not panic"))
    })
    .map_err(|error| error.to_string())?;

    println!("\n{:18} {:50} black", "first move", "white");
    for (white, black) in surveys[0].branches().iter().zip(surveys[1].branches()) {
        println!("{:18} {:50} {}", names(white).join(", "), finding(white), finding(black));
    }
    Ok(())
}

impl Settings {
    fn read() -> Result<Self, Box<dyn Error>> {
        let mut arguments = std::env::args().skip(1);
        let mut settings = Self {
            folder: arguments.next().filter(|it| !it.starts_with('-')).ok_or(USAGE)?.into(),
            time: parse_duration("2h")?,
            moves: MAX_MOVES,
            only: Vec::new(),
            mebibytes: 7 << 10,
            save_every: parse_duration("5m")?,
            rules: Rules::default(),
        };
        while let Some(flag) = arguments.next() {
            let value = arguments.next().ok_or(USAGE)?;
            settings.set(&flag, &value).map_err(|cause| format!("{flag} {value}: {cause}"))?;
        }
        Ok(settings)
    }

    fn set(&mut self, flag: &str, value: &str) -> Result<(), Box<dyn Error>> {
        match flag {
            "--time" => self.time = parse_duration(value)?,
            "--moves" => self.moves = value.parse()?,
            "--only" => self.only.push(value.into()),
            "--memory" => self.mebibytes = value.parse()?,
            "--save-every" => self.save_every = parse_duration(value)?,
            "--rules" => self.rules = Rules::named(value).ok_or("choose published or original")?,
            _ => return Err(USAGE.into()),
        }
        Ok(())
    }

    fn file(&self, side: Side) -> PathBuf {
        self.folder.join(format!("{}.proof", color(side)))
    }

    /// Goes on with one side's proofs, and prints each result as it comes.
    fn prove(&self, side: Side, survey: &mut Survey) -> io::Result<()> {
        let wanted =
            |it: &Branch| self.only.is_empty() || names(it).iter().any(|it| self.only.contains(it));
        let (started, mut saved, mut has_worked) = (Instant::now(), Instant::now(), false);
        while started.elapsed() < self.time {
            let before = survey.branches().to_vec();
            let Some(branch) = survey.advance(self.moves, wanted, SLICE_NODES) else { break };
            if before.iter().any(|it| it.steps == branch.steps && it.fact != branch.fact) {
                println!("{}: {} {}", names(branch).join(", "), color(side), finding(branch));
            }
            has_worked = true;
            if saved.elapsed() >= self.save_every {
                survey.save(&self.file(side))?;
                (saved, has_worked) = (Instant::now(), false);
            }
        }
        if has_worked { survey.save(&self.file(side)) } else { Ok(()) }
    }
}

fn names(branch: &Branch) -> Vec<String> {
    let moves = branch.steps.iter().filter_map(|step| Move::with_index((*step).into()));
    if branch.steps.is_empty() {
        vec!["start".into()]
    } else {
        moves.map(|it| it.to_string()).collect()
    }
}

fn finding(Branch { fact, nodes, .. }: &Branch) -> String {
    match fact.is_won() {
        true => format!("wins in {} moves ({nodes} nodes)", fact.won_in),
        false => format!("cannot win within {} moves ({nodes} nodes)", fact.safe_for),
    }
}
