//! How well the Eleusis solver finds rules, alone at the table.
//!
//! `cargo bench -p agon-solver --bench scientist -- [KEY=VALUE...]`, with these keys:
//!
//! - `sets=held-out,easy,medium,hard`: what to play. `held-out` and `training` are the parts of
//!   `rules.tsv`, the difficulties are drawn, and anything else names a tab-separated file with the
//!   columns `rule` and `playable`. A training rule is played with a prior fitted without it.
//! - `deals=2` of each written rule, `drawn=200` rules of each difficulty, and `seed=0`.
//! - `told=no` keeps the difficulty of a drawn rule from the solver, as a game of mixed rules does.
//! - `nodes=1000000` for a move, `free_cards=20`, `threads=1`, and `each=yes` for a line on each rule.
//! - `fit=FILE` writes the habits for `src/games/eleusis/grammar/habits.tsv`, and stops.

mod rules;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    error::Error,
    ops::Range,
    sync::Mutex,
    time::Duration,
};

use agon_games::eleusis::{Card, Difficulty, Game, Move, Options, Phase, Rule, TruthTable};
use agon_solver::games::eleusis::{Habits, Prior, Scientist, Situation, Source};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// The training rules are cross-validated in this many parts.
const FOLDS: usize = 5;

/// A rule to find, the prior to find it with, and the seeds of its deals.
struct Secret {
    rule: Rule,
    prior: Prior,
    seeds: Range<u64>,
}

struct Settings {
    nodes: u64,
    options: Options,
}

#[derive(Default)]
struct Tally {
    scores: Vec<f64>,
    agreement: f64,
    exact: f64,
    refutable: f64,
    moves: f64,
    time: Duration,
}

impl Tally {
    /// Plays one game, and counts it.
    fn play(
        &mut self,
        secret: &Rule,
        prior: &Prior,
        seed: u64,
        settings: &Settings,
    ) -> Outcome<()> {
        let mut game = Game::deal(secret.clone(), settings.options, 1, seed)?;
        let (hand, [previous2, previous, _]) =
            (game.seats()[0].hand, game.board().triple(Card::DECK[0]));
        let mut scientist = Scientist::with_prior(prior.clone(), !seed);
        let stated = loop {
            let (start, mut work) = (busy_time(), 0);
            scientist.observe(game.board());
            scientist.think(&mut |more| {
                work += more;
                work < settings.nodes
            });
            self.moves += 1.0;
            self.time += busy_time() - start;
            if game.phase() != Phase::Play {
                break scientist.conclusion();
            }
            let free_cards =
                settings.options.free_cards.saturating_sub(game.seats()[0].cards_played);
            let start = busy_time();
            let card = scientist.experiment(&hand, Situation { free_cards, alone: true });
            self.time += busy_time() - start;
            game.try_play(&card.map_or(Move::Stop, Move::Play))?;
        };
        game.try_play(&Move::State(stated.to_string()))?;
        let result = game.results().ok_or("the game has not ended")?[0];
        self.scores.push(result.score);
        self.agreement += result.agreement;
        self.exact += f64::from(result.agreement == 1.0);
        let start = (previous2, previous);
        self.refutable += f64::from(refutable(&secret.table(), &stated.table(), &hand, start));
        Ok(())
    }

    fn sum(parts: &[Tally]) -> Tally {
        parts.iter().fold(Tally::default(), |sum, part| Tally {
            scores: [&sum.scores[..], &part.scores].concat(),
            agreement: sum.agreement + part.agreement,
            exact: sum.exact + part.exact,
            refutable: sum.refutable + part.refutable,
            moves: sum.moves + part.moves,
            time: sum.time + part.time,
        })
    }

    fn print(&self, name: &str) {
        if self.scores.is_empty() {
            return;
        }
        let games = self.scores.len() as f64;
        let mean = self.scores.iter().sum::<f64>() / games;
        let variance = self.scores.iter().map(|score| (score - mean).powi(2)).sum::<f64>() / games;
        println!(
            "{games:5} {mean:7.2} ±{:4.2} {:9.3} {:5.1}% {:8.1}% {:6.1} {:7.1}  {name}",
            (variance / games).sqrt(),
            self.agreement / games,
            100.0 * self.exact / games,
            100.0 * self.refutable / games,
            self.moves / games,
            self.time.as_secs_f64() * 1e3 / self.moves,
        );
    }
}

