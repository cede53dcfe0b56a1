//! Finds the modules that a file imports, among the files in and beneath its folder.

mod language;
mod outline;
mod reach;
mod statements;
mod tokens;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use agon_bundle::is_ignored_name;

use self::language::{LANGUAGES, Language, PLAIN, Style};
use self::outline::Outline;
pub use self::reach::ReachCache;
use self::tokens::Token;
use super::paths::{extension, file_name, stem};
use super::script::{self, Kind};
use super::source;

/// No more of a file is searched.
const MAX_BYTES: usize = 1 << 20;
/// The most paths that are tried for one bot, or for one folder of bots.
const MAX_LOOKUPS: usize = 100_000;
/// The most folders that one Python file may add to its search path.
const MAX_SEARCH_PATH: usize = 8;
/// Source code that is built, but that runs from its top as a script does.
const SCRIPTED: [&str; 3] = ["ts", "mts", "ipynb"];
const WRAPPERS: [&str; 4] = ["gradlew", "mvnw", "gradle-wrapper", "maven-wrapper"];
const BUILD_TOOLS: [&str; 14] = [
    "mvn",
    "./mvnw",
    "gradle",
    "./gradlew",
    "javac",
    "make",
    "cmake",
    "cargo",
    "rustc",
    "gcc",
    "g++",
    "clang++",
    "tsc",
    "esbuild",
];

/// A file's source code, in a language that Agon knows.
pub struct Code {
    file: PathBuf,
    language: &'static Language,
    text: String,
}

impl Code {
    /// The language is that of the `interpreter`, the `#!` line or the extension.
    pub fn of(file: &Path, interpreter: &Path) -> Option<Self> {
        if extension(file) == "ipynb" {
            let notebook = source::notebook(file).ok()?;
            let written =
                notebook.files.into_iter().filter(|it| it.0.ends_with(".py")).map(|it| it.1);
            let text = written.chain([notebook.script]).collect();
            return Some(Self { file: file.into(), language: &LANGUAGES[0], text });
        }
        let mut names = vec![script::family(interpreter)];
        if let Ok(Kind::Script(words)) = Kind::of(file) {
            names.extend(words.iter().map(|word| script::family(word.as_ref())));
        }
        let is_named = |it: &&Language| names.iter().any(|name| it.interpreters.contains(&&**name));
        let by_extension = LANGUAGES.iter().find(|it| it.has_file(&file_name(file)));
        let language = by_extension.or_else(|| LANGUAGES.iter().find(is_named))?;
        Some(Self::read(file, language))
    }

    /// What `python -m NAME` runs in a folder.
    pub fn of_python_module(name: &str, folder: &Path) -> Self {
        let text = format!("import {name}.__main__");
        Self { file: folder.join("-m"), language: &LANGUAGES[0], text }
    }

    fn read(file: &Path, language: &'static Language) -> Self {
        Self { file: file.into(), language, text: source::read(file) }
    }

    fn tokens(&self) -> Vec<Token<'_>> {
        tokens::split(self.language, &self.text[..self.text.floor_char_boundary(MAX_BYTES)])
    }

    /// What its strings hold.
    pub fn strings(&self) -> Vec<String> {
        let text = |token| if let Token::Text(text) = token { Some(text.into()) } else { None };
        self.tokens().into_iter().filter_map(text).collect()
    }

    /// Of a long file, these cover the start and the end, where its main code is.
    fn tokens_of_both_ends(&self) -> Vec<Token<'_>> {
        let mut tokens = self.tokens();
        if self.text.len() > MAX_BYTES {
            let end = &self.text[self.text.ceil_char_boundary(self.text.len() - MAX_BYTES)..];
            tokens.push(Token::End);
            tokens
                .extend(tokens::split(self.language, end.split_once('\n').map_or(end, |it| it.1)));
        }
        tokens
    }

    fn outline(&self) -> Outline {
        Outline::of(self.language, &self.tokens_of_both_ends(), crate::dialect::is_move_key)
    }

    /// The files beneath `folder` that it imports whenever it is run, directly or not. Only those
    /// that `follows` accepts are read for further imports.
    pub fn required(self, folder: &Path, follows: impl Fn(&Path) -> bool) -> BTreeSet<PathBuf> {
        let (language, mut search) = (self.language, Search::default());
        let (mut found, mut pending, mut next) = (BTreeSet::new(), Vec::new(), Some(self));
        while let Some(code) = next {
            let tokens = statements::unconditional(language, &code.tokens());
            let new = search.loads_among(&code, &tokens, folder).into_iter();
            let new = new.filter(|it| found.insert(it.clone()));
            pending.extend(new.filter(|it| language.has_file(&file_name(it)) && follows(it)));
            next = pending.pop().map(|file| Self::read(&file, language));
        }
        found
    }
}

/// Whether any code in a file reads stdin, whether or not that code is ever run.
pub fn reads_stdin(file: &Path) -> bool {
    let code = Code::of(file, "".as_ref()).unwrap_or_else(|| Code::read(file, &PLAIN));
    !code.text.contains('\0') && outline::reads_stdin(&code.tokens_of_both_ends())
}

