//! Reads a roster of entrants in CSV, and writes it back with columns added.

use std::collections::HashMap;

use agon_runtime::text;

use crate::csv_cell;
use crate::import::header::{self, SEPARATORS};

/// The most that a roster's file may hold.
pub const MAX_BYTES: u64 = 4 << 20;
const MAX_ROWS: usize = 5000;
const MAX_NAME_BYTES: usize = 100;
/// The header is among this many lines from the top.
const MAX_PREAMBLE: usize = 20;

/// What the column of names may be called. The earlier are likelier to be unique and short.
const NAME_TITLES: &str = "username user login loginid sisloginid handle team teamname entrant \
                           name fullname student studentname email emailaddress";

/// People, each with a name of their own.
#[derive(Debug, PartialEq)]
pub struct Roster {
    /// The header's cells.
    pub titles: Vec<String>,
    /// Each one's name, and all the cells of their row.
    pub rows: Vec<(String, Vec<String>)>,
    /// The lines that might have been someone's, and gave no name.
    pub nameless: Vec<u64>,
    /// The place of the names among the cells.
    pub column: usize,
}

type Row = (u64, Vec<String>);

/// The rows that are neither blank nor comments, with their lines. A comment begins with `# `, as
/// neither the team `#1 Fans` nor a column of numbers headed `#` does.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let records = header::reader(separator).from_reader(text.as_bytes()).into_records();
    let rows = records.flatten().map(move |record| {
        // The reader counts blank lines only once it has passed them.
        let start = record.position().map_or((0, 1), |it| (it.byte() as usize, it.line()));
        let blank = text[start.0..].bytes().take_while(|it| *it == b'\n').count();
        let cells = record.iter().map(|cell| csv_cell::unguarded(cell.trim()).to_owned());
        (start.1 + blank as u64, cells.collect::<Vec<_>>())
    });
    rows.filter(|(_, cells)| cells.iter().any(|it| !it.is_empty()) && !cells[0].starts_with("# "))
}

impl Roster {
    /// Reads a table whose names are in `column`, or in one with a usual title. A plain list of
    /// names needs no header. An error begins with its line, if it has one.
    pub fn parse(text: &str, column: Option<&str>) -> Result<Self, String> {
        let wanted: Vec<_> = match column {
            Some(column) => vec![header::title(column)],
            None => NAME_TITLES.split(' ').map(String::from).collect(),
        };
        let headers = SEPARATORS.into_iter().filter_map(|separator| {
            rows(text, separator).take(MAX_PREAMBLE).find_map(|(line, cells)| {
                let titles: Vec<_> = cells.iter().map(|cell| header::title(cell)).collect();
                let column =
                    wanted.iter().find_map(|it| titles.iter().position(|title| title == it))?;
                Some((separator, line, cells, column))
            })
        });
        let found =
            headers.min_by_key(|(_, line, cells, _)| (*line, std::cmp::Reverse(cells.len())));
        let is_list = column.is_none() && !text.bytes().any(|it| SEPARATORS.contains(&it));
        let (separator, line, titles, column) = match (found, column) {
            (Some(header), _) => header,
            (None, _) if is_list => (b',', 0, vec!["name".into()], 0),
            (None, Some(column)) => return Err(format!(" it has no column {column:?}")),
            (None, None) => {
                return Err(
                    " no column is headed username, login, team, name or email: add a header, \
                            or say which has the names with --column"
                        .into(),
                );
            }
        };
        // In a plain list, a name such as `team` may have been taken for the header.
        let above = rows(text, separator).map(|row| row.0).take_while(|it| is_list && *it < line);
        let mut roster = Self { titles, rows: Vec::new(), nameless: above.collect(), column };
        let mut lines = HashMap::new();
        for (line, mut cells) in rows(text, separator).filter(|row| row.0 > line) {
            if cells.iter().skip(roster.titles.len()).any(|it| !it.is_empty()) {
                let separator = char::from(separator);
                return Err(format!(
                    "{line}: the row has more cells than the header: put quotes round any that holds {separator:?}"
                ));
            }
            cells.resize(roster.titles.len(), String::new());
            let name = cells[column].clone();
            let shown = text::excerpt(&name, 200);
            if name.is_empty() {
                roster.nameless.push(line);
            } else if name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
                return Err(format!(
                    "{line}: a name is one line of at most {MAX_NAME_BYTES} bytes: {shown:?}"
                ));
            } else if let Some(first) = lines.insert(name.to_lowercase(), line) {
                return Err(format!(
                    "{line}: {shown} is on line {first} too, and the two would own each other's bots: \
                     tell them apart, or choose another column with --column"
                ));
            } else if roster.rows.len() == MAX_ROWS {
                return Err(format!("{line}: a roster has at most {MAX_ROWS} names"));
            } else {
                roster.rows.push((name, cells));
            }
        }
        if roster.rows.is_empty() { Err(" it names nobody".into()) } else { Ok(roster) }
    }
}

/// A line of CSV, without its end, that no spreadsheet takes for a formula.
pub fn line<'a>(cells: impl IntoIterator<Item = &'a str>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    // Writing to memory cannot fail.
    let _ = writer.write_record(cells.into_iter().map(|cell| csv_cell::guarded(cell).into_owned()));
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).trim_end_matches('\n').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str, column: Option<&str>) -> Result<String, String> {
        let rows = Roster::parse(text, column)?.rows;
        Ok(rows.into_iter().map(|row| row.0).collect::<Vec<_>>().join("/"))
    }

    #[test]
    fn a_roster_reads_alike_however_it_was_saved() {
        for text in [
            "ada\nbob\n",
            "Name\n\n ada \n# left: cy\nbob",
            "Spring league;;\n;;\nE-mail;USER NAME;Group\na@example.org;ada;1\n;;\nb@example.org;bob\n",
            "Student,ID,SIS Login ID\n    Points Possible,,\n\"Lovelace, Ada\",1,ada\n\"B, Bob\",2,bob\n",
            "#,Name\n1,ada\n# 2,cy\n3,bob",
            "sep=\t\nteam\tmembers\nada\tx, y\nbob\tz\n",
        ] {
            assert_eq!(names(text, None).as_deref(), Ok("ada/bob"), "{text}");
        }
        assert_eq!(names("name,Matrikel\nada,7\nada,8", Some("matrikel")).as_deref(), Ok("7/8"));
        assert_eq!(names("Team,Email\n#1 Fans,a\nbob,b", None).as_deref(), Ok("#1 Fans/bob"));
        assert_eq!(Roster::parse("cat\ndan\nteam\neve", None).unwrap().nameless, [1, 2]);
    }

    #[test]
    fn what_would_give_two_people_one_name_or_lose_a_cell_is_refused_at_its_line() {
        for (text, cause) in [
            ("name\n\nada\n\n\nADA\n", "6: ADA is on line 3 too"),
            ("name,group\nLovelace, Ada,1\n", "2: the row has more cells"),
            ("name\n\"ada\nbob\n", "2: a name is one line"),
            ("ada,1\nbob,2\n", " no column is headed"),
            ("name\n", " it names nobody"),
        ] {
            assert!(names(text, None).unwrap_err().starts_with(cause), "{:?}", names(text, None));
        }
    }
}
