//! `uci:`: the Universal Chess Interface, for a game whose view has the key `uci`.

use std::collections::HashMap;
use std::time::Duration;

use agon_proto::time::from_proto;
use agon_proto::v1::{Fault, FaultKind, Start, Turn};
use agon_proto::values::Values;
use agon_runtime::text;
use serde::Deserialize;

use super::{Answer, EngineOptions, Talk, Unaskable, bad_output, next_line, uci_info, view_as};

/// With `resign=N`, an engine gives up once it has been that far behind for this many moves.
const RESIGN_MOVES: u32 = 3;
/// What an engine is not told of, since it may run a little over the time that it is given.
const MARGIN: Duration = Duration::from_millis(20);

#[derive(Deserialize)]
struct View {
    uci: Position,
}

#[derive(Default, Deserialize)]
struct Position {
    /// What follows the command `position`.
    position: String,
    #[serde(default)]
    chess960: bool,
    /// Each legal move as an engine writes it, and as the game does.
    moves: HashMap<String, String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    New,
    AwaitingOptions,
    AwaitingReady,
    Playing,
}

pub struct Uci {
    stage: Stage,
    options: EngineOptions,
    /// The options that the engine says that it has.
    known: Vec<String>,
    /// Each of those that is a number, in lower case, with its least and its most.
    ranges: HashMap<String, (i64, i64)>,
    /// What follows `go`, besides the time.
    search_limits: String,
    resign_at: Option<u64>,
    increment: Duration,
    position: Position,
    /// What it has said of the move that it is searching for.
    values: Values,
    /// For how many moves its score has been hopeless.
    hopeless: u32,
}

impl Uci {
    pub fn new(start: &Start, options: &EngineOptions) -> Self {
        Self {
            stage: Stage::New,
            options: options.clone(),
            known: Vec::new(),
            ranges: HashMap::new(),
            search_limits: String::new(),
            resign_at: None,
            increment: start
                .limits
                .and_then(|it| it.clock?.increment)
                .map(from_proto)
                .unwrap_or_default(),
            position: Position::default(),
            values: Values::new(),
            hopeless: 0,
        }
    }

    /// Takes Agon's own settings, and checks that the engine has the others.
    fn settle_options(&mut self) -> Result<(), String> {
        for limit in ["nodes", "depth", "movetime"] {
            self.search_limits
                .extend(self.options.take_number(limit)?.map(|it| format!(" {limit} {it}")));
        }
        self.resign_at = self.options.take_number("resign")?;
        let is_known = |name: &str| self.known.iter().any(|known| known.eq_ignore_ascii_case(name));
        for (name, value) in &self.options.0 {
            if !is_known(name) {
                return Err(text::unknown("engine option", name, &self.known));
            }
            // An engine ignores any other value in silence.
            if let Some(&(min, max)) = self.ranges.get(&name.to_ascii_lowercase())
                && !value.parse().is_ok_and(|it: f64| (min as f64..=max as f64).contains(&it))
            {
                return Err(format!("{name} must be from {min} to {max}, not {value}"));
            }
        }
        Ok(())
    }

    /// Keeps an option that the engine lists. `words` follow `option name`.
    fn note_option(&mut self, words: &[&str]) {
        let (name, rest) = words.split_at(words.iter().take_while(|it| **it != "type").count());
        let after = |key: &str| rest.windows(2).find(|it| it[0] == key).map(|it| it[1]);
        let bound = |key: &str| after(key)?.parse().ok();
        let name = name.join(" ");
        if let (Some("spin"), Some(min), Some(max)) = (after("type"), bound("min"), bound("max")) {
            self.ranges.insert(name.to_ascii_lowercase(), (min, max));
        }
        self.known.push(name);
    }

    fn best_move(&mut self, word: &str) -> String {
        let number = |name: &str| self.values.get(name)?.parse::<i64>().ok();
        let mate = number("mate").map(|moves| if moves > 0 { i64::MAX } else { -i64::MAX });
        let is_hopeless = match (self.resign_at, mate.or(number("eval"))) {
            (Some(at), Some(score)) => score < 0 && score.unsigned_abs() >= at,
            _ => self.hopeless > 0,
        };
        self.hopeless = if is_hopeless { self.hopeless + 1 } else { 0 };
        match self.position.moves.remove(&word.to_ascii_lowercase()) {
            _ if self.hopeless >= RESIGN_MOVES => "resign".into(),
            legal => legal.unwrap_or_else(|| word.into()),
        }
    }
}