/// Whether a file has the key of some game's answer in quotes.
pub fn names_answer_key(file: &Path) -> bool {
    let text = source::read(file);
    text.split(['"', '\'']).any(|it| crate::dialect::is_move_key(it.trim_end_matches('\\')))
}

/// Whether source code that must be built is a program, and no mere part of one.
pub fn has_main(file: &Path) -> bool {
    // A notebook may write out a program that an adapter drives.
    let writes_script =
        || source::notebook(file).is_ok_and(|it| it.files.keys().any(|it| it.ends_with(".py")));
    match &*extension(file) {
        "ipynb" if writes_script() => true,
        language if SCRIPTED.contains(&language) => plays(file),
        _ => source::has_main(file),
    }
}

/// Whether a script's top-level code leads to reading stdin or printing an answer.
fn plays(file: &Path) -> bool {
    Code::of(file, "".as_ref()).is_some_and(|code| ReachCache::default().plays(code))
}

/// Whether a file tests, builds or installs a program, and is not one.
pub fn is_tooling(file: &Path) -> bool {
    let name = stem(file).to_lowercase();
    let is_test = name.starts_with("test_") || name.ends_with("_test") || name.ends_with(".test");
    let uses_framework = || {
        let text = source::read(file);
        ["unittest", "pytest", "assert", "expect("].iter().any(|it| text.contains(it))
    };
    let is_setup =
        ["setup", "build", "install", "compile", "conftest", "tasks", "noxfile"].contains(&&*name);
    (is_setup || is_test && uses_framework()) && !reads_stdin(file) || builds(file)
}

/// Whether a file is a build tool's own, or a shell script that runs one.
fn builds(file: &Path) -> bool {
    let runs_tool = || {
        let text = source::read(file);
        let mut commands =
            text.split(['\n', ';', '&']).filter_map(|it| it.split_whitespace().next());
        commands.any(|it| BUILD_TOOLS.contains(&it)) && !reads_stdin(file)
    };
    WRAPPERS.contains(&&*stem(file))
        || stem(file).ends_with(".config")
        || extension(file) == "sh" && runs_tool()
}

/// What a program imports, directly or not.
#[derive(Clone, Debug, Default)]
pub struct Imports {
    /// The files, the nearest first.
    pub modules: Vec<PathBuf>,
    /// The packages that some of those lie in, whose other files they may need.
    pub packages: BTreeSet<PathBuf>,
    /// What it imports and may not have.
    pub refused: BTreeSet<PathBuf>,
}

impl Imports {
    /// `is_foreign` is asked of each file directly in `folder`, and of each folder on the way to
    /// any other. Nothing that it rejects is read, and nor is a link.
    pub fn of(code: Code, folder: &Path, is_foreign: &dyn Fn(&Path) -> bool) -> Self {
        let (mut found, mut search) = (Self::default(), Search::default());
        let (language, mut seen) = (code.language, HashSet::from([code.file.clone()]));
        let mut verdicts = HashMap::new();
        let mut is_foreign =
            |path: &Path| *verdicts.entry(path.to_owned()).or_insert_with(|| is_foreign(path));
        let (mut next, mut read) = (Some(code), 0);
        while let Some(code) = next {
            for file in search.loads(&code, folder).into_iter().filter(|it| seen.insert(it.clone()))
            {
                let mut way: Vec<_> = file.ancestors().take_while(|it| *it != folder).collect();
                way.reverse();
                let judged = &way[..(way.len() - 1).max(1)];
                if way.iter().any(|it| it.is_symlink()) || judged.iter().any(|it| is_foreign(it)) {
                    found.refused.insert(file);
                    continue;
                }
                let holds_no_bot = |package: &&Path| {
                    let mut inside = package.read_dir().into_iter().flatten().flatten();
                    *package != folder
                        && !inside.any(|it| it.path().is_dir() && is_foreign(&it.path()))
                };
                if way[0].ends_with("node_modules") {
                    found.packages.insert(way[0].into());
                } else if file.ends_with("__init__.py") {
                    found.packages.extend(file.parent().filter(holds_no_bot).map(Into::into));
                }
                found.modules.push(file);
            }
            let unread =
                found.modules[read..].iter().position(|it| language.has_file(&file_name(it)));
            read = unread.map_or(found.modules.len(), |at| read + at + 1);
            next = unread.map(|_| Code::read(&found.modules[read - 1], language));
        }
        found
    }

