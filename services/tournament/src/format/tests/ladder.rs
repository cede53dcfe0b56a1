use std::collections::HashMap;

use agon_ratings::{Comparison, DEFAULT_PRIOR, Ratings, rate};
use proptest::prelude::*;

use super::*;

fn by_elo(elos: &[f64], seed: u64) -> impl FnMut(&Pairing) -> [u8; 2] {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    move |game| {
        let [a, b] = seats(game).map(|entrant| 10f64.powf(elos[entrant] / 400.0));
        if rng.random_bool(a / (a + b)) { WIN } else { LOSS }
    }
}

fn ratings(entrants: usize, results: &[Played]) -> Ratings {
    let comparisons = results.iter().map(|played| {
        let [a, b] = [played.seats[0], played.seats[1]];
        let [wins, draws, losses] =
            [WIN, DRAW, LOSS].map(|ranks| ([a.rank, b.rank] == ranks).into());
        Comparison { a: a.entrant.into(), b: b.entrant.into(), wins, draws, losses, group: None }
    });
    rate(entrants, comparisons, DEFAULT_PRIOR, None).unwrap()
}

fn round(schedule: &Schedule, run: &Run) -> Vec<Pairing> {
    match schedule.next(run.pairings.len() as u32, &run.results, &[]) {
        Next::Play(batch) => batch,
        other => panic!("{other:?}"),
    }
}

fn games_of(entrant: u16, pairings: &[Pairing]) -> usize {
    pairings.iter().filter(|game| game.seats.contains(&entrant)).count()
}

proptest! {
    #![proptest_config(cases(16))]

    #[test]
    fn entrants_come_and_go_while_results_are_outstanding(
        entrants in prop_oneof![2..=6usize, 2..=200usize],
        seed: u64,
    ) {
        let mut schedule = Schedule { seed, ..schedule(Kind::Ladder, entrants, 8) };
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (mut run, mut ranks) = (Run::default(), at_random(seed));
        let mut running: Vec<bool> = Vec::new();
        for round in 0..=8 {
            let known = run.results.iter().filter(|played| !running[played.number as usize]);
            let known: Vec<_> = known.cloned().collect();
            let unfinished = run.pairings.iter().zip(&running).filter(|(_, running)| **running);
            let unfinished: Vec<_> = unfinished.map(|(game, _)| game.clone()).collect();
            let next = schedule.next(running.len() as u32, &known, &unfinished);
            let Next::Play(batch) = next else {
                prop_assert_eq!((round, next), (8, Next::Done));
                break;
            };
            prop_assert!(round < 8 && batch.iter().all(|game| game.round == round));
            prop_assert!(schedule.retired.iter().all(|&gone| games_of(gone, &batch) == 0));
            run.play(batch, &mut ranks);
            let rated = ratings(schedule.entrants, &run.results);
            prop_assert!(rated.pools == 1 && rated.players.iter().all(Option::is_some));

            running.resize(run.pairings.len(), true);
            let slow = [0.0, 0.5, 1.0][rng.random_range(0..3)];
            running.iter_mut().for_each(|running| *running &= rng.random_bool(slow));
            if rng.random_bool(0.5) {
                schedule.retired.push(rng.random_range(0..schedule.entrants as u16));
                schedule.entrants += rng.random_range(1..=3);
            }
        }
        let mut met = HashMap::new();
        for game in run.meetings() {
            let before = met.entry(pair(game)).or_insert(0);
            prop_assert_eq!(game.opening, *before);
            *before += 1;
        }
    }
}

#[test]
fn it_waits_for_two_active_entrants() {
    assert_eq!(schedule(Kind::Ladder, 0, 0).next(0, &[], &[]), Next::Wait);
    assert_eq!(schedule(Kind::Ladder, 1, 0).next(0, &[], &[]), Next::Wait);
    let ladder = |retired| Schedule { retired, ..schedule(Kind::Ladder, 3, 0) };
    assert_eq!(ladder(vec![0, 2]).next(0, &[], &[]), Next::Wait);
    assert_eq!(seats(&round(&ladder(vec![0]), &Run::default())[0]), [1, 2]);
}

#[test]
fn newcomers_play_first_and_mostly_against_the_established() {
    let mut run = Run::of(&schedule(Kind::Ladder, 20, 30), at_random(1));
    let before = run.pairings.len();
    let schedule = schedule(Kind::Ladder, 22, 0);
    run.play(round(&schedule, &run), at_random(2));
    let batch = &run.pairings[before..];
    assert!(batch.iter().all(|game| pair(game)[1] >= 20));
    assert!(batch.iter().filter(|game| pair(game) == [20, 21]).count() < batch.len() / 4);
}

