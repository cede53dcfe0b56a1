//! The names that Moodle, Canvas, Blackboard and Brightspace give to files when a class's are downloaded together.

/// Canvas's numbers have at least this many digits, which a year or a version does not.
const CANVAS_DIGITS: usize = 5;

#[derive(Debug, PartialEq, Eq)]
pub struct DownloadName<'a> {
    pub student: &'a str,
    /// What the names of one submission's files begin with.
    pub prefix: &'a str,
    /// The name that the student gave the file.
    pub file: String,
}

pub fn parse(name: &str) -> Option<DownloadName<'_>> {
    let found = moodle(name)
        .or_else(|| blackboard(name))
        .or_else(|| brightspace(name))
        .or_else(|| canvas(name))?;
    (!found.student.is_empty() && !found.file.is_empty()).then_some(found)
}

/// The student after whom a file or a folder is named. It may be no file of theirs, but the folder
/// that holds those, or Blackboard's receipt.
pub fn student(name: &str) -> Option<&str> {
    let moodle = || Some(name.split_once("_assignsubmission_")?.0.rsplit_once('_')?.0);
    let receipt = || Some(blackboard_attempt(name.strip_suffix(".txt")?)?.0);
    let found = parse(name).map(|it| it.student).or_else(moodle).or_else(receipt);
    found.or_else(|| Some(brightspace(name)?.student)).filter(|it| !it.is_empty())
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit())
}

/// `STUDENT_123_assignsubmission_file_FILE`
fn moodle(name: &str) -> Option<DownloadName<'_>> {
    let (prefix, file) = name.split_once("_assignsubmission_file_")?;
    Some(DownloadName { student: prefix.rsplit_once('_')?.0, prefix, file: file.into() })
}

/// `TITLE_STUDENT_attempt_2026-01-31-23-59-59_FILE`
fn blackboard(name: &str) -> Option<DownloadName<'_>> {
    let (student, file) = blackboard_attempt(name)?;
    Some(DownloadName { student, prefix: &name[..name.len() - file.len()], file: file.into() })
}

/// The student, and the file's name if there is one.
fn blackboard_attempt(name: &str) -> Option<(&str, &str)> {
    let (head, rest) = name.split_once("_attempt_")?;
    let (time, file) = rest.split_once('_').unwrap_or((rest, ""));
    let is_time = time.split('-').count() == 6 && time.split('-').all(is_number);
    is_time.then_some((head.rsplit_once('_')?.1, file))
}

/// `12345-678901 - STUDENT - Jan 31, 2026 1159 PM - FILE`, or a folder without the last part.
fn brightspace(name: &str) -> Option<DownloadName<'_>> {
    let mut parts = name.splitn(4, " - ");
    let (ids, student, _time) = (parts.next()?.split_once('-')?, parts.next()?, parts.next()?);
    let file = parts.next().unwrap_or_default();
    let prefix = &name[..name.len() - file.len()];
    let is_brightspace = [ids.0, ids.1].iter().all(|it| is_number(it) && it.len() > 2);
    is_brightspace.then(|| DownloadName { student, prefix, file: file.into() })
}

/// `STUDENT_[LATE_]12345_678901_FILE`, where a file that was sent again has `-1` after its stem.
fn canvas(name: &str) -> Option<DownloadName<'_>> {
    let (student, rest) = name.split_once('_')?;
    let rest = ["LATE_", "late_"].iter().find_map(|it| rest.strip_prefix(it)).unwrap_or(rest);
    let (user, rest) = rest.split_once('_')?;
    let (upload, file) = rest.split_once('_')?;
    let prefix = &name[..name.len() - rest.len()];
    let first_name = file.rsplit_once('.').and_then(|(stem, extension)| {
        let (stem, again) = stem.rsplit_once('-')?;
        (is_number(again) && again.len() <= 2).then(|| format!("{stem}.{extension}"))
    });
    let is_canvas = [user, upload].iter().all(|it| is_number(it) && it.len() >= CANVAS_DIGITS);
    is_canvas.then(|| DownloadName { student, prefix, file: first_name.unwrap_or(file.into()) })
}
