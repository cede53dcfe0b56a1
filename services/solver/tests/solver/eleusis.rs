//! The Eleusis scientist. Its work is counted and not timed, so these hold on any machine.

use std::collections::HashSet;

use agon_games::eleusis::{Board, Card, Difficulty, Game, Move, Options, Phase, Rule, TruthTable};
use agon_proto::v1::play_request::Event;
use agon_proto::v1::solve_request::Position;
use agon_proto::v1::{
    EleusisEntry, EleusisPhase, EleusisView, PlayRequest, SolveRequest, Start, Turn, View, view,
};
use agon_solver::games::eleusis::{Habits, Prior, Scientist, Situation, Source};

use crate::{answer, answers, channel, conformance, request};

#[path = "../../benches/scientist/rules.rs"]
mod rules;

fn rule(text: &str) -> Rule {
    text.parse().expect("a rule")
}

fn think(scientist: &mut Scientist, board: &Board, mut nodes: u64) {
    scientist.observe(board);
    scientist.think(&mut |spent| {
        nodes = nodes.saturating_sub(spent);
        nodes > 0
    });
}

/// Plays alone, and gives the cost of the cards and the agreement.
fn play(secret: Rule, free_cards: u32, seed: u64) -> (u32, f64) {
    let options = Options { free_cards, ..Options::default() };
    let (mut game, mut scientist) =
        (Game::deal(secret, options, 1, seed).expect("a deal"), Scientist::new(seed));
    while game.phase() == Phase::Play {
        think(&mut scientist, game.board(), 5000);
        let seat = &game.seats()[0];
        let free_cards = free_cards.saturating_sub(seat.cards_played);
        let card = scientist.experiment(&seat.hand, Situation { free_cards, alone: true });
        game.try_play(&card.map_or(Move::Stop, Move::Play)).expect("a card of the hand");
    }
    (game.seats()[0].cost, scientist.conclusion().table().agreement(&game.secret().table()))
}

/// A board on which others have played `cards` cards from all over the deck.
fn watched(secret: &Rule, cards: u64) -> Board {
    let game = Game::deal(secret.clone(), Options::default(), 1, 1).expect("a deal");
    let mut board = game.board().clone();
    for index in 0..cards {
        let card = Card::DECK[(agon_proto::seed::derive(1, "card", index) % 52) as usize];
        board.lay(card, secret.accepts(board.triple(card)));
    }
    board
}

#[test]
fn most_drawn_rules_are_found_with_the_free_cards() {
    let games: Vec<_> =
        (0..12).map(|seed| play(Rule::draw(Difficulty::Medium, seed), 20, seed)).collect();
    assert!(games.iter().filter(|game| game.1 > 0.9).count() > 6, "{games:?}");
    assert!(games.iter().map(|game| game.0).sum::<u32>() <= 6, "{games:?}");
}

#[test]
fn cards_are_paid_for_only_while_they_gain_more_than_they_cost() {
    let (cost, agreement) = play(rule("not(equal(even(current), even(previous)))"), 0, 1);
    assert!((3..=20).contains(&cost) && agreement == 1.0, "{cost} {agreement}");
}

#[test]
fn a_rule_too_large_to_list_is_found_from_other_seats_cards() {
    let secret = rule(
        "if(is_royal(previous2), or(equal(suit(current), D), less(value(current), 4)), \
         if(odd(previous), equal(color(current), color(previous)), greater(value(current), 8)))",
    );
    // These are a word of trials, several words, and more than the bit sets hold.
    for (cards, least) in [(60, 0.7), (250, 0.99), (2000, 0.9)] {
        let (board, mut scientist) = (watched(&secret, cards), Scientist::new(0));
        think(&mut scientist, &board, 1_000_000);
        let stated = scientist.conclusion();
        assert!(stated.table().agreement(&secret.table()) >= least, "{cards}: {stated}");
        for (listed, _) in scientist.likeliest(50) {
            assert!(board.trials().all(|it| listed.accepts(it.triple) == it.accepted), "{listed}");
        }
    }
}

#[test]
fn the_likeliest_rules_are_distinct_and_in_order_and_the_simplest_leads() {
    let mut scientist = Scientist::new(0);
    let board = "2C 4S 5H [6C] 7D [QS] AH [2D] 9S 3C [8H] KD [10C]".parse().unwrap();
    think(&mut scientist, &board, 20_000);
    let listed = scientist.likeliest(usize::MAX);
    assert_eq!(listed[0].0, rule("odd(current)"));
    assert!(listed.is_sorted_by(|a, b| a.1 >= b.1));
    assert!((listed.iter().map(|it| it.1).sum::<f64>() - 1.0).abs() < 1e-9);
    let tables: HashSet<_> = listed[..30].iter().map(|it| it.0.table()).collect();
    assert_eq!(tables.len(), 30);
}

