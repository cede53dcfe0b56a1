//! A game that a person plays on the whole screen.

use std::collections::VecDeque;
use std::time::Duration;

use agon_proto::time::from_proto;
use agon_proto::v1::play_match_response::Event;
use agon_proto::v1::{Grade, Record, RecordedMove};
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout};
use ratatui::text::Line;
use tokio::time::{Instant, sleep, sleep_until};

use super::entry::Entry;
use super::human::{Heard, Question};
use super::screen::Screen;
use super::session::Session;
use crate::ui::failure::{Failure, Result};
use crate::ui::fullscreen::sheet::{MatchScreen, Row, legend};
use crate::ui::fullscreen::{FullScreen, Input};

const PLAYING: [(&str, &str); 5] = [
    ("← → Tab", "choose"),
    ("Enter", "play"),
    ("↑ ↓", "look back"),
    ("?", "help"),
    ("Ctrl-C", "leave"),
];
const OVER: [(&str, &str); 3] = [("↑ ↓", "look back"), ("q", "quit"), ("u", "undo")];

struct FullScreenGame<'a> {
    screen: &'a mut Screen,
    sheet: MatchScreen,
    entry: Entry,
    /// Lines that were entered before their turn came.
    entered: VecDeque<String>,
    /// The state before each move and after the last.
    states: Vec<Vec<u8>>,
    moves: Vec<RecordedMove>,
    question: Option<(Question, Instant)>,
    record: Option<Record>,
    wants_undo: bool,
    /// When the latest position has been shown for long enough.
    seen: Instant,
}

/// Plays the game out, and leaves its last board and its result on the usual screen.
pub async fn show(mut session: Session<'_>, screen: &mut Screen) -> Result<Record> {
    let mut game = FullScreenGame {
        sheet: MatchScreen::default(),
        entry: Entry::default(),
        entered: VecDeque::new(),
        states: Vec::new(),
        moves: Vec::new(),
        question: None,
        record: None,
        wants_undo: false,
        seen: Instant::now(),
        screen,
    };
    game.sheet.heading = game.screen.heading();
    game.sheet.cuts_top = game.screen.display.game.hidden_state;
    let mut terminal = FullScreen::enter()?;
    loop {
        game.answer().await?;
        if std::mem::take(&mut game.wants_undo) {
            game.take_back(&mut session).await?;
        }
        let shown = game.states.len();
        game.question.take_if(|(question, _)| (question.turn.number as usize) < shown);
        if let Some(seat) = game.due().map(|(question, _)| question.seat)
            && game.screen.turn_to(seat)
        {
            game.look(game.moves.len(), "").await?;
        }
        terminal.draw(|frame| game.draw(frame))?;
        let seen = game.seen;
        let event = async {
            sleep_until(seen).await;
            session.events.message().await
        };
        let is_timed = game.due().is_some_and(|(question, _)| question.turn.time_left.is_some());
        tokio::select! {
            biased;
            event = event, if game.record.is_none() => {
                game.follow(session.note(event?)?).await?;
            }
            Some(question) = session.asked.recv(), if game.question.is_none() => game.question = Some((question, Instant::now())),
            input = terminal.input() => match input? {
                Input::Key(key) if game.press(key).await? => {}
                Input::Redraw => {}
                Input::Key(_) | Input::Leave => break,
            },
            () = sleep(Duration::from_millis(250)), if is_timed => {}
        }
    }
    drop(terminal);
    let record = game.record.ok_or_else(|| Failure::other("the game was abandoned"))?;
    game.screen.sum_up(&record).await?;
    Ok(record)
}

