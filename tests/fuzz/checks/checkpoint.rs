//! The solver's saved work. The input is read as a damaged file, and as the end of a sound file of
//! proofs.

use agon_games::Side;
use agon_games::zener::{Position, Rules};
use agon_solver::checkpoint;
use agon_solver::games::zener::Survey;

pub fn check(input: &[u8]) -> bool {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let path = folder.path().join("work");
    checkpoint::write(&path, input).expect("room for a file");
    assert_eq!(checkpoint::read(&path).expect("a sound file").as_deref(), Some(input));
    if let Some((place, _)) = input.iter().enumerate().max_by_key(|(_, byte)| **byte) {
        let mut damaged = std::fs::read(&path).expect("the file");
        damaged[place] ^= input[0] | 1;
        std::fs::write(&path, damaged).expect("room for a file");
        assert!(checkpoint::read(&path).is_err());
    }

    let new = || Survey::new(&Position::start(Rules::Published), Side::First, 1 << 12);
    let (mut survey, mut resumed) = (new(), new());
    survey.save(&path).expect("room for a file");
    let mut saved = checkpoint::read(&path).expect("a sound file").unwrap_or_default();
    saved.truncate(saved.len() - 16 * survey.branches().len());
    checkpoint::write(&path, &[&saved, input].concat()).expect("room for a file");
    let is_read = survey.resume(&path).is_ok();
    if is_read {
        survey.save(&path).expect("room for a file");
        resumed.resume(&path).expect("what was saved");
        assert_eq!(resumed.branches(), survey.branches());
    }
    is_read
}
