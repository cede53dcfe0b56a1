//! Reads OpenBench's lines: `name, int|float, start, min, max, c_end, r_end`.

use std::path::Path;

use agon_proto::parameters::MAX_PARAMETERS;
use agon_proto::v1::TunedParameter;
use agon_runtime::text::excerpt;

use crate::text_file::{self, InputError, Result};

const MAX_BYTES: u64 = 1 << 20;
const FORM: &str = "write name, int or float, start, min, max, and if you wish c_end and r_end";

/// The parameters in a file. A gain that is left out is 0.
pub fn read(path: &Path) -> Result<Vec<TunedParameter>> {
    let parsed = parse(&text_file::read(path, MAX_BYTES)?);
    parsed.map_err(|(line, cause)| InputError(format!("{}:{line}: {cause}", path.display())))
}

/// The parameters in a text, or the number of the line that is wrong, and why.
pub fn parse(text: &str) -> std::result::Result<Vec<TunedParameter>, (usize, String)> {
    let mut parameters: Vec<TunedParameter> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let cells = cells(line);
        if cells.is_empty() || parameters.is_empty() && is_heading(line, &cells) {
            continue;
        }
        let parameter = parameter(&cells).map_err(|cause| (number, cause))?;
        if parameters.iter().any(|earlier| earlier.name == parameter.name) {
            return Err((number, format!("{} is listed twice", parameter.name)));
        } else if parameters.len() == MAX_PARAMETERS {
            return Err((number, format!("a tuning run has at most {MAX_PARAMETERS} parameters")));
        }
        parameters.push(parameter);
    }
    if parameters.is_empty() {
        return Err((1, format!("it lists no parameter: on each line, {FORM}")));
    }
    Ok(parameters)
}

/// A line's cells, without its comment, or the empty ones that a spreadsheet leaves round them.
fn cells(line: &str) -> Vec<&str> {
    let line = line.split('#').next().and_then(|it| it.split("//").next()).unwrap_or_default();
    // A spreadsheet quotes a whole line that was pasted into one cell.
    let line = Some(bare(line)).filter(|inside| !inside.contains('"')).unwrap_or(line);
    let splits = ['\t', ';', '|', ','].map(|separator| line.split(separator).collect::<Vec<_>>());
    // Where commas are decimal, another separator has been used, and so is tried first.
    let found =
        splits.into_iter().find(|cells| cells.iter().any(|it| is_integer(bare(it)).is_some()));
    let cells = found.unwrap_or_else(|| {
        line.split([',', ';', '\t', '|', ' ']).filter(|cell| !cell.is_empty()).collect()
    });
    let mut cells: Vec<_> = cells.into_iter().map(bare).skip_while(|it| it.is_empty()).collect();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}

fn bare(cell: &str) -> &str {
    let inside = cell.trim().strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    inside.unwrap_or(cell).trim()
}

fn is_integer(kind: &str) -> Option<bool> {
    match kind.to_ascii_lowercase().as_str() {
        "int" | "integer" => Some(true),
        "float" | "double" => Some(false),
        _ => None,
    }
}

fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").replace('−', "-").parse().ok()
}

/// Whether a line is a title or the columns' names, and no attempt at a parameter.
fn is_heading(line: &str, cells: &[&str]) -> bool {
    let numbers = cells.iter().filter_map(|cell| number(cell)).count();
    let has_kind = |integer| cells.iter().any(|cell| is_integer(cell) == Some(integer));
    if cells.get(1).and_then(|kind| is_integer(kind)).is_some() {
        return numbers == 0 && has_kind(true) && has_kind(false);
    }
    let mut after_name = line.split([',', ';', '\t']).skip(1).map(bare).filter(|it| !it.is_empty());
    let only_numbers = after_name.clone().count() > 1 && after_name.all(|it| number(it).is_some());
    numbers < 3 && !only_numbers
}

/// Whether a number's comma may as well separate thousands as decimals.
fn is_ambiguous(cell: &str) -> bool {
    cell.trim_start_matches(['-', '−', '+']).split_once(',').is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3
    })
}