    /// The compiled Java classes beneath `folder` that `main` uses, with itself.
    pub fn of_class(main: PathBuf, folder: &Path) -> Self {
        let (mut modules, mut search) = (vec![main], Search::default());
        let mut read = 0;
        while let Some(bytes) = modules.get(read).map(|it| source::read_bytes(it)) {
            // In a class file, a name follows a byte of 1 and its length in two bytes.
            for at in
                (0..bytes.len().saturating_sub(2)).filter(|at| bytes[*at..].starts_with(&[1, 0]))
            {
                let name = bytes.get(at + 3..at + 3 + usize::from(bytes[at + 2]));
                let Some(name) = name.and_then(|it| str::from_utf8(it).ok()) else { continue };
                let class = search.find(folder, &format!("{name}.class"), folder);
                let class = class.filter(|it| !modules.contains(it) && !source::has_main(it));
                modules.extend(class.filter(|it| it.canonicalize().is_ok_and(|real| real == *it)));
            }
            read += 1;
        }
        Self { modules, ..Self::default() }
    }
}

/// The files and folders that those among `paths` import directly, but for what only tests do.
pub fn imported(paths: &[PathBuf]) -> HashSet<PathBuf> {
    let (mut found, mut search) = (HashSet::new(), Search::default());
    let is_script = |it: &Path| !source::is_compiled(it) || SCRIPTED.contains(&&*extension(it));
    let scripts = paths.iter().filter(|it| is_script(it) && !is_tooling(it));
    for code in scripts.filter_map(|file| Code::of(file, "".as_ref())) {
        let folder = code.file.with_file_name("");
        search.search_path.clear();
        for file in search.loads(&code, &folder).iter().filter(|it| **it != code.file) {
            found.extend(file.ancestors().take_while(|it| *it != folder).map(Path::to_owned));
        }
    }
    found
}

/// Looks for files, each only once.
#[derive(Default)]
struct Search {
    tried: HashMap<PathBuf, bool>,
    /// The folders that a Python program has added to `sys.path`.
    search_path: BTreeSet<PathBuf>,
}

impl Search {
    /// The files beneath `folder` that `code` loads, sorted.
    fn loads(&mut self, code: &Code, folder: &Path) -> BTreeSet<PathBuf> {
        self.loads_among(code, &code.tokens(), folder)
    }

    /// The same, for only some of its tokens.
    fn loads_among(&mut self, code: &Code, tokens: &[Token], folder: &Path) -> BTreeSet<PathBuf> {
        let (here, mut found) = (code.file.with_file_name(""), BTreeSet::new());
        let style = code.language.style;
        if style == Style::Python && code.text.contains("sys.path") {
            let named = code.strings().into_iter().take(1000);
            let named = named.filter_map(|it| beneath(&here, it.trim_start_matches('/'), folder));
            let room = MAX_SEARCH_PATH.saturating_sub(self.search_path.len());
            self.search_path.extend(named.filter(|it| it.is_dir()).take(room));
        }
        let mut bases = vec![here.clone(), folder.to_owned()];
        bases.extend(self.search_path.iter().cloned());
        // Its own folder may be imported as a package, from one or two folders above.
        let above = folder.ancestors().skip(1).take(2).filter(|_| style == Style::Python);
        bases.extend(above.map(Path::to_owned));
        let mut look = |path: String| {
            for base in &bases[..if path.starts_with('.') { 1 } else { bases.len() }] {
                found.extend(self.find(base, &path, folder));
                // A Rust module's own modules lie in a folder of its name.
                if style == Style::Rust {
                    found.extend(self.find(&code.file.with_extension(""), &path, folder));
                }
            }
        };
        if style == Style::JavaScript {
            // It says whether a script is an ES module.
            look("./package.json".into());
        }
        let mut asked = HashSet::new();
        statements::loads(code.language, tokens, &mut |path| {
            if asked.len() < MAX_LOOKUPS && asked.insert(path.clone()) {
                look(path);
            }
        });
        found
    }

    fn find(&mut self, base: &Path, path: &str, folder: &Path) -> Option<PathBuf> {
        let file = beneath(base, path, folder)?;
        if self.tried.len() >= MAX_LOOKUPS && !self.tried.contains_key(&file) {
            return None;
        }
        let mut exists =
            |file: &PathBuf| *self.tried.entry(file.clone()).or_insert_with(|| file.is_file());
        if exists(&file) {
            return Some(file);
        }
        // A Python module may be compiled, for one version of Python or for all.
        let arch = std::env::consts::ARCH;
        let versions = (8..20).map(|minor| format!("cpython-3{minor}-{arch}-linux-gnu.so"));
        let ends = ["so".into(), "abi3.so".into()].into_iter().chain(versions);
        let may_be_compiled = extension(&file) == "py" && !file.ends_with("__init__.py");
        ends.take_while(|_| may_be_compiled).map(|end| file.with_extension(end)).find(exists)
    }
}

/// Where `path` leads from `base`, if that is beneath `folder` and is nothing hidden.
fn beneath(base: &Path, path: &str, folder: &Path) -> Option<PathBuf> {
    let mut place = base.to_owned();
    for part in Path::new(path).components() {
        match part {
            Component::Normal(name) if !is_ignored_name(name) => place.push(name),
            Component::ParentDir => _ = place.pop(),
            Component::CurDir => {}
            _ => return None,
        }
    }
    (place.starts_with(folder) && place != folder).then_some(place)
}
