//! Which files are another entrant's: those of bots that were entered, and of bots that could be.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use parking_lot::RwLock;

use super::flat;
use crate::manifest::classifier::Classifier;
use crate::manifest::imports::{self, Code, Imports};
use crate::manifest::paths::{entries, relative, stem};
use crate::manifest::{Build, Manifest, adapters, folder, script, source};

/// The paths of an event's bots. A lookup takes logarithmic time.
#[derive(Debug, Default)]
pub struct Entrants(RwLock<BTreeSet<PathBuf>>);

impl Entrants {
    /// Adds a bot.
    pub fn add(&self, manifest: &Manifest) {
        self.0.write().extend(manifest.claims());
    }

    /// Adds the file or the folder that `what` names from `directory`, though it cannot be run.
    pub fn add_broken(&self, what: &str, directory: &Path) {
        if let Ok(manifest) = Manifest::files_of(what, directory) {
            self.add(&manifest);
        }
    }

    /// The number of paths, which grows with each new bot.
    pub(crate) fn count(&self) -> u64 {
        self.0.read().len() as u64
    }

    /// Whether `path` is, or lies in, an entrant other than the one that claims `own`. Two entries
    /// of one program, or of one folder's programs, are no secret from each other.
    pub(crate) fn is_rivals(&self, path: &Path, own: &[PathBuf]) -> bool {
        let claims = self.0.read();
        path.ancestors().any(|it| claims.contains(it) && !own.iter().any(|own| own.starts_with(it)))
    }

    /// The other entrants that lie beneath `folder`.
    pub(crate) fn rivals_beneath(&self, folder: &Path, own: &[PathBuf]) -> Vec<PathBuf> {
        let claims = self.0.read();
        let after = claims.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        let beneath = after.take_while(|it| it.starts_with(folder));
        beneath.filter(|it| !own.iter().any(|own| own.starts_with(it))).cloned().collect()
    }
}

/// Whether the `python3` on the path has the module that a file would otherwise stand for, as
/// when a rival is called `random.py`.
fn is_installed_module(file: &str) -> bool {
    const FIND: &str =
        "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))";
    let mut python = Command::new("python3");
    python.args(["-c", FIND]).args(file.split(['/', '.']).next()).current_dir("/");
    python.stdin(Stdio::null());
    file.ends_with(".py") && python.output().is_ok_and(|it| it.status.success())
}

impl Manifest {
    /// What no other entrant may read.
    pub(crate) fn claims(&self) -> Vec<PathBuf> {
        match &self.entry {
            entry if self.owns_folder => [&self.folder].into_iter().chain(entry).cloned().collect(),
            Some(entry) if flat::prefix(entry).is_some() && self.command.is_empty() => {
                [entry].into_iter().chain(&self.named).cloned().collect()
            }
            Some(entry) => vec![entry.clone()],
            None => self.named.iter().chain(self.imports.modules.first()).cloned().collect(),
        }
    }

    /// Works out what a file or a command line imports, which is never another entrant.
    pub(in crate::manifest) fn find_imports(&mut self, entrants: &Entrants) {
        if self.owns_folder {
            return;
        }
        let words: Vec<_> = self.command.iter().map(|word| word.to_string_lossy()).collect();
        let module = words.windows(2).find(|it| it[0] == "-m").map(|it| &*it[1]);
        let class = |word: &str| self.folder.join(format!("{}.class", word.replace('.', "/")));
        let code = match (&self.entry, module) {
            (Some(entry), _) => Code::of(entry, self.executable()),
            (None, Some(module)) => Some(Code::of_python_module(module, &self.folder)),
            (None, None) => None,
        };
        let mut own = self.claims();
        let run = module.and_then(|it| it.split('.').next()).filter(|_| self.entry.is_none());
        own.extend(
            run.into_iter()
                .flat_map(|it| [it.into(), format!("{it}.py")])
                .map(|it| self.folder.join(it)),
        );
        let classifier = Classifier::default();
        let is_named = |path: &Path| self.named.iter().any(|it| path.starts_with(it));
        // An agent that is not entered does nothing by itself, and so may be a module of another.
        let is_mere_agent =
            |path: &Path| adapters::kaggle::is_agent(path) && !imports::reads_stdin(path);
        let is_foreign = |path: &Path| {
            !own.iter().any(|it| it == path)
                && (entrants.is_rivals(path, &own)
                    || !is_named(path) && classifier.is_entrant(path) && !is_mere_agent(path))
        };
        if let Some(code) = code {
            self.imports = Imports::of(code, &self.folder, &is_foreign);
        } else if script::family(self.executable()) == "java"
            && let Some(main) = words.iter().skip(1).map(|it| class(it)).find(|it| it.is_file())
        {
            self.imports = Imports::of_class(main, &self.folder);
        }
    }

