//! Works out what a submission is: which files are its own, how it is built, and how it is run.
//!
//! This is the only step that guesses. Hashing, packing, copying, building and the sandbox read
//! the [`Manifest`] that it gives, on a laptop and in a league alike.

mod adapters;
mod class;
mod classifier;
mod command;
mod engines;
mod files;
mod folder;
pub(crate) mod formats;
mod hash;
mod helpers;
mod imports;
pub(crate) mod installation;
pub(crate) mod layout;
mod pack;
pub(crate) mod paths;
mod python;
pub(crate) mod script;
mod settings;
pub(crate) mod source;
mod summary;
pub(crate) mod uploaded;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub(crate) use self::adapters::folder_for;
pub(crate) use self::class::flat;
pub use self::class::{
    Entrants, bots_beside_main, expand, expand_folder, passed_over, taken_for_modules,
    without_program,
};
pub(crate) use self::classifier::Classifier;
pub(crate) use self::files::Listing;
pub(crate) use self::folder::{is_main, prefer};
pub(crate) use self::hash::file_hash;
use self::imports::Imports;
pub(crate) use self::imports::{Code, names_answer_key};
use self::layout::Recipe;
pub use self::pack::pack;
pub use self::paths::default_name;
use self::paths::{locate, real, real_submission, text};
pub use self::summary::Summary;
use crate::talk::EngineOptions;
pub(crate) use crate::talk::Protocol;

/// A submission's files, how it is built, and how it is run.
#[derive(Clone, Debug, Default)]
pub struct Manifest {
    name: String,
    /// What the user wrote, and the folder from which its paths start.
    pub(crate) given: (String, PathBuf),
    /// Where it lies and runs.
    pub(crate) folder: PathBuf,
    /// Whether it was given as a folder, all of which is then its own.
    pub(crate) owns_folder: bool,
    /// Its script, source, archive or binary, where one can be told.
    pub(crate) entry: Option<PathBuf>,
    /// What a file imports. It is empty for a folder, which owns all its files anyway.
    imports: Imports,
    /// The other files and folders that a file's arguments name.
    named: Vec<PathBuf>,
    /// The links that they name, which lead out of their folders.
    refused_links: Vec<PathBuf>,
    /// The rest of its folder, where it may read that though it does not own it.
    beside: Vec<PathBuf>,
    /// What must be done before it can run.
    pub(crate) build: Option<Build>,
    pub(crate) protocol: Protocol,
    /// What followed an engine's command.
    pub(crate) engine_options: EngineOptions,
    /// The executable's absolute path, and its arguments. With a build, only the arguments.
    pub(crate) command: Vec<OsString>,
    /// Whether the user or an `agon.toml` gave its interpreter, and Agon did not choose it.
    pub(crate) names_interpreter: bool,
    /// Whether it came over the network, so that the paths that it names are not trusted.
    pub(crate) is_uploaded: bool,
}

/// How a runnable copy of a submission is made.
#[derive(Clone, Debug)]
pub(crate) enum Build {
    Unpack(PathBuf),
    SetRunBit(PathBuf),
    /// A recipe, and how its `agon.toml` says that the result is run.
    Compile(Recipe, String),
}

/// Why something does not name a program that can be run.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ProgramError(String);

impl ProgramError {
    pub(crate) fn at(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self(format!("{}: {cause}", path.display()))
    }

    /// Its text, with paths given from `folder`, for a copy whose place means nothing to its author.
    pub(crate) fn within(&self, folder: &Path) -> String {
        let folder = folder.display();
        self.0.replace(&format!("{folder}/"), "").replace(&format!("{folder}: "), "")
    }
}

impl Build {
    /// What a file needs, if it cannot be run as it is but a copy of it can be made to.
    fn of(file: &Path) -> Option<Self> {
        match script::Kind::of(file).ok()? {
            script::Kind::Binary if !script::is_executable(file) => {
                Some(Self::SetRunBit(file.into()))
            }
            script::Kind::Binary | script::Kind::Script(_) => None,
            _ if source::is_archive(file) => Some(Self::Unpack(file.into())),
            _ => (file.is_file() && source::is_compiled(file))
                .then(|| Self::Compile(Recipe::Compile(file.into()), String::new())),
        }
    }
}

