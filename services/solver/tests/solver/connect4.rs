//! The exact Connect Four solver, against plain minimax and published results.

use std::collections::HashMap;

use agon_games::connect4::{Position, Size};
use agon_games::{Duel, Notation, Verdict};
use agon_proto::v1::SolveRequest;
use agon_solver::games::connect4::{Bounds, Prover, Tables};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{answer, answers, conformance, request, value};

pub fn after(size: Size, moves: &str) -> Position {
    let mut position = Position::start(size);
    for word in position.words(moves) {
        position.play_word(word).expect("a legal move");
    }
    position
}

pub fn score(position: &Position, tables: &Tables, threads: usize) -> i32 {
    let bounds =
        Prover::new(tables, threads).narrow(position, Bounds::UNKNOWN, false, &mut |_, _| {});
    assert_eq!(bounds.lower, bounds.upper);
    bounds.lower
}

/// The score by the rules alone: every move is tried, and nothing is assumed.
fn minimax(position: &Position, known: &mut HashMap<Position, i32>) -> i32 {
    if let Some(score) = known.get(position) {
        return *score;
    }
    let spare_discs = (position.size().cells() - position.discs()) as i32 / 2;
    let score = match position.verdict() {
        Some(Verdict::Drawn) => 0,
        Some(Verdict::Won(_)) => -1 - spare_discs,
        None => position
            .moves()
            .map(|column| -minimax(&position.after(column), known))
            .max()
            .expect("a move"),
    };
    known.insert(position.clone(), score);
    score
}

/// A position with about `left` empty cells, reached by moves that neither make four nor allow it
/// where there are any, so that threats pile up as they do in real games. Also those moves.
fn late_position(size: Size, left: usize, choices: &[usize]) -> (Position, String) {
    let (mut position, mut moves) = (Position::start(size), String::new());
    let open = |position: &Position| !matches!(position.verdict(), Some(Verdict::Won(_)));
    for choice in choices.iter().take(size.cells().saturating_sub(left)) {
        let quiet = position.moves().filter(|column| open(&position.after(*column)));
        let (safe, unsafe_): (Vec<_>, Vec<_>) = quiet.partition(|column| {
            let next = position.after(*column);
            next.moves().all(|reply| open(&next.after(reply)))
        });
        let from = if safe.is_empty() { unsafe_ } else { safe };
        let Some(index) = choice.checked_rem(from.len()) else { break };
        position.play(from[index]);
        moves += &format!("{},", from[index]);
    }
    (position, moves)
}

fn late_positions(left: usize) -> impl Strategy<Value = (Position, String)> {
    let extremes = [(1, 64), (2, 63), (3, 20), (4, 15), (8, 7), (9, 8), (16, 3), (64, 1)];
    let sizes = prop_oneof![6 => (4..8_usize, 3..8_usize), 3 => Just((7, 6)), 1 => prop::sample::select(extremes.to_vec())];
    (sizes, left - 3..=left, prop::collection::vec(any::<usize>(), 128))
        .prop_map(|((width, height), left, choices)| {
            late_position(Size::new(width, height).expect("a size"), left, &choices)
        })
        .prop_filter("too early for minimax", move |(position, _)| {
            position.size().cells() - position.discs() <= left
        })
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    /// Every position of each tree is a case, and all share one table, which is soon full.
    #[test]
    fn scores_agree_with_minimax_on_boards_of_every_shape((root, _) in late_positions(14)) {
        let (mut known, tables) = (HashMap::new(), Tables::new(0));
        minimax(&root, &mut known);
        for (position, expected) in &known {
            prop_assert_eq!(score(position, &tables, 1), *expected, "{:?}", position);
        }
    }

    #[test]
    fn every_move_line_and_length_agrees_with_minimax((root, moves) in late_positions(11), weak: bool) {
        let options = format!("width={} height={}", root.size().width(), root.size().height());
        let request = SolveRequest { each_move: true, whole_line: true, weak, ..request("connect4", &options, &moves) };
        let answer = tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(answer(request));
        let mut known = HashMap::new();
        let shown = |score: i32| f64::from(if weak { score.signum() } else { score });
        prop_assert_eq!(answer.value.as_ref().unwrap().score, shown(minimax(&root, &mut known)));
        prop_assert_eq!(answer.moves.len(), root.moves().len());
        for value in answer.value.iter().chain(&answer.moves) {
            let mut position = root.clone();
            position.play_word(&value.line[0]).unwrap();
            prop_assert!(value.proven && value.score == shown(-known[&position]));
            if !weak {
                for word in &value.line[1..] {
                    let before = known[&position];
                    position.play_word(word).unwrap();
                    prop_assert_eq!(known[&position], -before);
                }
                prop_assert!(position.verdict().is_some());
                prop_assert_eq!(value.moves_left, (value.score != 0.0).then_some(value.line.len() as u32));
            }
        }
    }
}

