//! What is called proven, beside a search that prunes nothing.

use std::collections::HashMap;

use agon_games::zener::{Position, Rules};
use agon_games::{Duel, Notation, Side, Verdict};
use agon_solver::games::zener::{
    Assessment, Board, Findings, Limit, MatchHistory, ProofNumberSearch, Prover, SearchTask,
    value_position,
};

use super::{as_move, endings, steps};

/// Whether a side can force a win within so many moves, by trying everything.
#[derive(Default)]
pub struct Exhaustive {
    known: HashMap<(Position, Side, u8), bool>,
    /// A position at which the match is drawn.
    drawn: Option<Position>,
}

impl Exhaustive {
    fn wins(&mut self, position: &Position, side: Side, moves: u8) -> bool {
        if position.verdict().is_some() || moves == 0 {
            return position.verdict() == Some(Verdict::Won(side));
        } else if let Some(wins) = self.known.get(&(*position, side, moves)) {
            return *wins;
        }
        let mut nexts = position.moves().map(|legal| position.after(legal));
        let wins = |next| self.drawn != Some(next) && self.wins(&next, side, moves - 1);
        let wins = if position.side() == side { nexts.any(wins) } else { nexts.all(wins) };
        self.known.insert((*position, side, moves), wins);
        wins
    }

    pub fn quickest(&mut self, position: &Position, side: Side, most: u8) -> Option<u8> {
        (0..=most).find(|moves| self.wins(position, side, *moves))
    }
}

fn findings(position: &Position, history: &MatchHistory, each_move: bool, nodes: u64) -> Findings {
    let board = Board::new(position);
    let steps = steps(&board);
    let task =
        SearchTask { each_move, ..SearchTask::new(&board, &steps, history, Limit::nodes(nodes)) };
    value_position(task, false, 1 << 18, &mut drop)
}

#[test]
fn both_provers_agree_with_an_exhaustive_search_however_small_their_tables() {
    const MOVES: u8 = 8;
    let mut wins = 0;
    for (number, position) in endings(60, 12).step_by(5).enumerate() {
        let (board, bytes) = (Board::new(&position), [1 << 10, 1 << 18][number % 2]);
        for side in Side::ALL {
            let quickest = Exhaustive::default().quickest(&position, side, MOVES);
            wins += u32::from(quickest.is_some());
            let [mut plain, mut numbered] = [(); 2].map(|()| {
                let mut prover =
                    Prover::new(bytes, &MatchHistory::default(), Limit::nodes(u64::MAX));
                (prover.attacker, prover.symmetric) = (side as usize, number % 3 == 0);
                prover
            });
            let mut race = ProofNumberSearch::new(bytes);
            for moves in 1..=MOVES {
                let expected = Some(quickest.is_some_and(|quickest| quickest <= moves));
                assert_eq!(plain.within(&board, moves).decides(moves), expected, "{position:?}");
                let fact = race.within(&mut numbered, &board, moves);
                assert_eq!(fact.decides(moves), expected, "{position:?}");
            }
        }
    }
    assert!(wins > 50, "{wins}");
}

#[test]
fn each_proof_has_the_right_length_and_a_line_that_wins_in_it() {
    let mut checked = 0;
    for position in endings(24, 9).step_by(2) {
        let (found, mut all) =
            (findings(&position, &MatchHistory::default(), true, 30_000), Exhaustive::default());
        let asked = [None].into_iter().chain(position.moves().map(Some));
        for (first, worth) in asked.zip([found.position].into_iter().chain(found.steps)) {
            let Assessment::Won(proof) = worth else { continue };
            let winner = Side::ALL[proof.winner];
            if !proof.is_exact() || proof.at_most > 7 {
                continue;
            }
            let from = first.map_or(position, |legal| position.after(legal));
            let quickest = all.quickest(&from, winner, 7).map(|it| it + u8::from(first.is_some()));
            assert_eq!(quickest, Some(proof.at_most), "{position:?} {first:?}");

            let mut end = position;
            for (step, left) in proof.line.iter().zip((0..proof.at_most).rev()) {
                end.try_play(as_move(*step)).unwrap();
                assert_eq!(all.quickest(&end, winner, left), Some(left));
            }
            checked += u32::from(end.verdict() == Some(Verdict::Won(winner)));
        }
    }
    assert!(checked > 200, "{checked}");
}

