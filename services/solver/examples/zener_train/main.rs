//! Learns Zener's network from self-play, going on from the embedded weights, or
//! with `--afresh` from random ones.
//!
//! ```text
//! RUSTFLAGS=-Ctarget-cpu=native cargo run --release --example zener_train -- FOLDER GENERATIONS [EPOCHS] [--afresh]
//! cp FOLDER/weights.bin services/solver/src/games/zener/evaluation/
//! ```
//!
//! Each generation plays games with the latest weights, on every core, and then learns from the
//! later games so far. At the end the weights that it began with learn from those, which leaves them
//! none of the early habits. Each piece of work is seeded and kept in the folder, so a second run goes
//! on where the first was stopped or killed, and gives the same weights on any number of cores.

mod adam;
mod games;
mod model;
mod policy;
mod value;
mod vectors;

use std::collections::VecDeque;
use std::error::Error;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{io, thread};

use agon_solver::checkpoint;
use agon_solver::games::zener::evaluation::network::{EMBEDDED, Network};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::games::Lesson;
use crate::model::Model;

/// How many lessons are studied for each new one.
const REVISION: usize = 4;
/// How often the last network studies each lesson, unless it is told.
const EPOCHS: u64 = 8;
/// A run from the embedded weights searches as far, and learns as slowly, as one from random
/// weights does after this many generations.
const HEAD_START: u64 = 99;
/// The games in one file, which one thread plays.
const BATCH_GAMES: u64 = 250;
/// The most lessons to keep, which take 3 GiB.
const MAX_LESSONS: usize = (3 << 30) / size_of::<Lesson>();

fn main() -> Result<(), Box<dyn Error>> {
    let (afresh, arguments): (Vec<String>, Vec<_>) =
        std::env::args().skip(1).partition(|it| it == "--afresh");
    let (folder, generations, epochs) = match &arguments[..] {
        [folder, generations] => (folder, generations.parse()?, EPOCHS),
        [folder, generations, epochs] => (folder, generations.parse()?, epochs.parse()?),
        _ => return Err("usage: zener_train FOLDER GENERATIONS [EPOCHS] [--afresh]".into()),
    };
    if generations == 0 || epochs == 0 {
        return Err("it takes at least one generation and one epoch".into());
    }
    let trained = train(Path::new(folder), generations, epochs, !afresh.is_empty());
    Ok(trained.map_err(|error| error.to_string())?)
}

fn train(folder: &Path, generations: u64, epochs: u64, afresh: bool) -> io::Result<()> {
    let _lock = checkpoint::lock(folder)?;
    let (mut model, before, most_rate) = match afresh {
        true => (Model::random(&mut random(0, 0)), 0, 0.003),
        false => (Model::read(EMBEDDED), HEAD_START, 0.001),
    };
    // The embedded weights may be others by the time that a run goes on.
    let start = folder.join(format!("model-{before}.bin"));
    learn(&start, &mut model, |_| {})?;
    let (mut lessons, mut sizes) = (Vec::new(), VecDeque::new());
    for generation in before + 1..=before + generations {
        let new = games::lessons(&play(folder, &Network::read(&model.bytes()), generation)?);
        sizes.push_back(new.len());
        // The first generations played too badly to learn from.
        while sizes.len() as u64 > generation - generation * 3 / 7
            || lessons.len() + new.len() > MAX_LESSONS
        {
            lessons.drain(..sizes.pop_front().unwrap_or_default());
        }
        lessons.extend(&new);
        learn(&folder.join(format!("model-{generation}.bin")), &mut model, |model| {
            let (count, losses) = (new.len(), model.losses(&new[..new.len().min(50_000)]));
            println!("generation {generation}: {count} positions, {losses}");
            let rate = (0.03 / generation as f32).min(0.004);
            model.learn(&lessons, REVISION * count, [rate, 0.0], &random(generation, 0));
        })?;
    }

    learn(&start, &mut model, |_| {})?;
    for epoch in 1..=epochs {
        let file = folder.join(format!("final-{}-{epoch}-of-{epochs}.bin", before + generations));
        learn(&file, &mut model, |model| {
            let rates =
                [epoch - 1, epoch].map(|done| most_rate * (1.0 - done as f32 / epochs as f32));
            model.learn(&lessons, lessons.len(), rates, &random(0, epoch));
            let losses = model.losses(&lessons[lessons.len().saturating_sub(50_000)..]);
            println!("epoch {epoch} of {epochs}: {losses}");
        })?;
    }
    checkpoint::replace(&folder.join("weights.bin"), &[&model.bytes()[..]])
}

fn random(generation: u64, part: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(generation << 32 | part)
}

/// What is in a file, which is made first if it is missing.
fn kept(file: &Path, make: impl FnOnce() -> Vec<u8>) -> io::Result<Vec<u8>> {
    if let Some(bytes) = checkpoint::read(file)? {
        return Ok(bytes);
    }
    let bytes = make();
    checkpoint::write(file, &bytes)?;
    Ok(bytes)
}

/// Has the model `study`, unless a file holds what came of that.
fn learn(file: &Path, model: &mut Model, study: impl FnOnce(&mut Model)) -> io::Result<()> {
    let state = kept(file, || {
        study(model);
        model.state()
    })?;
    match model.resume(&state) {
        true => Ok(()),
        false => Err(checkpoint::refusal(file, "it is for a network of another shape")),
    }
}

/// A generation's games. Later generations play more of them, and search further.
fn play(folder: &Path, network: &Network, generation: u64) -> io::Result<Vec<u8>> {
    let (count, nodes) = ((1000 * generation).min(12_000), (4 * generation).max(30));
    let batch = |number| {
        kept(&folder.join(format!("games-{generation}-{number}.bin")), || {
            let mut random = random(generation, number);
            (0..BATCH_GAMES).flat_map(|_| games::play(network, nodes, &mut random)).collect()
        })
    };
    let (batches, next) = (count / BATCH_GAMES, AtomicU64::new(1));
    let work = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        numbers.take_while(|number| *number <= batches).try_for_each(|it| batch(it).map(drop))
    };
    let cores = thread::available_parallelism()?.get();
    thread::scope(|scope| {
        let threads: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("a game does not panic"))
    })?;
    Ok((1..=batches).map(batch).collect::<io::Result<Vec<_>>>()?.concat())
}
