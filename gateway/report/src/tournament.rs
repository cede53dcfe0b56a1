//! A tournament in words: which it is, how it stands, and what its reader should know.

use agon_proto::v1::{Format, Tournament, TournamentState};

use crate::corrections;
use crate::figures::{count, timestamp};

/// What someone who relies on a tournament's results should know.
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// Something that happened, such as a change to a bot.
    Event(String),
    /// What an organiser changed.
    Correction(String),
    /// Why no match is being played.
    Waiting(String),
    /// That matches could not be played.
    Failed(String),
}

impl Notice {
    /// Its sentence.
    pub fn text(self) -> String {
        let (Self::Event(text) | Self::Correction(text) | Self::Waiting(text) | Self::Failed(text)) =
            self;
        text
    }
}

/// A tournament's notices, the earliest first.
pub fn notices(tournament: &Tournament) -> Vec<Notice> {
    let progress = tournament.progress.clone().unwrap_or_default();
    let mut notices: Vec<_> = tournament.notices.iter().cloned().map(Notice::Event).collect();
    notices
        .extend(tournament.corrections.iter().map(corrections::sentence).map(Notice::Correction));
    if !progress.waiting_reason.is_empty() {
        notices.push(Notice::Waiting(format!("It is {}.", progress.waiting_reason)));
    }
    if progress.failed > 0 {
        let (games, cause) = (count(progress.failed, "game"), progress.failure);
        let text = format!("The standings lack {games} that could not be played ({cause}).");
        notices.push(Notice::Failed(text));
    }
    notices
}

/// How many entrants it has, less any that are known to be disqualified.
pub fn field_size(tournament: &Tournament) -> usize {
    let disqualified = tournament.entrants.iter().filter(|it| it.disqualified).count();
    (tournament.entrant_count as usize).saturating_sub(disqualified)
}

/// Says which tournament this is, and all that is needed to run it again.
pub fn heading(tournament: &Tournament) -> String {
    let spec = tournament.spec.clone().unwrap_or_default();
    let name = if spec.name.is_empty() { String::new() } else { format!(" ({})", spec.name) };
    let seed = spec.seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
    let bots = count(field_size(tournament), "bot");
    let format = format_name(spec.format());
    format!("Tournament {}{name}: {}, {format}, {bots}{seed}", tournament.id, spec.game)
}

/// A format as `--format` spells it.
pub fn format_name(format: Format) -> &'static str {
    match format {
        Format::Unspecified | Format::RoundRobin => "round-robin",
        Format::Gauntlet => "gauntlet",
        Format::Swiss => "swiss",
        Format::Knockout => "knockout",
        Format::Ladder => "ladder",
        Format::Sprt => "sprt",
        Format::Tune => "tune",
    }
}

/// `running`, `paused`, `finished`, or `stopped` where the command that played it has gone.
pub fn state(tournament: &Tournament) -> &'static str {
    let progress = tournament.progress.clone().unwrap_or_default();
    match progress.state() {
        TournamentState::Finished => "finished",
        TournamentState::Paused => "paused",
        _ if progress.stopped => "stopped",
        _ => "running",
    }
}

/// Its [`state`] for people, who are also told when a running ladder is resting or closed.
pub fn activity(tournament: &Tournament) -> String {
    let progress = tournament.progress.clone().unwrap_or_default();
    let state = match state(tournament) {
        "finished" => return "finished".into(),
        "running" if progress.resting => "resting",
        state => state,
    };
    if progress.closed { format!("closed, {state}") } else { state.into() }
}

/// What its entrants should know of a ladder as it is now, or of a challenge.
pub fn season(tournament: &Tournament) -> Vec<String> {
    let progress = tournament.progress.clone().unwrap_or_default();
    let deadline = tournament.close_time.and_then(timestamp).map(|time| {
        let verb = if progress.closed { "closed" } else { "closes" };
        format!("It {verb} to uploads at {}.", time.replace('T', " ").replace('Z', " UTC"))
    });
    let checks =
        format!("Checks are under way for {} that came in time.", count(progress.checks, "upload"));
    let rest = "It rests, since no bot that can play needs more games. A new version wakes it.";
    let challenge = tournament.challenge.as_ref().map(|it| {
        format!("This challenge by {} changes no rating in ladder {}.", it.challenger, it.ladder_id)
    });
    let rest = (progress.resting && progress.played > 0 && !progress.closed).then(|| rest.into());
    [deadline, (progress.checks > 0 && progress.closed).then_some(checks), rest, challenge]
        .into_iter()
        .flatten()
        .collect()
}
