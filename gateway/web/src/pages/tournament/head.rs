//! The header of a tournament's pages, and the wording of its state and settings.

use agon_proto::time::from_proto;
use agon_proto::v1::player::Source;
use agon_proto::v1::{Entrant, Format, Limits, Tournament, TournamentState};
use agon_report::figures;
use agon_report::tournament::Notice;
use askama::Template;

use crate::html::text;
use crate::http::visitor::Visitor;
use crate::pages::layout::{Layout, Tab};

/// A tournament in brief.
pub struct TournamentSummary {
    pub id: String,
    pub title: String,
    pub game: String,
    pub format: &'static str,
    pub bots: String,
    /// Its state in a word, and the class of that word's badge.
    pub state: (String, &'static str),
    pub played: u64,
    pub planned: Option<u64>,
    pub games: String,
    pub created: String,
    /// Whether its results may change without anyone's doing anything.
    pub is_live: bool,
}

pub fn format_name(format: Format) -> &'static str {
    match format {
        Format::Unspecified | Format::RoundRobin => "Round robin",
        Format::Gauntlet => "Gauntlet",
        Format::Swiss => "Swiss",
        Format::Knockout => "Knockout",
        Format::Ladder => "Ladder",
        Format::Sprt => "SPRT",
        Format::Tune => "Tuning",
    }
}

pub fn format_of(tournament: &Tournament) -> Format {
    tournament.spec.as_ref().map(|spec| spec.format()).unwrap_or_default()
}

/// Whether it is a ladder whose bots can be challenged.
pub fn has_challenges(tournament: &Tournament) -> bool {
    format_of(tournament) == Format::Ladder && tournament.local.is_none()
}

impl TournamentSummary {
    pub fn new(tournament: &Tournament) -> Self {
        let progress = tournament.progress.clone().unwrap_or_default();
        let name =
            tournament.spec.as_ref().map(|spec| spec.name.trim()).filter(|it| !it.is_empty());
        let planned = progress.planned.filter(|planned| *planned > progress.played);
        Self {
            id: tournament.id.clone(),
            title: name.map_or_else(|| format!("Tournament {}", tournament.id), String::from),
            game: tournament.game.as_ref().map_or("", |game| game.title()).into(),
            format: if tournament.challenge.is_some() {
                "Challenge"
            } else {
                format_name(format_of(tournament))
            },
            bots: figures::count(agon_report::tournament::field_size(tournament), "bot"),
            state: (
                agon_report::tournament::activity(tournament),
                match agon_report::tournament::state(tournament) {
                    "running" if progress.resting => "good",
                    "running" => "good live",
                    "finished" => "",
                    _ => "warn",
                },
            ),
            played: progress.played,
            planned,
            games: match planned {
                Some(all) => {
                    format!(
                        "{} of {}",
                        figures::grouped(progress.played),
                        figures::count(all, "game")
                    )
                }
                None => figures::count(progress.played, "game"),
            },
            created: figures::moment(tournament.create_time),
            is_live: progress.state() == TournamentState::Running || progress.running > 0,
        }
    }
}

#[derive(Template)]
#[template(path = "tournament/head.html")]
pub struct Head {
    pub summary: TournamentSummary,
    /// The last part of an admin's action's address, and its name.
    action: Option<(&'static str, &'static str)>,
    notices: Vec<(&'static str, String)>,
    tabs: Vec<Tab>,
}

impl Head {
    /// `tab` is what follows the tournament's id in this page's address.
    pub fn new(visitor: &Visitor, tournament: &Tournament, tab: &str) -> Self {
        let progress = tournament.progress.clone().unwrap_or_default();
        // A tournament of programs can be resumed only by the command that runs them.
        let is_program = |it: &Entrant| matches!(it.source(), Some(Source::Gateway(_)));
        let is_local = tournament.local.is_some()
            && (!visitor.has_referees || tournament.entrants.iter().any(is_program));
        let action = match progress.state() {
            _ if !visitor.is_admin() => None,
            TournamentState::Running => Some(("pause", "Pause")),
            TournamentState::Paused if !is_local => Some(("resume", "Resume")),
            _ if progress.failed > 0 && !is_local => Some(("resume", "Try the failed games again")),
            _ => None,
        };
        let season = agon_report::tournament::season(tournament).into_iter().map(|it| ("", it));
        let mut notices: Vec<_> = season.chain(notices(tournament)).collect();
        if progress.stopped || is_local && progress.state() == TournamentState::Paused {
            let id = &tournament.id;
            notices.push(("", format!("A command was playing it. To go on: agon resume {id}")));
        }
        let tabs = [
            ("Standings", ""),
            ("Crosstable", "/crosstable"),
            ("Games", "/games"),
            ("Projector", "/projector"),
        ];
        let can_correct =
            visitor.is_admin() && !matches!(format_of(tournament), Format::Sprt | Format::Tune);
        let has_corrections = can_correct || !tournament.corrections.is_empty();
        let tabs = tabs
            .into_iter()
            .chain(has_challenges(tournament).then_some(("Challenges", "/challenges")))
            .chain(has_corrections.then_some(("Corrections", "/corrections")));
        let tabs = tabs.map(|(name, end)| Tab {
            name,
            href: format!("/tournaments/{}{end}", tournament.id),
            is_current: end == tab,
        });
        Self { summary: TournamentSummary::new(tournament), action, notices, tabs: tabs.collect() }
    }

