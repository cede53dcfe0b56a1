//! Questions that are asked of records, players and games' descriptions.

use std::collections::BTreeMap;

use crate::v1::player::Source;
use crate::v1::{
    Entrant, Fault, FaultKind, Forfeit, Game, ListedResult, Opening, Outcome, PublicMove, Record,
    RecordedMove, SeatResult, Step, Turn,
};

/// The version of the record format that this build writes.
pub const RECORD_VERSION: u32 = 1;
const MAX_METRICS: usize = 100;
const MAX_METRIC_NAME_BYTES: usize = 200;
const MAX_FIGURE: f64 = 1_000_000_000_000_000.0;

/// The tournament that a match of a league belongs to: `3` for `3-17`.
pub fn tournament_of(match_id: &str) -> &str {
    match_id.split('-').next().unwrap_or_default()
}

impl Record {
    /// The record in brief, as a match of this round.
    pub fn listed(self, round: u32) -> crate::v1::ListedResult {
        let Self { id: match_id, players, outcome, end_time, moves, .. } = self;
        crate::v1::ListedResult {
            match_id,
            round,
            players,
            outcome,
            moves: moves.len() as u32,
            end_time,
        }
    }

    /// Each move that is a forfeit and each failed probe, with its evidence.
    pub fn forfeits(&self) -> impl Iterator<Item = (&RecordedMove, &Forfeit)> {
        let all = self.moves.iter().chain(&self.failed_probes);
        all.filter_map(|made| Some((made, made.forfeit.as_ref()?)))
    }

    /// Whether `seat` forfeited.
    pub fn has_forfeited(&self, seat: usize) -> bool {
        self.forfeits().any(|(made, _)| made.seat as usize == seat)
    }

    /// The options, the seed and the first `moves` moves.
    pub fn opening(&self, moves: usize) -> Opening {
        let moves = self.moves.iter().take(moves).map(|made| made.r#move.clone()).collect();
        Opening { options: self.options.clone(), seed: self.seed, moves }
    }

    /// The match as a list shows it. Rounds count from 1.
    pub fn into_listed(self, round: u32) -> ListedResult {
        let Self { id: match_id, players, outcome, moves, end_time, .. } = self;
        ListedResult { match_id, round, players, outcome, moves: moves.len() as u32, end_time }
    }

    /// The turn that asks for move `number` of a player that has been told nothing yet. `step` is
    /// the one before that move.
    pub fn turn(&self, number: usize, step: Step) -> Turn {
        let public =
            |made: &RecordedMove| PublicMove { seat: made.seat, r#move: made.public().into() };
        let known =
            crate::whole_turns(&self.moves[..number.saturating_sub(1).min(self.moves.len())]);
        Turn {
            number: known.len() as u32 + 1,
            view: step.view,
            legal_moves: step.legal_moves,
            legal_moves_are_examples: step.legal_moves_are_examples,
            moves: known.iter().map(public).collect(),
            ..Turn::default()
        }
    }
}

impl Forfeit {
    /// The kind of fault that it was for.
    pub fn kind(&self) -> FaultKind {
        self.fault.as_ref().map(Fault::kind).unwrap_or_default()
    }
}

impl Outcome {
    /// Whether it has a possible rank for each of `seats` seats, and figures that any store can
    /// keep and sum.
    pub fn is_sound(&self, seats: usize) -> bool {
        let is_sound = |seat: &SeatResult| {
            (1..=crate::MAX_SEATS).contains(&(seat.rank as usize))
                && seat.metrics.len() <= MAX_METRICS
                && seat.metrics.keys().all(|name| name.len() <= MAX_METRIC_NAME_BYTES)
                && seat.metrics.values().chain([&seat.score]).all(|it| it.abs() <= MAX_FIGURE)
        };
        self.seats.len() == seats && self.seats.iter().all(is_sound)
    }

    /// The limits that [`Self::is_sound`] holds it to, in words.
    pub fn limits() -> String {
        format!(
            "{MAX_METRICS} metrics for a seat, {MAX_METRIC_NAME_BYTES} bytes for a name, and \
             {MAX_FIGURE} either side of 0 for a figure"
        )
    }
}

impl Source {
    /// What `Start.bot` says for this player.
    pub fn bot(&self) -> String {
        match self {
            Self::Builtin(bot) => format!("builtin:{bot}"),
            Self::Gateway(bot) => format!("gateway:{bot}"),
            Self::Bundle(digest) => format!("bundle:{digest}"),
            Self::DialIn(bot) => format!("dial-in:{bot}"),
            Self::Address(_) => String::new(),
        }
    }
}

impl Entrant {
    /// The name that it was entered under, which all its versions share.
    pub fn entry_name(&self) -> &str {
        self.player.as_ref().map_or("", |player| &player.name)
    }

    /// Its name in records and standings.
    pub fn name(&self) -> String {
        match self.version {
            0 | 1 => self.entry_name().into(),
            version => format!("{} v{version}", self.entry_name()),
        }
    }

    /// The entrant that a user means: by NAME its latest version, and by `NAME v2` or `NAME@2` any.
    pub fn named<'a>(all: &'a [Self], text: &str) -> Option<&'a Self> {
        let latest = all.iter().rfind(|it| it.entry_name() == text);
        latest.or_else(|| {
            let (name, version) = Self::split_version(text)?;
            all.iter().find(|it| (it.entry_name(), it.version) == (name, version))
        })
    }

