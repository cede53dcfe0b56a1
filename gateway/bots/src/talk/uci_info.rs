//! Reads a UCI engine's `info` lines as the values of its move.

use agon_proto::values::{MAX_VALUE_BYTES, Values};

/// The words that a number follows, and that are kept under their own names.
const COUNTS: [&str; 7] = ["depth", "seldepth", "nodes", "nps", "time", "hashfull", "tbhits"];
/// The other words that end a line of play.
const OTHERS: [&str; 8] =
    ["score", "multipv", "wdl", "currmove", "currmovenumber", "cpuload", "refutation", "currline"];

/// Adds what one line says to `values`. A score in centipawns is `eval`, and one in moves is `mate`.
pub fn note(line: &str, values: &mut Values) {
    let words: Vec<_> = line.split_whitespace().take_while(|word| *word != "string").collect();
    let after = |key: &str| Some(&words[words.iter().position(|word| *word == key)? + 1..]);
    let number = |key: &str| after(key)?.first()?.parse::<i64>().ok();
    let has_score = values.contains_key("eval") || values.contains_key("mate");
    // Such a line tells of a search that is not complete, or of a move that will not be made.
    let is_aside = after("currmove").is_some()
        || number("multipv").is_some_and(|rank| rank > 1)
        || has_score && after("lowerbound").or(after("upperbound")).is_some();
    for key in COUNTS.into_iter().filter(|key| !(is_aside && key.ends_with("depth"))) {
        values.extend(number(key).map(|count| (key.into(), count.to_string())));
    }
    if is_aside {
        return;
    }
    for (word, name, other) in [("cp", "eval", "mate"), ("mate", "mate", "eval")] {
        if let Some(score) = number(word) {
            values.insert(name.into(), score.to_string());
            values.remove(other);
        }
    }
    if let Some([wins, draws, losses, ..]) = after("wdl") {
        values.insert("wdl".into(), format!("[{wins},{draws},{losses}]"));
    }
    if let Some(rest) = after("pv") {
        let mut bytes = 0;
        let moves = rest.iter().copied().take_while(|word| {
            bytes += word.len() + 1;
            bytes <= MAX_VALUE_BYTES && !COUNTS.contains(word) && !OTHERS.contains(word)
        });
        values.insert("pv".into(), moves.collect::<Vec<_>>().join(" "));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heard(lines: &[&str]) -> String {
        let mut values = Values::new();
        lines.iter().for_each(|line| note(line, &mut values));
        values.iter().map(|(name, value)| format!("{name}={value};")).collect()
    }

    #[test]
    fn the_values_are_those_of_the_last_whole_search_of_the_best_line() {
        let lines = [
            "info depth 7 score mate -3 nodes 10 pv a2a3",
            "info depth 8 seldepth 11 multipv 1 score cp -31 wdl 9 900 91 nodes 20 pv e2e4 e7e5 time 4",
            "info depth 8 multipv 2 score cp -90 nodes 30 pv h2h4",
            "info depth 9 score cp 55 lowerbound nodes 40 pv d2d4",
            "info depth 9 currmove g1f3 currmovenumber 2",
            "info string depth 99 score cp 99",
        ];
        assert_eq!(heard(&lines[..1]), "depth=7;mate=-3;nodes=10;pv=a2a3;");
        assert_eq!(
            heard(&lines),
            "depth=8;eval=-31;nodes=40;pv=e2e4 e7e5;seldepth=11;time=4;wdl=[9,900,91];"
        );
    }
}