    /// The layout of a page that refreshes itself for as long as its results may change.
    pub fn layout(&self, visitor: &Visitor, is_behind: bool) -> Layout {
        visitor.layout().live_if(self.summary.is_live || is_behind)
    }
}

/// What someone who relies on the results should know, each with the class of its notice.
pub fn notices(tournament: &Tournament) -> Vec<(&'static str, String)> {
    const SHOWN: usize = 5;
    let progress = tournament.progress.clone().unwrap_or_default();
    let mut notices = Vec::new();
    if !progress.state_reason.is_empty() {
        notices.push(("warn", text::sentence(&format!("paused: {}", progress.state_reason))));
    }
    let (mut events, mut corrections) = (Vec::new(), Vec::new());
    for notice in agon_report::tournament::notices(tournament) {
        match notice {
            Notice::Event(text) => events.push(("info", text)),
            Notice::Correction(text) => corrections.push(("info", text)),
            Notice::Waiting(text) => notices.push(("warn", text)),
            Notice::Failed(text) => notices.push(("bad", text)),
        }
    }
    if !progress.awaited.is_empty() {
        notices
            .push(("", format!("Waiting for these to dial in: {}.", progress.awaited.join(", "))));
    }
    notices.extend(events.into_iter().take(SHOWN));
    if let Some(more) = tournament.notices.len().checked_sub(SHOWN).filter(|more| *more > 0) {
        notices.push(("info", format!("agon standings prints {more} more of these.")));
    }
    let earlier = corrections.len().saturating_sub(SHOWN);
    if earlier > 0 {
        notices.push(("info", format!("Corrections lists {earlier} more, from before these.")));
    }
    notices.extend(corrections.into_iter().skip(earlier));
    notices
}

/// A time control, such as `5 s a move` or `10 s + 100 ms`.
pub fn time_control(limits: &Limits) -> String {
    let time = |time| figures::time(from_proto(time));
    let clock = limits.clock.map(|clock| {
        [clock.base, clock.increment]
            .into_iter()
            .flatten()
            .map(time)
            .collect::<Vec<_>>()
            .join(" + ")
    });
    let each = limits.move_time.map(|each| format!("{} a move", time(each)));
    let overage = limits.overage.map(|it| format!("{} in reserve", time(it)));
    clock.into_iter().chain(each).chain(overage).collect::<Vec<_>>().join(", ")
}

/// The terms on which a tournament is played, by name.
pub fn facts(tournament: &Tournament) -> Vec<(String, String)> {
    let spec = tournament.spec.clone().unwrap_or_default();
    let rounds = if spec.format() == Format::Knockout { "Openings a tie" } else { "Rounds" };
    let facts = [
        (rounds, (spec.rounds > 0).then(|| figures::grouped(spec.rounds))),
        ("Pairs in a batch", spec.tune.as_ref().map(|tune| figures::grouped(tune.batch))),
        ("Seats", (spec.seats != 2).then(|| spec.seats.to_string())),
        ("Time", spec.limits.as_ref().map(time_control)),
        ("Seed", spec.seed.map(|seed| seed.to_string())),
        ("Created", Some(figures::moment(tournament.create_time))),
    ];
    let facts = facts.into_iter().filter_map(|(name, value)| Some((name.into(), value?)));
    let options = spec.options.iter().map(|(name, value)| (figures::heading(name), value.clone()));
    options.chain(facts).collect()
}
