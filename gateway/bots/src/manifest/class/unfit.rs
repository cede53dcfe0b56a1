//! Tells the students who handed in nothing that can run from what an organiser keeps beside them.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use agon_runtime::text::excerpt;

use super::flat;
use crate::manifest::classifier::Classifier;
use crate::manifest::formats::download_name;
use crate::manifest::layout::{self, is_tools};
use crate::manifest::paths::{default_name, extension, file_name, stem};
use crate::manifest::script::Kind;
use crate::manifest::{imports, source};

/// Words that say what something is, and not whose. A name that has no other is the organiser's.
const NOBODYS: &str = "about ai and answer archive asset assignment backup bin board book bot brief build cache \
    checkpoint class code common config copy course data dataset description dist doc documentation draft essay \
    example export feedback figure file final fixture for game grade grading guide handout homework hw image img \
    include input instruction key lab lecture lib library licence license log manual mark marking material misc \
    model my note of old opening out output paper pgn picture plot position project readme record reference replay \
    report resource result roster rubric rule sample scheme screenshot script shared slide solution spec \
    specification src standing starter submission syllabus task temp template test the tmp tool tournament util v \
    weight writeup";
/// What a student hands in as a single file, besides archives and other systems' programs.
const DOCUMENTS: &str = "pdf doc docx odt rtf pages ppt pptx rar 7z";
/// What a folder of data holds.
const DATA: &str = "txt csv tsv json jsonl yaml yml toml xml db sqlite npy npz pkl pt pth onnx h5 bin dat log pgn \
    sgf epd book xlsx html png svg";
/// A longer number is a student's, and no year or version.
const SHORT_NUMBER: usize = 4;

fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

/// The students among `paths` who are not among the `entered`, which are sorted.
pub fn among(paths: &[PathBuf], entered: &[PathBuf]) -> Vec<PathBuf> {
    let are_folders = entered.iter().filter(|it| it.is_dir()).count() * 2 > entered.len();
    let imported = LazyCell::new(|| imports::imported(paths));
    let has_form = |path: &Path| match path.is_dir() {
        true => !is_tools(path) && (are_folders || !is_data(path)),
        false => {
            has(DOCUMENTS, &extension(path))
                || source::is_archive(path) && !is_data(path)
                || matches!(Kind::of(path), Ok(Kind::Foreign))
        }
    };
    let mut names: HashSet<_> = entered.iter().map(|it| default_name(it)).collect();
    let mut owners: Vec<_> = entered.iter().map(|it| owner(it).0).collect();
    let mut found: Vec<_> = paths.iter().filter(|it| entered.binary_search(it).is_err()).collect();
    // A student is listed once, by what says most of their submission.
    found.sort_by_key(|it| (!it.is_dir(), flat::prefix(it).is_none(), !source::is_archive(it)));
    found.retain(|path| {
        let (own, says_what) = owner(path);
        // `ada_report.pdf` goes with `ada_minimax.py`.
        let is_known = |other: &BTreeSet<_>| own == *other || says_what && own.is_subset(other);
        let is_students = !path.is_symlink()
            && !names.contains(&default_name(path))
            && (is_downloaded(path)
                // Beside a single bot, whatever else there is goes with that.
                || entered.len() > 1
                    && !own.is_empty()
                    && has_form(path)
                    && !owners.iter().any(is_known)
                    && !imported.contains(*path));
        if is_students {
            names.insert(default_name(path));
            owners.push(own);
        }
        is_students
    });
    found.into_iter().cloned().collect()
}

/// Whether a course's website has named a file or a folder after a student.
pub fn is_downloaded(path: &Path) -> bool {
    download_name::student(&file_name(path)).is_some()
}

/// The words of a name that may say whose it is, and whether it has others.
fn owner(path: &Path) -> (BTreeSet<String>, bool) {
    let name = default_name(path).to_lowercase();
    let is_nobodys = |word: &&str| {
        let letters = word.trim_end_matches(|it: char| it.is_ascii_digit());
        let singular = letters.strip_suffix('s').unwrap_or(letters);
        word.len() - letters.len() <= SHORT_NUMBER
            && (has(NOBODYS, letters) || has(NOBODYS, singular))
    };
    let words = name.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
    let (what, mut whose): (Vec<_>, Vec<_>) = words.partition(is_nobodys);
    let is_short_number = |it: &&str| it.len() <= SHORT_NUMBER && it.parse::<u32>().is_ok();
    if !what.is_empty() && whose.iter().all(is_short_number) {
        whose.clear();
    }
    (whose.into_iter().map(String::from).collect(), !what.is_empty())
}

/// Whether a folder or an archive holds data, and nothing else but a README.
fn is_data(path: &Path) -> bool {
    let mut files = contents(path);
    files.retain(|it| !stem(it.as_ref()).eq_ignore_ascii_case("readme"));
    !files.is_empty() && files.iter().all(|it| has(DATA, &extension(it.as_ref())))
}

/// The names of the files in a submission.
fn contents(path: &Path) -> Vec<String> {
    match flat::files_with(path) {
        Some(files) => files.into_keys().collect(),
        None if path.is_dir() => layout::files(path).iter().map(|it| file_name(it)).collect(),
        None => match source::is_archive(path).then(|| source::unpack(path, "")) {
            Some(Ok(packed)) => packed.bundle.files().map(|it| it.0.into()).collect(),
            _ => vec![file_name(path)],
        },
    }
}

/// Why a submission cannot be run.
pub fn reason(path: &Path) -> String {
    match &contents(path)[..] {
        [] => "it is empty".into(),
        _ if path.is_dir() && Classifier::default().is_entrant(path) => {
            "it has programs in several folders, and no agon.toml to say which".into()
        }
        files => format!("it has only {}", excerpt(&files.join(", "), 200)),
    }
}
