//! The packed position, and its evaluation.

use std::collections::{HashMap, HashSet};

use agon_games::Duel;
use agon_games::zener::{Duty, Ending, Place, Position, Setup, Shape};
use agon_solver::games::zener::evaluation::network::{EMBEDDED, Instructions, Network};
use agon_solver::games::zener::{Board, members};

use super::{as_move, game, steps};

#[test]
fn a_board_moves_as_the_rules_say() {
    let (mut endings, mut keys) = (HashSet::new(), HashMap::new());
    for position in (0..400).flat_map(game) {
        let board = Board::new(&position);
        assert!(steps(&board).into_iter().map(as_move).eq(position.moves()));
        assert_eq!(*keys.entry(board.hash()).or_insert(position.key()), position.key());
        for step in steps(&board) {
            let next = position.after(as_move(step));
            endings.extend(next.ending());
            let escaped = matches!(next.ending(), Some(Ending::Escape(_)));
            assert_eq!(
                (board.is_escape(step), board.escapes() >> step & 1 == 1),
                (escaped, escaped)
            );
            if !escaped {
                let after = board.after(step);
                assert_eq!(after, Board::new(&next));
                assert_eq!(
                    after.is_blockaded(),
                    matches!(next.ending(), Some(Ending::Blockade(_)))
                );
                assert_eq!(after.is_stalemate(), next.ending() == Some(Ending::Stalemate));
            }
        }
    }
    assert_eq!(endings.len(), 5, "{endings:?}");
}

#[test]
fn a_mirrored_board_is_that_of_the_mirrored_position() {
    for position in (0..8).flat_map(game) {
        let setup = Setup::from(&position);
        let places = setup.places.map(|place| Place { x: 4 - place.x, ..place });
        let image = Setup { places, ..setup }.playable().unwrap();
        assert_eq!(Board::new(&position).mirrored(), Board::new(&image));
    }
}

/// The same position with the colours exchanged and each shape renamed as the next.
fn disguised(position: &Position) -> Position {
    let setup = Setup::from(position);
    let places = std::array::from_fn(|piece| {
        let place = setup.places[5 * (1 - piece / 5) + (piece + 4) % 5];
        Place { y: 6 - place.y, ..place }
    });
    let next = |shape| Shape::ALL[(shape as usize + 1) % 5];
    let duty = match setup.duty {
        Duty::Free => Duty::Free,
        Duty::Avoid(shape) => Duty::Avoid(next(shape)),
        Duty::Respond(shape) => Duty::Respond(next(shape)),
    };
    Setup { places, side: !setup.side, duty, ..setup }.playable().expect("a position")
}

#[test]
fn an_evaluation_depends_on_neither_the_processor_nor_the_colours_and_shapes() {
    let (network, mut seen) = (Network::embedded(), HashSet::new());
    let mut other = Network::read(EMBEDDED);
    for position in (0..20).flat_map(game) {
        let (board, image) = (Board::new(&position), Board::new(&disguised(&position)));
        let (evaluation, gaps) = (network.evaluate(&board), network.gaps(&board, board.steps()));
        for instructions in Instructions::available() {
            other.instructions = instructions;
            assert_eq!(other.evaluate(&board), evaluation, "{instructions:?}");
            assert_eq!(other.gaps(&board, board.steps()), gaps, "{instructions:?}");
        }
        assert_eq!(network.evaluate(&image), evaluation);
        // The next shape, with south and north exchanged.
        let renamed = |step: usize| (step + 4) % 20 / 4 * 4 + [0, 1, 3, 2][step % 4];
        let of_image = network.gaps(&image, image.steps());
        assert_eq!(std::array::from_fn(|step| of_image[renamed(step)]), gaps);
        seen.insert(evaluation);
    }
    assert!(seen.len() > 100);
}

#[test]
fn the_policy_mostly_prefers_a_step_that_the_evaluation_likes() {
    let (network, mut agreed, mut asked) = (Network::embedded(), 0, 0);
    for board in (0..20).flat_map(game).map(|position| Board::new(&position)) {
        if board.is_responding() || board.escapes() != 0 || board.steps().count_ones() < 10 {
            continue;
        }
        let mut steps: Vec<_> = members(board.steps()).collect();
        steps.sort_by_key(|step| network.evaluate(&board.after(*step)));
        let gaps = network.gaps(&board, board.steps());
        agreed += u32::from(steps[..3].iter().any(|step| gaps[usize::from(*step)] == 0));
        asked += 1;
    }
    // By chance it would be under 30%.
    assert!(asked > 100 && 2 * agreed > asked, "{agreed} of {asked}");
}
