//! A tournament's standings: their columns, and what their reader should know.

mod csv;
mod json;

use std::collections::{BTreeMap, BTreeSet};

use agon_proto::v1::player::Source;
use agon_proto::v1::{Entrant, GetStandingsResponse, Standing, Tournament};

pub use self::csv::{Conduct, csv};
pub use self::json::{CROSSTABLE_FIELD, json, row as json_row};
use crate::figures::{self, heading};
use crate::tournament::{self, Notice};

/// One column of the table.
pub struct Column<'a> {
    /// What stands above it.
    pub heading: String,
    /// What the heading is short for, if anything.
    pub meaning: Option<&'static str>,
    /// Whether a narrow table can do without it. The last such column is the first to go.
    pub is_optional: bool,
    /// Whether it is there only because it has something to say about this tournament.
    pub is_extra: bool,
    /// What it shows for a row, if anything.
    pub cell: Cell<'a>,
}

type Cell<'a> = Box<dyn Fn(&Standing) -> Option<String> + 'a>;

impl<'a> Column<'a> {
    fn new<T: ToString>(heading: &str, cell: impl Fn(&Standing) -> Option<T> + 'a) -> Self {
        let cell = Box::new(move |row: &Standing| cell(row).map(|it| it.to_string()));
        Self { heading: heading.into(), meaning: None, is_optional: false, is_extra: false, cell }
    }

    fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    fn extra<T: ToString>(heading: &str, cell: impl Fn(&Standing) -> Option<T> + 'a) -> Self {
        Self { is_extra: true, ..Self::new(heading, cell) }
    }
}

/// Whether a row's entrant has left its ladder.
pub fn is_retired(tournament: &Tournament, row: &Standing) -> bool {
    tournament.entrants.get(row.entrant as usize).is_some_and(|it| it.retired)
}

/// The table's columns, in order.
pub fn columns<'a>(
    tournament: &'a Tournament,
    standings: &'a GetStandingsResponse,
) -> Vec<Column<'a>> {
    let rows = &standings.standings;
    let game = tournament.game.clone().unwrap_or_default();
    let spec = tournament.spec.clone().unwrap_or_default();
    let mut columns = vec![
        Column::new("Rank", |row| Some(row.rank)),
        Column::new("Bot", |row| {
            Some(row.name.clone() + if is_retired(tournament, row) { " (retired)" } else { "" })
        }),
        Column::new("Points", |row| Some(format!("{:.1}", row.points))),
        Column::new("Games", |row| Some(row.games)).optional(),
        Column::new("W", |row| Some(row.tally?.wins)),
        Column::new("D", |row| Some(row.tally?.draws)),
        Column::new("L", |row| Some(row.tally?.losses)),
    ];
    if rows.iter().any(|row| row.forfeits > 0) {
        columns.push(Column::extra("Forfeits", |row| Some(row.forfeits)));
    }
    if rows.iter().any(|row| row.byes > 0) {
        columns.push(Column::extra("Byes", |row| Some(row.byes)));
    }
    // Adding zero turns a rounded -0 into 0.
    columns.push(Column::new("Elo", |row| Some(format!("{:+.0}", row.elo?.round() + 0.0))));
    columns.push(Column::new("±", |row| Some(format!("{:.0}", row.elo_error?))));
    if standings.pools > 1 {
        columns.push(Column::extra("Pool", |row| row.elo.map(|_| row.pool + 1)));
    }
    for seat in (0..spec.seats).filter(|_| spec.seats == 2) {
        let share = move |row: &Standing| {
            row.by_seat.get(seat as usize).filter(|it| it.games() > 0).map(figures::share)
        };
        columns.push(Column::new(&format!("As {}", game.seat_name(seat)), share).optional());
    }
    let metrics: BTreeSet<_> = rows.iter().flat_map(|row| row.metrics.keys()).collect();
    if !metrics.is_empty() {
        columns.push(Column::extra("Mean score", |row| Some(format!("{:.1}", row.mean_score))));
    }
    for name in metrics {
        let mean = move |row: &Standing| Some(format!("{:.3}", row.metrics.get(name)?));
        columns.push(Column::extra(&heading(name), mean));
    }
    for (place, name) in standings.decisive_tie_breaks(spec.format()) {
        let value = move |row: &Standing| Some(row.tie_breaks.get(place)?.value);
        let (heading, meaning) = match name {
            // It has a column already.
            "wins" => continue,
            "buchholz" => ("BH".into(), Some("Buchholz")),
            "sonneborn_berger" => ("SB".into(), Some("Sonneborn-Berger")),
            "head_to_head" => ("H2H".into(), Some("head to head")),
            _ => (heading(name), None),
        };
        columns.push(Column { meaning, ..Column::extra(&heading, value) });
    }
    columns
}