    /// The manifest in an event with these entrants, none of whose files it keeps.
    pub fn among(&self, entrants: &Entrants) -> Self {
        let (mut manifest, own) = (self.clone(), self.claims());
        let is_rivals = |path: &PathBuf| entrants.is_rivals(path, &own);
        if self.imports.modules.iter().any(is_rivals) {
            manifest.find_imports(entrants);
        }
        let Imports { modules, refused, .. } = &mut manifest.imports;
        refused.extend(modules.extract_if(.., |it| is_rivals(it)));
        refused.extend(manifest.named.extract_if(.., |it| is_rivals(it)));
        manifest
    }

    /// As [`Self::among`], for play on this machine. A `bot.*` or a `main.*` that is its folder's
    /// only entrant may then read the rest of that, unless it is among the `private` folders.
    pub(crate) fn playing_among(&self, entrants: &Entrants, private: &[&Path]) -> Self {
        let mut manifest = self.among(entrants);
        let is_private = private.iter().any(|it| it.starts_with(&self.folder));
        let Some(entry) = &self.entry else { return manifest };
        if is_private && self.owns_folder && self.build.is_none() {
            manifest.owns_folder = false;
            manifest.find_imports(entrants);
        } else if !is_private
            && !self.owns_folder
            && !matches!(self.build, Some(Build::Unpack(_)))
            && (folder::is_main(entry) || adapters::files_of(entry).is_some())
            && entrants.rivals_beneath(&self.folder, &self.claims()).is_empty()
        {
            let mut beside = entries(&self.folder).unwrap_or_default();
            beside.retain(|path| path != entry);
            // The source of a binary, or the binary of a source, is the same bot.
            let is_twin = |it: &Path| {
                stem(it).eq_ignore_ascii_case(&stem(entry))
                    && source::is_compiled(it) != source::is_compiled(entry)
                    && !it.is_dir()
            };
            let classifier = Classifier::default();
            let is_other = |it: &PathBuf| {
                !it.is_symlink()
                    && !is_twin(it)
                    && !imports::is_tooling(it)
                    && classifier.is_entrant(it)
            };
            if !beside.iter().any(is_other) {
                manifest.beside = beside;
            }
        }
        manifest
    }

    /// The modules that a file imports, with a package in place of the files in it.
    pub fn modules(&self) -> BTreeSet<&Path> {
        let Imports { modules, packages, .. } = &self.imports;
        let outermost =
            |file: &'_ PathBuf| file.ancestors().filter_map(|it| packages.get(it)).last();
        modules.iter().map(|file| outermost(file).unwrap_or(file).as_path()).collect()
    }

    /// A refused file that a script imports whenever it is run, so that it could never play. An
    /// import under an `if` or a `try`, or in a function, does not count.
    pub fn refused_requirement(&self) -> Option<PathBuf> {
        let refused = &self.imports.refused;
        let entry = self.entry.as_ref().filter(|_| !refused.is_empty() && self.build.is_none())?;
        let code = Code::of(entry, self.executable())?;
        let mut required = code.required(&self.folder, |it| !refused.contains(it)).into_iter();
        required
            .find(|it| refused.contains(it) && !is_installed_module(&relative(it, &self.folder)))
    }

    /// What a file imports or names, and may not have: another entrant, or a link.
    pub fn refused(&self) -> impl Iterator<Item = &Path> {
        self.imports.refused.iter().chain(&self.refused_links).map(PathBuf::as_path)
    }
}
