//! The Connect Four opening book, against the search and published scores.

use std::collections::{HashMap, HashSet};

use agon_games::Duel;
use agon_games::connect4::{Column, Position, Size};
use agon_proto::v1::SolveRequest;
use agon_solver::games::connect4::{Book, Bounds, Entry, Prover, Tables};
use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;

use crate::connect4::{after, score};
use crate::{answer, conformance, request};

/// The book has every position of up to so many moves.
const MOVES: usize = 10;
/// The score of a win with a side's fourth disc, which the book leaves out.
const FOURTH_DISC: i32 = 18;

/// Random moves that do not end the game.
fn opening(length: usize, random: &mut ChaCha8Rng) -> String {
    let mut moves = String::new();
    while moves.len() < length {
        let position = after(Size::default(), &moves);
        let quiet = position.moves().filter(|it| position.after(*it).verdict().is_none());
        moves += &quiet.choose(random).unwrap().to_string();
    }
    moves
}

fn mirrored(moves: &str) -> String {
    moves.bytes().map(|digit| char::from(b'1' + b'7' - digit)).collect()
}

#[test]
fn the_book_is_within_its_size() {
    assert!(Book::embedded().bytes().len() <= 2_000_000);
}

#[test]
fn a_book_gives_back_its_entries_and_no_others() {
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    let (mut entries, mut others, mut seen) = (HashMap::new(), Vec::new(), HashSet::new());
    for number in 0..6000 {
        let moves = opening(number % 21, random);
        let [position, image] = [&moves, &mirrored(&moves)].map(|it| after(Size::default(), it));
        let best = Column::with_index(number / 21 % 7).unwrap();
        if position == image || !seen.insert(position.clone()) || !seen.insert(image.clone()) {
            continue;
        } else if number % 4 == 0 {
            others.push(position);
        } else {
            entries.insert(position, (image, Entry { score: (number / 4 % 35) as i32 - 17, best }));
        }
    }
    let book = Book::new(entries.iter().map(|(position, (_, entry))| (position, entry))).unwrap();
    for (position, (image, entry)) in &entries {
        let best = Column::with_index(6 - entry.best.index()).unwrap();
        assert_eq!(book.get(position), Some(*entry));
        assert_eq!(book.get(image), Some(Entry { best, ..*entry }));
    }
    others.extend([
        after(Size::new(7, 7).unwrap(), "1"),
        after(Size::default(), &opening(21, random)),
    ]);
    assert!(others.len() > 1000 && others.iter().all(|position| book.get(position).is_none()));
    assert_eq!(Book::new([]).unwrap().get(&others[0]), None);
}

#[test]
fn each_entry_follows_from_those_one_move_later() {
    let (book, tables) = (Book::embedded(), Tables::new(1 << 20));
    let value = |position: &Position| match book.get(position) {
        Some(entry) => entry.score,
        None => {
            let score = score(position, &tables, 1);
            assert!(position.verdict().is_some() || score.abs() == FOURTH_DISC, "{position:?}");
            score
        }
    };
    let random = &mut ChaCha8Rng::seed_from_u64(2);
    for number in 0..10_000 {
        let moves = opening(number % MOVES, random);
        let position = after(Size::default(), &moves);
        let of_move = |column| -value(&position.after(column));
        let most = position.moves().map(of_move).max().unwrap();
        assert_eq!(value(&position), most, "{moves}");
        assert!(book.get(&position).is_none_or(|entry| of_move(entry.best) == most), "{moves}");
    }
}

#[test]
fn a_sample_of_the_book_is_solved_again_without_it() {
    let (book, tables) = (Book::embedded(), Tables::new(16 << 20));
    let random = &mut ChaCha8Rng::seed_from_u64(3);
    for _ in 0..30 {
        let moves = opening(MOVES, random);
        for position in [&moves, &mirrored(&moves)].map(|it| after(Size::default(), it)) {
            let entry = book.get(&position).unwrap();
            assert_eq!(score(&position, &tables, 1), entry.score, "{moves}");
            assert_eq!(score(&position.after(entry.best), &tables, 1), -entry.score, "{moves}");
        }
    }
}

#[test]
fn the_winning_strategy_goes_on_until_the_search_is_short() {
    let (book, mut tables) = (Book::embedded(), Tables::new(32 << 20));
    let (random, mut deepest) = (&mut ChaCha8Rng::seed_from_u64(4), 0);
    for _ in 0..60 {
        let (mut position, mut last) = (Position::start(Size::default()), None);
        while let Some(entry) = book.get(&position) {
            assert!(entry.score > 0, "{position:?}");
            last = Some((position.clone(), entry.score));
            position.play(entry.best);
            // The replies that hold out longest lead to the hardest positions.
            let later = |column: &Column| book.get(&position.after(*column)).map(|it| it.score);
            let least = position.moves().filter_map(|column| later(&column)).min();
            let Some(reply) = position.moves().filter(|it| later(it) == least).choose(random)
            else {
                break;
            };
            position.play(reply);
        }
        let (last, listed) = last.unwrap();
        tables.renew();
        let mut prover = Prover::new(&tables, 1);
        let bounds = prover.narrow(&last, Bounds::UNKNOWN, false, &mut |_, _| {});
        assert!(bounds.lower == listed && prover.nodes() < 200_000, "{last:?}");
        deepest = deepest.max(last.discs());
    }
    assert!(deepest > MOVES);
}

#[tokio::test]
async fn each_move_of_an_opening_of_up_to_nine_is_scored_without_search() {
    let each =
        |moves: &str| answer(SolveRequest { each_move: true, ..request("connect4", "", moves) });
    for moves in ["1717", "44444", "12345671", "441122776"] {
        let answer = each(moves).await;
        let best = answer.moves.iter().map(|value| value.score).fold(f64::MIN, f64::max);
        let value = answer.value.unwrap();
        assert!(answer.nodes == 0 && value.proven && value.score == best, "{moves}");
    }
    let answer = each("").await;
    let scores: Vec<f64> = answer.moves.iter().map(|value| value.score).collect();
    assert_eq!((answer.nodes, &scores[..]), (0, &[-2.0, -1.0, 0.0, 1.0, 0.0, -1.0, -2.0][..]));
}

#[test]
#[ignore = "needs ../shared/conformance"]
fn the_book_agrees_with_the_benchmark() {
    let mut found = 0;
    for set in ["begin-easy", "begin-medium", "begin-hard"] {
        for line in conformance(&format!("connect4/{set}.txt")).lines() {
            let (moves, expected) = line.split_once(' ').unwrap();
            if let Some(entry) = Book::embedded().get(&after(Size::default(), moves)) {
                assert_eq!(entry.score.to_string(), expected, "{moves}");
                found += 1;
            }
        }
    }
    assert!(found > 500);
}
