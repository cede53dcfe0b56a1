//! Recognises the header of a table of results, and so its separator and its columns.

use super::results::Checked;

pub const SEPARATORS: [u8; 4] = *b",;\t|";
const MAX_BYTES: usize = 1 << 16;

/// The columns of a table of totals, each with the other titles that it goes by.
const TOTALS: [&[&str]; 5] = [
    &["a", "playera", "player1", "bota", "bot1", "player", "bot", "white"],
    &["b", "playerb", "player2", "botb", "bot2", "opponent", "black"],
    &["wins", "win", "won", "w", "awins", "winsa"],
    &["draws", "draw", "drawn", "d", "ties"],
    &["losses", "loss", "lost", "l", "bwins", "winsb"],
];

pub struct Header {
    pub separator: u8,
    /// Each column's title, as [`title`] gives it.
    pub titles: Vec<String>,
    pub layout: Layout,
}

/// Where the columns are.
pub enum Layout {
    /// A row is the totals of one player against another.
    Totals { players: [usize; 2], wins: usize, draws: Option<usize>, losses: usize },
    /// A row is a game, as Agon exports it.
    Games {
        id: Option<usize>,
        group: Option<usize>,
        lower_score_wins: Option<usize>,
        seats: Vec<SeatColumns>,
        moves: Option<usize>,
        set_aside: Option<usize>,
        /// Those that tell where a game began.
        start: Vec<usize>,
    },
}

pub struct SeatColumns {
    pub player: usize,
    pub score: usize,
    pub rank: Option<usize>,
    pub forfeited: Option<usize>,
    pub defaulted: Option<usize>,
}

/// A title without its case, spaces and punctuation.
pub fn title(cell: &str) -> String {
    cell.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub fn reader(separator: u8) -> csv::ReaderBuilder {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder
}

impl Header {
    /// The header that `line` is, if any, or what is wrong with a line that is nearly one.
    pub fn parse(line: &str) -> Option<Checked<Self>> {
        if line.len() > MAX_BYTES {
            return None;
        }
        SEPARATORS.into_iter().find_map(|separator| {
            let cells =
                reader(separator).from_reader(line.as_bytes()).into_records().next()?.ok()?;
            let titles: Vec<String> = cells.iter().map(title).collect();
            let layout = games(&titles).map(Ok).or_else(|| totals(&titles))?;
            Some(layout.map(|layout| Self { separator, titles, layout }))
        })
    }
}

fn games(titles: &[String]) -> Option<Layout> {
    let find = |wanted: &str| titles.iter().position(|title| title == wanted);
    let seat = |seat: usize| {
        let column = |name| find(&format!("{name}{seat}"));
        let (player, score) = (column("player")?, column("score")?);
        Some(SeatColumns {
            player,
            score,
            rank: column("rank"),
            forfeited: column("forfeited"),
            defaulted: column("defaulted"),
        })
    };
    let seats: Vec<_> = (1..).map_while(seat).collect();
    let (id, group, lower_score_wins) = (find("id"), find("group"), find("lowerscorewins"));
    let start = match find("start") {
        Some(start) => vec![start],
        None => ["game", "options"].into_iter().filter_map(find).collect(),
    };
    (!seats.is_empty() && find("wins").is_none()).then_some(Layout::Games {
        id,
        group,
        lower_score_wins,
        seats,
        moves: find("moves"),
        set_aside: find("setaside"),
        start,
    })
}

fn totals(titles: &[String]) -> Option<Checked<Layout>> {
    let find = |names: &[&str]| {
        names.iter().find_map(|name| titles.iter().position(|title| title == name))
    };
    let columns = TOTALS.map(find);
    let found = columns.iter().flatten().count();
    if found < 3 {
        return None;
    }
    let mut used = columns.iter().flatten().map(|&column| &titles[column]);
    if let Some(twice) = used.find(|&used| titles.iter().filter(|&title| title == used).count() > 1)
    {
        return Some(Err(format!("the header has two columns called {twice}: keep one")));
    }
    // Draws may be left out, unless another column might be theirs, misspelt.
    let nothing_else = titles.iter().filter(|title| !title.is_empty()).count() == found;
    Some(match columns {
        [Some(a), Some(b), Some(wins), draws, Some(losses)] if draws.is_some() || nothing_else => {
            Ok(Layout::Totals { players: [a, b], wins, draws, losses })
        }
        _ => {
            let missing = TOTALS.iter().zip(columns).filter(|(_, column)| column.is_none());
            let missing: Vec<&str> = missing.map(|(names, _)| names[0]).collect();
            Err(format!(
                "the header has no column {}: it needs a,b,wins,draws,losses",
                missing.join(" or ")
            ))
        }
    })
}