impl Manifest {
    /// The manifest of what `what` names: a file, a folder, an archive or a command line, each
    /// optionally after a prefix such as `lines:`. Relative paths start from `directory`. Nothing is copied or built
    /// until [`Gateway::prepare`](crate::Gateway::prepare), or its first match.
    pub fn resolve(what: &str, directory: &Path) -> Result<Self, ProgramError> {
        let directory = real(&Path::new(".").join(directory))?;
        let (protocol, rest, engine_options) = split_options(what);
        let rest = &*engines::command(protocol, rest, &directory);
        let path = locate(rest, &directory);
        let mut manifest = if !rest.is_empty() && path.is_dir() {
            folder::resolve(&real_submission(&path)?, None)?
        } else if let Some(gathered) = flat::resolve(&path) {
            gathered
        } else if let Some(adapted) = adapters::resolve_file(&path) {
            adapted?
        } else {
            command::resolve(rest, &directory)?
        };
        if manifest.build.is_none() {
            python::choose(&mut manifest, None);
            installation::unshim(&mut manifest.command)?;
        }
        if protocol != Protocol::OneShot {
            (manifest.protocol, manifest.engine_options) = (protocol, engine_options);
        }
        adapters::kaggle::adapt(&mut manifest);
        Ok(Self { given: (what.into(), directory), ..manifest })
    }

    /// Only the files of the file or the folder that `what` names, for one that cannot be run here.
    fn files_of(what: &str, directory: &Path) -> Result<Self, ProgramError> {
        let (directory, what) = (real(&Path::new(".").join(directory))?, split_protocol(what).1);
        let path = locate(what, &directory);
        if !what.is_empty() && path.is_dir() {
            return Ok(Self {
                folder: real_submission(&path)?,
                owns_folder: true,
                ..Self::default()
            });
        }
        let words = command::split(what, &directory)?;
        let (first, arguments) = words.split_first().ok_or_else(command::nothing_named)?;
        let entry = real_submission(&locate(first, &directory))?;
        let mut manifest = adapters::files_of(&entry).unwrap_or_else(|| Self::of_file(entry));
        command::add_arguments(&mut manifest, arguments, &directory);
        manifest.find_imports(&Entrants::default());
        Ok(manifest)
    }

    /// A file that owns only itself so far.
    fn of_file(entry: PathBuf) -> Self {
        let folder = entry.parent().unwrap_or(&entry).into();
        Self { name: default_name(&entry), folder, entry: Some(entry), ..Self::default() }
    }

    /// The Python that Agon would choose for a script.
    pub(crate) fn default_python() -> Option<PathBuf> {
        let mut command = [script::on_path("python3")?.into()];
        installation::unshim(&mut command).ok()?;
        Some(PathBuf::from(&command[0]))
    }

    /// Its default name: its file's stem, or its folder's name if it was given as a folder.
    pub fn name(&self) -> String {
        self.name.clone()
    }

    /// The name of the folder that it lies in, which tells apart programs of one name.
    pub fn folder_name(&self) -> String {
        let holder = if self.owns_folder { self.folder.parent() } else { Some(&*self.folder) };
        holder.and_then(Path::file_name).map_or_else(|| self.name(), text)
    }

    pub(crate) fn executable(&self) -> &Path {
        self.command.first().map_or(Path::new(""), Path::new)
    }
}

/// Splits off a protocol's prefix, such as `lines:`, if one is there. An engine's options go too.
pub fn split_protocol(what: &str) -> (&'static str, &str) {
    let (protocol, rest, _) = split_options(what);
    (protocol.prefix(), rest)
}

fn split_options(what: &str) -> (Protocol, &str, EngineOptions) {
    let (protocol, rest) = Protocol::split(what);
    let is_engine = matches!(protocol, Protocol::Uci | Protocol::Gtp);
    let (rest, options) =
        if is_engine { EngineOptions::split(rest) } else { (rest, EngineOptions::default()) };
    (protocol, rest, options)
}
