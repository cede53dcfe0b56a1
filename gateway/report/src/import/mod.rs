//! Reads results from Agon's exports, from PGN and from tables, so that they can be rated.

mod count;
pub(crate) mod header;
mod json;
mod pgn;
mod repeats;
mod results;
mod table;

use agon_proto::v1::Game;

use self::header::Header;
pub use self::results::Results;
use crate::text_file::{InputError, Lines, Result};

/// Room for a record of the longest game that can be played.
pub const MAX_LINE_BYTES: u64 = 64 << 20;
/// How far down a file its header, or its first game, is looked for.
const MAX_TITLE_LINES: usize = 100;

/// Reads one file, whose content tells its format. `games` says how to compare records that do not
/// say so themselves.
pub fn read(mut lines: Lines, games: &[Game], results: &mut Results) -> Result<()> {
    results.start_file();
    let (mut titles, mut near_miss) = (0, None);
    while titles < MAX_TITLE_LINES && lines.advance()? {
        if let Some(rest) = lines.line().trim().strip_prefix('{') {
            let opened = rest.is_empty().then(|| lines.number());
            let mut is_json = json::has_key(rest);
            if opened.is_some() {
                while lines.advance()? && lines.line().trim().is_empty() {}
                is_json = json::has_key(lines.line());
            }
            if is_json {
                return json::read(&mut lines, opened, games, results);
            }
            // It is a comment of PGN's, which may be of any length and hold anything.
            while !lines.line().contains('}') && lines.advance()? {}
            if lines.line().split_once('}').is_some_and(|(_, rest)| pgn::starts(rest.trim())) {
                return pgn::read_after_comment(&mut lines, results);
            }
            continue;
        }
        let line = lines.line().trim();
        if pgn::starts(line) {
            return pgn::read(&mut lines, results);
        }
        match Header::parse(lines.line()) {
            Some(Ok(header)) => return table::read(lines, &header, results),
            Some(Err(cause)) => near_miss = near_miss.or_else(|| Some(lines.error(cause))),
            None => titles += usize::from(!line.is_empty()),
        }
    }
    Err(near_miss.unwrap_or_else(|| {
        InputError(format!(
            "{} holds no results: expected an export of Agon's, PGN, or CSV with the header \
             a,b,wins,draws,losses, within its first {MAX_TITLE_LINES} lines",
            lines.name()
        ))
    }))
}
