//! Writes results as PGN, for rating programs. PGN knows only two players, so a larger table, or a
//! deal that each played alone, becomes a game for each two entrants.

use std::cmp::Ordering;
use std::io::{self, Write};
use std::time::{Duration, UNIX_EPOCH};

use agon_proto::seed;
use agon_proto::v1::{Correction, Game, ListedRecord, Record, Tournament};
use agon_tournament::pairwise::{self, Basis};
use agon_tournament::played::Placing;

use super::{Writer, moves, options, start};
use crate::corrections;

const LINE_BYTES: usize = 78;

/// A writer of PGN.
pub struct Pgn<W> {
    out: W,
    event: String,
    game: Game,
    corrections: Vec<Correction>,
    /// The games that were played alone, and whose groups may not be whole yet.
    alone: Vec<(ListedRecord, Placing)>,
}

impl<W: Write> Pgn<W> {
    /// Writes nothing yet.
    pub fn new(out: W, tournament: &Tournament) -> Self {
        let name =
            tournament.spec.as_ref().map(|spec| spec.name.as_str()).filter(|name| !name.is_empty());
        let event = format!("{} ({})", name.unwrap_or("Agon tournament"), tournament.id);
        let (game, corrections) =
            (tournament.game.clone().unwrap_or_default(), tournament.corrections.clone());
        Self { out, event, game, corrections, alone: Vec::new() }
    }

    /// Writes a game for each two of those who played a deal alone.
    fn write_groups(&mut self) -> io::Result<()> {
        let mut all = std::mem::take(&mut self.alone);
        all.sort_by_key(|(listed, _)| listed.group);
        all.chunk_by(|a, b| a.0.group == b.0.group).try_for_each(|group| self.write_group(group))
    }

    fn write_group(&mut self, group: &[(ListedRecord, Placing)]) -> io::Result<()> {
        let lower_wins = self.game.lower_score_wins;
        let records: Vec<_> = group.iter().flat_map(|(listed, _)| &listed.record).collect();
        let lines: Vec<_> = records.iter().map(|record| line(record)).collect();
        for (white, black, result) in
            pairwise::results(records.len(), |at| group[at].1, Basis::Scores { lower_wins })
        {
            let names = [white, black].map(|at| &*records[at].players[0]);
            self.write(
                &group[black].0,
                records[black],
                names,
                result,
                lines[white] ^ lines[black],
            )?;
        }
        Ok(())
    }

    fn write(
        &mut self,
        listed: &ListedRecord,
        record: &Record,
        [white, black]: [&str; 2],
        result: Option<Ordering>,
        line: u64,
    ) -> io::Result<()> {
        let result = match result {
            Some(Ordering::Greater) => "1-0",
            Some(Ordering::Equal) => "1/2-1/2",
            Some(Ordering::Less) => "0-1",
            None => "0-0",
        };
        // Rating programs pass over a game that has no result.
        let (set_aside, result) =
            if listed.set_aside { (Some(result), "*") } else { (None, result) };
        let mut tags = vec![
            ("Event", self.event.clone()),
            ("Site", "?".into()),
            ("Date", date(record).unwrap_or_else(|| "????.??.??".into())),
            ("Round", listed.round.to_string()),
            ("White", white.into()),
            ("Black", black.into()),
            ("Result", result.into()),
            ("Variant", record.game.clone()),
            ("Group", listed.group.to_string()),
            ("Start", start(listed, record, self.game.seeded)),
        ];
        let is_chess960 = record.options.get("chess960").is_some_and(|it| it == "true");
        // Without its seed, a game of Chess960 has no start for its moves to follow from.
        let is_chess = record.game.split('(').next() == Some("openspiel:chess")
            && !(is_chess960 && listed.secrets_withheld);
        // Chess programs take any other variant for one that they do not know.
        tags.retain(|(name, _)| !is_chess || *name != "Variant");
        if is_chess && is_chess960 {
            let fen = chess960(record.seed);
            tags.extend([("Variant", "Chess960".into()), ("SetUp", "1".into()), ("FEN", fen)]);
        }
        let is_whole_game = record.players.len() == 2;
        if is_whole_game {
            let reason = record.outcome.iter().map(|outcome| outcome.reason.as_str()).collect();
            tags.extend([
                ("GameId", record.id.clone()),
                ("Options", options(record)),
                ("Termination", reason),
            ]);
        } else {
            tags.push(("Line", format!("{line:016x}")));
        }
        tags.extend(set_aside.map(|result| ("SetAside", result.into())));
        let corrections = corrections::of_match(&self.corrections, record);
        tags.extend((!corrections.is_empty()).then(|| ("Corrections", corrections.join(" "))));
        for (name, value) in tags {
            let value =
                value.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
            writeln!(self.out, "[{name} \"{value}\"]")?;
        }
        let comment = match () {
            () if is_chess => move_text(record),
            () if is_whole_game => comment(&moves(record)),
            () => String::new(),
        };
        // Among the moves, 0-0 would be read as castling.
        let result = if result == "0-0" { "*" } else { result };
        writeln!(self.out, "\n{comment}{result}\n")
    }
}

