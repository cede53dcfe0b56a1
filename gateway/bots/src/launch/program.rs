//! A manifest that needs no more building, with the places where its files now lie.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::proc_use;
use crate::manifest::{Manifest, Protocol, script, split_protocol};

/// The flags of `python` that make no difference to a warm start.
const WARM_FLAGS: [&str; 5] = ["-u", "-B", "-O", "-OO", "-s"];

/// A program that can be started.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// What the user wrote for it, without a protocol. It is empty for an upload.
    pub given: String,
    pub protocol: Protocol,
    pub engine_options: crate::talk::EngineOptions,
    /// The executable's absolute path, and its arguments.
    pub command: Vec<OsString>,
    /// Where it runs.
    pub folder: PathBuf,
    /// Its script, jar or binary, where one can be told.
    pub entry: Option<PathBuf>,
    /// The files and folders that are its to read.
    pub files: Vec<PathBuf>,
    /// Where it was entered from, as the other entrants know it.
    pub claims: Vec<PathBuf>,
    /// Whether it came over the network, so that the paths that it names are not trusted.
    pub is_uploaded: bool,
    /// The place of the script in the command, if it may be forked from a waiting interpreter.
    pub warm_script: Option<usize>,
    /// The folder of Agon's own that holds `folder`, if each match is to have a copy of it to write in.
    pub copied_folder: Option<PathBuf>,
    /// Whether it may need to read about itself in `/proc`.
    pub reads_proc: bool,
    /// The environment that holds the Python packages which were fetched for it.
    pub packages: Option<PathBuf>,
}

impl Program {
    /// The program that runs where the manifest's files lie.
    pub fn of(manifest: &Manifest) -> Self {
        let files = manifest.readable().into_iter().filter(|it| !it.is_symlink());
        let given = if manifest.is_uploaded { "" } else { split_protocol(&manifest.given.0).1 };
        Self {
            given: given.into(),
            protocol: manifest.protocol,
            engine_options: manifest.engine_options.clone(),
            command: manifest.command.clone(),
            folder: manifest.folder.clone(),
            entry: manifest.entry.clone(),
            files: files.map(Into::into).collect(),
            claims: manifest.claims(),
            is_uploaded: manifest.is_uploaded,
            warm_script: warm_script(manifest),
            copied_folder: None,
            packages: None,
            reads_proc: proc_use::is_likely(manifest),
        }
    }

    pub fn executable(&self) -> &Path {
        self.command.first().map_or(Path::new(""), Path::new)
    }

    /// The file without which it cannot start.
    pub fn main_file(&self) -> &Path {
        self.entry.as_deref().unwrap_or(self.executable())
    }
}

/// The place of the script in the command, if the program is plainly `python SCRIPT`, or that of the
/// `-c` in `python -c ADAPTER … SCRIPT`.
fn warm_script(manifest: &Manifest) -> Option<usize> {
    // A launcher's reports are trusted and its time is not charged, so it must not be the submission's own code.
    let is_its_choice = manifest.owns_folder || !manifest.names_interpreter;
    let is_its_own = is_its_choice
        && manifest.executable().starts_with(&manifest.folder)
        && (manifest.owns_folder || !script::is_command(manifest.executable()));
    let libraries = std::env::var_os("PYTHONPATH").filter(|list| !list.is_empty());
    let loads_its_own =
        libraries.is_some_and(|list| std::env::split_paths(&list).any(|it| it.is_relative()));
    if script::family(manifest.executable()) != "python" || is_its_own || loads_its_own {
        return None;
    }
    let is_flag = |word: &&OsString| WARM_FLAGS.iter().any(|flag| *word == flag);
    let place = 1 + manifest.command[1..].iter().take_while(is_flag).count();
    let is_adapted = manifest.command.get(place)? == "-c" && manifest.command.len() > place + 2;
    let script =
        Path::new(if is_adapted { manifest.command.last()? } else { &manifest.command[place] });
    let is_entry = Some(manifest.folder.join(script).canonicalize().ok()?) == manifest.entry;
    is_entry.then_some(place)
}