#[test]
fn a_full_table_and_a_second_thread_change_no_score() {
    let (roomy, tiny) = (Tables::new(16 << 20), Tables::new(0));
    for seed in 0..12 {
        let choices: Vec<_> =
            (0..12).map(|index| agon_proto::seed::derive(seed, "move", index) as usize).collect();
        let (position, moves) = late_position(Size::default(), 0, &choices);
        assert_eq!(score(&position, &tiny, 2), score(&position, &roomy, 1), "{moves}");
    }
}

#[test]
fn renewed_tables_behave_as_new_ones() {
    for (size, moves) in [(Size::default(), "4444443"), (Size::new(6, 5).unwrap(), "")] {
        let position = after(size, moves);
        let nodes = |tables: &Tables| {
            let mut prover = Prover::new(tables, 1);
            prover.narrow(&position, Bounds::UNKNOWN, true, &mut |_, _| {});
            prover.nodes()
        };
        // Tables this small are soon full, and their generation wraps at every second renewal.
        let mut tables = Tables::new(128 << 10);
        let new = nodes(&tables);
        assert!(new > 10_000 && nodes(&tables) < new, "{size}: {new}");
        for _ in 0..3 {
            tables.renew();
            assert_eq!(nodes(&tables), new, "{size}");
        }
    }
}

#[tokio::test]
async fn a_win_that_other_solvers_misjudge_scores_7() {
    assert_eq!(value(request("connect4", "", "226744515337")).await.score, 7.0);
}

#[tokio::test]
async fn a_finished_game_is_a_loss_for_the_side_to_move() {
    let value = value(request("connect4", "", "4343434")).await;
    assert_eq!((value.score, value.proven, value.moves_left), (-18.0, true, Some(0)));
}

#[tokio::test]
async fn a_win_with_the_last_disc_of_a_full_board_is_a_win() {
    let before = value(request("connect4", "width=7 height=1", "152637")).await;
    assert_eq!((before.score, before.moves_left), (1.0, Some(1)));
    assert_eq!(value(request("connect4", "width=7 height=1", "1526374")).await.score, -1.0);
}

#[tokio::test]
async fn wide_boards_find_an_open_three_exactly_or_by_depth() {
    for (options, moves, score) in
        [("width=9 height=8", "7766", 33.0), ("width=20 height=20", "18 18 17 17", 197.0)]
    {
        let value = value(request("connect4", options, moves)).await;
        assert_eq!(
            (value.score, value.proven, value.moves_left),
            (score, true, Some(3)),
            "{options}"
        );
    }
}

#[tokio::test]
async fn a_long_search_of_a_wide_board_finds_a_win_that_is_not_quick() {
    let early = request("connect4", "width=9 height=8", "2723849495");
    let value = value(SolveRequest { nodes: 1_000_000, ..early }).await;
    assert_eq!((value.score, value.proven, value.moves_left), (-24.0, true, Some(16)));
}

#[tokio::test]
async fn a_search_that_runs_out_gives_an_estimate_within_its_bounds() {
    let limited = SolveRequest {
        nodes: 20_000,
        no_book: true,
        each_move: true,
        ..request("connect4", "", "")
    };
    let all = answers(limited.clone()).await.unwrap();
    let last = all.last().unwrap();
    assert!(all.len() > 1 && last.nodes <= 21_000 && last.moves.len() == 7);
    for value in last.value.iter().chain(&last.moves) {
        assert!(!value.proven && !value.line.is_empty());
        assert!((value.at_least.unwrap()..=value.at_most.unwrap()).contains(&value.score));
    }
    assert_eq!(answer(limited).await.moves, last.moves);
}

#[test]
#[ignore = "needs ../shared/conformance"]
fn the_benchmark_scores_are_exact_on_one_thread_and_two() {
    // The benchmark checks whole sets, of which the hardest takes minutes.
    let sets = [
        ("end-easy", 500),
        ("middle-easy", 500),
        ("middle-medium", 500),
        ("begin-easy", 500),
        ("begin-medium", 40),
        ("begin-hard", 2),
    ];
    for threads in [1, 2] {
        let tables = Tables::new(64 << 20);
        for (set, count) in sets {
            let text = conformance(&format!("connect4/{set}.txt"));
            for (moves, expected) in
                text.lines().take(count).map(|line| line.split_once(' ').unwrap())
            {
                assert_eq!(
                    score(&after(Size::default(), moves), &tables, threads).to_string(),
                    expected,
                    "{moves}"
                );
            }
        }
    }
}

#[tokio::test]
#[ignore = "needs ../shared/conformance"]
async fn small_boards_have_their_published_results() {
    let mut solved = 0;
    for row in conformance("connect4/board-sizes.tsv").lines().skip(1) {
        let [width, height, result] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        if Size::read(Some(width), Some(height)).unwrap().cells() <= 36 {
            let options = format!("width={width} height={height}");
            let value =
                value(SolveRequest { weak: true, ..request("connect4", &options, "") }).await;
            assert_eq!(["loss", "draw", "win"][(value.score + 1.0) as usize], result, "{options}");
            solved += u32::from(value.proven);
        }
    }
    assert_eq!(solved, 17);
}
