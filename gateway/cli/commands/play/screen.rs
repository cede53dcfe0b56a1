//! Shows a game as it goes: redrawn in place on a terminal, and as a list of moves on a pipe.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::time::Duration;

use agon_proto::v1::{Game, MatchStarted, MoveMade, Record, RecordedMove};
use agon_runtime::Channel;
use tokio::time::Instant;

use super::Args;
use crate::ui::failure::Result;
use crate::ui::fullscreen;
use crate::ui::match_display::MatchDisplay;
use crate::ui::terminal::{self, CLEAR};
use crate::wiring::bots::{Bot, Kind};

const DEFAULT_DELAY: Duration = Duration::from_millis(300);
/// How many of the latest moves stand under a board that is redrawn.
const RECENT_MOVES: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// Only what a person needs to choose a move, and bots' logs, all on stderr.
    Aside,
    /// The moves, and a board only for a person and at the end.
    Moves,
    /// Every move, each with its board.
    Boards,
    /// One board, redrawn.
    InPlace,
}

pub struct Screen {
    pub display: MatchDisplay,
    layout: Layout,
    delay: Duration,
    seed: u64,
    humans: Vec<u32>,
    state: Vec<u8>,
    next_seat: Option<u32>,
    /// All the seats that are to move, in order.
    movers: Vec<u32>,
    moves_shown: u32,
    recent: VecDeque<String>,
    shown_at: Instant,
}

impl Screen {
    pub fn new(args: &Args, rules: Channel, game: Game, bots: &[Bot], seed: u64) -> Self {
        let is_terminal = io::stdout().is_terminal();
        let layout = match () {
            () if args.json => Layout::Aside,
            () if args.no_clear => Layout::Boards,
            () if is_terminal && std::env::var_os("TERM").is_none_or(|it| it != "dumb") => {
                Layout::InPlace
            }
            () => Layout::Moves,
        };
        let color =
            if args.json { console::colors_enabled_stderr() } else { console::colors_enabled() };
        let usual_delay = if is_terminal && !args.json { DEFAULT_DELAY } else { Duration::ZERO };
        Self {
            display: MatchDisplay {
                rules,
                game,
                players: bots.iter().map(|bot| bot.name.clone()).collect(),
                color,
            },
            layout,
            delay: args.delay.unwrap_or(usual_delay),
            seed,
            humans: (0..)
                .zip(bots)
                .filter(|(_, bot)| matches!(bot.kind, Kind::Human))
                .map(|it| it.0)
                .collect(),
            state: Vec::new(),
            next_seat: None,
            movers: Vec::new(),
            moves_shown: 0,
            recent: VecDeque::new(),
            shown_at: Instant::now(),
        }
    }

    pub fn has_human(&self) -> bool {
        !self.humans.is_empty()
    }

    pub fn is_human(&self, seat: u32) -> bool {
        self.humans.contains(&seat)
    }

    pub fn moves_shown(&self) -> u32 {
        self.moves_shown
    }

    /// The seat to move, and the state that it moves in.
    pub fn to_move(&self) -> Option<(u32, &[u8])> {
        Some((self.next_seat?, &self.state))
    }

    /// How many seats come before `seat` in this turn.
    pub fn seats_before(&self, seat: u32) -> usize {
        self.movers.iter().position(|it| *it == seat).unwrap_or(0)
    }

    /// Whether someone at this screen is playing a game that has secrets from them.
    fn has_secrets(&self) -> bool {
        self.display.game.has_secrets() && self.has_human()
    }

    fn human_to_move(&self) -> Option<u32> {
        self.next_seat.filter(|seat| self.humans.contains(seat))
    }

    /// Whether a person plays, at a terminal that can be taken over.
    pub fn is_full(&self) -> bool {
        self.layout == Layout::InPlace && self.has_human() && fullscreen::is_possible()
    }

    /// Whether those at this screen may see all of a move.
    pub fn is_open(&self, made: &RecordedMove) -> bool {
        self.humans.contains(&made.seat) || !self.has_secrets()
    }

    /// The seat through whose eyes the board is drawn.
    pub fn viewer(&self) -> Option<u32> {
        let alone = self.humans.first().copied().filter(|_| self.humans.len() == 1);
        self.human_to_move().or(alone)
    }

    /// How long the position is to be shown before a bot's move replaces it.
    pub fn pause(&self) -> Duration {
        let is_bots = self.next_seat.is_some() && self.human_to_move().is_none();
        if is_bots { self.delay } else { Duration::ZERO }
    }

