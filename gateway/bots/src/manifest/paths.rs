//! Paths as users write them, and the parts of their names.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use agon_bundle::is_ignored_name;

use super::ProgramError;
use super::formats::download_name;

/// The path that a word names. No shell has expanded a `~` in a file or after `lines:`.
pub fn locate(word: &str, directory: &Path) -> PathBuf {
    match (word.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => directory.join(word).components().collect(),
    }
}

pub fn real(path: &Path) -> Result<PathBuf, ProgramError> {
    path.canonicalize().map_err(|error| ProgramError::at(path, error))
}

/// As [`real`], for a submission. Whoever handed it in may have made it a link.
pub fn real_submission(path: &Path) -> Result<PathBuf, ProgramError> {
    let target = real(path)?;
    if leads_out(path) {
        let target = target.display();
        let cause = format!("this links outside its folder. If you trust it, name {target}");
        return Err(ProgramError::at(path, cause));
    }
    Ok(target)
}

/// Whether `path` is a link to anything that is not beneath the folder where the link lies.
pub fn leads_out(path: &Path) -> bool {
    let folder = || path.parent()?.canonicalize().ok();
    path.is_symlink() && !folder().is_some_and(|folder| lies_in(path, &folder))
}

/// Whether `path`, with its links followed, is beneath `folder`, which must be canonical.
pub fn lies_in(path: &Path, folder: &Path) -> bool {
    path.canonicalize().is_ok_and(|it| it.starts_with(folder) && it != folder)
}

/// What a folder holds, sorted, without litter, Agon's own files and the links that lead out.
pub fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        let is_ignored_name = path.file_name().is_some_and(is_ignored_name);
        if !is_ignored_name && !leads_out(&path) && !agon_bundle::is_reserved(&path) {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}

pub fn text(name: impl AsRef<OsStr>) -> String {
    name.as_ref().to_string_lossy().into_owned()
}

/// `path` from `folder`, if it lies there, and else whole.
pub fn relative(path: &Path, folder: &Path) -> String {
    text(path.strip_prefix(folder).unwrap_or(path))
}

pub fn file_name(path: &Path) -> String {
    path.file_name().map(text).unwrap_or_default()
}

pub fn stem(path: &Path) -> String {
    path.file_stem().map(text).unwrap_or_default()
}

pub fn extension(path: &Path) -> String {
    path.extension().map(text).unwrap_or_default().to_lowercase()
}

/// The name of the bot that a file or a folder is, without what an archive or a download adds.
pub fn default_name(path: &Path) -> String {
    if let Some(student) = download_name::student(&file_name(path)) {
        return student.into();
    }
    let name = if path.is_dir() { file_name(path) } else { stem(path) };
    name.strip_suffix(".tar").unwrap_or(&name).into()
}
