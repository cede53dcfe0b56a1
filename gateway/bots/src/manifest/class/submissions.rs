//! Expands a glob, or a folder of submissions, into the bots that it holds.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use agon_bundle::{SETTINGS_FILE, is_ignored_name};

use super::{flat, unfit};
use crate::manifest::classifier::Classifier;
use crate::manifest::folder::{main_programs, programs};
use crate::manifest::imports::Code;
use crate::manifest::layout::{archives, is_project, is_submission, is_tools};
use crate::manifest::paths::{entries, extension, file_name, leads_out, lies_in, locate, real};
use crate::manifest::script::Kind;
use crate::manifest::{ProgramError, helpers, imports, source, split_protocol};

/// The kinds of file that nobody would hand in as a bot, and that an organiser keeps beside them.
const NO_BOTS: [&str; 13] =
    ["md", "toml", "json", "jsonl", "csv", "pgn", "html", "db", "log", "h", "hpp", "o", "pyc"];

/// The bots that `what` stands for, sorted, if it is a glob or a folder of several submissions.
/// `None` if it is one bot. Each is for [`Manifest::resolve`](super::Manifest::resolve), with the
/// same `directory`.
pub fn expand(what: &str, directory: &Path) -> Result<Option<Vec<String>>, ProgramError> {
    let (lines, what) = split_protocol(what);
    let directory = real(&Path::new(".").join(directory))?;
    let path = locate(what, &directory);
    let found = if !what.is_empty() && path.is_dir() {
        let inside = entries(&path).map_err(|error| ProgramError::at(&path, error))?;
        if is_project(&path) || !main_programs(&inside).is_empty() {
            return Ok(None);
        }
        match submissions(&inside) {
            found
                if found.len() > 1
                    || found.iter().any(|only| only.is_dir() || flat::prefix(only).is_some()) =>
            {
                found
            }
            _ => return Ok(None),
        }
    } else if !path.exists() && what.contains(['*', '?', '[']) {
        match submissions(&matches(what, &directory)) {
            found if !found.is_empty() => found,
            _ if what.contains(' ') => return Ok(None),
            _ => return Err(ProgramError(format!("{what}: no program matches this pattern"))),
        }
    } else {
        return Ok(None);
    };
    spell_all(&found, lines, &directory).map(Some)
}

/// As [`expand`] for a folder, but however few bots it holds and whatever they are called. `None` if
/// `what` is no folder, or is one that says how it is run.
pub fn expand_folder(what: &str, directory: &Path) -> Result<Option<Vec<String>>, ProgramError> {
    let (lines, what) = split_protocol(what);
    let directory = real(&Path::new(".").join(directory))?;
    let path = locate(what, &directory);
    if what.is_empty() || !path.is_dir() || is_project(&path) {
        return Ok(None);
    }
    let inside = entries(&path).map_err(|error| ProgramError::at(&path, error))?;
    spell_all(&submissions(&inside), lines, &directory).map(Some)
}

/// The names of what [`expand_folder`] does not enter, though someone may have meant it as a bot.
pub fn passed_over(what: &str, directory: &Path) -> Vec<String> {
    let folder = locate(split_protocol(what).1, directory);
    let inside = entries(&folder).unwrap_or_default();
    let entered = submissions(&inside);
    let unfit: HashSet<_> = unfit::among(&inside, &entered).into_iter().collect();
    let entered: HashSet<_> = entered.into_iter().collect();
    let imported = LazyCell::new(|| imports::imported(&inside));
    let helpers = helpers::among(&programs(&inside), true);
    let may_be_meant = |path: &Path| {
        let name = file_name(path).to_lowercase();
        match Kind::of(path) {
            _ if unfit.contains(path) || unfit::is_downloaded(path) => false,
            _ if path.is_symlink() || helpers.contains(path) => true,
            _ if path.is_dir() => !is_tools(path),
            Ok(Kind::Data) => {
                !NO_BOTS.contains(&&*extension(path))
                    && !["readme", "licen"].iter().any(|it| name.starts_with(it))
            }
            Ok(Kind::Foreign) => true,
            _ => source::is_compiled(path) && !imports::has_main(path),
        }
    };
    let left = inside
        .iter()
        .filter(|it| !entered.contains(*it) && may_be_meant(it) && !imported.contains(*it));
    let mut names: Vec<_> =
        left.map(|it| file_name(it) + if it.is_dir() { "/" } else { "" }).collect();
    let all = folder.read_dir().into_iter().flatten().flatten();
    let links = all.filter(|it| !is_ignored_name(&it.file_name()) && leads_out(&it.path()));
    names.extend(links.map(|it| file_name(&it.path()) + " (a link out of the folder)"));
    names.sort();
    names
}