/// The processor time of this thread, so that a busy machine gives the figures of an idle one.
fn busy_time() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Whether any sequence of the hand's cards, from the starters, shows the two rules to differ.
fn refutable(secret: &TruthTable, stated: &TruthTable, hand: &[Card], start: (Card, Card)) -> bool {
    let (mut open, mut reached) = (vec![start], HashSet::from([start]));
    while let Some((a, b)) = open.pop() {
        for &c in hand {
            if secret.accepts([a, b, c]) != stated.accepts([a, b, c]) {
                return true;
            }
            if secret.accepts([a, b, c]) && reached.insert((b, c)) {
                open.push((b, c));
            }
        }
    }
    false
}

/// Each rule, and whether it is playable.
fn read_corpus(path: &str) -> Outcome<Vec<(Rule, bool)>> {
    let text = std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?;
    let mut rows = text.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let header = rows.next().unwrap_or_default();
    let column = |name| header.iter().position(|&title| title == name).ok_or(format!("no {name}"));
    let (rule, playable) = (column("rule")?, column("playable")?);
    let whole = rows.filter(|row| row.len() == header.len());
    whole.map(|row| Ok((row[rule].parse()?, row[playable] == "yes"))).collect()
}

fn main() -> Outcome<()> {
    let pair = |word: String| word.split_once('=').map(|(key, value)| (key.into(), value.into()));
    let given: HashMap<String, String> = std::env::args().filter_map(pair).collect();
    let get = |key: &str, default: &'static str| given.get(key).map_or(default, String::as_str);
    if let Some(path) = given.get("fit") {
        return Ok(std::fs::write(path, rules::fitted_habits().to_string())?);
    }
    let settings = Settings {
        nodes: get("nodes", "1000000").parse()?,
        options: Options { free_cards: get("free_cards", "20").parse()?, ..Options::default() },
    };
    let (deals, drawn): (u64, u64) = (get("deals", "2").parse()?, get("drawn", "200").parse()?);
    let threads: usize = get("threads", "1").parse()?;
    let told = get("told", "yes") == "yes";
    let first_seed = get("seed", "0").parse::<u64>()? << 32;

    let built_in = Prior::built_in();
    let draw = |difficulty| {
        let secret = |seed| Secret {
            rule: Rule::draw(difficulty, seed),
            prior: built_in.clone().told(if told { difficulty } else { Difficulty::Mixed }),
            seeds: seed..seed + 1,
        };
        (first_seed..first_seed + drawn).map(secret).collect()
    };
    let deal = |row: usize, rule: &Rule, prior: &Prior| {
        let first = first_seed + 1000 * row as u64;
        Secret { rule: rule.clone(), prior: prior.clone(), seeds: first..first + deals }
    };
    let written = rules::written();
    let part = |held_out| written.iter().enumerate().filter(move |it| it.1.held_out == held_out);
    let without = |fold| {
        let others = part(false).filter(|(row, _)| row % FOLDS != fold);
        let mut habits = Habits::built_in();
        habits.fit(Source::Written, others.map(|(_, it)| &it.rule));
        Prior::new(&habits)
    };

    println!("games   score  s.e. agreement  exact refutable  moves ms/move  rules");
    for set in get("sets", "held-out,easy,medium,hard").split(',') {
        let secrets: Vec<Secret> = match set {
            "easy" => draw(Difficulty::Easy),
            "medium" => draw(Difficulty::Medium),
            "hard" => draw(Difficulty::Hard),
            "held-out" => part(true).map(|(row, it)| deal(row, &it.rule, &built_in)).collect(),
            "training" => {
                let priors: [_; FOLDS] = std::array::from_fn(without);
                part(false).map(|(row, it)| deal(row, &it.rule, &priors[row % FOLDS])).collect()
            }
            path => {
                let corpus = read_corpus(path)?;
                let playable = corpus.iter().enumerate().filter(|(_, entry)| entry.1);
                playable.map(|(row, (rule, _))| deal(row, rule, &built_in)).collect()
            }
        };
        let tallies = in_parallel(threads, &secrets, |Secret { rule, prior, seeds }| {
            let mut tally = Tally::default();
            for seed in seeds.clone() {
                tally.play(rule, prior, seed, &settings).expect("a legal game");
            }
            tally
        });
        if given.contains_key("each") {
            secrets.iter().zip(&tallies).for_each(|(it, tally)| tally.print(&it.rule.to_string()));
        }
        Tally::sum(&tallies).print(set);
    }
    Ok(())
}

fn in_parallel<T: Sync, R: Send>(
    threads: usize,
    jobs: &[T],
    run: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let (queue, done) = (Mutex::new(jobs.iter().enumerate()), Mutex::new(BTreeMap::new()));
    let next = || queue.lock().ok()?.next();
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while let Some((index, job)) = next() {
                    let result = run(job);
                    done.lock().expect("no thread has failed").insert(index, result);
                }
            });
        }
    });
    done.into_inner().expect("no thread has failed").into_values().collect()
}
