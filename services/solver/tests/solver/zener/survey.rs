//! The long proof of a position's moves, and its files.

use std::fs;

use agon_games::zener::{Position, Rules};
use agon_games::{Duel, Side};
use agon_solver::checkpoint;
use agon_solver::games::zener::{Fact, Survey};

use super::proofs::Exhaustive;
use super::{as_move, endings};

fn finish(survey: &mut Survey, moves: u8) {
    while survey.advance(moves, |_| true, 1000).is_some() {}
}

fn facts(survey: &Survey) -> Vec<Fact> {
    survey.branches().iter().map(|branch| branch.fact).collect()
}

fn nodes(survey: &Survey) -> u64 {
    survey.branches().iter().map(|branch| branch.nodes).sum()
}

#[test]
fn every_move_gets_the_result_of_an_exhaustive_search_though_each_slice_is_a_new_run() {
    const MOVES: u8 = 7;
    let (folder, mut wins) = (tempfile::tempdir().unwrap(), 0);
    for (number, position) in endings(12, 8).step_by(7).enumerate() {
        for side in Side::ALL {
            let path = folder.path().join(format!("{number}-{side:?}"));
            let survey = loop {
                let mut survey = Survey::new(&position, side, 1 << 18);
                survey.resume(&path).unwrap();
                if (0..40).any(|_| survey.advance(MOVES, |_| true, 200).is_none()) {
                    break survey;
                }
                survey.save(&path).unwrap();
            };
            let (mut all, branches) = (Exhaustive::default(), survey.branches());
            let length = |fact: Fact| fact.is_won().then_some(fact.won_in);
            assert_eq!(length(branches[0].fact), all.quickest(&position, side, MOVES));
            for legal in position.moves() {
                let has_it = |steps: &[u8]| steps.iter().any(|step| as_move(*step) == legal);
                let found = length(branches.iter().find(|it| has_it(&it.steps)).unwrap().fact);
                let quickest = all.quickest(&position.after(legal), side, MOVES - 1);
                assert_eq!(found, quickest.map(|moves| moves + 1), "{position:?} {legal}");
                wins += u32::from(found.is_some());
            }
        }
    }
    assert!(wins > 20, "{wins}");
}

#[test]
fn a_killed_run_resumes_to_the_same_result_without_doing_its_saved_work_again() {
    const MOVES: u8 = 19;
    let new = |bytes| Survey::new(&Position::start(Rules::Published), Side::Second, bytes);
    let mut whole = new(8 << 20);
    finish(&mut whole, MOVES);
    assert_eq!(whole.branches().len(), 1 + 7, "six of the 13 first moves mirror another");

    let folder = tempfile::tempdir().unwrap();
    let (path, mut killed) = (folder.path().join("black.proof"), new(8 << 20));
    while nodes(&killed) < nodes(&whole) * 3 / 4 {
        killed.advance(MOVES, |_| true, 1000).unwrap();
    }
    killed.save(&path).unwrap();
    // It dies halfway through writing the next file.
    let saved = fs::read(&path).unwrap();
    fs::write(path.with_added_extension("partial"), &saved[..saved.len() / 2]).unwrap();

    let [same, larger, forgetful] = [8 << 20, 12 << 20, 0].map(|bytes| {
        if bytes == 0 {
            // Only the heading and the branches are left.
            checkpoint::write(&path, &saved[..16 * (3 + 8)]).unwrap();
        }
        let mut resumed = new(bytes.max(8 << 20));
        resumed.resume(&path).unwrap();
        assert_eq!(resumed.branches(), killed.branches());
        finish(&mut resumed, MOVES);
        assert_eq!(facts(&resumed), facts(&whole));
        nodes(&resumed) - nodes(&killed)
    });
    assert!(same.max(larger) < forgetful * 3 / 4, "{same} {larger} {forgetful}");
}

#[test]
fn a_damaged_or_foreign_file_is_refused_and_so_is_a_second_run() {
    let folder = tempfile::tempdir().unwrap();
    let (path, start) = (folder.path().join("proof"), Position::start(Rules::Published));
    let mut survey = Survey::new(&start, Side::First, 1 << 12);
    finish(&mut survey, 10);
    survey.save(&path).unwrap();
    let refusal = |position: &Position, side| {
        Survey::new(position, side, 1 << 12).resume(&path).unwrap_err().to_string()
    };
    for (position, side) in [
        (start, Side::Second),
        (Position::start(Rules::Original), Side::First),
        (start.after(as_move(3)), Side::First),
    ] {
        assert!(refusal(&position, side).contains("proof: it is for another position"));
    }
    let saved = fs::read(&path).unwrap();
    for at in 0..saved.len() {
        let mut flipped = saved.clone();
        flipped[at] ^= 1 << (at % 8);
        for damaged in [&flipped, &saved[..at]] {
            fs::write(&path, damaged).unwrap();
            assert!(refusal(&start, Side::First).contains("proof: it is damaged"), "{at}");
        }
    }

    let first = checkpoint::lock(folder.path()).unwrap();
    assert!(checkpoint::lock(folder.path()).unwrap_err().to_string().contains("another run"));
    drop(first);
    checkpoint::lock(folder.path()).unwrap();
}