/// The submissions in a class's folder that hold nothing that can run, each spelt as by [`expand`]
/// and with the reason.
pub fn without_program(what: &str, directory: &Path) -> Vec<(String, String)> {
    let (lines, what) = split_protocol(what);
    let Ok(directory) = real(&Path::new(".").join(directory)) else { return Vec::new() };
    let inside = entries(&locate(what, &directory)).unwrap_or_else(|_| matches(what, &directory));
    let explain = |path: PathBuf| {
        let reason = unfit::reason(&path);
        Some((spell_all(&[path], lines, &directory).ok()?.pop()?, reason))
    };
    unfit::among(&inside, &submissions(&inside)).into_iter().filter_map(explain).collect()
}

/// The files and folders that a folder of submissions or a glob does not enter, because another
/// file there imports them.
pub fn taken_for_modules(what: &str, directory: &Path) -> Vec<PathBuf> {
    let what = split_protocol(what).1;
    let mut inside = entries(&locate(what, directory)).unwrap_or_else(|_| matches(what, directory));
    let imported = imports::imported(&inside);
    let entered: HashSet<_> = submissions(&inside).into_iter().collect();
    inside.retain(|it| imported.contains(it) && !entered.contains(it));
    inside.iter().filter_map(|it| it.canonicalize().ok()).collect()
}

/// For a folder with a main program and no `agon.toml`: the names of the other bots in it, but for
/// those that the main program always imports. With several, the folder may be a class.
pub fn bots_beside_main(what: &str, directory: &Path) -> Vec<String> {
    let what = split_protocol(what).1;
    let Ok(folder) = locate(what, directory).canonicalize() else { return Vec::new() };
    let inside = entries(&folder).unwrap_or_default();
    let mains = main_programs(&inside);
    if what.is_empty() || mains.is_empty() || folder.join(SETTINGS_FILE).is_file() {
        return Vec::new();
    }
    let scripts = mains.iter().filter_map(|it| Code::of(it, "".as_ref()));
    let required: Vec<_> = scripts.flat_map(|it| it.required(&folder, |_| true)).collect();
    let parts: HashSet<_> = mains.iter().chain(&required).flat_map(|it| it.ancestors()).collect();
    let classifier = Classifier::default();
    let mut others = submissions(&inside);
    others.retain(|it| !parts.contains(&**it) && classifier.is_entrant(it));
    others.iter().map(|it| file_name(it)).collect()
}

fn spell_all(
    found: &[PathBuf],
    lines: &str,
    directory: &Path,
) -> Result<Vec<String>, ProgramError> {
    let spell = |path: &PathBuf| {
        // With "./", a file called "human" or "a=b.py" is still read as a path.
        let short = path.strip_prefix(directory).map_or(path.clone(), |it| Path::new(".").join(it));
        let unreadable = || ProgramError::at(path, "this name is not UTF-8: rename it");
        Ok(format!("{lines}{}", short.to_str().ok_or_else(unreadable)?))
    };
    found.iter().map(spell).collect()
}

fn matches(written: &str, start: &Path) -> Vec<PathBuf> {
    let directory = glob::Pattern::escape(&start.to_string_lossy());
    let pattern = locate(written, directory.as_ref());
    let paths = glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten();
    // The user chose the folders before the first wildcard. Any link after that is a stranger's.
    let is_fixed = |part: &&std::ffi::OsStr| !part.to_string_lossy().contains(['*', '?', '[']);
    let fixed = locate(written, "".as_ref()).iter().take_while(is_fixed).collect::<PathBuf>();
    let top = start.join(fixed).canonicalize().unwrap_or_default();
    let is_wanted = |it: &PathBuf| {
        !it.file_name().is_some_and(is_ignored_name) && !leads_out(it) && lies_in(it, &top)
    };
    paths.filter(is_wanted).collect()
}

fn submissions(paths: &[PathBuf]) -> Vec<PathBuf> {
    let mut found = programs(paths);
    let helpers = helpers::among(&found, true);
    found.retain(|it| !helpers.contains(it) || flat::prefix(it).is_some());
    found.extend(archives(paths));
    let imported = LazyCell::new(|| imports::imported(paths));
    let classifier = Classifier::default();
    let is_package = |path: &PathBuf| !classifier.is_entrant(path) && imported.contains(path);
    found.extend(paths.iter().filter(|path| is_submission(path) && !is_package(path)).cloned());
    // A link to another's submission, or into it, is nobody's bot.
    let plain = found.iter().filter(|it| !it.is_symlink());
    let plain: HashSet<_> = plain.filter_map(|it| it.canonicalize().ok()).collect();
    let is_anothers = |target: PathBuf| target.ancestors().any(|it| plain.contains(it));
    found.retain(|path| !path.is_symlink() || !path.canonicalize().is_ok_and(is_anothers));
    flat::keep_one_each(&mut found);
    found.sort();
    found
}
