//! How a rule plays, whatever its spelling. Those who make up rules try them over in their heads, so
//! they favor some kinds of play more than their grammar alone would.

use std::fmt;

use agon_games::eleusis::Card;

use super::{
    bits::Bits,
    terms::{PROBE_PAIRS, PROBES},
};

/// What a rule's verdicts at the probes show of its play.
pub(crate) struct Playability {
    /// The share of triples that it accepts.
    pub(crate) accepted: f64,
    pub(crate) class: PlayClass,
}

/// A width, a kind of movement, and whether there are dead ends.
#[derive(Clone, Copy)]
pub(crate) struct PlayClass(pub(crate) usize);

const WIDTHS: [&str; 3] = ["narrow", "even", "wide"];
/// The rule is about the card alone; or it looks back and every card has its turn; or it bars
/// many cards for ever; or some accepted cards can never be followed by some others.
const MOVEMENTS: [&str; 4] = ["fixed", "free", "barring", "trapping"];

impl PlayClass {
    pub(crate) const COUNT: usize = WIDTHS.len() * MOVEMENTS.len() * 2;
}

impl fmt::Display for PlayClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (width, movement) = (WIDTHS[self.0 / 8], MOVEMENTS[self.0 / 2 % 4]);
        write!(f, "{width}-{movement}{}", ["", "-dead-ends"][self.0 % 2])
    }
}

impl Playability {
    pub(crate) fn of(rows: &Bits<PROBES>) -> Playability {
        let accepted = f64::from(rows.count()) / (PROBES * 52) as f64;
        let mut followers = [0; 52];
        for ([_, previous], row) in PROBE_PAIRS.iter().zip(&rows.0) {
            followers[Card::index(*previous)] |= row;
        }
        let played = followers.iter().fold(0, |any, row| any | row);
        let movement = match played.count_ones() {
            _ if rows.0.iter().all(|&row| row == played) => 0,
            _ if is_trapping(&followers, played) => 3,
            48.. => 1,
            _ => 2,
        };
        let width = usize::from(accepted > 0.35) + usize::from(accepted > 0.65);
        let class = PlayClass(width * 8 + movement * 2 + usize::from(rows.0.contains(&0)));
        Playability { accepted, class }
    }

    /// Whether it accepts 15% to 85% of triples, as nearly as the probes can tell.
    pub(crate) fn is_balanced(&self) -> bool {
        (0.14..0.86).contains(&self.accepted)
    }
}

/// Whether the cards that are `played` fall into large groups, between which play goes one way or
/// not at all.
fn is_trapping(followers: &[u64; 52], played: u64) -> bool {
    let mut reach = *followers;
    for via in 0..52 {
        let onward = reach[via];
        reach.iter_mut().for_each(|cards| *cards |= (*cards >> via & 1).wrapping_neg() & onward);
    }
    let is_trapped =
        |&card: &usize| played >> card & 1 == 1 && (played & !reach[card]).count_ones() > 4;
    (0..52).filter(is_trapped).count() > 4
}

#[cfg(test)]
mod tests {
    use agon_games::eleusis::Rule;

    use super::*;

    #[test]
    fn rules_are_classed_by_how_they_play() {
        for (text, class) in [
            ("equal(suit(current), H)", "narrow-fixed"),
            ("not(equal(suit(current), suit(previous)))", "wide-free"),
            ("and(odd(current), not(equal(suit(current), suit(previous))))", "even-barring"),
            ("equal(color(current), color(previous))", "even-trapping"),
            ("greater(value(current), value(previous))", "even-trapping-dead-ends"),
        ] {
            let table = Rule::parse(text).expect("a rule").table();
            let rows =
                Bits(PROBE_PAIRS.map(|[previous2, previous]| table.row(previous2, previous)));
            assert_eq!(Playability::of(&rows).class.to_string(), class, "{text}");
        }
    }
}
