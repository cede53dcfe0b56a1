//! Makes the Connect Four opening book, or goes on with one that was stopped or killed.
//!
//! ```text
//! cargo run --release -p agon-solver --example book -- FOLDER MOVES [THREADS]
//! cp FOLDER/book.bin services/solver/src/games/connect4/
//! ```
//!
//! It solves every position of MOVES moves, and works out the earlier ones from those. Then it adds
//! the first player's winning moves against every reply, for as long as those are costly.

use std::collections::{HashMap, HashSet};
use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use agon_games::Duel;
use agon_games::connect4::{Column, Position, Size};
use agon_solver::checkpoint;
use agon_solver::games::connect4::{Book, Bounds, Entry, Prover, Tables};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str =
    "usage: book FOLDER MOVES [THREADS], with whole numbers and at least one thread";
/// With more, the book would be too large for its format.
const MAX_MOVES: usize = 11;
/// The strategy goes on from a position that takes more nodes than this.
const COSTLY: u64 = 100_000;
/// Early positions have much of their trees in common, so one large table serves them all.
const LARGE_TABLE_BYTES: usize = 2 << 30;
const SAVE_EVERY: Duration = Duration::from_secs(60);

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let cores = std::thread::available_parallelism()?;
    let read = match &arguments[..] {
        [folder, moves] => moves.parse().map(|moves| (folder, moves, cores)).ok(),
        [folder, moves, threads] => {
            moves.parse().and_then(|moves| Ok((folder, moves, threads.parse()?))).ok()
        }
        _ => None,
    };
    let (folder, moves, threads) = read.ok_or(USAGE)?;
    Ok(make(Path::new(folder), moves, threads.get()).map_err(|error| error.to_string())?)
}

fn make(folder: &Path, moves: usize, threads: usize) -> Result<()> {
    if moves > MAX_MOVES {
        return Err(format!("a book holds every position of at most {MAX_MOVES} moves").into());
    }
    let _lock = checkpoint::lock(folder)?;
    let start = Position::start(Size::default());
    let mut levels = vec![vec![start.clone()]];
    for number in 0..moves {
        levels.push(next_level(&levels[number]));
    }

    let tables = Tables::new(LARGE_TABLE_BYTES);
    let work = folder.join(format!("solved-{moves}.bin"));
    let mut entries = solve_all(&levels[moves], &work, &tables, threads)?;
    for level in levels[..moves].iter().rev() {
        let later = Book::new(&entries).ok_or("the book is too large")?;
        for position in level {
            entries.insert(position.clone(), best_of(position, &later, &tables)?);
        }
    }

    let whole = Book::new(&entries).ok_or("the book is too large")?;
    let (mut tables, mut seen, mut waiting) = (Tables::new(32 << 20), HashSet::new(), vec![start]);
    while let Some(position) = waiting.pop() {
        if position.verdict().is_some() || !seen.insert(canonical(&position)) {
            continue;
        }
        let mut entry = whole.get(&position);
        if entry.is_none() || position.discs() + 2 > moves {
            // A position's cost says whether to go on from it, so nothing may make it cheaper.
            tables.renew();
            let mut prover = Prover::new(&tables, 1);
            let solved = solve(&position, &mut prover)?;
            if entry.is_none() {
                entries.insert(position.clone(), solved);
            }
            entry = entry.or(Some(solved)).filter(|_| prover.nodes() > COSTLY);
        }
        waiting.extend(entry.iter().flat_map(|entry| children(&position.after(entry.best))));
    }

    let book = Book::new(&entries).ok_or("the book is too large")?;
    let count = entries.keys().filter(|position| book.get(position).is_some()).count();
    let deepest = entries.keys().map(Position::discs).max().unwrap_or_default();
    println!("{count} positions of up to {deepest} moves, in {} bytes", book.bytes().len());
    Ok(checkpoint::replace(&folder.join("book.bin"), &[book.bytes()])?)
}

fn children(position: &Position) -> Vec<Position> {
    position.moves().map(|column| position.after(column)).collect()
}

/// What a position and its mirror image have in common.
fn canonical(position: &Position) -> Vec<[u64; 2]> {
    position.columns().iter().rev().copied().collect::<Vec<_>>().min(position.columns().to_vec())
}

/// The unfinished positions one move on, in one of their two images.
fn next_level(level: &[Position]) -> Vec<Position> {
    let mut seen = HashSet::new();
    let next = level.iter().flat_map(children);
    next.filter(|position| position.verdict().is_none() && seen.insert(canonical(position)))
        .collect()
}

/// Solves positions in order. The file `work` keeps a score and a column for each one so far.
fn solve_all(
    positions: &[Position],
    work: &Path,
    tables: &Tables,
    threads: usize,
) -> Result<HashMap<Position, Entry>> {
    let (mut solved, mut saved) = (checkpoint::read(work)?.unwrap_or_default(), Instant::now());
    for position in positions.iter().skip(solved.len() / 2) {
        let Entry { score, best } = solve(position, &mut Prover::new(tables, threads))?;
        solved.extend([score as u8, best.index() as u8]);
        if saved.elapsed() >= SAVE_EVERY || solved.len() / 2 == positions.len() {
            checkpoint::write(work, &solved)?;
            println!("{} of {} positions are solved", solved.len() / 2, positions.len());
            saved = Instant::now();
        }
    }
    let entry = |(position, [score, best]): (&Position, &[u8; 2])| {
        let best = Column::with_index((*best).into()).ok_or("no such column")?;
        Ok((position.clone(), Entry { score: score.cast_signed().into(), best }))
    };
    positions.iter().zip(solved.as_chunks().0).map(entry).collect()
}

fn central_first(position: &Position) -> Vec<Column> {
    let mut choices: Vec<Column> = position.moves().collect();
    choices.sort_by_key(|column| column.index().abs_diff(3));
    choices
}

fn score(position: &Position, prover: &mut Prover) -> i32 {
    prover.narrow(position, Bounds::UNKNOWN, false, &mut |_, _| {}).lower
}

fn solve(position: &Position, prover: &mut Prover) -> Result<Entry> {
    let score = score(position, prover);
    let best = prover.attain(position, &central_first(position), score).ok_or("no best move")?;
    Ok(Entry { score, best })
}

/// A position's entry, from a book of those one move later.
fn best_of(position: &Position, later: &Book, tables: &Tables) -> Result<Entry> {
    let entry = |best| {
        let next = position.after(best);
        let listed = later.get(&next).map(|entry| entry.score);
        Entry { score: -listed.unwrap_or_else(|| score(&next, &mut Prover::new(tables, 1))), best }
    };
    let entries = central_first(position).into_iter().map(entry);
    Ok(entries.min_by_key(|entry| -entry.score).ok_or("no move")?)
}