    /// Goes on to a position without showing it. Of seats that move at once, a person's is attended to.
    pub fn reach(&mut self, state: Vec<u8>, next_seat: Option<u32>, others: &[u32]) {
        self.movers = next_seat.iter().chain(others).copied().collect();
        let human = self.movers.iter().find(|seat| self.humans.contains(seat));
        (self.state, self.next_seat) = (state, next_seat.and(human.copied()).or(next_seat));
    }

    /// Attends to the person who has been asked for a move, and says whether that is a change.
    pub fn turn_to(&mut self, seat: u32) -> bool {
        self.next_seat.replace(seat) != Some(seat)
    }

    pub fn heading(&self) -> String {
        match self.has_secrets() {
            true => self.display.heading(),
            false => format!("{}, seed {}", self.display.heading(), self.seed),
        }
    }

    fn say(&self, text: &str) -> Result<()> {
        if self.layout == Layout::Aside {
            terminal::note(text);
            return Ok(());
        }
        terminal::print(text)
    }

    pub async fn start(&mut self, started: MatchStarted) -> Result<()> {
        self.reach(started.state, Some(started.next_seat), &started.other_seats);
        if matches!(self.layout, Layout::Moves | Layout::Boards) {
            self.say(&self.heading())?;
        }
        self.draw().await
    }

    pub async fn advance(&mut self, moved: MoveMade) -> Result<()> {
        let made = moved.r#move.unwrap_or_default();
        if !self.humans.contains(&made.seat) && made.elapsed.is_some() && !made.sealed {
            tokio::time::sleep(self.delay.saturating_sub(self.shown_at.elapsed())).await;
        }
        self.moves_shown = moved.number;
        self.reach(moved.state, moved.next_seat, &moved.other_seats);
        let text = self.display.r#move(moved.number, &made, self.is_open(&made));
        match self.layout {
            Layout::InPlace => {
                // Only the latest move keeps its log, so that the board stays on the screen.
                if let Some(earlier) = self.recent.back_mut() {
                    earlier.truncate(earlier.find('\n').unwrap_or(earlier.len()));
                }
                self.recent.push_back(text);
                self.recent.drain(..self.recent.len().saturating_sub(RECENT_MOVES));
            }
            Layout::Aside if !self.has_human() && made.log.is_empty() => {}
            _ => self.say(&text)?,
        }
        if made.sealed { Ok(()) } else { self.draw().await }
    }

    /// Shows the position that taking a move back has led to.
    pub async fn go_back(&mut self, reached: MoveMade) -> Result<()> {
        self.moves_shown = reached.number;
        self.reach(reached.state, reached.next_seat, &reached.other_seats);
        let text = format!("Back to move {}.", reached.number + 1);
        match self.layout {
            Layout::InPlace => self.recent = [text].into(),
            _ => self.say(&text)?,
        }
        self.draw().await
    }

    pub async fn draw(&mut self) -> Result<()> {
        let is_wanted = match self.layout {
            Layout::Boards | Layout::InPlace => true,
            Layout::Moves => self.human_to_move().is_some() || self.next_seat.is_none(),
            Layout::Aside => self.human_to_move().is_some(),
        };
        if is_wanted {
            let board = self.display.board(&self.state, self.viewer()).await?;
            if self.layout == Layout::InPlace {
                // On a short screen, the earlier moves give way to the board and the prompt.
                let room = usize::from(console::Term::stdout().size().0)
                    .saturating_sub(board.lines().count() + 7)
                    .max(1);
                let recent = self.recent.iter().skip(self.recent.len().saturating_sub(room));
                let recent = recent.map(String::as_str).collect::<Vec<_>>().join("\n");
                self.say(&format!("{CLEAR}{}\n{board}\n\n{recent}", self.heading()))?;
            } else if !board.is_empty() {
                self.say(&format!("\n{board}\n"))?;
            }
        }
        self.shown_at = Instant::now();
        Ok(())
    }

    /// Prints the last board and the result of a game that was shown elsewhere.
    pub async fn sum_up(&self, record: &Record) -> Result<()> {
        let board = self.display.board(&self.state, self.viewer()).await?;
        self.say(&format!("{}\n{board}\n", self.heading()))?;
        self.finish(record)
    }

    pub fn finish(&self, record: &Record) -> Result<()> {
        if self.layout == Layout::Aside {
            return Ok(());
        }
        self.say(&self.display.result(record))?;
        if self.has_secrets() { self.say(&format!("The seed was {}.", self.seed)) } else { Ok(()) }
    }
}
