//! Zener's engine beside the plain search, and the cost of its proofs. Times are each thread's
//! own processor time, so a busy machine favours neither side.
//!
//! ```text
//! cargo bench --bench zener                         # 10 pairs of games at 50 ms a move
//! cargo bench --bench zener -- match 100 5ms 50ms   # pairs; the engine's time; the baseline's
//! cargo bench --bench zener -- ladder 100           # pairs for each rung
//! cargo bench --bench zener -- odds 100 50000       # games; nodes a move
//! cargo bench --bench zener -- races 100 50000      # positions; nodes for each
//! cargo bench --bench zener -- reach circle-e 60000000   # an opening; nodes for each proof
//! ```

mod clock;
mod duel;
mod plain;
mod races;
mod reach;
mod self_play;

use std::error::Error;
use std::time::Duration;

use humantime::parse_duration;

const USAGE: &str = "usage: match PAIRS TIME TIME [FIRST] | ladder PAIRS | odds GAMES NODES \
                     | races COUNT NODES | reach MOVES NODES";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => duel::play(0, 10, [Duration::from_millis(50); 2]),
        ["match", pairs, best, plain, ref first @ ..] => {
            let first = first.first().map_or(Ok(0), |it| it.parse())?;
            duel::play(first, pairs.parse()?, [parse_duration(best)?, parse_duration(plain)?]);
        }
        ["ladder", pairs] => self_play::climb(pairs.parse()?),
        ["odds", games, nodes] => self_play::check_odds(games.parse()?, nodes.parse()?),
        ["races", count, nodes] => races::compare(count.parse()?, nodes.parse()?),
        ["reach", opening, nodes] => reach::measure(opening, nodes.parse()?)?,
        _ => return Err(USAGE.into()),
    }
    Ok(())
}
