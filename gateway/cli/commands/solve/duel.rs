//! `agon solve` for a game of two seats: a line for scripts, and words for people.

use std::collections::BTreeMap;

use agon_bots::dialect::parse_request;
use agon_proto::v1::solve_request::Position as Given;
use agon_proto::v1::{Opening, RenderRequest, ReplayRequest, SolveResponse, Value};
use agon_report::figures::count;
use agon_report::json::number;
use agon_runtime::Channel;
use serde_json::json;

use crate::games::Moves;
use crate::ui::failure::{Failure, Result};
use crate::ui::terminal::{self, plain};

/// What the position before the first move is called, since a blank line is passed over.
const START: &str = "start";

/// What a position is called in a row of text if it was given in JSON, which is long and has spaces.
const REQUEST: &str = "request";

/// Whether a position is given as the JSON that a one-shot bot is sent.
pub fn is_request(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

/// A position as it was given.
pub struct Read<'a> {
    pub position: Given,
    /// The text that gave it, without any remark after it.
    pub name: &'a str,
    /// The seat to move in a request.
    seat: u32,
}

pub fn read<'a>(
    game: &str,
    moves: Moves,
    options: BTreeMap<String, String>,
    text: &'a str,
) -> Result<Read<'a>> {
    let text = text.trim_start_matches('\u{feff}').trim();
    if is_request(text) {
        let (seat, turn) = parse_request(game, &options, text).map_err(Failure::usage)?;
        return Ok(Read { position: Given::View(turn.view.unwrap_or_default()), name: text, seat });
    }
    let (text, name) = match text {
        _ if ["", "-", START].iter().any(|start| text.eq_ignore_ascii_case(start)) => ("", START),
        // One word has no remark, and finding that out would take as long as an easy search.
        _ if text.bytes().all(|byte| byte.is_ascii_alphanumeric()) => (text, text),
        _ => (text, (moves.without_remark)(&options, text).unwrap_or(text)),
    };
    let position = Given::Opening(Opening { options, moves: vec![text.into()], seed: 0 });
    Ok(Read { position, name, seat: 0 })
}

fn short(name: &str) -> &str {
    if is_request(name) { REQUEST } else { name }
}

pub fn json(name: &str, answer: &SolveResponse) -> serde_json::Value {
    let details = |value: &Value, mut object: serde_json::Value| {
        object["line"] = value.line.clone().into();
        object["moves_left"] = value.moves_left.into();
        if let Some((lower, upper)) = value.at_least.zip(value.at_most) {
            object["bounds"] = json!([number(lower), number(upper)]);
        }
        object
    };
    let value = answer.value.clone().unwrap_or_default();
    let (score, proven, best) = (number(value.score), value.proven, value.line.first());
    let head = json!({"position": name, "score": score, "proven": proven, "best": best, "nodes": answer.nodes});
    let mut object = details(&value, head);
    if !answer.moves.is_empty() {
        let of_move = |it: &Value| {
            details(
                it,
                json!({"move": it.line.first(), "score": number(it.score), "proven": it.proven}),
            )
        };
        object["moves"] = answer.moves.iter().map(of_move).collect();
    }
    object
}

/// `POSITION SCORE`, then `MOVE=SCORE` for each move that was valued, then any line of play.
pub fn row(name: &str, answer: &SolveResponse, with_line: bool) -> String {
    let none = Value::default();
    let value = answer.value.as_ref().unwrap_or(&none);
    let mut row = [short(name), " ", &score(value)].concat();
    row.extend(answer.moves.iter().map(|it| format!(" {}={}", first(it), score(it))));
    if with_line && !value.line.is_empty() {
        row += &format!(" line={}", value.line.join(","));
    }
    plain(&row)
}

/// The score, and then what it means; on a terminal, with the board.
pub async fn text(
    rules: &Channel,
    game: &str,
    moves: Moves,
    Read { position, name, seat }: Read<'_>,
    answer: &SolveResponse,
) -> Result<String> {
    let (seat, state) = match position {
        Given::Opening(opening) => {
            let (game, opening) = (game.into(), Some(opening));
            let request = ReplayRequest { game, opening, ..Default::default() };
            let step = rules.rules().replay(request).await?.into_inner().step.unwrap_or_default();
            (step.seat, Some(step.state))
        }
        Given::View(_) => (seat, None),
    };
    let described = rules.get_game(game).await?;
    let seats = [seat, 1 - seat.min(1)].map(|seat| described.seat_name(seat) + moves.after_seat);
    let [mover, other] = seats.each_ref().map(String::as_str);
    let other = if described.min_seats == 2 { other } else { "another seat" };
    let value = answer.value.clone().unwrap_or_default();
    let mut lines = vec![plain(&format!("{} {}", short(name), score(&value)))];
    if let Some(state) = state.filter(|_| console::user_attended()) {
        let color = console::colors_enabled();
        let request = RenderRequest { game: game.into(), state, seat: None, color };
        lines.push(
            terminal::colored_lines(&rules.rules().render(request).await?.into_inner().text) + "\n",
        );
    }
    lines.push(plain(&meaning(&value, mover, other)));
    match &value.line[..] {
        [] => {}
        [best] => lines.push(plain(&format!("best move for {mover}: {best}"))),
        line => lines.push(plain(&format!("best line, {mover} moving first: {}", line.join(" ")))),
    }
    if !answer.moves.is_empty() {
        let mut table = terminal::table(&["Move ", "Score", "Then "]);
        for it in &answer.moves {
            table.add_row([plain(first(it)), score(it), plain(&meaning(it, mover, other))]);
        }
        lines.push(format!("\n{}", table.trim_fmt()));
    }
    Ok(lines.join("\n"))
}

/// What a search has shown so far.
pub fn progress(answer: &SolveResponse) -> String {
    let value = answer.value.clone().unwrap_or_default();
    match value.at_least.zip(value.at_most) {
        Some((lower, upper)) => {
            format!("the score is from {lower} to {upper}, after {}", count(answer.nodes, "node"))
        }
        None if value.proven => format!("the score is {}", value.score),
        None => format!("depth {}: about {}", answer.depth, value.score),
    }
}

fn first(value: &Value) -> &str {
    value.line.first().map_or("", String::as_str)
}

/// A score, with a question mark after it unless it is proven.
fn score(value: &Value) -> String {
    format!("{}{}", value.score, if value.proven { "" } else { "?" })
}

fn meaning(value: &Value, mover: &str, other: &str) -> String {
    let ahead = if value.score > 0.0 { mover } else { other };
    let (lower, upper) = (value.at_least.unwrap_or(-1.0), value.at_most.unwrap_or(1.0));
    match (value.proven, value.moves_left) {
        (true, _) if value.score == 0.0 => "a draw".into(),
        (true, _) if value.line.is_empty() => format!("{ahead} has won"),
        (true, None) => format!("{ahead} wins"),
        (true, Some(moves)) => format!("{ahead} wins in {}", count(moves, "move")),
        _ if lower > 0.0 || upper < 0.0 => format!("{ahead} wins, but how soon is not proven"),
        _ if lower == 0.0 => format!("not proven, but {mover} can at least draw"),
        _ if upper == 0.0 => format!("not proven, but {other} can at least draw"),
        _ if value.score == 0.0 => "not proven: it looks level".into(),
        _ => format!("not proven: it looks better for {ahead}"),
    }
}
