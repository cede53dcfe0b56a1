//! The roster that `agon token create` reads. The input is a file.

use std::collections::HashSet;

use agon_report::roster::{self, Roster};

pub fn check(input: &[u8]) -> bool {
    let Ok(Ok(roster)) = str::from_utf8(input).map(|text| Roster::parse(text, None)) else {
        return false;
    };
    let mut names = HashSet::new();
    for (name, cells) in &roster.rows {
        assert!(!name.is_empty() && name.trim() == name && names.insert(name.to_lowercase()));
        assert_eq!((cells.len(), &cells[roster.column]), (roster.titles.len(), name));
        let written = roster::line(cells.iter().map(String::as_str));
        assert!(!written.trim_start_matches('"').starts_with(['=', '+', '-', '@']), "{written}");
    }
    true
}
