//! How far before the end of a game its result can be proven.

use std::error::Error;
use std::ops::ControlFlow::Continue;

use agon_games::zener::{Position, Rules};
use agon_games::{Duel, Notation};
use agon_solver::games::zener::evaluation::network::Network;
use agon_solver::games::zener::{
    Board, Limit, MAX_MOVES, MatchHistory, ProofNumberSearch, Prover, RootSearch, SearchTask,
    members,
};

/// The search that plays the game.
const SEARCH_NODES: u64 = 400_000;
const TABLE_BYTES: usize = 256 << 20;

/// Plays on from an opening, and then proves the win from earlier and earlier turns, until one
/// takes more than `nodes`.
pub fn measure(opening: &str, nodes: u64) -> Result<(), Box<dyn Error>> {
    let mut position = Position::start(Rules::Published);
    for word in position.words(opening) {
        position.play_word(word)?;
    }
    let over = position.verdict().is_some();
    let game = (!over).then(|| play(Board::new(&position))).flatten();
    let game = game.ok_or("the engine's game from there does not end in an escape")?;
    let winner = game.last().map_or(0, Board::side);
    println!("the game goes on for {} moves", game.len());
    for (left, board) in (1..).zip(game.iter().rev()).step_by(4) {
        let mut prover = Prover::new(TABLE_BYTES, &MatchHistory::default(), Limit::nodes(nodes));
        prover.attacker = winner;
        let is_won =
            ProofNumberSearch::new(TABLE_BYTES).within(&mut prover, board, MAX_MOVES).is_won();
        let result = if is_won { "proven" } else { "not proven" };
        println!("{left:3} moves from the end: {result} in {} nodes", prover.nodes());
        if !is_won {
            break;
        }
    }
    Ok(())
}

/// The positions of the engine's game against itself, if a piece escapes.
fn play(mut board: Board) -> Option<Vec<Board>> {
    let mut root_search = RootSearch::new(Network::embedded(), TABLE_BYTES / 4);
    let (mut history, mut game) = (MatchHistory::default(), Vec::new());
    while board.steps() != 0 && !history.visit(&board) {
        game.push(board);
        let steps: Vec<_> = members(board.steps()).collect();
        let task = SearchTask::new(&board, &steps, &history, Limit::nodes(SEARCH_NODES));
        let best = root_search.search(task, &mut |_| Continue(0)).best();
        if board.is_escape(best) {
            return Some(game);
        }
        board = board.after(best);
    }
    None
}
