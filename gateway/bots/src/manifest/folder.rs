//! A program given as a folder.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use agon_bundle::SETTINGS_FILE;

use super::classifier::Classifier;
use super::layout::{self, Layout, Start};
use super::paths::{default_name, entries, extension, file_name, real, stem};
use super::python::Confined;
use super::script::{self, Kind};
use super::{
    Build, Manifest, ProgramError, adapters, command, helpers, imports, source, split_protocol,
    uploaded,
};

pub const ADVICE: &str =
    "call one file bot.* or main.*, or add an agon.toml with run = \"COMMAND\"";

/// The program in or beneath a folder. An upload has `confined`.
pub fn resolve(folder: &Path, confined: Confined) -> Result<Manifest, ProgramError> {
    let is_uploaded = confined.is_some();
    let Layout { root, settings, start } = layout::of(folder)?;
    let mut manifest = Manifest {
        folder: root.clone(),
        owns_folder: true,
        protocol: settings.protocol(),
        engine_options: super::split_options(&settings.run).2,
        ..Manifest::default()
    };
    match start {
        Start::Told => {
            let (_, run) = split_protocol(&settings.run);
            let allowed = if is_uploaded { uploaded::check(run, &root) } else { Ok(()) };
            let told = allowed.and_then(|()| command::resolve_in(run, &mut manifest));
            told.map_err(|it| ProgramError::at(&root.join(SETTINGS_FILE), it))?;
        }
        Start::Adapted => manifest = adapters::resolve_folder(&root, confined)?,
        Start::File(entry) => {
            manifest.build = Build::of(&entry);
            if manifest.build.is_none() {
                manifest.command = script::command(&entry)?;
            }
            manifest.entry = Some(real(&entry)?);
        }
        Start::Build(recipe) => manifest.build = Some(Build::Compile(recipe, settings.run)),
    }
    // An interpreter outside the bot's root is trusted, so it may not lie in an outer folder of the
    // submission.
    let executable = manifest.executable().canonicalize().unwrap_or_default();
    if executable.starts_with(folder) && !executable.starts_with(&root) {
        let cause = format!("its interpreter must be installed, or lie in {}", root.display());
        return Err(ProgramError::at(folder, cause));
    }
    let name = settings.name.unwrap_or_else(|| default_name(folder));
    Ok(Manifest { name, is_uploaded, ..manifest })
}

/// Whether a file's name says that it is its folder's program.
pub fn is_main(file: &Path) -> bool {
    matches!(&*stem(file).to_lowercase(), "bot" | "main" | "__main__")
}

/// The programs among `paths`. Source code counts only where it has a `main`, and nothing has been
/// built from it.
pub fn programs(paths: &[PathBuf]) -> Vec<PathBuf> {
    let kinds: Vec<(&PathBuf, Kind)> = paths
        .iter()
        .filter_map(|path| match Kind::of(path) {
            Ok(kind) => Some((path, kind)),
            // An unreadable script is kept, so that it is reported and not passed over.
            Err(_) => script::has_script_extension(&path.to_string_lossy())
                .then_some((path, Kind::Binary)),
        })
        .collect();
    let is_source = |path: &Path, kind: &Kind| *kind == Kind::Source || extension(path) == "java";
    let binaries = kinds.iter().filter(|(path, kind)| kind.can_run() && !is_source(path, kind));
    let binaries: HashSet<_> = binaries.map(|(path, _)| stem(path).to_lowercase()).collect();
    let built = |source: &Path| binaries.contains(&stem(source).to_lowercase());
    let imported = LazyCell::new(|| imports::imported(paths));
    let classifier = Classifier::default();
    let is_module = |path: &Path| {
        stem(path) == "__init__"
            || !is_main(path) && !classifier.plays(path) && imported.contains(path)
    };
    let is_part =
        |path: &Path| source::is_compiled(path) && !is_main(path) && !imports::has_main(path);
    let wanted = kinds.iter().filter(|(path, kind)| match kind {
        Kind::Data | Kind::Foreign => false,
        _ if is_source(path, kind) => !built(path) && !is_part(path),
        _ => !is_module(path) && !imports::is_tooling(path),
    });
    wanted.map(|(path, _)| (*path).clone()).collect()
}

/// The programs among `paths` whose names say that they are their folder's.
pub fn main_programs(paths: &[PathBuf]) -> Vec<PathBuf> {
    programs(&paths.iter().filter(|path| is_main(path)).cloned().collect::<Vec<_>>())
}

/// Keeps the files that are `wanted`, if any are.
pub fn prefer(files: &mut Vec<PathBuf>, wanted: impl Fn(&Path) -> bool) {
    if files.len() > 1 && files.iter().any(|file| wanted(file)) {
        files.retain(|file| wanted(file));
    }
}

pub fn evident_program(folder: &Path) -> Result<PathBuf, ProgramError> {
    let inside = entries(folder).map_err(|error| ProgramError::at(folder, error))?;
    let mut found = main_programs(&inside);
    // A `Bot.java` may hold only the play, and leave `main` to another file.
    let starts = |file: &Path| !source::is_compiled(file) || imports::has_main(file);
    if !found.iter().any(|file| starts(file)) {
        found = programs(&inside);
    }
    prefer(&mut found, starts);
    let helpers = if found.len() > 1 { helpers::among(&found, false) } else { HashSet::new() };
    prefer(&mut found, |file| !helpers.contains(file));
    prefer(&mut found, |file| matches!(&*stem(file), "index" | "run"));
    let imported = if found.len() > 1 { imports::imported(&found) } else { HashSet::new() };
    prefer(&mut found, |file| !imported.contains(file));
    // What a binary reads cannot be seen.
    prefer(&mut found, |file| {
        imports::reads_stdin(file) || matches!(Kind::of(file), Ok(Kind::Binary))
    });
    prefer(&mut found, |file| extension(file) != "ipynb");
    prefer(&mut found, imports::names_answer_key);
    let sources: Vec<_> = inside.iter().filter(|it| source::is_compiled(it)).collect();
    if let ([], [only]) = (&found[..], &sources[..]) {
        // Its compiler knows better whether it is a program.
        found.push((*only).clone());
    }
    let foreign = || inside.iter().find(|file| matches!(Kind::of(file), Ok(Kind::Foreign)));
    let cause = match found.as_slice() {
        [only] => return Ok(only.clone()),
        [] => match foreign() {
            Some(file) => return Ok(file.clone()),
            None => "this folder holds no program".to_owned(),
        },
        several => {
            let names: Vec<_> = several.iter().take(8).map(|it| file_name(it)).collect();
            format!("cannot tell which is the program among {}", names.join(", "))
        }
    };
    Err(ProgramError::at(folder, format!("{cause}: {ADVICE}")))
}
