//! A class's download with no folders, where only their names tell whose the files are.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use agon_bundle::{Bundle, Packed};

use crate::manifest::formats::download_name;
use crate::manifest::paths::{entries, file_name};
use crate::manifest::{Build, Manifest, layout, source};

/// What the files of one submission have in common, if a file is named as in such a download.
pub fn prefix(file: &Path) -> Option<String> {
    Some(download_name::parse(&file_name(file))?.prefix.to_owned()).filter(|_| file.is_file())
}

/// The files of a submission of several, by the names that the student gave them. An archive of a
/// program stands alone.
pub fn files_with(file: &Path) -> Option<BTreeMap<String, PathBuf>> {
    let own = prefix(file).filter(|_| layout::archives(&[file.into()]).is_empty())?;
    let named = |path: PathBuf| {
        let name = file_name(&path);
        let name = download_name::parse(&name).filter(|it| it.prefix == own)?.file;
        (path.is_file() && !path.is_symlink()).then_some((name, path))
    };
    let files: BTreeMap<_, _> =
        entries(file.parent()?).ok()?.into_iter().filter_map(named).collect();
    (files.len() > 1).then_some(files)
}

/// Any file of such a submission stands for all of it, which is then treated as an archive is.
pub fn resolve(file: &Path) -> Option<Manifest> {
    let file = file.canonicalize().ok().filter(|_| !file.is_symlink())?;
    let named = files_with(&file)?.into_values().filter(|it| *it != file).collect();
    Some(Manifest { named, build: Some(Build::Unpack(file.clone())), ..Manifest::of_file(file) })
}

/// Leaves one of each student's files in `found`: an archive, if there is one.
pub fn keep_one_each(found: &mut Vec<PathBuf>) {
    found.sort_by_cached_key(|it| (!source::is_archive(it), it.clone()));
    let mut seen = HashSet::new();
    found.retain(|file| prefix(file).is_none_or(|it| seen.insert(it)));
}

/// The files that go with `file`, or else what it holds as an archive.
pub fn unpack(file: &Path, run: &str) -> Result<Packed, String> {
    let Some(files) = files_with(file) else { return source::unpack(file, run) };
    // They are opened one at a time.
    let mut failure = None;
    let opened = files.iter().map_while(|(name, path)| {
        Some((&**name, File::open(path).map_err(|it| failure = Some(it)).ok()?))
    });
    let packed = Bundle::from_files(opened, run).map_err(|error| error.to_string());
    failure.map_or(packed, |error| Err(error.to_string()))
}
