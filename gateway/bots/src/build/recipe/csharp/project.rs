//! Reads what a C# project's file says of its sources, and of the projects that it needs.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};
use xmlparser::{Token, Tokenizer};

use crate::manifest::paths::{extension, stem};
use crate::manifest::source;

/// What a new project has without saying so.
const IMPLICIT: [&str; 7] =
    ["", ".Collections.Generic", ".IO", ".Linq", ".Net.Http", ".Threading", ".Threading.Tasks"];
const TESTS: [&str; 3] = ["using Xunit", "using NUnit", "using Microsoft.VisualStudio.TestTools"];
/// The most projects that are compiled.
const MAX_PROJECTS: usize = 64;

/// One assembly to compile.
pub struct Project {
    pub name: String,
    pub sources: Vec<PathBuf>,
    /// The compiled libraries that came with it.
    pub libraries: Vec<PathBuf>,
    pub usings: Vec<String>,
    pub shares_internals: bool,
    /// Whether it names anything that the SDK alone does not have.
    pub has_packages: bool,
}

/// An attribute's value, or with no attribute's name, an element's text.
struct Setting {
    element: String,
    attribute: String,
    value: String,
    /// The folder from which its paths start.
    folder: PathBuf,
}

/// The settings of a project's file and of those that it imports.
struct Settings(Vec<Setting>);

impl Project {
    /// The project of `main`, after all that it refers to. `files` are all that may be used.
    pub fn needed_by(main: &Path, root: &Path, files: &[PathBuf]) -> Vec<Self> {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        let own = project_of(main, files);
        seen.extend(own.cloned());
        Self::add(own.map_or(&root.join("loose"), |it| it), files, &mut seen, &mut found);
        if let Some(program) = found.last_mut() {
            program.sources.retain(|file| file != main && !source::has_main(file));
            program.sources.push(main.into());
        }
        found
    }

    fn add(file: &Path, files: &[PathBuf], seen: &mut HashSet<PathBuf>, found: &mut Vec<Self>) {
        let settings = Settings::read(file, files);
        for other in settings.files("ProjectReference", "Include", files) {
            if seen.len() < MAX_PROJECTS && seen.insert(other.clone()) {
                Self::add(&other, files, seen, found);
            }
        }
        let is_on = |name| {
            let value = settings.values(name, "").last().map(str::to_lowercase);
            value.map(|it| it == "true" || it == "enable")
        };
        let is_old = settings.has("Project", "xmlns") && !settings.has("Project", "Sdk");
        let folder = file.parent().unwrap_or(file);
        let mut sources = settings.files("Compile", "Include", files);
        if !is_old && is_on("EnableDefaultCompileItems") != Some(false) {
            let removed = settings.files("Compile", "Remove", files);
            let is_own = |it: &&PathBuf| {
                it.starts_with(folder)
                    && project_of(it, files).is_none_or(|it| it.parent() == Some(folder))
                    && !["bin", "obj"].iter().any(|made| it.starts_with(folder.join(made)))
                    && !removed.contains(it)
            };
            sources.extend(files.iter().filter(is_own).cloned());
        }
        sources.retain(|it| {
            extension(it) == "cs" && !TESTS.iter().any(|sign| source::read(it).contains(sign))
        });
        sources.sort();
        sources.dedup();
        let grants = |it: &PathBuf| source::read(it).contains("InternalsVisibleTo");
        let shares_internals = grants(&file.into()) || sources.iter().any(grants);
        sources.retain(|it| !it.ends_with("AssemblyInfo.cs"));

        let is_implicit =
            is_on("ImplicitUsings").unwrap_or(!is_old && !settings.has("Project", "Sdk"));
        let implicit = IMPLICIT.iter().filter(|_| is_implicit).map(|it| format!("System{it}"));
        let mut usings: Vec<String> = implicit.collect();
        for it in settings.0.iter().filter(|it| it.element == "Using") {
            match (&*it.attribute, usings.last_mut()) {
                ("Include", _) => usings.push(it.value.clone()),
                ("Static", Some(last)) if it.value.eq_ignore_ascii_case("true") => {
                    last.insert_str(0, "static ")
                }
                ("Alias", Some(last)) => last.insert_str(0, &format!("{} = ", it.value)),
                ("Remove", _) => usings.retain(|other| *other != it.value),
                _ => {}
            }
        }
        let is_windows = |it: &str| it.starts_with("Presentation") || it.contains("Windows");
        found.push(Self {
            name: stem(file),
            sources,
            libraries: settings.files("HintPath", "", files),
            usings,
            shares_internals,
            has_packages: settings.has("PackageReference", "Include")
                || settings.has("HintPath", "")
                || settings.values("Reference", "Include").any(is_windows)
                || ["UseWindowsForms", "UseWPF"].iter().any(|it| is_on(it) == Some(true)),
        });
    }
}

