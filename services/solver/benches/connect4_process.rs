//! Connect Four solvers as whole processes: start-up, tables, reading and writing all count.
//!
//! ```text
//! cargo bench -p agon-solver --bench connect4_process -- [FILE]... [--endings N] [--first N] [--runs N]
//!     --solver COMMAND [--solver COMMAND]...
//! ```
//!
//! A file has a position and its score on each line. `--endings` makes a set of N different
//! positions of 29 moves or more, by seeded random play. Each solver is given the positions on stdin,
//! and must answer each with a line `POSITION SCORE`, which is checked. The solvers take turns, and
//! each one's least time is printed, with its ratio to the first one's.

use std::collections::HashSet;
use std::error::Error;
use std::fs;
use std::process::Command;

use agon_games::Duel;
use agon_games::connect4::{Position, Size};
use agon_solver::games::connect4::{Bounds, Prover, Tables};
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let (mut sets, mut solvers, mut first, mut runs) = (Vec::new(), Vec::new(), usize::MAX, 5);
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        let mut value = || arguments.next().ok_or(format!("{argument} needs a value"));
        match argument.as_str() {
            "--bench" => {}
            "--endings" => sets.push(("endings".into(), endings(value()?.parse()?))),
            "--first" => first = value()?.parse()?,
            "--runs" => runs = value()?.parse()?,
            "--solver" => solvers.push(value()?),
            file => {
                let text = fs::read_to_string(file).map_err(|error| format!("{file}: {error}"))?;
                sets.push((file.to_owned(), text));
            }
        }
    }
    if sets.is_empty() || solvers.is_empty() {
        eprintln!("name some positions and a solver: see benches/connect4_process.rs");
    }
    for (name, text) in &sets {
        let rows: Vec<_> =
            text.lines().map(str::trim).filter(|it| !it.is_empty()).take(first).collect();
        let mut least = vec![[f64::INFINITY; 2]; solvers.len()];
        for _ in 0..runs {
            for (solver, least) in solvers.iter().zip(&mut least) {
                let [elapsed, used] = time(solver, &rows)?;
                *least = [least[0].min(elapsed), least[1].min(used)];
            }
        }
        println!("{name}: {} positions", rows.len());
        for (solver, [elapsed, used]) in solvers.iter().zip(&least) {
            let (each, ratios) =
                (1e6 * used / rows.len() as f64, [elapsed / least[0][0], used / least[0][1]]);
            println!(
                "  elapsed {elapsed:8.3} s {:6.2}×, processor {used:8.3} s {:6.2}×, {each:10.1} µs each: {solver}",
                ratios[0], ratios[1]
            );
        }
    }
    Ok(())
}

/// The seconds that a solver takes, by the clock and on the processor.
fn time(solver: &str, rows: &[&str]) -> Result<[f64; 2]> {
    let input = tempfile::NamedTempFile::new()?;
    let positions = rows.iter().flat_map(|row| [row.split(' ').next().unwrap_or_default(), "\n"]);
    fs::write(&input, positions.collect::<String>())?;
    let script = format!("LC_NUMERIC=C TIMEFORMAT='%3R %3U %3S'; time {solver}");
    let output = Command::new("bash").args(["-c", &script]).stdin(input.reopen()?).output()?;
    let (answers, remarks) = (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?);
    let mut answers = answers.lines();
    if let Some(row) = rows.iter().find(|row| answers.next() != Some(row)) {
        return Err(format!("{solver} does not answer {row}: {}", remarks.trim()).into());
    }
    match remarks.lines().last().unwrap_or_default().split(' ').collect::<Vec<_>>()[..] {
        [real, user, system] => Ok([real.parse()?, user.parse::<f64>()? + system.parse::<f64>()?]),
        _ => Err(format!("bash did not time {solver}").into()),
    }
}

/// Different positions in which the mover has no win at once, each with its score.
fn endings(count: usize) -> String {
    let (mut random, tables) = (ChaCha8Rng::seed_from_u64(0), Tables::new(1 << 20));
    let (mut seen, mut text) = (HashSet::new(), String::new());
    let is_quiet = |position: &Position| {
        position.verdict().is_none()
            && position.moves().all(|it| position.after(it).verdict().is_none())
    };
    while seen.len() < count {
        let (mut position, mut moves) = (Position::start(Size::default()), String::new());
        let length = random.random_range(29..=40);
        while position.discs() < length
            && let Some(column) =
                position.moves().filter(|it| is_quiet(&position.after(*it))).choose(&mut random)
        {
            position.play(column);
            moves += &column.to_string();
        }
        if position.discs() == length && seen.insert(position.clone()) {
            let bounds =
                Prover::new(&tables, 1).narrow(&position, Bounds::UNKNOWN, false, &mut |_, _| {});
            text += &format!("{moves} {}\n", bounds.lower);
        }
    }
    text
}
