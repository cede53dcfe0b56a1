//! The graph of results: the totals of each pair of players, and its connected components (pools).

use crate::cholesky::grown_to;
use crate::rate::{Comparison, RateError};

/// All the games between two players.
pub(crate) struct Edge {
    a: u16,
    b: u16,
    /// The points that the first of [`Edge::ends`] took.
    pub won: f64,
    /// The points that the second took.
    pub lost: f64,
}

impl Edge {
    /// The two players, the later one first.
    pub fn ends(&self) -> (usize, usize) {
        (self.a.into(), self.b.into())
    }
}

pub(crate) struct Graph {
    pub edges: Vec<Edge>,
    /// Each player's opponents.
    pub opponents: Vec<Vec<u16>>,
    /// The players of each pool, in order. One that has no games is in none.
    pub pools: Vec<Vec<usize>>,
}

impl Graph {
    /// Adds up comparisons between different players, of whom there are fewer than 65,536.
    pub fn new(
        players: usize,
        comparisons: impl Iterator<Item = Comparison>,
    ) -> Result<Self, RateError> {
        // By the later player, and by how much earlier the other is.
        let mut totals: Vec<Vec<[f64; 2]>> = vec![Vec::new(); players];
        let mut unknown = None;
        comparisons.for_each(|one| {
            let (late, early) = (one.a.max(one.b) as usize, one.a.min(one.b) as usize);
            if late >= players {
                unknown = Some(late);
                return;
            }
            let total = grown_to(&mut totals[late], late - early);
            total[usize::from(one.a < one.b)] += one.points();
            total[usize::from(one.a > one.b)] += one.games() - one.points();
        });
        if let Some(player) = unknown {
            return Err(RateError::UnknownPlayer(player));
        }

        let count = totals.iter().flatten().filter(|&&total| total != [0.0; 2]).count();
        let mut edges = Vec::with_capacity(count);
        let mut opponents = vec![Vec::new(); players];
        for (a, row) in totals.into_iter().enumerate() {
            for (gap, [won, lost]) in row.into_iter().enumerate().rev() {
                if won + lost > 0.0 {
                    let b = a - gap;
                    edges.push(Edge { a: a as u16, b: b as u16, won, lost });
                    opponents[a].push(b as u16);
                    opponents[b].push(a as u16);
                }
            }
        }
        let mut seen = vec![false; players];
        let pools = (0..players)
            .map(|player| reach(&opponents, player, &mut seen))
            .filter(|pool| pool.len() > 1)
            .collect();
        Ok(Self { edges, opponents, pools })
    }

    pub fn players(&self) -> usize {
        self.opponents.len()
    }

    /// For each player, the sum of `value` over its edges.
    pub fn sum_by_player(&self, values: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.players()];
        for (edge, value) in self.edges.iter().zip(values) {
            let (a, b) = edge.ends();
            sums[a] += value;
            sums[b] += value;
        }
        sums
    }

    /// Gives each player `draws` drawn games, shared among its opponents as its real games are. An
    /// edge gets the mean of what its two ends ask for.
    pub fn add_draws(&mut self, draws: f64) {
        let games = self.sum_by_player(self.edges.iter().map(|edge| edge.won + edge.lost));
        for edge in &mut self.edges {
            let (a, b) = edge.ends();
            let share = (edge.won + edge.lost) * (1.0 / games[a]).midpoint(1.0 / games[b]);
            edge.won += draws * share / 2.0;
            edge.lost += draws * share / 2.0;
        }
    }

    /// Checks that however a pool is split in two, each side took points from the other. If not,
    /// it names as few players as it readily can.
    pub fn check_bounded(&self) -> Result<(), RateError> {
        let mut gave_to = vec![Vec::new(); self.players()];
        let mut took_from = gave_to.clone();
        for edge in &self.edges {
            for (points, taker, giver) in [(edge.won, edge.a, edge.b), (edge.lost, edge.b, edge.a)]
            {
                if points > 0.0 {
                    gave_to[usize::from(giver)].push(taker);
                    took_from[usize::from(taker)].push(giver);
                }
            }
        }
        let balance =
            |&player: &usize| took_from[player].len() as i64 - gave_to[player].len() as i64;
        for pool in &self.pools {
            let extremes = [
                pool.iter().copied().max_by_key(balance),
                pool.iter().copied().min_by_key(balance),
            ];
            let closed = extremes
                .into_iter()
                .flatten()
                .flat_map(|from| [(from, &gave_to, true), (from, &took_from, false)])
                .map(|(from, links, won)| (reach(links, from, &mut vec![false; links.len()]), won))
                .min_by_key(|(players, _)| players.len());
            if let Some((players, won)) = closed.filter(|(players, _)| players.len() < pool.len()) {
                return Err(RateError::Unbounded { players, won });
            }
        }
        Ok(())
    }
}

/// The players not yet `seen` that `links` lead to from `start`, itself included, in order.
fn reach(links: &[Vec<u16>], start: usize, seen: &mut [bool]) -> Vec<usize> {
    let mut is_new = |player: &usize| !std::mem::replace(&mut seen[*player], true);
    let mut found: Vec<usize> = Some(start).filter(&mut is_new).into_iter().collect();
    let mut next = 0;
    while let Some(&player) = found.get(next) {
        found.extend(links[player].iter().map(|&other| usize::from(other)).filter(&mut is_new));
        next += 1;
    }
    found.sort_unstable();
    found
}
