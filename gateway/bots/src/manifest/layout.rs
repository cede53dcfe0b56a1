//! Finds the program in a folder, however its author has arranged it.

use std::path::{Path, PathBuf};

use agon_bundle::{MAX_FILES, SETTINGS_FILE};

use super::folder::{self, programs};
use super::paths::{entries, extension, file_name, lies_in};
use super::script::Kind;
use super::settings::Settings;
use super::{Build, ProgramError, adapters, imports, source, split_protocol};

/// How many folders down a program is looked for, and how many above those may only wrap it.
const MAX_DEPTH: usize = 10;
/// Folders that tools make, or that hold a part of a project. None is anybody's submission.
const TOOL_FOLDERS: [&str; 5] = ["node_modules", "target", "venv", "tests", "CMakeFiles"];
/// Files that make their folder one project.
const PROJECT_FILES: [&str; 6] =
    ["pom.xml", "build.gradle", "build.gradle.kts", "go.mod", "CMakeLists.txt", "tsconfig.json"];
/// The languages that a Makefile is used for.
const MADE: [&str; 5] = ["c", "cc", "cpp", "cxx", "rs"];
const DOCUMENTS: [&str; 8] = ["md", "txt", "pdf", "doc", "docx", "odt", "rtf", "html"];

/// A folder's program.
pub(super) struct Layout {
    /// The folder itself, or the one that it only wraps.
    pub root: PathBuf,
    pub settings: Settings,
    pub start: Start,
}

pub enum Start {
    /// Its `agon.toml` says how it is run.
    Told,
    /// A game's adapter drives it.
    Adapted,
    /// A script, a binary or an archive.
    File(PathBuf),
    Build(Recipe),
}

#[derive(Clone, Debug)]
pub enum Recipe {
    /// The `build` of its `agon.toml`.
    Command(String),
    Cargo,
    Make,
    /// The compiler for this file, which holds `main`.
    Compile(PathBuf),
}

pub(super) fn of(top: &Path) -> Result<Layout, ProgramError> {
    let root = unwrapped(top);
    let settings = Settings::read(&root)?;
    let start = if let Some(command) = &settings.build {
        Start::Build(Recipe::Command(command.clone()))
    } else if let Some(source) = source_to_run(&settings.run, &root) {
        Start::Build(Recipe::Compile(source))
    } else if settings.has_command() {
        Start::Told
    } else if adapters::of(&root).is_some() && !root.join(SETTINGS_FILE).is_file() {
        Start::Adapted
    } else if is_crate(&root) {
        // Whoever has built it can have used the network.
        match &binaries(&root.join("target/release"))[..] {
            [built] if lies_in(built, &root) => Start::File(built.clone()),
            _ => Start::Build(Recipe::Cargo),
        }
    } else {
        match entry(&root)? {
            file if !matches!(Build::of(&file), Some(Build::Compile(..))) => Start::File(file),
            file if has_makefile(&root) && MADE.contains(&&*extension(&file)) => {
                Start::Build(Recipe::Make)
            }
            file => Start::Build(Recipe::Compile(file)),
        }
    };
    Ok(Layout { root, settings, start })
}

/// The file that a `run` begins with, if that is source code, and so stands for what it compiles to.
pub fn source_to_run(run: &str, root: &Path) -> Option<PathBuf> {
    let file = root.join(shlex::Shlex::new(split_protocol(run).1).next()?);
    let is_source = lies_in(&file, root) && matches!(Build::of(&file), Some(Build::Compile(..)));
    file.canonicalize().ok().filter(|_| is_source)
}

/// Whether a folder's own files show that all of it is one bot.
pub fn is_project(folder: &Path) -> bool {
    let has_src =
        || folder.join("src").is_dir() && programs(&entries(folder).unwrap_or_default()).is_empty();
    let is_project_file = |it: &PathBuf| {
        PROJECT_FILES.contains(&&*file_name(it))
            || ["csproj", "sln", "slnx"].contains(&&*extension(it))
    };
    is_marked(folder)
        || has_src()
        || is_java_root(folder)
        || entries(folder).unwrap_or_default().iter().any(is_project_file)
}

/// Whether a folder's subfolders are the packages of one Java program.
fn is_java_root(folder: &Path) -> bool {
    let is_package = |inner: &PathBuf| {
        let declares = |file: &PathBuf| {
            extension(file) == "java"
                && source::read(file).contains(&format!("package {};", file_name(inner)))
        };
        is_folder(inner) && entries(inner).unwrap_or_default().iter().any(declares)
    };
    let inside = entries(folder).unwrap_or_default();
    inside.iter().any(is_package)
        && programs(&inside).is_empty()
        && holders(folder, MAX_DEPTH, true).len() == 1
}

/// Whether a folder, or the one that it wraps, has a file that says how all of it is run.
pub fn says_how_it_runs(folder: &Path) -> bool {
    is_marked(&unwrapped(folder))
}

fn is_marked(folder: &Path) -> bool {
    folder.join(SETTINGS_FILE).is_file() || adapters::of(folder).is_some() || is_crate(folder)
}

/// Whether a folder seems to be somebody's bot, though perhaps one that cannot start.
pub fn is_submission(folder: &Path) -> bool {
    folder.is_dir()
        && !is_tools(folder)
        && (says_how_it_runs(folder) || {
            let root = unwrapped(folder);
            let holders = holders(&root, MAX_DEPTH, true).len();
            holders == 1 || holders > 1 && is_project(&root)
        })
}