    /// `NAME@2`, which means this version whatever comes after it.
    pub fn versioned_name(&self) -> String {
        format!("{}@{}", self.entry_name(), self.version)
    }

    /// The name and the number in `NAME v2` or `NAME@2`.
    pub fn split_version(text: &str) -> Option<(&str, u32)> {
        let parts = [" v", "@"].into_iter().filter_map(|mark| text.rsplit_once(mark));
        parts.filter_map(|(name, number)| Some((name, number.parse().ok()?))).next()
    }

    /// Where its PlayerService is.
    pub fn source(&self) -> Option<&Source> {
        self.player.as_ref()?.source.as_ref()
    }
}

impl RecordedMove {
    /// What it was forfeited for, if it was.
    pub fn fault(&self) -> Option<&Fault> {
        self.forfeit.as_ref()?.fault.as_ref()
    }

    /// What went wrong with it: its fault, or else its note.
    pub fn cause(&self) -> String {
        self.fault().map_or(self.note.clone(), |it| format!("{}: {}", it.kind().name(), it.message))
    }

    /// The move as the other seats saw it.
    pub fn public(&self) -> &str {
        if self.public_move.is_empty() { &self.r#move } else { &self.public_move }
    }
}

impl Game {
    /// Its name for people.
    pub fn title(&self) -> &str {
        if self.title.is_empty() { &self.name } else { &self.title }
    }

    /// What a seat is called: its name in the game, or else its number from 1.
    pub fn seat_name(&self, seat: u32) -> String {
        let name = self.seat_names.get(seat as usize).cloned();
        // A game program's author and its bots count seats from 0.
        name.unwrap_or_else(|| {
            format!("seat {}", u64::from(seat) + u64::from(self.program.is_none()))
        })
    }

    /// Whether anything is kept from its players: a hidden state, a secret option, or the dice
    /// that a game program has yet to throw.
    pub fn has_secrets(&self) -> bool {
        self.hidden_state
            || self.seeded && self.program.is_some()
            || self.options.iter().any(|option| option.secret)
    }

    /// The options under the names that this game gives them, in whatever case they were typed.
    pub fn spell_options(&self, options: &BTreeMap<String, String>) -> BTreeMap<String, String> {
        let spell = |typed: &String| {
            let mut names = self.options.iter().map(|option| &option.name);
            let exact = names.clone().find(|name| *name == typed);
            let near = || names.find(|name| name.eq_ignore_ascii_case(typed.trim()));
            exact.or_else(near).unwrap_or(typed).clone()
        };
        options.iter().map(|(name, value)| (spell(name), value.clone())).collect()
    }

    /// Removes the options that players and spectators must not see.
    pub fn hide_secret_options(&self, options: &mut BTreeMap<String, String>) {
        // Rules may be lenient about how a name is typed.
        for option in self.options.iter().filter(|option| option.secret) {
            options.retain(|name, _| !name.trim().eq_ignore_ascii_case(&option.name));
        }
    }

    /// Checks that a match of this game can have `seats` seats, and says why not.
    pub fn check_seats(&self, seats: usize) -> Result<(), String> {
        let least = self.min_seats.max(1) as usize;
        let most = (self.max_seats as usize).max(least).min(crate::MAX_SEATS);
        if (least..=most).contains(&seats) {
            return Ok(());
        }
        let range = if least == most { least.to_string() } else { format!("{least} to {most}") };
        Err(format!("{} is for {range} players, not {seats}", self.name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::v1::GameOption;

    #[test]
    fn a_secret_option_is_hidden_however_it_is_typed() {
        let option =
            |name: &str, secret| GameOption { name: name.into(), secret, ..<_>::default() };
        let options = vec![option("rule", true), option("hand", false)];
        let game = Game { options, ..Game::default() };
        let mut typed = ["Rule ", "HAND", "other"].map(|name| (name.into(), String::new())).into();
        assert!(game.spell_options(&typed).keys().eq(["hand", "other", "rule"]));
        game.hide_secret_options(&mut typed);
        assert!(typed.keys().eq(["HAND", "other"]));
    }

    #[test]
    fn an_outcomes_figures_are_bounded() {
        let is_sound = |count, bytes, value| {
            let metrics = (0..count).map(|it| (format!("{it:0bytes$}"), value)).collect();
            let seats = vec![SeatResult { rank: 1, metrics, ..SeatResult::default() }];
            Outcome { seats, ..Outcome::default() }.is_sound(1)
        };
        assert!(is_sound(100, 200, -1e15));
        assert!(!is_sound(101, 3, 0.0) && !is_sound(1, 201, 0.0));
        assert!(!is_sound(1, 1, 1.1e15) && !is_sound(1, 1, f64::NAN));
    }
}
