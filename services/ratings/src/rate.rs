//! Bradley-Terry ratings: the inputs, the outputs, and [`rate`], which computes them.

use std::cmp::Ordering;

use crate::graph::Graph;
use crate::scale::{ELO_PER_LOGIT, Z_95};
use crate::{fit, intervals};

/// The most players that can be rated at once. The intervals take time in up to the cube of the number.
pub const MAX_PLAYERS: usize = 5000;

/// One drawn game for each player: enough to keep 20-0 finite, and soon outweighed.
pub const DEFAULT_PRIOR: f64 = 1.0;

const PRIORS: std::ops::RangeInclusive<f64> = 0.001..=1000.0;

/// Some results of one player against another. Those of a player against itself are ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    /// One player, from 0.
    pub a: u32,
    /// The other.
    pub b: u32,
    /// The games that `a` won.
    pub wins: u32,
    /// The games that were drawn.
    pub draws: u32,
    /// The games that `b` won.
    pub losses: u32,
    /// Shared by *consecutive* comparisons whose results may depend on each other, such as the two
    /// sides of one opening. With `None`, every game is independent.
    pub group: Option<u32>,
}

impl Comparison {
    /// One game, which `a` won if `result` is `Greater`.
    #[inline]
    pub fn game(a: u32, b: u32, result: Ordering, group: Option<u32>) -> Self {
        let [wins, draws, losses] = [result.is_gt(), result.is_eq(), result.is_lt()].map(u32::from);
        Self { a, b, wins, draws, losses, group }
    }

    #[inline]
    pub(crate) fn games(&self) -> f64 {
        f64::from(self.wins) + f64::from(self.draws) + f64::from(self.losses)
    }

    #[inline]
    pub(crate) fn points(&self) -> f64 {
        f64::from(self.wins) + f64::from(self.draws) / 2.0
    }
}

/// One player's strength.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    /// Its lead in Elo over the anchor, or in a pool without the anchor over the pool's mean.
    pub elo: f64,
    /// Half the width of the 95% interval of that lead. It is 0 for the anchor.
    pub error: f64,
    /// Players that games connect share a pool, from 0 in the order of their first players.
    /// Ratings of different pools do not compare.
    pub pool: u32,
}

impl Rating {
    /// The same to four decimals, at which players with equal results have equal ratings.
    pub fn rounded(self) -> Self {
        // Adding 0 turns -0 into 0.
        let round = |value: f64| (value * 1e4).round() / 1e4 + 0.0;
        Self { elo: round(self.elo), error: round(self.error), pool: self.pool }
    }
}

/// Every player's strength.
#[derive(Clone, Debug, PartialEq)]
pub struct Ratings {
    /// One for each player; `None` for one that has no games.
    pub players: Vec<Option<Rating>>,
    /// The number of pools.
    pub pools: u32,
}

/// Why there are no ratings.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RateError {
    /// There are more than [`MAX_PLAYERS`].
    #[error("at most {MAX_PLAYERS} players can be rated at once, not {0}")]
    TooManyPlayers(usize),
    /// A comparison or the anchor names a player past the last.
    #[error("there is no player {0}")]
    UnknownPlayer(usize),
    /// The prior is out of range.
    #[error("the prior must be 0, or from {least} to {most} drawn games, not {0}", least = PRIORS.start(), most = PRIORS.end())]
    Prior(f64),
    /// With no prior, some players' lead over the rest of their pool has no finite best value.
    #[error(
        "players {players:?} {} every game against the rest, so only a prior can rate them",
        if *won { "won" } else { "lost" }
    )]
    Unbounded {
        /// Who they are.
        players: Vec<usize>,
        /// Whether they won all those games, or lost them.
        won: bool,
    },
}

/// Rates `players` players by maximum likelihood, a draw being half a win.
///
/// Each player is taken to have drawn `prior` more games, shared among its opponents. The `anchor`
/// is rated 0; every pool without it has a mean of 0. The comparisons are gone through twice and
/// not kept, and the same ones in the same order give the same bits.
pub fn rate(
    players: usize,
    comparisons: impl IntoIterator<Item = Comparison, IntoIter: Clone>,
    prior: f64,
    anchor: Option<usize>,
) -> Result<Ratings, RateError> {
    if players > MAX_PLAYERS {
        return Err(RateError::TooManyPlayers(players));
    }
    if prior != 0.0 && !PRIORS.contains(&prior) {
        return Err(RateError::Prior(prior));
    }
    if let Some(anchor) = anchor.filter(|&anchor| anchor >= players) {
        return Err(RateError::UnknownPlayer(anchor));
    }
    let comparisons = comparisons.into_iter().filter(|one| one.a != one.b && one.games() > 0.0);
    let mut graph = Graph::new(players, comparisons.clone())?;
    if prior == 0.0 {
        graph.check_bounded()?;
    }
    graph.add_draws(prior);

    let strengths = fit::strengths(&graph);
    let variances = intervals::variances(&graph, &strengths, comparisons, anchor);
    let mut rated = vec![None; players];
    for (pool, members) in (0..).zip(&graph.pools) {
        let mean = || members.iter().map(|&one| strengths[one]).sum::<f64>() / members.len() as f64;
        let zero =
            anchor.filter(|one| members.contains(one)).map_or_else(mean, |one| strengths[one]);
        for &player in members {
            let elo = ELO_PER_LOGIT * (strengths[player] - zero);
            let error = ELO_PER_LOGIT * Z_95 * variances[player].sqrt();
            rated[player] = Some(Rating { elo, error, pool });
        }
    }
    Ok(Ratings { players: rated, pools: graph.pools.len() as u32 })
}

/// What [`rate`] gives with the default prior and no anchor, less the costly intervals.
pub fn elos(
    players: usize,
    comparisons: impl IntoIterator<Item = Comparison>,
) -> Result<Vec<Option<f64>>, RateError> {
    if players > MAX_PLAYERS {
        return Err(RateError::TooManyPlayers(players));
    }
    let comparisons = comparisons.into_iter().filter(|one| one.a != one.b && one.games() > 0.0);
    let mut graph = Graph::new(players, comparisons)?;
    graph.add_draws(DEFAULT_PRIOR);
    let strengths = fit::strengths(&graph);
    let mut elos = vec![None; players];
    for members in &graph.pools {
        let mean = members.iter().map(|&one| strengths[one]).sum::<f64>() / members.len() as f64;
        members.iter().for_each(|&one| elos[one] = Some(ELO_PER_LOGIT * (strengths[one] - mean)));
    }
    Ok(elos)
}
