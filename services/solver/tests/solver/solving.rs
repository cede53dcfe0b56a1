//! What Solve does for any game, shown on Zener.

use agon_games::zener::{Position, Rules};
use agon_games::{Duel, Notation, Verdict};
use agon_proto::v1::{Connect4View, SolveRequest, View, ZenerView, solve_request, view};
use tonic::Code;

use crate::{answer, answers, channel, conformance, request, value};

#[tokio::test]
async fn answers_deepen_until_the_nodes_run_out_and_are_repeatable() {
    let limited = SolveRequest { nodes: 20_000, ..request("zener", "", "") };
    let mut all = answers(limited.clone()).await.unwrap();
    let last = all.pop().unwrap();
    assert!(all.len() > 3 && all.iter().all(|it| !it.done));
    assert!(all[0].depth == 1 && all.is_sorted_by(|before, after| before.depth < after.depth));
    assert!(last.done && last.nodes == 20_000);
    let estimate = last.value.unwrap();
    assert!(!estimate.proven && estimate.score.abs() < 1.0);
    assert_eq!(value(limited).await, estimate);
}

#[tokio::test]
async fn each_move_is_valued_for_the_side_that_makes_it() {
    let race = "circle-n circle-s plus-s plus-n ".repeat(5) + "circle-n circle-s wave-s wave-n";
    let answer =
        answer(SolveRequest { each_move: true, nodes: 5000, ..request("zener", "", &race) }).await;
    let best = answer.value.unwrap();
    assert_eq!(
        (best.score, best.moves_left, &best.line[..]),
        (999.0, Some(1), &["circle-n".to_owned()][..])
    );
    assert_eq!(answer.moves.len(), 10);
    assert!(answer.moves.iter().all(|other| other == &best || other.score < best.score));
}

#[tokio::test]
async fn searches_stop_when_their_callers_leave() {
    // More endless searches than there are places: each can begin only if the earlier ones end.
    let mut solver = channel().solver();
    for _ in 0..70 {
        let mut stream = solver
            .solve(SolveRequest { nodes: u64::MAX, ..request("zener", "", "") })
            .await
            .unwrap()
            .into_inner();
        assert_eq!(stream.message().await.unwrap().unwrap().depth, 1);
    }
}

#[tokio::test]
async fn a_bad_position_is_refused_with_the_cause() {
    let viewed = |game: &str, view| {
        let position = Some(solve_request::Position::View(View { game: Some(view) }));
        SolveRequest { game: game.into(), position, ..SolveRequest::default() }
    };
    let board = |cells: [u32; 2], seat| {
        view::Game::Connect4(Connect4View {
            width: 1,
            height: 2,
            cells: cells.into(),
            seat,
            moves: vec![],
        })
    };
    for (request, cause) in [
        (request("zener", "", "circle-n star-s"), "move 2: cannot play \"star-s\""),
        (request("zener", "rule=original", ""), "did you mean \"rules\""),
        (request("zener", "", &"a ".repeat(100_001)), "at most 100000 moves"),
        (request("connect4", "width=65", ""), "from 1 to 64"),
        (viewed("zener", view::Game::Zener(ZenerView::default())), "ten pieces"),
        (viewed("zener", board([0, 0], 0)), "not a view of Zener"),
        (viewed("connect4", board([0, 1], 1)), "empty cell below"),
        (viewed("connect4", board([3, 0], 1)), "0, 1 or 2"),
        (viewed("connect4", board([1, 0], 0)), "not the turn of seat 0"),
    ] {
        let status = answers(request).await.unwrap_err();
        assert!(
            status.code() == Code::InvalidArgument && status.message().contains(cause),
            "{status}"
        );
    }
    assert_eq!(answers(request("chess", "", "")).await.unwrap_err().code(), Code::NotFound);
}

#[tokio::test]
#[ignore = "needs ../shared/conformance"]
async fn forced_zener_results_are_proven_with_their_lengths_and_lines() {
    let table = conformance("zener-forced.tsv");
    assert!(table.lines().count() > 1);
    for row in table.lines().skip(1) {
        let [moves, result, plies] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let value = value(SolveRequest { nodes: 100_000_000, ..request("zener", "", moves) }).await;
        assert_eq!(
            (value.score > 0.0, value.moves_left),
            (result == "win", plies.parse().ok()),
            "{row}"
        );

        let mut position = Position::start(Rules::Published);
        moves.split(',').for_each(|word| assert!(position.play_word(word).is_ok()));
        let winner = if result == "win" { position.side() } else { !position.side() };
        value.line.iter().for_each(|word| assert!(position.play_word(word).is_ok()));
        assert_eq!(position.verdict(), Some(Verdict::Won(winner)), "{row}");
    }
}
