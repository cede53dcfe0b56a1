//! Makes the Connect Four opening book, or goes on with one that was stopped or killed.
//!
//! ```text
//! cargo run --release -p agon-solver --example book -- FOLDER MOVES [--threads N] [--bytes N] [--afresh]
//! cp FOLDER/book.txt services/solver/src/games/connect4/
//! ```
//!
//! It solves every position of up to MOVES moves, and the first player's winning moves against
//! every reply for as long as those are costly. All that it has solved is kept in the folder, and
//! unless `--afresh` is given that begins with the embedded book.
//!
//! The book gets the winning strategy, and then the positions that save the most search, until it is
//! full. A position saves its nodes times the chance that it is asked for. Every number of moves is
//! taken to be as likely as any other, and so is every position that has that many.

use std::collections::HashSet;
use std::error::Error;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use agon_games::connect4::{Column, Position, Size};
use agon_games::{Duel, Notation};
use agon_solver::checkpoint;
use agon_solver::games::connect4::{Book, Bounds, Entry, Prover, Tables};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: book FOLDER MOVES [--threads N] [--bytes N] [--afresh]";
/// The book is part of every binary.
const MAX_BYTES: usize = 2_000_000;
/// The strategy goes on from every position of up to this many moves, or of a greater cost than this.
const STRATEGY: (usize, u64) = (4, 100);
/// About how many times as many positions there are with each move more.
const GROWTH: f64 = 3.5;
const LARGE_TABLE_BYTES: usize = 1 << 30;
const SAVE_EVERY: Duration = Duration::from_secs(60);

struct Maker {
    folder: PathBuf,
    solved: Book,
    /// The positions of the winning strategy, and those that every book has.
    needed: HashSet<Position>,
    tables: Tables,
    threads: usize,
    bytes: usize,
    saved: Instant,
}

fn main() -> Result<()> {
    Ok(make().map_err(|error| error.to_string())?)
}

fn make() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let mut maker = Maker {
        folder: arguments.next().ok_or(USAGE)?.into(),
        solved: Book::embedded(),
        needed: HashSet::new(),
        // Early positions have much of their trees in common, so one large table serves them all.
        tables: Tables::new(LARGE_TABLE_BYTES),
        threads: std::thread::available_parallelism()?.get(),
        bytes: MAX_BYTES,
        saved: Instant::now(),
    };
    let moves: usize = arguments.next().ok_or(USAGE)?.parse()?;
    while let Some(flag) = arguments.next() {
        match flag.as_str() {
            "--threads" => maker.threads = arguments.next().ok_or(USAGE)?.parse()?,
            "--bytes" => maker.bytes = arguments.next().ok_or(USAGE)?.parse()?,
            "--afresh" => maker.solved = Book::default(),
            _ => return Err(USAGE.into()),
        }
    }
    let _lock = checkpoint::lock(&maker.folder)?;
    if let Some(bytes) = checkpoint::read(&maker.folder.join("solved.bin"))? {
        maker.solved = book_of(String::from_utf8(bytes)?.lines())?;
    }
    maker.cover("", STRATEGY.0, &mut HashSet::new())?;
    maker.tables = Tables::new(32 << 20);
    maker.follow("")?;
    maker.tables = Tables::new(LARGE_TABLE_BYTES);
    maker.cover("", moves, &mut HashSet::new())?;
    maker.save()
}

fn book_of<'a>(lines: impl Iterator<Item = &'a str>) -> Result<Book> {
    let mut book = Book::default();
    for line in lines {
        book.add_line(line).ok_or(format!("{line:?} is not MOVES SCORE BEST COST"))?;
    }
    Ok(book)
}

fn position(moves: &str) -> Result<Position> {
    let mut position = Position::start(Size::default());
    for word in position.words(moves) {
        position.play_word(word)?;
    }
    Ok(position)
}

fn mirrored(moves: &str) -> String {
    moves.bytes().map(|digit| char::from(b'1' + b'7' - digit)).collect()
}