impl FullScreenGame<'_> {
    /// The question about the latest position, and when it came.
    fn due(&self) -> Option<&(Question, Instant)> {
        let is_due = |it: &&(Question, _)| it.0.turn.number as usize == self.states.len();
        self.question.as_ref().filter(is_due).filter(|_| self.record.is_none())
    }

    async fn follow(&mut self, event: Event) -> Result<()> {
        let mut is_paced = true;
        match event {
            Event::Started(started) => {
                is_paced = false;
                self.states.push(started.state.clone());
                self.screen.reach(started.state, Some(started.next_seat), &started.other_seats);
            }
            Event::Moved(moved) => {
                let made = moved.r#move.unwrap_or_default();
                let open = self.screen.is_open(&made);
                is_paced = made.elapsed.is_some() && !made.sealed;
                self.sheet.rows.push(Row::new(
                    &self.screen.display,
                    &made,
                    open,
                    Grade::Unspecified,
                ));
                self.moves.push(made);
                self.states.push(moved.state.clone());
                self.screen.reach(moved.state, moved.next_seat, &moved.other_seats);
            }
            Event::Record(record) => self.record = Some(record),
        }
        if is_paced {
            self.seen = Instant::now() + self.screen.pause();
        }
        self.look(self.moves.len(), "").await
    }

    async fn take_back(&mut self, session: &mut Session<'_>) -> Result<()> {
        let reached = match session.take_back(self.screen).await? {
            Ok(reached) => reached,
            Err(why) => return self.look(self.moves.len(), why).await,
        };
        let kept = reached.number as usize;
        self.states.truncate(kept + 1);
        self.states[kept].clone_from(&reached.state);
        self.moves.truncate(kept);
        self.sheet.rows.truncate(kept);
        (self.question, self.record) = (None, None);
        self.screen.reach(reached.state, reached.next_seat, &reached.other_seats);
        self.look(kept, &format!("Back to move {}.", kept + 1)).await
    }

    /// Shows the position after `number` moves, with a remark or else the last of those moves.
    async fn look(&mut self, number: usize, remark: &str) -> Result<()> {
        let Some(state) = self.states.get(number) else { return Ok(()) };
        let display = &self.screen.display;
        let mut details: Vec<_> = self.record.iter().map(|it| display.result(it)).collect();
        if !remark.is_empty() {
            details.push(remark.into());
        } else if let Some(made) = number.checked_sub(1).map(|index| &self.moves[index]) {
            let open = self.record.is_some() || self.screen.is_open(made);
            details.push(display.details(number as u32, made, open));
        }
        let board = display.board(state, self.screen.viewer()).await?;
        self.sheet.show(number, &board, details.join("\n"));
        Ok(())
    }

    /// Obeys a key, and says whether to stay.
    async fn press(&mut self, key: KeyEvent) -> Result<bool> {
        let at = self.sheet.at();
        match key.code {
            KeyCode::Up => self.look(at.saturating_sub(1), "").await?,
            KeyCode::Down => self.look(at + 1, "").await?,
            KeyCode::PageUp => self.sheet.scroll(-4),
            KeyCode::PageDown => self.sheet.scroll(4),
            KeyCode::Char('u') if self.record.is_some() => self.wants_undo = true,
            code if self.record.is_some() => {
                return Ok(!matches!(code, KeyCode::Esc | KeyCode::Char('q')));
            }
            KeyCode::Enter => self.entered.push_back(self.entry.take()),
            KeyCode::Char('?') if self.entry.is_empty() => self.entered.push_back("?".into()),
            _ => {
                let legal = self.due().map(|(question, _)| question.turn.legal_moves.clone());
                self.entry.press(key, &legal.unwrap_or_default());
            }
        }
        Ok(true)
    }

    /// Answers the question that is due with the next line that was entered, if there are both.
    async fn answer(&mut self) -> Result<()> {
        while self.due().is_some()
            && let (Some((question, _)), Some((_, state))) =
                (&mut self.question, self.screen.to_move())
            && let Some(line) = self.entered.pop_front()
        {
            question.earlier = self.screen.seats_before(question.seat);
            match question.hear(&self.screen.display, state, &line).await? {
                Heard::Answered => self.question = None,
                Heard::Undo => {
                    self.wants_undo = true;
                    break;
                }
                Heard::Remark(remark) => {
                    // What was typed ahead was meant for a position that has not come.
                    self.entered.clear();
                    if line.contains(':') {
                        self.entry.put(&line);
                    }
                    self.look(self.moves.len(), &remark).await?;
                }
            }
        }
        Ok(())
    }

    fn draw(&mut self, frame: &mut Frame) {
        let foot = self.sheet.draw(frame, if self.record.is_some() { 1 } else { 2 });
        let [prompt, keys] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(foot);
        let who = self.screen.to_move().map(|(seat, _)| self.screen.display.who(seat));
        let who = who.unwrap_or_default();
        match self.due() {
            _ if self.record.is_some() => {
                let has_undo = !self.screen.display.game.has_secrets();
                frame.render_widget(legend(&OVER[..2 + usize::from(has_undo)]), keys);
            }
            Some((question, since)) => {
                let left = question.turn.time_left.map(from_proto);
                let left =
                    left.map(|it| format!(" [{}s]", it.saturating_sub(since.elapsed()).as_secs()));
                let lead = format!("{who}{}> ", left.unwrap_or_default());
                self.entry.draw(frame, prompt, &lead, &question.turn.legal_moves);
                frame.render_widget(legend(&PLAYING), keys);
            }
            None => {
                frame.render_widget(Line::raw(format!("{who} is thinking")), prompt);
                frame.render_widget(legend(&PLAYING), keys);
            }
        }
    }
}
