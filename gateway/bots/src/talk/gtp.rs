//! `gtp:`: the Go Text Protocol, for a game whose view has the key `gtp`.

use std::fmt::Write;

use agon_proto::time::from_proto;
use agon_proto::v1::{Fault, FaultKind, Limits, Start, Turn};
use agon_runtime::text::excerpt;
use serde::Deserialize;

use super::{Answer, EngineOptions, Talk, Unaskable, bad_output, next_line, view_as};

/// Asks for a move with no pass while dead stones remain. The game counts every stone as alive.
const CLEANUP: &str = "kgs-genmove_cleanup";

#[derive(Deserialize)]
struct View {
    gtp: Position,
}

#[derive(Deserialize)]
struct Position {
    size: u32,
    komi: f64,
    /// `B` or `W`.
    colour: String,
    /// Such as `B d4` and `W PASS`.
    moves: Vec<String>,
}

#[derive(Default)]
pub struct Gtp {
    options: EngineOptions,
    limits: Limits,
    is_greeted: bool,
    cleans_up: bool,
    /// How many of the match's moves the engine knows of. `None` before it has a board.
    told: Option<usize>,
    colour: String,
    /// The commands that have not been answered, the next last, each with whether it may fail.
    unanswered: Vec<(String, bool)>,
}

impl Gtp {
    pub fn new(start: &Start, options: &EngineOptions) -> Self {
        Self {
            options: options.clone(),
            limits: start.limits.unwrap_or_default(),
            ..Self::default()
        }
    }

    fn send(&mut self, commands: Vec<(String, bool)>) -> String {
        let mut text = String::new();
        commands.iter().for_each(|(command, _)| _ = writeln!(text, "{command}"));
        self.unanswered = commands.into_iter().rev().collect();
        text.trim_end().into()
    }

    /// GTP has only whole seconds, so times are rounded down. Here 0 would mean no limit.
    fn time_settings(&self) -> Option<String> {
        let seconds = |time| from_proto(time).as_secs();
        match (self.limits.clock.and_then(|clock| clock.base), self.limits.move_time) {
            (Some(base), _) => Some(format!("time_settings {} 0 0", seconds(base).max(1))),
            (None, Some(time)) => Some(format!("time_settings 0 {} 1", seconds(time).max(1))),
            (None, None) => None,
        }
    }
}

impl Talk for Gtp {
    fn greeting(&mut self) -> Option<String> {
        if std::mem::replace(&mut self.is_greeted, true) {
            return None;
        }
        let own = self.options.0.iter().map(|(name, value)| (format!("{name} {value}"), false));
        let commands = own.chain([(format!("known_command {CLEANUP}"), true)]).collect();
        Some(self.send(commands))
    }

    fn request(&mut self, turn: &mut Turn) -> Result<String, Unaskable> {
        let lack = "a gtp: engine plays only openspiel:go, with no handicap";
        let Position { size, komi, colour, moves } = view_as::<View>(turn, lack)?.gtp;
        let mut commands = Vec::new();
        if self.told.is_none() {
            commands.extend(
                [format!("boardsize {size}"), "clear_board".into(), format!("komi {komi}")]
                    .map(|it| (it, false)),
            );
            commands.extend(self.time_settings().map(|it| (it, true)));
        }
        let news = moves.iter().skip(self.told.unwrap_or(0));
        commands.extend(news.map(|made| (format!("play {}", made.to_lowercase()), false)));
        let side = colour.to_lowercase();
        if let Some(left) = turn.clock_left.or(turn.time_left) {
            let stones = u8::from(turn.clock_left.is_none());
            commands
                .push((format!("time_left {side} {} {stones}", from_proto(left).as_secs()), true));
        }
        commands
            .push((format!("{} {side}", if self.cleans_up { CLEANUP } else { "genmove" }), false));
        // The engine makes its own move on its own board.
        (self.told, self.colour) = (Some(moves.len() + 1), colour);
        Ok(self.send(commands))
    }

    fn answer(&mut self, _: &Turn, output: &[u8], from: &mut usize) -> Option<Answer> {
        let r#move = loop {
            let line = next_line(output, from)?;
            let Some(said) = line.strip_prefix(['=', '?']).map(str::trim) else { continue };
            let (command, may_fail) = self.unanswered.pop()?;
            if line.starts_with('?') && !may_fail {
                let kind = if command.contains("genmove") {
                    FaultKind::BadOutput
                } else {
                    FaultKind::NoStart
                };
                break Err(Fault::new(
                    kind,
                    format!("it refused `{command}`: {}", excerpt(said, 200)),
                ));
            }
            if self.unanswered.is_empty() {
                self.cleans_up |= self.told.is_none() && said == "true";
                break Ok(if said.eq_ignore_ascii_case("resign") {
                    said.into()
                } else {
                    format!("{} {said}", self.colour)
                });
            }
        };
        Some(Answer { r#move, values: Default::default(), place: 0..output.len() })
    }

    fn no_answer(&self, _: &Turn, _: &[u8]) -> Fault {
        bad_output(self.timeout_hint(true))
    }

    fn timeout_hint(&self, _: bool) -> &'static str {
        match self.told {
            None => {
                "it did not answer in GTP; many engines need a flag for that, such as `gtp` or `--mode gtp`"
            }
            Some(_) => "it did not answer `genmove`",
        }
    }

    fn farewell(&self) -> &'static str {
        "quit\n"
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use agon_proto::time::to_proto;
    use agon_proto::v1::{ProgramView, View, view};

    use super::*;

    #[test]
    fn the_time_left_is_rounded_down_even_to_nothing() {
        let json = r#"{"gtp": {"size": 9, "komi": 7.5, "colour": "B", "moves": []}}"#.into();
        let game = Some(view::Game::Program(ProgramView { json, ..Default::default() }));
        let mut turn = Turn { view: Some(View { game }), ..Turn::default() };
        for (left, told) in [(400, "time_left b 0 0"), (2900, "time_left b 2 0")] {
            turn.clock_left = Some(to_proto(Duration::from_millis(left)));
            let request = Gtp::default().request(&mut turn).ok().unwrap_or_default();
            assert!(request.contains(told), "{request}");
        }
    }
}
