//! What a bot prints. The input is the output, which is read as an answer in each game.

use std::sync::LazyLock;

use agon_proto::v1::{FaultKind, Turn};

use super::dialect::answer::{self, Found};
use super::dialect::{Codec, codec};
use super::service::Table;

/// Unclosed objects in more noise than this may use up the search's allowance for reading twice.
const HARMLESS_NOISE_BYTES: usize = 300;
const MAX_FAULT_BYTES: usize = 2000;

static TURNS: LazyLock<Vec<Turn>> = LazyLock::new(|| {
    let turn = |input: &str| {
        let (table, moves) = Table::heading(input.as_bytes());
        let step = table.replay(table.opening(moves)).and_then(|it| it.step).expect("a step");
        Turn { view: step.view, legal_moves: step.legal_moves, ..Turn::default() }
    };
    let built_in = ["zener", "connect4", "eleusis", "eleusis\nstop"].map(turn);
    let other = Turn { legal_moves: vec!["pass".into()], ..Turn::default() };
    built_in.into_iter().chain([other]).collect()
});

pub fn check(output: &[u8]) -> bool {
    let mut named_a_move = false;
    for turn in TURNS.iter() {
        let codec = codec(turn).expect("a codec");
        let read = answer::last(codec, output).map(|answer| {
            let object = &output[answer.place.clone()];
            let alone = answer::last(codec, object).expect("the same answer");
            assert_eq!((alone.values(codec), alone.place), (answer.values(codec), 0..object.len()));
            answer.read(codec, turn)
        });
        match read.unwrap_or_else(|| Err(answer::missing(codec, turn, output))) {
            Ok(_) => named_a_move = true,
            Err(fault) => {
                assert!(matches!(fault.kind(), FaultKind::BadOutput | FaultKind::IllegalMove));
                assert!((1..=MAX_FAULT_BYTES).contains(&fault.message.len()), "{fault:?}");
            }
        }
        if output.len() <= HARMLESS_NOISE_BYTES {
            noise_hides_no_answer(codec, turn, output);
            pieces_read_as_the_whole(codec, output);
        }
    }
    named_a_move
}

fn noise_hides_no_answer(codec: &dyn Codec, turn: &Turn, noise: &[u8]) {
    let legal = &turn.legal_moves[noise.len() % turn.legal_moves.len()];
    let line = format!("\n{}\n", codec.answer(legal).expect("a legal move"));
    let found = answer::last(codec, &[noise, line.as_bytes()].concat()).expect("the answer");
    assert_eq!(found.read(codec, turn).as_ref(), Ok(legal));
}

/// The answer in a line does not depend on how the pipe happened to deliver it.
fn pieces_read_as_the_whole(codec: &dyn Codec, output: &[u8]) {
    let (line, _) = super::cut(output, b'\n');
    let place = |answer: Found| answer.place;
    let (mut from, mut ends) = (0, (1..=4).map(|quarter| line.len() * quarter / 4));
    let in_pieces = ends.find_map(|end| answer::first(codec, &line[..end], &mut from));
    assert_eq!(in_pieces.map(place), answer::first(codec, line, &mut 0).map(place));
}