#[test]
fn no_proof_goes_through_a_position_that_would_draw_by_repetition() {
    let mut changed = 0;
    for position in endings(60, 7).step_by(2) {
        let Assessment::Won(free) =
            findings(&position, &MatchHistory::default(), false, 5000).position
        else {
            continue;
        };
        if !free.is_exact() || !(3..=6).contains(&free.at_most) {
            continue;
        }
        let drawn = free.line.iter().take(2).fold(position, |it, step| it.after(as_move(*step)));
        let mut history = MatchHistory::default();
        assert!(!history.visit(&Board::new(&drawn)) && !history.visit(&Board::new(&drawn)));

        let mut all = Exhaustive { drawn: Some(drawn), ..Exhaustive::default() };
        let quickest = all.quickest(&position, Side::ALL[free.winner], 7);
        changed += u32::from(quickest != Some(free.at_most));
        match findings(&position, &history, false, 20_000).position {
            Assessment::Won(proof) if proof.winner == free.winner && proof.at_most <= 7 => {
                assert_eq!(quickest, Some(proof.at_most), "{position:?}");
            }
            _ => assert_eq!(quickest, None, "{position:?}"),
        }
    }
    assert!(changed > 10, "{changed}");
}

#[test]
fn an_inquiry_keeps_to_its_nodes_and_more_of_them_never_contradict_it() {
    let mut inexact = 0;
    for position in endings(24, 24).step_by(5) {
        let proofs = [300, 450, 700, 1000, 1500, 3000, 20_000].map(|nodes| {
            let found = findings(&position, &MatchHistory::default(), false, nodes);
            assert!(found.nodes <= nodes);
            if let Assessment::Won(proof) = found.position { Some(proof) } else { None }
        });
        for one in proofs.iter().flatten() {
            inexact += u32::from(!one.is_exact());
            for other in proofs.iter().flatten() {
                assert!(one.winner == other.winner && one.at_least <= other.at_most);
            }
        }
    }
    assert!(inexact > 3, "{inexact}");
}

#[test]
fn a_response_in_mirror_image_can_turn_a_win_into_a_loss() {
    let leads = "square-n plus-s circle-n square-s plus-n square-s circle-n square-s circle-n \
                 square-s wave-n";
    let mut position = Position::start(Rules::Published);
    for lead in leads.split(' ') {
        let lead = position.play_word(lead).unwrap();
        position.try_play(as_move(lead.index() as u8 ^ 1)).unwrap();
    }
    position.play_word("square-w").unwrap();
    for (response, winner, moves) in [("square-e", Side::Second, 7), ("square-n", Side::First, 5)] {
        let next = position.after(response.parse().unwrap());
        assert_eq!(Exhaustive::default().quickest(&next, winner, 7), Some(moves));
    }
}

#[test]
fn a_position_is_proven_with_true_bounds_as_soon_as_one_of_its_steps_is_proven_to_win() {
    let mut checked = 0;
    for (position, nodes) in endings(24, 5).flat_map(|it| [(it, 1), (it, 60)]) {
        let found = findings(&position, &MatchHistory::default(), true, nodes);
        let wins = |it: &Assessment| match it {
            Assessment::Won(proof) => Side::ALL[proof.winner] == position.side(),
            _ => false,
        };
        assert!(wins(&found.position) || !found.steps.iter().any(wins), "{position:?}");
        if let Assessment::Won(proof) = found.position
            && proof.at_most <= 7
        {
            let quickest = Exhaustive::default().quickest(&position, Side::ALL[proof.winner], 7);
            assert!((proof.at_least..=proof.at_most).contains(&quickest.unwrap()), "{position:?}");
            checked += 1;
        }
    }
    assert!(checked > 20, "{checked}");
}
