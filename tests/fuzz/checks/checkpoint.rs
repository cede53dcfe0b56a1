//! The solver's saved work. The input is read as lines of a book, as a damaged file, and as the end
//! of a sound file of proofs.

use agon_games::Side;
use agon_games::zener::{Position, Rules};
use agon_solver::checkpoint;
use agon_solver::games::connect4::Book;
use agon_solver::games::zener::Survey;

fn book_of(text: &str) -> (Book, bool) {
    let mut book = Book::default();
    let refused = text.lines().filter(|line| book.add_line(line).is_none()).count();
    (book, refused == 0)
}

pub fn check(input: &[u8]) -> bool {
    let (book, is_read) = book_of(&String::from_utf8_lossy(input));
    let (again, is_read_again) = book_of(book.text());
    assert!(is_read_again && again.text() == book.text());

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
    if survey.resume(&path).is_ok() {
        survey.save(&path).expect("room for a file");
        resumed.resume(&path).expect("what was saved");
        assert_eq!(resumed.branches(), survey.branches());
    }
    is_read
}
