//! A tournament after corrections: which of its stored results count, and what is left to play.
//!
//! Its matches no longer follow from their numbers. So each format works out the matches that it
//! wants, looks for them among the results, and schedules those that are missing. That makes the
//! outcome independent of the order of the corrections, and of any interruption.

mod fixed;
mod knockout;
mod swiss;

use std::collections::HashSet;
use std::ops::Range;

use agon_proto::v1::{Correction, CorrectionKind, Entrant};

use super::meeting::Seats;
use super::{Kind, Next, Schedule};
use crate::played::{EntrantId, Pairing, Played};

/// A schedule, and what corrections have done to each entrant.
///
/// Wherever a method takes `stored`, that is every result, set aside or not, sorted by number.
/// `unfinished` is every match that is scheduled and has no result.
#[derive(Clone, Debug)]
pub struct Corrected {
    schedule: Schedule,
    entries: Vec<Entry>,
}

#[derive(Clone, Debug, Default)]
struct Entry {
    is_disqualified: bool,
    /// Its matches with lower numbers were played before its latest rerun.
    counts_from: u32,
    /// The rounds or stages that it missed, by coming late or by being disqualified.
    absences: Vec<Range<u32>>,
}

impl Entry {
    fn is_absent(&self, round: u32) -> bool {
        self.absences.iter().any(|rounds| rounds.contains(&round))
    }
}

fn seats(played: &Played) -> Seats {
    played.seats.iter().map(|seat| seat.entrant).collect()
}

impl Corrected {
    /// `schedule` counts all the `entrants`, the late and the disqualified included.
    pub fn new(schedule: Schedule, entrants: &[Entrant], corrections: &[Correction]) -> Self {
        let entry = |it: &Entrant| Entry { is_disqualified: it.disqualified, ..Entry::default() };
        let mut entries: Vec<_> = entrants.iter().map(entry).collect();
        entries.resize(schedule.entrants, Entry::default());
        for correction in corrections {
            let Some(entry) = entries.get_mut(correction.entrant as usize) else { continue };
            match correction.kind() {
                CorrectionKind::Entry => entry.absences.push(0..correction.round),
                CorrectionKind::Disqualification => entry.absences.push(correction.round..u32::MAX),
                CorrectionKind::Reinstatement => {
                    entry.absences.last_mut().into_iter().for_each(|it| it.end = correction.round);
                }
                CorrectionKind::Rerun => entry.counts_from = correction.scheduled,
                CorrectionKind::Unspecified => {}
            }
        }
        Self { schedule, entries }
    }

    /// The [`Correction::round`] of a correction that is about to be made.
    pub fn round_for(
        &self,
        kind: CorrectionKind,
        entrant: EntrantId,
        stored: &[Played],
        unfinished: &[Pairing],
    ) -> u32 {
        match (self.schedule.kind, kind) {
            (Kind::Swiss, CorrectionKind::Disqualification) => {
                swiss::first_round_to_miss(entrant, stored, unfinished)
            }
            (Kind::Swiss, _) => swiss::paired_rounds(stored, unfinished),
            (Kind::Knockout, CorrectionKind::Disqualification) => {
                knockout::replay(self, stored).latest_stage(entrant, stored)
            }
            _ => 0,
        }
    }

    /// The numbers of the results that do not count, in order.
    pub fn set_aside(&self, stored: &[Played]) -> Vec<u32> {
        let counted: HashSet<u32> = match self.schedule.kind {
            Kind::RoundRobin | Kind::Gauntlet => fixed::counted(self, stored),
            Kind::Knockout => knockout::replay(self, stored).counted,
            _ => stored.iter().filter(|it| self.stands(it)).map(|it| it.number).collect(),
        };
        stored.iter().map(|played| played.number).filter(|it| !counted.contains(it)).collect()
    }

    /// The matches numbered from `scheduled` on.
    pub fn next(&self, scheduled: u32, stored: &[Played], unfinished: &[Pairing]) -> Next {
        let batch = match self.schedule.kind {
            Kind::RoundRobin | Kind::Gauntlet => fixed::batch(self, scheduled, stored, unfinished),
            Kind::Swiss | Kind::Knockout if !unfinished.is_empty() => return Next::Wait,
            Kind::Swiss => swiss::batch(self, scheduled, stored),
            Kind::Knockout => knockout::replay(self, stored).batch(scheduled),
            Kind::Ladder | Kind::Sprt | Kind::Tune { .. } => {
                let mut schedule = self.schedule.clone();
                schedule.retired.extend(self.disqualified());
                return schedule.next(scheduled, stored, unfinished);
            }
        };
        if batch.is_empty() { Next::Done } else { Next::Play(batch) }
    }

    /// How many matches are still to be scheduled, where results cannot change that.
    pub fn unscheduled(&self, stored: &[Played], unfinished: &[Pairing]) -> Option<u64> {
        matches!(self.schedule.kind, Kind::RoundRobin | Kind::Gauntlet)
            .then(|| fixed::unscheduled(self, stored, unfinished))
    }

    /// Each entrant's byes in a Swiss. One that `was_cut_short` gives none for its last round.
    pub fn byes(&self, stored: &[Played], unfinished: &[Pairing], was_cut_short: bool) -> Vec<u32> {
        let paired = swiss::paired_rounds(stored, unfinished);
        let is_open = was_cut_short || unfinished.iter().any(|it| it.round + 1 == paired);
        swiss::byes(self, stored, paired.saturating_sub(is_open.into()))
    }

    /// How many stages of a knockout each entrant has come through.
    pub fn stages(&self, stored: &[Played]) -> Vec<u32> {
        knockout::replay(self, stored).stages
    }

    fn entry(&self, entrant: EntrantId) -> &Entry {
        &self.entries[usize::from(entrant)]
    }

    fn active(&self) -> Vec<EntrantId> {
        (0..).zip(&self.entries).filter(|(_, it)| !it.is_disqualified).map(|(at, _)| at).collect()
    }

    fn disqualified(&self) -> impl Iterator<Item = EntrantId> {
        (0..).zip(&self.entries).filter(|(_, it)| it.is_disqualified).map(|(at, _)| at)
    }

    fn has_disqualified(&self, played: &Played) -> bool {
        played.seats.iter().any(|seat| self.entry(seat.entrant).is_disqualified)
    }

    /// Whether it was played by each of its bots as that bot now is.
    fn is_current(&self, played: &Played) -> bool {
        played.seats.iter().all(|seat| played.number >= self.entry(seat.entrant).counts_from)
    }

    fn stands(&self, played: &Played) -> bool {
        self.is_current(played) && !self.has_disqualified(played)
    }
}
