//! A program given as a file, with or without arguments, or as a command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use agon_runtime::text::{closest, excerpt};

use super::classifier::Classifier;
use super::paths::{default_name, leads_out, lies_in, locate, real, real_submission, stem, text};
use super::{Build, Entrants, Manifest, ProgramError, script};

/// Resolves `what` from `directory`. The program runs beside its entry file, if it has one.
pub fn resolve(what: &str, directory: &Path) -> Result<Manifest, ProgramError> {
    let words = split(what, directory)?;
    let (first, arguments) = words.split_first().ok_or_else(nothing_named)?;
    let (command, own_file) = head(first, arguments, directory)?;
    let entry = match &own_file {
        Some(file) => Some(file.clone()),
        None => script_among(arguments, directory)?,
    };
    let mut manifest = match &entry {
        Some(entry) if script::is_command(entry) => Manifest::of_file(real(entry)?),
        Some(entry) => Manifest::of_file(real_submission(entry)?),
        None => Manifest { folder: directory.into(), ..Manifest::default() },
    };
    manifest.name = entry.as_deref().map_or_else(|| stem(first.as_ref()), default_name);
    manifest.names_interpreter = own_file.is_none();
    manifest.build = manifest.entry.as_deref().filter(|_| own_file.is_some()).and_then(Build::of);
    manifest.command = match own_file {
        _ if manifest.build.is_some() => Vec::new(),
        Some(file) => script::command(&file)?,
        None => vec![command.into()],
    };
    add_arguments(&mut manifest, arguments, directory);
    manifest.find_imports(&Entrants::default());
    Ok(manifest)
}

/// Gives a folder's manifest the command of its `agon.toml`. Nothing outside the folder is read.
pub fn resolve_in(run: &str, manifest: &mut Manifest) -> Result<(), ProgramError> {
    let folder = &manifest.folder;
    let words = split(run, folder)?;
    let (first, arguments) = words.split_first().ok_or_else(nothing_named)?;
    let (command, own_file) = head(first, arguments, folder)?;
    let own_file = own_file.filter(|file| lies_in(file, folder));
    manifest.names_interpreter = own_file.is_none();
    let entry = match &own_file {
        Some(file) => Some(file.clone()),
        None => script_among(arguments, folder)?.filter(|file| lies_in(file, folder)),
    };
    manifest.entry = entry.as_deref().map(real).transpose()?;
    manifest.command = own_file.map_or(Ok(vec![command.into()]), |file| script::command(&file))?;
    let expanded = |word: &String| match locate(word, folder) {
        path if word.starts_with("~/") && path.exists() => path.into(),
        _ => OsString::from(word),
    };
    manifest.command.extend(arguments.iter().map(expanded));
    Ok(())
}

/// The file that a command's first word names, and that again unless it runs other programs.
fn head(
    first: &str,
    arguments: &[String],
    directory: &Path,
) -> Result<(PathBuf, Option<PathBuf>), ProgramError> {
    let local = Some(locate(first, directory)).filter(|path| path.is_file());
    let installed = if first.contains('/') { None } else { script::on_path(first) };
    match (local, installed) {
        (Some(file), installed) if installed.is_none() || arguments.is_empty() => {
            Ok((file.clone(), Some(file).filter(|file| !script::is_interpreter(file))))
        }
        (_, Some(executable)) => Ok((executable, None)),
        (_, None) => {
            let commands = script::interpreters().filter(|_| !arguments.is_empty());
            Err(missing(first, directory, closest(first, commands)))
        }
    }
}

/// Adds a user's arguments to a file's command, and what they name to its files.
pub fn add_arguments(manifest: &mut Manifest, arguments: &[String], directory: &Path) {
    for word in arguments {
        // A path must name the same file from the folder where the program runs.
        let path = locate(word, directory);
        let is_path = path.is_file() || word.contains('/') && path.exists();
        let moves = manifest.folder != directory || word.starts_with("~/") || path.is_symlink();
        let word = if moves && is_path { text(&path) } else { word.clone() };
        // A class path has several in one word, and an option may have one after a sign.
        for part in [&*word].into_iter().chain(word.split([':', '='])) {
            let path = manifest.folder.join(part);
            let Ok(found) = path.canonicalize() else { continue };
            let is_known =
                manifest.named.contains(&found) || manifest.entry.as_ref() == Some(&found);
            let is_plain = (found.is_file() || found.is_dir()) && !is_kernels(&found);
            // A bare word that happens to be the name of a bot's folder is just a word.
            let is_word = || {
                !part.contains('/') && found.is_dir() && Classifier::default().is_entrant(&found)
            };
            if is_known
                || !is_plain
                || manifest.folder.starts_with(&found)
                || is_word()
                || script::is_interpreter(&path) && found.is_file()
            {
                continue;
            }
            if leads_out(&path) {
                manifest.refused_links.push(path);
            } else {
                manifest.named.push(found);
            }
        }
        manifest.command.push(word.into());
    }
}

pub fn nothing_named() -> ProgramError {
    ProgramError("no program is named: give a file, a folder or a command line".into())
}

fn is_kernels(path: &Path) -> bool {
    path.starts_with("/proc") || path.starts_with("/sys") || path.parent() == Some("/dev".as_ref())
}

/// Splits as a shell would, except that a leading path needs no quotes round its spaces.
pub fn split(what: &str, directory: &Path) -> Result<Vec<String>, ProgramError> {
    let ends = what.match_indices(' ').map(|(at, _)| at).chain([what.len()]);
    let file = ends.rev().find(|end| locate(&what[..*end], directory).is_file());
    let (file, rest) = what.split_at(file.unwrap_or(0));
    let words = shlex::split(rest).ok_or_else(|| {
        let what = excerpt(what, 200);
        ProgramError(format!(
            "{what}: there is no such file, and as a command line it has an open quote"
        ))
    })?;
    Ok(Some(file.to_owned()).filter(|file| !file.is_empty()).into_iter().chain(words).collect())
}

/// The file that an interpreter's arguments tell it to run.
fn script_among(arguments: &[String], directory: &Path) -> Result<Option<PathBuf>, ProgramError> {
    let inline = |word: &&String| matches!(word.as_str(), "-c" | "-e" | "-m");
    for word in arguments.iter().take_while(|word| !inline(word)) {
        let path = locate(word, directory);
        if path.is_file() && !script::is_interpreter(&path) {
            return Ok(Some(path));
        }
        if script::has_script_extension(word)
            && !word.starts_with('-')
            && !word.contains([':', '='])
        {
            return Err(missing(word, directory, None));
        }
    }
    Ok(None)
}

/// Says that `word` names nothing, and which path, or else which command, was probably meant.
fn missing(word: &str, directory: &Path, command: Option<&str>) -> ProgramError {
    let near = agon_runtime::text::similar_path(word.as_ref(), directory)
        .map(|path| path.display().to_string());
    let near = command.filter(|it| *it != word).map(String::from).or(near);
    let hint = near.map(|name| format!(" (did you mean {name:?}?)")).unwrap_or_default();
    let what = if word.contains('/') { "file or folder" } else { "file, folder or command" };
    ProgramError(format!("{}: there is no such {what}{hint}", excerpt(word, 200)))
}
