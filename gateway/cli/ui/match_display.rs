//! A match in words and drawings, for `play` and `replay`.

use agon_proto::time::from_proto;
use agon_proto::v1::{Game, ListedResult, Outcome, Record, RecordedMove, RenderRequest};
use agon_report::MatchResult;
use agon_report::figures::count;
use agon_runtime::Channel;
use tonic::Code;

use crate::ui::failure::Result;
use crate::ui::terminal::{colored_lines, plain, plain_lines};

/// A stored match on one line.
pub fn result_line(result: &ListedResult, is_set_aside: bool) -> String {
    let ListedResult { match_id: id, round, players, outcome, moves, .. } = result;
    let Outcome { seats, reason, .. } = outcome.clone().unwrap_or_default();
    let seats =
        players.iter().zip(seats).map(|(name, seat)| format!("{name} {}", score(seat.score)));
    let (seats, moves) = (seats.collect::<Vec<_>>().join(", "), count(*moves, "move"));
    let aside = if is_set_aside { ", set aside" } else { "" };
    plain(&format!("{id:<8} round {round:<3} {seats} ({reason}, {moves}){aside}"))
}

/// Who is playing what.
pub struct MatchDisplay {
    pub rules: Channel,
    pub game: Game,
    pub players: Vec<String>,
    pub color: bool,
}

/// A score, with no more digits than it needs.
pub fn score(score: f64) -> String {
    ((score * 100.0).round() / 100.0 + 0.0).to_string()
}

/// How long a move took.
pub fn time(made: &RecordedMove) -> String {
    match made.elapsed.map(from_proto) {
        Some(elapsed) if elapsed.as_secs() >= 1 => format!("{elapsed:.1?}"),
        Some(elapsed) => format!("{}ms", elapsed.as_millis()),
        None if made.drawn => "at random".into(),
        None => "opening".into(),
    }
}

/// All that is kept with a move, each part on lines of its own after a line break.
pub fn evidence(made: &RecordedMove) -> String {
    let mut text = String::new();
    let mut add = |label: &str, body: &str| {
        if !body.trim().is_empty() {
            text += &format!("\n     {label}:\n{}", plain_lines(body, "     | "));
        }
    };
    if let Some(forfeit) = &made.forfeit {
        add(forfeit.kind().name(), forfeit.fault.as_ref().map_or("", |fault| &fault.message));
        add("request", &forfeit.request);
        add("stdout", &forfeit.output);
    }
    add("values", &agon_report::values::line(&made.values));
    add("stderr", &made.log);
    add("note", &made.note);
    text
}

impl MatchDisplay {
    /// A seat and who is in it, such as "ada (white)".
    pub fn who(&self, seat: u32) -> String {
        let name = self.players.get(seat as usize).map_or("", String::as_str);
        plain(&format!("{name} ({})", self.game.seat_name(seat)))
    }

    pub fn heading(&self) -> String {
        let players: Vec<_> = (0..self.players.len() as u32).map(|seat| self.who(seat)).collect();
        format!("{}: {}", plain(self.game.title()), players.join(" v "))
    }

    /// A state as `seat`, or else a spectator, sees it. Empty if the game has no drawing.
    pub async fn board(&self, state: &[u8], seat: Option<u32>) -> Result<String> {
        let request = RenderRequest {
            game: self.game.reference(),
            state: state.into(),
            seat,
            color: self.color,
        };
        match self.rules.rules().render(request).await {
            Ok(drawn) => Ok(colored_lines(&drawn.into_inner().text)),
            Err(error) if error.code() == Code::Unimplemented => Ok(String::new()),
            Err(error) => Err(error.into()),
        }
    }

    /// A move with all that goes with it, or where it is not `open`, only what every seat saw.
    pub fn r#move(&self, number: u32, made: &RecordedMove, open: bool) -> String {
        let time = time(made);
        let shown = plain(if open { &made.r#move } else { made.public() });
        let evidence = if open { evidence(made) } else { String::new() };
        format!("{number:>3}. {}: {shown}  [{time}]{evidence}", self.who(made.seat))
    }

    /// The same without its margin, for a narrow pane.
    pub fn details(&self, number: u32, made: &RecordedMove, open: bool) -> String {
        self.r#move(number, made, open).trim_start().replace("\n     ", "\n")
    }

    /// How a match ended.
    pub fn result(&self, record: &Record) -> String {
        let outcome = record.outcome.clone().unwrap_or_default();
        let seats = || (0..).zip(&outcome.seats);
        let verdict = MatchResult::of(&outcome).words(|seat| self.who(seat as u32));
        let moves = count(record.moves.len(), "move");
        let mut text = format!("{verdict} after {moves}: {}.", plain(&outcome.reason));
        for failed in &record.failed_probes {
            let who = self.who(failed.seat);
            text +=
                &format!("\n{who} was given a turn to show that it can move, and forfeited too.");
            text += &evidence(failed);
        }
        if outcome.seats.len() != 2 || outcome.seats.iter().any(|seat| !seat.metrics.is_empty()) {
            for (seat, result) in seats() {
                text += &format!("\n  {}: score {}", self.who(seat), score(result.score));
                for (name, value) in &result.metrics {
                    text += &format!(", {} {}", plain(name), (value * 1e4).round() / 1e4);
                }
            }
        }
        for option in self.game.options.iter().filter(|it| it.secret && self.game.program.is_none())
        {
            if let Some(value) = record.options.get(&option.name) {
                text += &format!("\n{}", plain(&format!("The {} was {value}.", option.name)));
            }
        }
        text
    }
}