/// The sentence that spells out the short headings. Empty where there are none.
pub fn legend(columns: &[Column]) -> String {
    let short = columns.iter().filter_map(|it| Some(format!("{} is {}", it.heading, it.meaning?)));
    match short.collect::<Vec<_>>().join(", and ") {
        words if words.is_empty() => words,
        words => format!("Tie-breaks: {words}."),
    }
}

/// What a rating of 0 stands for, given the `anchor`'s name, which is empty where there is none.
pub fn baseline(anchor: &str, pools: u32) -> String {
    match (anchor, pools) {
        ("", 2..) => "its pool's mean".into(),
        ("", _) => "the field's mean".into(),
        (anchor, 2..) => format!("{anchor} (in other pools, than their mean)"),
        (anchor, _) => anchor.into(),
    }
}

/// The names of each set of entrants whose submissions are identical, the disqualified included.
pub fn identical(tournament: &Tournament) -> Vec<Vec<String>> {
    let is_submission = |it: &&Entrant| {
        let has_files = it.program.is_some() || matches!(it.source(), Some(Source::Bundle(_)));
        has_files && !it.retired && !it.content_hash.is_empty()
    };
    let mut by_content = BTreeMap::<_, Vec<_>>::new();
    for entrant in tournament.entrants.iter().filter(is_submission) {
        by_content.entry(&entrant.content_hash).or_default().push(entrant);
    }
    // One file that the organiser has entered twice, perhaps with other arguments, is no copy.
    let paths = |entrant: &Entrant| {
        let run = &entrant.program.as_ref()?.run;
        if run.starts_with("uci:") || run.starts_with("gtp:") {
            return run.split([' ', ',']).next().map(String::from);
        }
        let words = run.split_whitespace();
        let paths = words.filter(|it| it.contains(['/', '.']) && it.parse::<f64>().is_err());
        Some(paths.collect::<String>()).filter(|paths| !paths.is_empty())
    };
    let is_copy = |a: &Entrant, b: &Entrant| paths(a).is_none() || paths(a) != paths(b);
    let copies =
        by_content.into_values().filter(|same| same[1..].iter().any(|it| is_copy(it, same[0])));
    let mut sets: Vec<Vec<_>> =
        copies.map(|same| same.iter().map(|it| it.name()).collect()).collect();
    sets.sort();
    sets
}

/// What the standings leave out, and what limits the ratings.
pub fn remarks(standings: &GetStandingsResponse) -> Vec<String> {
    let GetStandingsResponse { redundant_games, games, pools, set_aside_games, .. } = *standings;
    let repeats = format!(
        "{redundant_games} of the {games} games repeated deterministic play. They score points, but \
         a game counts once in the ratings and their error bars. More openings (--openings) would \
         tell more."
    );
    let apart = format!(
        "The bots fall into {pools} pools that have not met. Ratings compare only within a pool."
    );
    let set_aside = format!(
        "Corrections have set aside {}. They are kept, and do not count.",
        figures::count(set_aside_games, "game")
    );
    [
        (set_aside_games > 0).then_some(set_aside),
        (redundant_games > 0).then_some(repeats),
        (pools > 1).then_some(apart),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The tournament's notices, and those remarks.
pub fn notices(tournament: &Tournament, standings: &GetStandingsResponse) -> Vec<String> {
    tournament::notices(tournament)
        .into_iter()
        .map(Notice::text)
        .chain(remarks(standings))
        .chain(tournament.entrants.iter().filter_map(|it| {
            Some(format!("{} forfeits every game: {}", it.name(), no_program(it)?))
        }))
        .collect()
}

/// Why an entrant has nothing to play with, unless it has since been given something.
fn no_program(entrant: &agon_proto::v1::Entrant) -> Option<&str> {
    let is_mended = entrant.program.is_some() && !entrant.content_hash.is_empty();
    Some(&*entrant.no_program).filter(|it| !it.is_empty() && !is_mended)
}