fn parameter(cells: &[&str]) -> std::result::Result<TunedParameter, String> {
    let [name, kind, numbers @ ..] = cells else { return Err(FORM.into()) };
    let integer = is_integer(kind)
        .ok_or_else(|| format!("{:?} is neither int nor float: {FORM}", excerpt(kind, 40)))?;
    if !(3..=5).contains(&numbers.len()) {
        return Err(format!("it has {} columns: {FORM}", cells.len()));
    }
    let mut read = [0.0; 5];
    let columns = ["start", "min", "max", "c_end", "r_end"].into_iter().zip(&mut read);
    for ((column, place), cell) in columns.zip(numbers) {
        let is_gain = column.ends_with("_end");
        if is_ambiguous(cell) && number(cell).is_some() {
            return Err(format!(
                "the comma in {cell} may mark thousands or decimals: leave it out, or write a point"
            ));
        } else if !(is_gain && cell.is_empty()) {
            let wanted = if is_gain { "a number above 0" } else { "a number" };
            *place = number(cell)
                .filter(|number| !is_gain || *number > 0.0)
                .ok_or_else(|| format!("{column} must be {wanted}, not {:?}", excerpt(cell, 40)))?;
        }
    }
    let [start, min, max, c_end, r_end] = read;
    let parameter = TunedParameter { name: (*name).into(), integer, start, min, max, c_end, r_end };
    agon_tournament::tune::check(&parameter).map(|()| parameter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_reads_alike_however_it_was_saved() {
        let clean = parse("Skill Level, int, 3, 0, 20, 1.5, 0.002\nw, float, -0.5, -1, 1").unwrap();
        assert_eq!((clean[0].c_end, clean[1].start, clean[1].r_end), (1.5, -0.5, 0.0));
        for text in [
            "Weights 2026\n\nName,Type,Start,Min,Max,C_end,R_end\nSkill Level,INT,3.0,0,20,1.5,2e-3\n,,,\nw,Float,-.5,-1,1,,",
            "sep=;\n;\"Skill Level\";int;3;0;20;1,5;0,002\n;w;float;−0,5;-1;+1;;",
            "name, int|float, start\n\"Skill Level, int, 3, 0, 20, 1.5, 0.002\"\n\"w\",float,-0.5,-1,\"1\"",
            "Weights, Dec 31, 2026\nSkill Level, int, 3, 0, 20, 1.5, 0.002\nw, float, -0.5, -1, 1",
            "# mine\nSkill Level\tint\t3\t0\t20\t1.5\t0.002 // strength\n  w  float  -0.5  -1  1",
        ] {
            assert_eq!(parse(text).as_ref(), Ok(&clean), "{text}");
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (text, line, cause) in [
            ("", 1, "lists no parameter"),
            ("a, itn, 1, 0, 2", 1, "neither int nor float"),
            ("a, 1, 0, 2, 0.5, 0.002", 1, "neither int nor float"),
            ("a, int, 1, 0", 1, "4 columns"),
            ("a, int, #N/A, 0, 2\nb, int, 1, 0, 2", 1, "2 columns"),
            ("a, 3, 20\nb, int, 1, 0, 2", 1, "neither int nor float"),
            ("a\tint\t1,000\t0\t5,000", 1, "thousands or decimals"),
            ("a,int,1,0,\"5,500\"", 1, "max must be a number"),
            ("\na, int, 3, 0, 2", 2, "outside its range"),
            ("a, int, 1, 2, 0", 1, "below its max"),
            ("a, int, 1, 0, 2.5", 1, "whole numbers"),
            ("a, float, nan, 0, 2", 1, "must be a number"),
            ("a, float, 1, 0, 2, 0", 1, "c_end must be a number above 0"),
            ("a, float, 1, 0, $(id)", 1, "max must be a number"),
            ("a`id`, float, 1, 0, 2", 1, "cannot name a parameter"),
            ("a, int, 1, 0, 2\nb\n", 2, "write name"),
            ("a, int, 1, 0, 2\na, int, 1, 0, 2", 2, "listed twice"),
        ] {
            let refusal = parse(text).unwrap_err();
            assert!(refusal.0 == line && refusal.1.contains(cause), "{text}: {refusal:?}");
        }
    }
}