impl<W: Write> Writer for Pgn<W> {
    fn game(&mut self, listed: &ListedRecord, record: &Record) -> io::Result<()> {
        // After a correction, any later game may belong to an earlier deal.
        let is_new_group = self.alone.last().is_some_and(|(last, _)| last.group != listed.group);
        if is_new_group && self.corrections.is_empty() {
            self.write_groups()?;
        }
        let results =
            record.outcome.iter().flat_map(|outcome| &outcome.seats).take(record.players.len());
        let placings: Vec<_> =
            results.enumerate().map(|(seat, it)| Placing::new(0, record, seat, it)).collect();
        if let [placing] = placings[..]
            && !listed.set_aside
        {
            self.alone.push((listed.clone(), placing));
        }
        let (names, line) = (&record.players, line(record));
        for (white, black, result) in
            pairwise::results(placings.len(), |at| placings[at], Basis::Ranks)
        {
            self.write(listed, record, [&names[white], &names[black]], result, line)?;
        }
        Ok(())
    }

    fn finish(&mut self) -> io::Result<()> {
        self.write_groups()?;
        self.out.flush()
    }
}

fn line(record: &Record) -> u64 {
    seed::derive(0, &format!("{:?} {}", record.players, moves(record)), 0)
}

/// The day on which the game began, in UTC.
fn date(record: &Record) -> Option<String> {
    let seconds = u32::try_from(record.start_time?.seconds).ok()?;
    let time = humantime::format_rfc3339(UNIX_EPOCH + Duration::from_secs(seconds.into()));
    Some(time.to_string().get(..10)?.replace('-', "."))
}

/// The moves as a comment, since they are no chess, with nothing that ends it or looks like a tag.
fn comment(moves: &str) -> String {
    let moves =
        moves.replace(['{', '['], "(").replace(['}', ']'], ")").replace(char::is_control, " ");
    wrapped(["{"].into_iter().chain(moves.split_whitespace()).chain(["}"]))
}

/// The moves of a game of chess, which OpenSpiel writes in standard algebraic notation.
fn move_text(record: &Record) -> String {
    let played = record
        .moves
        .iter()
        .map(|made| &*made.r#move)
        .filter(|it| !["forfeit", "resign"].contains(it));
    let numbered = played.enumerate().map(|(ply, text)| match ply % 2 {
        0 => format!("{}. {text}", ply / 2 + 1),
        _ => text.into(),
    });
    wrapped(numbered.collect::<Vec<_>>().iter().map(String::as_str))
}

/// The start of a game of Chess960, whose standard number is its seed modulo 960.
fn chess960(seed: u64) -> String {
    let (number, mut row) = ((seed % 960) as usize, [' '; 8]);
    row[number % 4 * 2 + 1] = 'b';
    row[number / 4 % 4 * 2] = 'b';
    let mut pairs = (0..5).flat_map(|left| (left + 1..5).map(move |right| (left, right)));
    let (left, right) = pairs.nth(number / 96).unwrap_or_default();
    let places = [number / 16 % 6, right, left, 0, 0, 0];
    for (piece, place) in "qnnrkr".chars().zip(places) {
        row.iter_mut().filter(|it| **it == ' ').skip(place).take(1).for_each(|it| *it = piece);
    }
    let black = String::from_iter(row);
    format!("{black}/pppppppp/8/8/8/8/PPPPPPPP/{} w KQkq - 0 1", black.to_uppercase())
}

/// Words in short lines, the last of which is ended too.
fn wrapped<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let (mut text, mut line_start) = (String::new(), 0);
    for word in words {
        if text.len() - line_start + word.len() >= LINE_BYTES {
            text.push('\n');
            line_start = text.len();
        }
        text.extend([if text.len() > line_start { " " } else { "" }, word]);
    }
    text + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chess960s_starts_have_their_standard_numbers() {
        let row = |seed| chess960(seed)[..8].to_owned();
        assert_eq!([0, 518, 959, 960].map(row), ["bbqnnrkr", "rnbqkbnr", "rkrnnqbb", "bbqnnrkr"]);
        assert_eq!(std::collections::HashSet::<_>::from_iter((0..960).map(row)).len(), 960);
    }

    #[test]
    fn moves_stay_within_one_comment_of_short_lines() {
        assert_eq!(comment("a} 1-0\n[White \"x\"]"), "{ a) 1-0 (White \"x\") }\n");
        let long = comment(&"circle-n ".repeat(100));
        assert!(long.lines().all(|line| line.len() <= 80));
        assert_eq!(long.matches("circle-n").count(), 100);
    }
}