#[test]
fn a_bot_that_never_loses_gets_more_games_but_not_all() {
    let mut elos = [0.0; 20];
    elos[0] = 5000.0;
    let run = Run::of(&schedule(Kind::Ladder, 20, 100), by_elo(&elos, 1));
    let share = games_of(0, &run.pairings) as f64 / run.pairings.len() as f64;
    assert!((0.13..0.3).contains(&share), "it is in {share} of the games, where 0.1 is even");
}

#[test]
fn rounds_grow_with_the_results() {
    let run = Run::of(&schedule(Kind::Sprt, 2, 5120), at_random(1));
    assert_eq!(round(&schedule(Kind::Ladder, 2, 0), &run).len(), 2 + 10_240 / 256);
}

/// Plays until the ladder rests, and gives the games of each entrant.
fn until_it_rests(run: &mut Run, schedule: &Schedule, elos: &[f64]) -> Vec<usize> {
    let mut ranks = by_elo(elos, run.pairings.len() as u64);
    while let Next::Play(batch) = schedule.next(run.pairings.len() as u32, &run.results, &[]) {
        run.play(batch, &mut ranks);
    }
    (0..elos.len() as u16).map(|entrant| games_of(entrant, &run.pairings)).collect()
}

#[test]
fn it_rests_once_all_have_their_games_and_a_new_version_wakes_it_for_its_own() {
    let resting = |entrants, retired| Schedule {
        rest_after: 100,
        retired,
        ..schedule(Kind::Ladder, entrants, 0)
    };
    let mut run = Run::default();
    let games = until_it_rests(&mut run, &resting(10, vec![]), &[0.0; 10]);
    assert!(games.iter().all(|games| (100..130).contains(games)), "{games:?}");

    let before = run.pairings.len();
    let games = until_it_rests(&mut run, &resting(11, vec![3]), &[0.0; 11]);
    assert_eq!((games[10], run.pairings.len() - before), (100, 100));
}

#[test]
fn a_ranking_that_is_clear_rests_early() {
    let schedule = Schedule { rest_after: 500, ..schedule(Kind::Ladder, 3, 0) };
    let games = until_it_rests(&mut Run::default(), &schedule, &[0.0, 300.0, 600.0]);
    assert!(games.iter().all(|games| (100..250).contains(games)), "{games:?}");
}

/// The mean squared error of the ratings.
fn error(elos: &[f64], results: &[Played]) -> f64 {
    let mean = elos.iter().sum::<f64>() / elos.len() as f64;
    let rated = ratings(elos.len(), results).players.into_iter().zip(elos);
    rated.map(|(rating, elo)| (rating.unwrap().elo - (elo - mean)).powi(2)).sum::<f64>()
        / elos.len() as f64
}

/// The ladder's root mean squared error over a round robin's, for as many games. The bots are
/// drawn from a `spread` of Elo, and the last `late` of them enter when half the games are played.
fn error_against_round_robin(spread: f64, late: usize) -> f64 {
    const BOTS: usize = 24;
    const GAMES: usize = 4 * BOTS * (BOTS - 1);
    const FIELDS: u64 = 50;
    let mut errors = [0.0; 2];
    for seed in 0..FIELDS {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let elos: Vec<_> = (0..BOTS).map(|_| rng.random_range(0.0..spread)).collect();
        for (kind, sum) in [Kind::Ladder, Kind::RoundRobin].into_iter().zip(&mut errors) {
            let (mut run, mut ranks) = (Run::default(), by_elo(&elos, seed + FIELDS));
            for (entrants, until) in [(BOTS - late, GAMES / 2), (BOTS, GAMES)] {
                let schedule = Schedule { seed, ..schedule(kind, entrants, 1000) };
                while run.pairings.len() < until {
                    let mut batch = round(&schedule, &run);
                    batch.truncate(until - run.pairings.len());
                    run.play(batch, &mut ranks);
                }
            }
            *sum += error(&elos, &run.results);
        }
    }
    let [ladder, uniform] = errors.map(|sum| (sum / FIELDS as f64).sqrt());
    println!("spread {spread}, {late} late: ladder {ladder:.1} Elo, round robin {uniform:.1} Elo");
    ladder / uniform
}

#[test]
fn it_rates_a_wide_field_better_than_uniform_pairing() {
    assert!(error_against_round_robin(2400.0, 0) < 0.9);
}

#[test]
fn it_rates_better_than_uniform_pairing_when_some_enter_late() {
    assert!(error_against_round_robin(1200.0, 6) < 0.95);
}

#[test]
fn it_rates_a_close_field_as_well_as_uniform_pairing() {
    assert!(error_against_round_robin(400.0, 0) < 1.05);
}
