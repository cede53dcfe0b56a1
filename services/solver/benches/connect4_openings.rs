//! How long a user waits for an answer about an opening of Connect Four.
//!
//! ```text
//! cargo bench -p agon-solver --bench connect4_openings -- COUNT LENGTHS COMMAND...
//! ```
//!
//! It draws COUNT openings at random, each as likely to have any of the LENGTHS, such as `0-7` or
//! `8`. Each COMMAND, such as `agon solve connect4 --each-move`, is started once for each opening,
//! with that on stdin. The commands take turns, and must print the same.

use std::error::Error;
use std::process::Command;
use std::time::Instant;

use agon_games::Duel;
use agon_games::connect4::{Position, Size};
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    let [count, lengths, commands @ ..] = &arguments[..] else {
        eprintln!("name a count, lengths and a command: see benches/connect4_openings.rs");
        return Ok(());
    };
    let (least, most) = lengths.split_once('-').unwrap_or((lengths, lengths));
    let (count, lengths): (usize, _) = (count.parse()?, least.parse()?..=most.parse()?);
    let (mut random, mut times) = (ChaCha8Rng::seed_from_u64(0), vec![Vec::new(); commands.len()]);
    for _ in 0..count {
        let moves = opening(random.random_range(lengths.clone()), &mut random);
        let mut first = None;
        for (command, times) in commands.iter().zip(&mut times) {
            let began = Instant::now();
            let output =
                Command::new("sh").args(["-c", &format!("echo {moves} | {command}")]).output()?;
            times.push(1e3 * began.elapsed().as_secs_f64());
            if !output.status.success()
                || *first.get_or_insert(output.stdout.clone()) != output.stdout
            {
                return Err(format!("{command} fails on {moves}, or answers otherwise").into());
            }
        }
    }
    for (command, times) in commands.iter().zip(&mut times).filter(|it| !it.1.is_empty()) {
        times.sort_by(f64::total_cmp);
        let [median, tail] = [50, 99].map(|percent| times[(count * percent).div_ceil(100) - 1]);
        let mean = times.iter().sum::<f64>() / count as f64;
        println!("mean {mean:7.1} ms, median {median:7.1}, 99th percentile {tail:7.1}: {command}");
    }
    Ok(())
}

/// Up to `length` random moves that do not end the game.
fn opening(length: usize, random: &mut ChaCha8Rng) -> String {
    let (mut position, mut moves) = (Position::start(Size::default()), String::new());
    while position.discs() < length
        && let Some(column) =
            position.moves().filter(|it| position.after(*it).verdict().is_none()).choose(random)
    {
        position.play(column);
        moves += &column.to_string();
    }
    if moves.is_empty() { "start".into() } else { moves }
}