impl Talk for Uci {
    fn greeting(&mut self) -> Option<String> {
        let (next, text) = match self.stage {
            Stage::New => (Stage::AwaitingOptions, "uci".into()),
            Stage::AwaitingOptions => {
                let set = |(name, value): &(String, String)| {
                    format!("setoption name {name} value {value}\n")
                };
                (
                    Stage::AwaitingReady,
                    String::from_iter(self.options.0.iter().map(set)) + "ucinewgame\nisready",
                )
            }
            Stage::AwaitingReady | Stage::Playing => return None,
        };
        self.stage = next;
        Some(text)
    }

    fn request(&mut self, turn: &mut Turn) -> Result<String, Unaskable> {
        let was_told = self.position.chess960;
        self.position = view_as::<View>(turn, "a uci: engine plays only openspiel:chess")?.uci;
        let millis = |time| from_proto(time).saturating_sub(MARGIN).as_millis().max(1);
        let time = match (turn.clock_left, turn.time_left) {
            // A time would make the moves depend on the machine.
            (None, _) if !self.search_limits.is_empty() => String::new(),
            (None, Some(left)) => format!(" movetime {}", (millis(left) * 9 / 10).max(1)),
            (None, None) => " movetime 1000".into(),
            // Only its own clock is known here, so it is told that its rival has as much.
            (Some(clock), left) => {
                let (time, increment) = (millis(clock), self.increment.as_millis());
                let cap = left
                    .filter(|left| *left != clock)
                    .map(|left| format!(" movetime {}", (millis(left) * 9 / 10).max(1)));
                format!(
                    " wtime {time} btime {time} winc {increment} binc {increment}{}",
                    cap.unwrap_or_default()
                )
            }
        };
        let variant = if self.position.chess960 && !was_told {
            "setoption name UCI_Chess960 value true\n"
        } else {
            ""
        };
        Ok(format!("{variant}position {}\ngo{time}{}", self.position.position, self.search_limits))
    }

    fn answer(&mut self, _: &Turn, output: &[u8], from: &mut usize) -> Option<Answer> {
        let r#move = loop {
            let line = next_line(output, from)?;
            let mut words = line.split_whitespace();
            match (self.stage, words.next()) {
                (Stage::AwaitingOptions, Some("option")) => {
                    self.note_option(&Vec::from_iter(words.skip(1)));
                }
                (Stage::AwaitingOptions, Some("uciok")) => {
                    break self
                        .settle_options()
                        .map(|()| String::new())
                        .map_err(|it| Fault::new(FaultKind::NoStart, it));
                }
                (Stage::AwaitingReady, Some("readyok")) => {
                    self.stage = Stage::Playing;
                    break Ok(String::new());
                }
                (Stage::Playing, Some("info")) => uci_info::note(&line, &mut self.values),
                (Stage::Playing, Some("bestmove")) => {
                    break words
                        .next()
                        .map(|word| self.best_move(word))
                        .ok_or_else(|| bad_output("its bestmove names no move"));
                }
                _ => {}
            }
        };
        Some(Answer { r#move, values: std::mem::take(&mut self.values), place: 0..output.len() })
    }

    fn no_answer(&self, _: &Turn, _: &[u8]) -> Fault {
        bad_output(self.timeout_hint(true))
    }

    fn timeout_hint(&self, _: bool) -> &'static str {
        match self.stage {
            Stage::New | Stage::AwaitingOptions => {
                "it did not answer `uci` with `uciok`, so it may be no UCI engine"
            }
            Stage::AwaitingReady => "it did not answer `isready` with `readyok`",
            Stage::Playing if self.search_limits.contains("nodes") => {
                "it gave no `bestmove`; some engines ignore `nodes`, so try `depth` or `movetime`"
            }
            Stage::Playing => "it gave no `bestmove`",
        }
    }

    fn farewell(&self) -> &'static str {
        "quit\n"
    }
}
