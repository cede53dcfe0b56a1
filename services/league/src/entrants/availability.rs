//! Which of a tournament's matches its dial-in bots can play now.
//!
//! A bot has as many connections free as it has open, less its seats in leased matches. A lease
//! takes all of a match's seats or none, so no bot holds a connection while it waits for another's.
//! A connection that breaks in a match leaves its bot one short, so its next connection goes to
//! that match and no other.

use std::collections::{BTreeSet, HashMap};

use agon_proto::v1::player::Source;
use agon_proto::v1::{Entrant, Format};
use agon_tournament::played::EntrantId;
use tonic::Result;

use crate::store::Connection;
use crate::store::tables::bot_connections::{self, Open, Waiting};
use crate::store::tables::entrants;
use crate::store::tables::queue::QueueCounts;
use crate::store::tables::tournaments::Row;

/// A fixed schedule is searched for a match that can be played until this many are waiting.
const MOST_WAITING: u32 = 10_000;
/// A ladder passes over a bot that is this many matches behind, and two more for each connection.
const MOST_BEHIND: u32 = 16;

/// A tournament's entrants, the connections of those that dial in, and the matches that are not
/// leased.
pub struct Availability {
    pub entrants: Vec<Entrant>,
    pub connections: HashMap<String, Open>,
    pub waiting: Vec<Waiting>,
}

impl Availability {
    pub async fn read(connection: &mut Connection, row: &Row) -> Result<Self> {
        Ok(Self {
            entrants: entrants::all(connection, row.id).await?,
            connections: bot_connections::open(connection, &row.spec.game).await?,
            waiting: bot_connections::waiting(connection, row.id).await?,
        })
    }

    /// The name that an entrant dials in under, if it does.
    pub fn bot(&self, entrant: EntrantId) -> Option<&str> {
        match self.entrants.get(usize::from(entrant))?.source()? {
            Source::DialIn(name) => Some(name),
            _ => None,
        }
    }

    fn connections_of(&self, bot: &str) -> Open {
        self.connections.get(bot).copied().unwrap_or_default()
    }

    fn is_offline(&self, entrant: EntrantId) -> bool {
        self.bot(entrant).is_some_and(|bot| self.connections_of(bot).connections == 0)
    }

    fn can_play(&self, seats: &[EntrantId]) -> bool {
        let bots = || seats.iter().filter_map(|entrant| self.bot(*entrant));
        bots().all(|bot| {
            let Open { connections, playing } = self.connections_of(bot);
            // One bot may have been entered under two names.
            bots().filter(|other| *other == bot).count()
                <= connections.saturating_sub(playing) as usize
        })
    }

    fn active(&self) -> impl Iterator<Item = EntrantId> {
        (0..)
            .zip(&self.entrants)
            .filter(|(_, it)| !it.retired && !it.disqualified)
            .map(|(at, _)| at)
    }

    /// The number of the earliest match that can be played now.
    pub fn next(&self) -> Option<u32> {
        let playable = self.waiting.iter().filter(|waiting| self.can_play(&waiting.seats));
        playable.filter_map(|waiting| waiting.first).min()
    }

    /// The offline entrants that a match waits for.
    pub fn awaited(&self) -> Vec<String> {
        let seats = self.waiting.iter().flat_map(|waiting| waiting.seats.iter().copied());
        let offline: BTreeSet<_> = seats.filter(|entrant| self.is_offline(*entrant)).collect();
        offline.into_iter().map(|entrant| self.entrants[usize::from(entrant)].name()).collect()
    }

    /// `None` unless scheduling more could give a playable match. Then, the entrants that a ladder
    /// is to skip.
    pub fn room(&self, format: Format, seats: usize) -> Option<Vec<EntrantId>> {
        if self.waiting.iter().any(|waiting| self.can_play(&waiting.seats)) {
            return None;
        }
        let passed_over = if format == Format::Ladder { self.passed_over() } else { Vec::new() };
        let is_free = |entrant: &EntrantId| {
            self.can_play(&[*entrant]) && passed_over.binary_search(entrant).is_err()
        };
        let can_meet = self.active().filter(is_free).count() >= seats;
        let waiting: u32 = self.waiting.iter().map(|waiting| waiting.count).sum();
        let has_room = match format {
            // With too few to pair at all, it is to find that it can rest.
            Format::Ladder => can_meet || self.active().count() - passed_over.len() < seats,
            _ if waiting == 0 => true,
            Format::Gauntlet if !is_free(&0) => false,
            _ => can_meet && waiting < MOST_WAITING,
        };
        has_room.then_some(passed_over)
    }

