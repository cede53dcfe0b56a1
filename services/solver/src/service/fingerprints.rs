//! The content hash of a built-in bot: a fingerprint of its moves in seeded matches at fixed nodes.
//!
//! Those matches take seconds, so their hashes are kept in `fingerprints.txt`. A test plays them, and
//! fails if that is out of date.

use crate::engine::Strength;

/// A line has a game or `*`, a bot and its fingerprint. If the bot still plays as it did in 0.1.0,
/// that version follows, since it is the content hash that tournaments stored then.
const FINGERPRINTS: &str = include_str!("fingerprints.txt");

/// A game program's search has no fingerprint, and is taken to change with each version.
pub(super) fn content_hash(game: &str, strength: Option<Strength>) -> &'static str {
    let (game, bot) = match strength {
        None => ("*", "random"),
        Some(Strength::Greedy) => (game, "greedy"),
        Some(Strength::Best) => (game, "best"),
    };
    let line = FINGERPRINTS.lines().find(|line| line.split(' ').take(2).eq([game, bot]));
    line.and_then(|line| line.rsplit(' ').next()).unwrap_or(env!("CARGO_PKG_VERSION"))
}