impl Settings {
    fn read(project: &Path, files: &[PathBuf]) -> Self {
        let mut shared = project.ancestors().skip(1).map(|it| it.join("Directory.Build.props"));
        let shared = shared.find(|it| files.contains(it));
        let mut settings = Self(Vec::new());
        let folder = project.parent().unwrap_or(project);
        shared.iter().for_each(|it| settings.add(it, folder));
        settings.0.retain(|it| it.element != "Project");
        settings.add(project, folder);
        // A shared project lends its sources so.
        for imported in settings.files("Import", "Project", files) {
            let first = settings.0.len();
            settings.add(&imported, folder);
            let added = settings.0.split_off(first);
            settings.0.extend(added.into_iter().filter(|it| it.element != "Project"));
        }
        settings
    }

    /// Adds what a file says, as far as it is well formed.
    fn add(&mut self, file: &Path, project_folder: &Path) {
        let (text, mut element) = (source::read(file), "");
        for token in Tokenizer::from(text.trim_start_matches('\u{feff}')).map_while(Result::ok) {
            let (attribute, value) = match token {
                Token::ElementStart { local, .. } => {
                    element = local.as_str();
                    continue;
                }
                Token::Attribute { local, value, .. } => (local.as_str(), value.as_str()),
                Token::Text { text } if !text.trim().is_empty() => ("", text.as_str().trim()),
                _ => continue,
            };
            let own = value.strip_prefix("$(MSBuildThisFileDirectory)");
            let folder = own.and(file.parent()).unwrap_or(project_folder).into();
            let value = own.unwrap_or(value).into();
            self.0.push(Setting {
                element: element.into(),
                attribute: attribute.into(),
                value,
                folder,
            });
        }
    }

    fn all(&self, element: &str, attribute: &str) -> impl Iterator<Item = &Setting> {
        self.0.iter().filter(move |it| it.element == element && it.attribute == attribute)
    }

    fn has(&self, element: &str, attribute: &str) -> bool {
        self.all(element, attribute).next().is_some()
    }

    fn values(&self, element: &str, attribute: &str) -> impl Iterator<Item = &str> {
        self.all(element, attribute).map(|it| &*it.value)
    }

    /// Those of `files` that a setting names, as Windows would read it.
    fn files(&self, element: &str, attribute: &str, files: &[PathBuf]) -> Vec<PathBuf> {
        let pattern = |folder: &Path, written: &str| {
            let mut path = PathBuf::from(Pattern::escape(&folder.to_string_lossy()));
            for part in
                Path::new(&written.trim().replace('\\', "/").replace("%20", " ")).components()
            {
                match part {
                    Component::ParentDir => _ = path.pop(),
                    Component::Normal(name) => path.push(name),
                    _ => {}
                }
            }
            Pattern::new(&path.to_string_lossy()).ok()
        };
        let written = self.all(element, attribute);
        let patterns: Vec<_> = written
            .flat_map(|it| it.value.split(';').filter_map(|one| pattern(&it.folder, one)))
            .collect();
        let options = MatchOptions {
            case_sensitive: false,
            require_literal_separator: true,
            require_literal_leading_dot: false,
        };
        let is_named =
            |file: &&PathBuf| patterns.iter().any(|it| it.matches_path_with(file, options));
        files.iter().filter(is_named).cloned().collect()
    }
}

/// The nearest project's file above a source.
fn project_of<'a>(source: &Path, files: &'a [PathBuf]) -> Option<&'a PathBuf> {
    let is_above = |it: &&PathBuf| {
        it.parent().is_some_and(|folder| source.starts_with(folder)) && extension(it) == "csproj"
    };
    files.iter().filter(is_above).max_by_key(|it| it.components().count())
}