    /// The offline, and those that are far behind. The merely busy are still paired, or two bots
    /// that finish a match together would only ever meet each other.
    pub fn passed_over(&self) -> Vec<EntrantId> {
        let mut behind = HashMap::<EntrantId, u32>::new();
        for waiting in &self.waiting {
            if !waiting.seats.iter().any(|entrant| self.is_offline(*entrant)) {
                waiting
                    .seats
                    .iter()
                    .for_each(|it| *behind.entry(*it).or_default() += waiting.count);
            }
        }
        let is_passed_over = |entrant: &EntrantId| {
            let Some(Open { connections, .. }) =
                self.bot(*entrant).map(|bot| self.connections_of(bot))
            else {
                return false;
            };
            connections == 0
                || behind.get(entrant).is_some_and(|it| *it >= MOST_BEHIND + 2 * connections)
        };
        self.active().filter(is_passed_over).collect()
    }
}

/// The offline entrants that keep a tournament from playing anything.
pub async fn awaited(
    connection: &mut Connection,
    row: &Row,
    counts: &QueueCounts,
) -> Result<Vec<String>> {
    if !row.dials_in || counts.running > 0 || counts.live == 0 {
        return Ok(Vec::new());
    }
    Ok(Availability::read(connection, row).await?.awaited())
}

#[cfg(test)]
mod tests {
    use agon_proto::v1::Player;

    use super::*;

    /// Entrants that dial in under these names, or that do not where the name is empty.
    fn availability(
        names: &[&str],
        connections: &[(&str, u32, u32)],
        waiting: &[([EntrantId; 2], u32)],
    ) -> Availability {
        let entrant = |name: &&str| {
            let source = Some(Source::DialIn(name.to_string())).filter(|_| !name.is_empty());
            let player = Player { name: name.to_string(), source, ..Player::default() };
            Entrant { player: Some(player), ..Entrant::default() }
        };
        let open = |&(name, connections, playing): &(&str, _, _)| {
            (name.into(), Open { connections, playing })
        };
        let group = |(first, &(seats, count)): (u32, &([EntrantId; 2], u32))| Waiting {
            seats: seats[..].into(),
            first: Some(first),
            count,
        };
        Availability {
            entrants: names.iter().map(entrant).collect(),
            connections: connections.iter().map(open).collect(),
            waiting: (0..).zip(waiting).map(group).collect(),
        }
    }

    #[test]
    fn a_match_needs_a_free_connection_for_each_of_its_seats() {
        let names = ["away", "busy", "twin", "twin", ""];
        let waiting = [([0, 4], 1), ([4, 1], 1), ([2, 3], 1), ([2, 4], 1)];
        let short = availability(&names, &[("busy", 1, 2), ("twin", 2, 1)], &waiting);
        assert_eq!((short.next(), short.awaited()), (Some(3), vec!["away".into()]));
        assert_eq!(availability(&names, &[("twin", 2, 0)], &waiting).next(), Some(2));
    }

    #[test]
    fn a_schedule_is_searched_only_while_that_could_find_a_match() {
        let room = |format, names: &[&str], count| {
            availability(names, &[], &[([0, 1], count)]).room(format, 2).is_some()
        };
        assert!(room(Format::RoundRobin, &["away", "", ""], MOST_WAITING - 1));
        assert!(!room(Format::RoundRobin, &["away", "", ""], MOST_WAITING));
        assert!(!room(Format::RoundRobin, &["", "", "away"], 1));
        assert!(!room(Format::Sprt, &["away", ""], 1));
        assert!(!room(Format::Gauntlet, &["away", "", ""], 1));
        assert!(room(Format::Gauntlet, &["", "away", ""], 1));
    }

    #[test]
    fn a_ladder_passes_over_the_offline_and_the_far_behind_but_not_the_busy() {
        let connections = [("busy", 1, 1), ("slow", 1, 1)];
        // What waits for an offline opponent is not held against a bot.
        let waiting = [([0, 1], 500), ([1, 3], 2), ([2, 3], MOST_BEHIND + 2)];
        let ladder = availability(&["away", "busy", "slow", "", ""], &connections, &waiting);
        assert_eq!(ladder.room(Format::Ladder, 2), Some(vec![0, 2]));
        assert_eq!(availability(&["away", ""], &[], &[]).room(Format::Ladder, 2), Some(vec![0]));
        let busy = availability(&["busy", ""], &connections, &[]);
        assert_eq!(busy.room(Format::Ladder, 2), None);
    }
}