/// Whether the folder's program, at whatever depth, is a `main.*` or a `bot.*`.
pub fn has_main_program(folder: &Path) -> bool {
    holders(&unwrapped(folder), MAX_DEPTH, false).iter().any(|holder| {
        let mains = folder::main_programs(&entries(holder).unwrap_or_default());
        // A library may have one of these for its own tests.
        mains.iter().any(|it| !it.ends_with("__main__.py"))
    })
}

/// Whether a folder is one that tools make, or a Python package with nothing to run.
pub fn is_tools(folder: &Path) -> bool {
    let is_package = || {
        folder.join("__init__.py").exists()
            && adapters::of(folder).is_none()
            && folder::main_programs(&entries(folder).unwrap_or_default()).is_empty()
    };
    !folder.join(SETTINGS_FILE).is_file()
        && (TOOL_FOLDERS.iter().any(|name| folder.ends_with(name))
            || folder.ends_with("src/test")
            || folder.ends_with("gradle/wrapper")
            || folder.ends_with("obj") && folder.join("project.assets.json").exists()
            || folder.join("pyvenv.cfg").exists()
            || is_package())
}

/// The archives of programs among `paths`.
pub fn archives(paths: &[PathBuf]) -> Vec<PathBuf> {
    paths.iter().filter(|it| source::is_archive(it) && source::holds_program(it)).cloned().collect()
}

/// The compiled programs directly in a folder.
pub fn binaries(folder: &Path) -> Vec<PathBuf> {
    let mut found = entries(folder).unwrap_or_default();
    found.retain(|file| matches!(Kind::of(file), Ok(Kind::Binary)));
    found
}

/// The files in and beneath a folder, but for links, litter and what tools have made.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let (mut found, mut pending) = (Vec::new(), entries(folder).unwrap_or_default());
    while let Some(path) = pending.pop().filter(|_| found.len() <= MAX_FILES) {
        if is_folder(&path) && !is_tools(&path) {
            pending.extend(entries(&path).unwrap_or_default());
        } else if path.is_file() && !path.is_symlink() {
            found.push(path);
        }
    }
    found.sort();
    found
}

fn is_folder(path: &Path) -> bool {
    path.is_dir() && !path.is_symlink()
}

fn is_crate(folder: &Path) -> bool {
    folder.join("Cargo.toml").is_file() && folder.join("src/main.rs").is_file()
}

fn has_makefile(folder: &Path) -> bool {
    ["Makefile", "makefile", "GNUmakefile"].iter().any(|name| folder.join(name).is_file())
}

/// Goes down through each folder that holds one other and nothing else but documents.
fn unwrapped(top: &Path) -> PathBuf {
    let inner = |folder: &PathBuf| {
        let mut inside = entries(folder).ok()?;
        inside.retain(|path| path.is_dir() || !DOCUMENTS.contains(&&*extension(path)));
        // What lies beside `src` is the program's to read.
        let is_wrapped =
            |path: &PathBuf| is_folder(path) && !is_tools(path) && !path.ends_with("src");
        inside.pop().filter(|only| inside.is_empty() && is_wrapped(only))
    };
    let way = std::iter::successors(Some(top.to_owned()), inner);
    way.take(1 + MAX_DEPTH).last().unwrap_or_else(|| top.into())
}

/// The highest folders, from this one down, that have programs directly in them.
fn holders(folder: &Path, depth: usize, unpacks: bool) -> Vec<PathBuf> {
    let mut inside = entries(folder).unwrap_or_default();
    if !programs(&inside).is_empty() || unpacks && !archives(&inside).is_empty() {
        return vec![folder.into()];
    }
    inside.retain(|path| depth > 0 && is_folder(path) && !is_tools(path));
    let beneath = |path: &PathBuf| holders(path, depth - 1, unpacks);
    // Beside the sources may lie libraries, and what an editor has built.
    let sources = inside.iter().find(|path| path.ends_with("src")).map(beneath);
    sources.filter(|it| !it.is_empty()).unwrap_or_else(|| inside.iter().flat_map(beneath).collect())
}

fn entry(root: &Path) -> Result<PathBuf, ProgramError> {
    let mut holders = holders(root, MAX_DEPTH, true);
    if is_project(root) {
        // Its `main` may leave the talking to another file, and a tool may wait for a key.
        let any_source = |holder: &Path, has: fn(&Path) -> bool| {
            let is_code = |it: &Path| Kind::of(it).is_ok_and(|it| it != Kind::Data);
            files(holder).iter().any(|it| is_code(it) && has(it))
        };
        folder::prefer(&mut holders, |it| any_source(it, imports::reads_stdin));
        folder::prefer(&mut holders, |it| any_source(it, imports::names_answer_key));
        folder::prefer(&mut holders, |it| {
            folder::evident_program(it).is_ok_and(|it| imports::reads_stdin(&it))
        });
    }
    match &holders[..] {
        [] => folder::evident_program(root),
        [only] => folder::evident_program(only).or_else(|error| {
            let inside = entries(only).unwrap_or_default();
            if !programs(&inside).is_empty() {
                return Err(error);
            }
            match &archives(&inside)[..] {
                [archive] => Ok(archive.clone()),
                _ => Err(ProgramError::at(only, "this folder holds several archives: keep one")),
            }
        }),
        several => {
            let names: Vec<_> = several.iter().take(8).map(|it| file_name(it) + "/").collect();
            let (names, advice) = (names.join(", "), folder::ADVICE);
            let cause = format!("cannot tell which holds the program among {names}: {advice}");
            Err(ProgramError::at(root, cause))
        }
    }
}