impl Maker {
    /// Solves everything within `depth` moves, the deepest first, so that the rest need no search.
    fn cover(&mut self, moves: &str, depth: usize, seen: &mut HashSet<Position>) -> Result<()> {
        let position = position(moves)?;
        if !seen.insert(position.clone()) {
            return Ok(());
        }
        for column in position.moves().filter(|_| depth > 0) {
            self.cover(&format!("{moves}{column}"), depth - 1, seen)?;
        }
        self.needed.extend((moves.len() <= STRATEGY.0).then_some(position));
        self.entry(moves, false).map(drop)
    }

    /// Solves a position that the first player wins, and if it was costly, those two moves on.
    fn follow(&mut self, moves: &str) -> Result<()> {
        // A position's cost says whether to go on from it, so nothing may make it cheaper.
        let Some(entry) = self.entry(moves, true)? else { return Ok(()) };
        self.needed.extend([position(moves)?, position(&mirrored(moves))?]);
        if moves.len() <= STRATEGY.0 || entry.cost > STRATEGY.1 {
            let moves = format!("{moves}{}", entry.best);
            for reply in position(&moves)?.moves() {
                self.follow(&format!("{moves}{reply}"))?;
            }
        }
        Ok(())
    }

    /// The entry of an unfinished position, which is solved if it is new.
    fn entry(&mut self, moves: &str, afresh: bool) -> Result<Option<Entry>> {
        let position = position(moves)?;
        if position.verdict().is_none() && self.solved.get(&position).is_none() {
            if afresh {
                self.tables.renew();
            }
            let Entry { score, best, cost } = self.solve(&position).ok_or("no best move")?;
            let name = if moves.is_empty() { "-" } else { moves };
            self.solved.add_line(&format!("{name} {score} {best} {cost}"));
            if self.saved.elapsed() >= SAVE_EVERY {
                self.save_work()?;
                println!(
                    "{} positions are solved, the latest {name}",
                    self.solved.text().lines().count()
                );
            }
        }
        Ok(self.solved.get(&position))
    }

    fn solve(&self, position: &Position) -> Option<Entry> {
        let mut choices: Vec<Column> = position.moves().collect();
        choices.sort_by_key(|column| column.index().abs_diff(3));
        let listed = |best: &Column| {
            let next = self.solved.get(&position.after(*best))?;
            Some(Entry { score: -next.score, best: *best, ..next })
        };
        if let Some(all) = choices.iter().map(listed).collect::<Option<Vec<_>>>() {
            // A search would take about as long as for its costliest move.
            let cost = all.iter().map(|entry| entry.cost).max()?;
            return all.into_iter().min_by_key(|entry| -entry.score).map(|it| Entry { cost, ..it });
        }
        let mut prover = Prover::new(&self.tables, self.threads);
        let score = prover.narrow(position, Bounds::UNKNOWN, false, &mut |_, _| {}).lower;
        let best = prover.attain(position, &choices, score)?;
        Some(Entry { score, best, cost: prover.nodes().div_ceil(1000) })
    }

    fn save_work(&mut self) -> Result<()> {
        checkpoint::write(&self.folder.join("solved.bin"), self.solved.text().as_bytes())?;
        self.saved = Instant::now();
        Ok(())
    }

    /// Saves the work, and the book that is chosen from it.
    fn save(&mut self) -> Result<()> {
        self.save_work()?;
        let mut ranked = Vec::new();
        for (place, line) in self.solved.text().lines().enumerate() {
            let position = position(line.split([' ', '-']).next().unwrap_or_default())?;
            let cost = self.solved.get(&position).map_or(0, |entry| entry.cost);
            let saving = cost as f64 / GROWTH.powi(position.discs() as i32);
            ranked.push((
                if self.needed.contains(&position) { f64::INFINITY } else { saving },
                place,
                line,
            ));
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (all, mut bytes) = (ranked.len(), 0);
        ranked.retain(|(saving, _, line)| {
            bytes += line.len() + 1;
            bytes <= self.bytes || saving.is_infinite()
        });
        ranked.sort_by_key(|(_, place, _)| *place);
        let text: String = ranked.iter().flat_map(|(_, _, line)| [line, "\n"]).collect();
        println!("the book has {} of {all} positions, in {} bytes", ranked.len(), text.len());
        Ok(checkpoint::replace(&self.folder.join("book.txt"), &[text.as_bytes()])?)
    }
}