#[test]
fn with_cards_to_spare_a_pair_that_cannot_recur_is_tested_before_it_is_left() {
    let secret = rule("odd(current)");
    let (mut board, mut scientist) = (watched(&secret, 40), Scientist::new(0));
    let parse = |text: &str| text.parse::<Card>().unwrap();
    ["KS", "KH"].into_iter().for_each(|card| board.lay(parse(card), true));
    let hand = ["AC", "3D", "5H", "2S", "4C", "6D"].map(parse);
    let verdicts = [(); 4].map(|()| {
        think(&mut scientist, &board, 5000);
        let card = scientist.experiment(&hand, Situation { free_cards: 150, alone: true }).unwrap();
        let accepted = secret.accepts(board.triple(card));
        board.lay(card, accepted);
        accepted
    });
    assert_eq!(verdicts, [false, false, false, true]);
}

/// The rule stated after the first `cards` of `free_cards`.
fn found(secret: &Rule, starters: &str, hand: &str, cards: u32, free_cards: u32) -> Rule {
    let mut board: Board = starters.parse().expect("a board");
    let hand: Vec<Card> = hand.split(' ').map(|card| card.parse().expect("a card")).collect();
    let mut scientist = Scientist::new(0);
    for played in 0..cards {
        think(&mut scientist, &board, 5000);
        let situation = Situation { free_cards: free_cards - played, alone: true };
        let card = scientist.experiment(&hand, situation).expect("a free card");
        board.lay(card, secret.accepts(board.triple(card)));
    }
    think(&mut scientist, &board, 5000);
    scientist.conclusion()
}

#[test]
fn a_card_that_would_hide_an_unlikely_rule_for_ever_is_put_off() {
    // After one more spade, this could never be told from "spades".
    let secret =
        rule("or(equal(suit(current), suit(previous)), equal(suit(current), suit(previous2)))");
    let stated = found(&secret, "5S 8C 2S", "3C 6C 9C 6D 10D AH 2H 8H 9H 8S 9S JS QS", 20, 200);
    assert!(stated.table() == secret.table(), "{stated}");
}

#[test]
fn caution_does_not_idle_on_cards_that_are_safe_and_teach_nothing() {
    let secret = rule("or(is_royal(current), equal(value(current), 3))");
    let stated = found(&secret, "5C JH JD", "3C 9C AD 4D JD QD 2H 4H 5H 7H 9H 3S 7S", 20, 200);
    assert!(stated.table() == secret.table(), "{stated}");
}

#[test]
fn habits_make_rules_of_their_kind_likelier() {
    let board = "3H 9C 6S [7H] QD [5D]".parse().unwrap();
    let multiples = rule(
        "or(equal(value(current), 3), equal(value(current), 6), equal(value(current), 9), equal(value(current), Q))",
    );
    let chance = |habits: &Habits| {
        let mut scientist = Scientist::with_prior(Prior::new(habits), 0);
        think(&mut scientist, &board, 20_000);
        scientist.likeliest(50).iter().find(|it| it.0 == multiples).map_or(0.0, |it| it.1)
    };
    let squares =
        rule("or(equal(value(current), A), equal(value(current), 4), equal(value(current), 9))");
    let mut habits = Habits::default();
    habits.fit(Source::Written, [&squares; 4]);
    assert!(chance(&habits) > 1.5 * chance(&Habits::default()));
}

#[test]
fn the_written_rules_are_playable_and_distinct_and_about_a_third_are_held_out() {
    let (written, mut tables) = (rules::written(), HashSet::new());
    for rules::Written { rule, .. } in &written {
        let table = rule.table();
        let share = f64::from(table.accepted()) / f64::from(TruthTable::TRIPLES);
        assert!((0.15..=0.85).contains(&share) && table.dead_ends() <= 52 * 52 / 4, "{rule}");
        assert!(tables.insert(table), "{rule} is there twice");
    }
    // The manual gives these numbers.
    assert_eq!((written.len(), written.iter().filter(|it| it.held_out).count()), (437, 163));
}

#[test]
#[ignore = "needs ../shared/conformance"]
fn no_rule_of_the_corpus_is_held_out() {
    let corpus = conformance("eleusis/rules.tsv");
    let table = |row: &str| rule(row.split('\t').nth(1).expect("a rule")).table();
    let corpus: HashSet<_> = corpus.lines().skip(1).map(table).collect();
    let mut known = rules::written();
    known.retain(|it| corpus.contains(&it.rule.table()));
    assert_eq!((known.len(), known.iter().filter(|it| it.held_out).count()), (18, 0));
}

