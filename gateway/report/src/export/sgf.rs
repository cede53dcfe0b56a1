//! Writes games of Go as SGF: one collection, with a tree for each game.

use std::io::{self, Write};

use agon_proto::v1::{Correction, ListedRecord, Record, Tournament};

use super::Writer;
use crate::{MatchResult, corrections};

/// A writer of SGF.
pub struct Sgf<W>(W, Vec<Correction>);

impl<W: Write> Sgf<W> {
    /// Writes nothing yet. Only a tournament of Go can be written.
    pub fn new(out: W, tournament: &Tournament) -> Result<Self, &'static str> {
        let name = tournament.game.as_ref().map_or("", |game| &game.name);
        (name.split('(').next() == Some("openspiel:go"))
            .then_some(Self(out, tournament.corrections.clone()))
            .ok_or("SGF is for games of openspiel:go")
    }
}

fn text(value: &str) -> String {
    value.replace('\\', "\\\\").replace(']', "\\]").replace(char::is_control, " ")
}

/// A move such as `B d4` as a node. Go's columns have no `i`, and its rows count from the bottom.
fn node(r#move: &str, size: u8) -> Option<String> {
    let (colour @ ("B" | "W"), vertex) = r#move.split_once(' ')? else { return None };
    if vertex.eq_ignore_ascii_case("pass") {
        return Some(format!(";{colour}[]"));
    }
    let (column, row) = (*vertex.as_bytes().first()?, vertex.get(1..)?.parse().ok()?);
    let [x, y] = [column - u8::from(column > b'i'), b'a'.checked_add(size.checked_sub(row)?)?]
        .map(char::from);
    Some(format!(";{colour}[{x}{y}]"))
}

/// The properties for Black's handicap stones, which OpenSpiel puts on the star points of 19 by 19.
fn handicap(stones: usize) -> String {
    const POINTS: [&str; 8] = ["[dp]", "[pd]", "[dd]", "[pp]", "[dj]", "[pj]", "[jp]", "[jd]"];
    match stones {
        2..=4 | 6 | 8 => format!("HA[{stones}]AB{}", POINTS[..stones].concat()),
        5 | 7 | 9 => format!("HA[{stones}]AB{}[jj]", POINTS[..stones - 1].concat()),
        _ => String::new(),
    }
}

impl<W: Write> Writer for Sgf<W> {
    fn game(&mut self, listed: &ListedRecord, record: &Record) -> io::Result<()> {
        let option = |name: &str| record.options.get(name).map_or("", String::as_str);
        let size = option("board_size").parse().unwrap_or(19);
        let outcome = record.outcome.clone().unwrap_or_default();
        let how = match outcome.reason.as_str() {
            "resignation" => "R",
            "timeout" => "T",
            _ if record.forfeits().next().is_some() => "F",
            _ => "",
        };
        let result = match MatchResult::of(&outcome) {
            MatchResult::Win(seat) => format!("{}+{how}", ["B", "W"][seat.min(1)]),
            MatchResult::Draw => "0".into(),
            _ => "Void".into(),
        };
        let player = |seat: usize| text(record.players.get(seat).map_or("", String::as_str));
        let (id, komi, round) = (text(&record.id), text(option("komi")), listed.round);
        write!(
            self.0,
            "(;GM[1]FF[4]CA[UTF-8]RU[Tromp-Taylor]SZ[{size}]KM[{komi}]GN[{id}]RO[{round}]"
        )?;
        let stones = handicap(option("handicap").parse().unwrap_or(0));
        writeln!(self.0, "PB[{}]PW[{}]RE[{result}]{stones}", player(0), player(1))?;
        let mut remarks = corrections::of_match(&self.1, record);
        remarks.extend(listed.set_aside.then(|| "This game is set aside.".into()));
        if !remarks.is_empty() {
            writeln!(self.0, "GC[{}]", text(&remarks.join(" ")))?;
        }
        let nodes: String =
            record.moves.iter().filter_map(|made| node(&made.r#move, size)).collect();
        writeln!(self.0, "{nodes})")
    }

    fn finish(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vertex_becomes_a_point_from_the_top_left() {
        let nodes = ["B a1", "W j9", "B h19", "W PASS", "resign"]
            .map(|it| node(it, 19).unwrap_or_default());
        assert_eq!(nodes, [";B[as]", ";W[ik]", ";B[ha]", ";W[]", ""]);
    }
}
