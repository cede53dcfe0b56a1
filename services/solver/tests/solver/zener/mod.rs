//! Zener's engine, against the rules and against searches too simple to be wrong.

mod board;
mod proofs;
mod search;
mod survey;

use agon_games::Duel;
use agon_games::zener::{Move, Position, Rules};
use agon_solver::games::zener::{Board, Step, members};
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn steps(board: &Board) -> Vec<Step> {
    members(board.steps()).collect()
}

fn as_move(step: Step) -> Move {
    Move::with_index(step.into()).expect("a step")
}

/// The positions of a game before its end. The seed picks the rules, and whether the players
/// like to run or to pile up, which brings skips, blockades and stalemates.
fn game(seed: u64) -> Vec<Position> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (mut position, mut game) = (Position::start(Rules::ALL[seed as usize % 2]), Vec::new());
    while position.verdict().is_none() && game.len() < 400 {
        game.push(position);
        let liking = |legal: &Move| {
            let next = position.after(*legal);
            let piece = agon_games::zener::Piece { side: position.side(), shape: legal.shape };
            let (place, forwards) = (next.place(piece), 1 - 2 * position.side() as i32);
            let gain = |of: &dyn Fn(i32, i32) -> i32| {
                of(place.x, place.y) - of(position.place(piece).x, position.place(piece).y)
            };
            match seed % 4 {
                0 | 1 => gain(&|_, y| y * forwards),
                _ => 2 * i32::from(place.height > 1) + gain(&|x, y| -(x - 2).abs() - (y - 3).abs()),
            }
        };
        let count = random.random_range(1..6);
        let some = position.moves().sample(&mut random, count);
        position.play(some.into_iter().max_by_key(liking).expect("a move"));
    }
    game
}

/// The last few positions of some games.
fn endings(games: u64, moves: usize) -> impl Iterator<Item = Position> {
    (0..games).flat_map(move |seed| game(seed).into_iter().rev().take(moves))
}