#[test]
fn the_built_in_habits_are_those_of_the_training_rules_alone() {
    let fresh = rules::fitted_habits().to_string() == Habits::built_in().to_string();
    assert!(fresh, "habits.tsv is stale: write it with the scientist benchmark's fit=FILE");
}

#[test]
fn a_written_rule_is_found_though_the_difficulty_says_otherwise() {
    let aces_high = rule(
        "and(not(equal(value(previous), A)), \
         or(equal(value(current), A), greater(value(current), value(previous))))",
    );
    let secret = rule(&format!("or(equal(suit(current), suit(previous)), {aces_high})"));
    for difficulty in [Difficulty::Easy, Difficulty::Medium, Difficulty::Hard] {
        let mut scientist = Scientist::with_prior(Prior::built_in().told(difficulty), 0);
        think(&mut scientist, &watched(&secret, 200), 200_000);
        let stated = scientist.conclusion();
        assert!(stated.table() == secret.table(), "{difficulty:?}: {stated}");
    }
}

#[tokio::test]
async fn the_bot_expects_a_rule_of_the_difficulty_that_it_is_told() {
    let stated = async |difficulty: &str, seen: &Board| {
        let mut board = Vec::new();
        for trial in seen.trials() {
            let entry = |card: Card| EleusisEntry { card: card.to_string(), rejected: Vec::new() };
            match (board.last_mut(), trial.accepted) {
                (None, _) => board.extend(trial.triple.map(entry)),
                (Some(_), true) => board.push(entry(trial.triple[2])),
                (Some(last), false) => last.rejected.push(trial.triple[2].to_string()),
            }
        }
        let phase = EleusisPhase::Declare.into();
        let view = EleusisView { board, phase, ..Default::default() };
        let view = Some(View { game: Some(view::Game::Eleusis(view)) });
        let turn = Turn { view, legal_moves: vec!["rule:True".into()], ..Turn::default() };
        let start = Start {
            game: "eleusis".into(),
            bot: "builtin:best,nodes=3000".into(),
            options: [("difficulty".into(), difficulty.into())].into(),
            ..Start::default()
        };
        let events = [Event::Start(start), Event::Turn(turn)];
        let events = tokio_stream::iter(events.map(|event| PlayRequest { event: Some(event) }));
        let events = tokio_stream::StreamExt::chain(events, tokio_stream::pending());
        let mut answers = channel().player().play(events).await.unwrap().into_inner();
        let made = answers.message().await.unwrap().unwrap().r#move;
        rule(made.trim_start_matches("rule:"))
    };
    let (mut told, mut misled) = (0.0, 0.0);
    for seed in 0..30 {
        let secret = Rule::draw(Difficulty::Easy, seed);
        let board = watched(&secret, 4);
        told += stated("easy", &board).await.table().agreement(&secret.table());
        misled += stated("hard", &board).await.table().agreement(&secret.table());
    }
    assert!(told > misled, "{told} {misled}");
}

fn board_request(accepted: &[&str], hand: &[&str]) -> SolveRequest {
    let board =
        accepted.iter().map(|&card| EleusisEntry { card: card.into(), rejected: Vec::new() });
    let hand = hand.iter().map(|&card| card.into()).collect();
    let view = EleusisView { board: board.collect(), hand, free_cards: 5, ..Default::default() };
    let position = Some(Position::View(View { game: Some(view::Game::Eleusis(view)) }));
    SolveRequest {
        game: "eleusis".into(),
        position,
        nodes: 5000,
        each_move: true,
        ..Default::default()
    }
}

#[tokio::test]
async fn a_board_is_solved_repeatably_with_a_card_that_is_in_doubt() {
    let request = board_request(&["2C", "9S", "4H", "8H", "KH", "AH"], &["3H", "3D"]);
    let (first, again) = (answer(request.clone()).await, answer(request).await);
    assert_eq!((&first.value, &first.eleusis), (&again.value, &again.eleusis));
    assert_eq!(first.value.unwrap().line, ["3D"]);
    let leaders = &first.eleusis.unwrap().hypotheses[..2];
    let rivals = ["equal(suit(current), H)", "equal(color(current), R)"];
    assert!(leaders.iter().all(|it| rivals.contains(&it.rule.as_str())), "{leaders:?}");
    assert!(first.moves[0].line == ["3D"] && first.moves[0].score > first.moves[1].score);
}

#[tokio::test]
async fn a_position_that_is_no_board_is_refused_with_the_cause() {
    for (request, cause) in [
        (request("eleusis", "", ""), "is a view"),
        (board_request(&["2C", "9S"], &[]), "three accepted cards"),
        (board_request(&["2C", "9S", "4H"], &["1X"]), "not a card"),
        (board_request(&["2C"; 10_001], &[]), "at most 10000"),
    ] {
        let status = answers(request).await.unwrap_err();
        assert!(status.message().contains(cause), "{status}");
    }
}
