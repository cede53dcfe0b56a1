//! The commands that build a program, and how what they have made is run.

mod csharp;
mod java;
mod notebook;

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::manifest::layout::{self, Recipe};
use crate::manifest::paths::{extension, file_name, stem};
use crate::manifest::script::{self, Kind};
use crate::manifest::source::{self, C_PLUS_PLUS};
use crate::manifest::{installation, is_main, names_answer_key, prefer};

/// What a compiler that Agon chose is told to make.
const BINARY: &str = "agon-bot";
const SAY_WHICH: &str = "add an agon.toml with build = \"COMMAND\" and run = \"COMMAND\"";

/// A build in a folder.
pub struct Plan {
    /// It is empty if planning has done all that there was to do.
    pub command: Vec<String>,
    /// The installations that it needs, which may lie outside the system's folders.
    pub tools: Vec<PathBuf>,
    /// A folder to put first on the path.
    pub path: Option<PathBuf>,
    /// How the result is run, where that is known beforehand.
    pub run: Option<String>,
}

/// A command, and how its result is run.
type Steps = (Vec<String>, Option<String>);

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(String::from).collect()
}

/// Plans a build in `root`, which is a copy that may be changed. The outer error is the machine's.
pub fn plan(recipe: &Recipe, root: &Path) -> io::Result<Result<Plan, String>> {
    let steps = match recipe {
        Recipe::Command(line) => Ok(([words("sh -c"), vec![line.clone()]].concat(), None)),
        Recipe::Cargo => {
            Ok((words("cargo build --release --offline --quiet --target-dir target"), None))
        }
        Recipe::Make => Ok(make(root)?),
        Recipe::Compile(main) => match &*extension(main) {
            "java" => {
                let steps = java::compile(main, root)?;
                installed("javac").map(|_| steps)
            }
            "cs" => csharp::compile(main, root)?,
            "ipynb" => notebook::convert(main, root)?,
            "ts" | "mts" => typescript(main, root),
            "go" => Ok(go(main, root)),
            "rs" => {
                // The crate is named, since a file's name may hold spaces.
                let line = format!(
                    "rustc -O --edition 2021 --cap-lints allow --crate-name bot -o {BINARY}"
                );
                Ok(([words(&line), vec![within(main, root)]].concat(), Some(format!("./{BINARY}"))))
            }
            _ => c(main, root),
        },
    };
    Ok(steps.and_then(|(command, run)| {
        let mut tools = command
            .first()
            .map(|it| installed(it))
            .transpose()?
            .map_or(Vec::new(), |it| installation::of(&it));
        let files = layout::files(root);
        let uses = |language: &str| files.iter().any(|file| extension(file) == language);
        let rust = uses("rs").then(|| toolchain("rustc", &["--print", "sysroot"])).flatten();
        // A shell starts these.
        for (language, compiler) in [("java", "javac"), ("cs", "dotnet")] {
            let found = uses(language).then(|| script::on_path(compiler)).flatten();
            tools.extend(found.iter().flat_map(|it| installation::of(it)));
        }
        tools.extend(rust.clone());
        tools.extend(uses("go").then(|| toolchain("go", &["env", "GOROOT"])).flatten());
        Ok(Plan { command, tools, path: rust.map(|it| it.join("bin")), run })
    }))
}

fn installed(tool: &str) -> Result<PathBuf, String> {
    script::on_path(tool)
        .ok_or_else(|| format!("it must be built with {tool}, which is not installed"))
}

fn make(root: &Path) -> io::Result<Steps> {
    // Archives and Git lose the empty folders that a Makefile writes to.
    let text =
        ["Makefile", "makefile", "GNUmakefile"].map(|it| source::read(&root.join(it))).concat();
    let named: Vec<_> =
        text.split(|it: char| !it.is_alphanumeric() && !"_/".contains(it)).collect();
    for name in ["bin", "build", "obj", "out"] {
        let is_folder = named.iter().any(|it| it.starts_with(&format!("{name}/")))
            || text.contains(&format!("DIR = {name}\n"))
            || text.contains(&format!("DIR := {name}\n"));
        let is_made = text.lines().any(|it| it.contains("mkdir") && !it.contains("-p"));
        if is_folder && !is_made && !root.join(name).exists() {
            std::fs::create_dir(root.join(name))?;
        }
    }
    Ok((words("make --always-make"), None))
}

fn c(main: &Path, root: &Path) -> Result<Steps, String> {
    /// Each standard has dropped something of the one before, and the libraries of Windows and macOS
    /// include headers that were not asked for. The first attempt's complaint is shown.
    const EACH_STANDARD: &str = r#"c++ -std=gnu++20 "$@" && exit
        for how in "17 -include bits/stdc++.h" "23 -include bits/stdc++.h" 17; do c++ -std=gnu++$how "$@" 2>/dev/null && exit; done"#;
    let (mut command, languages) = match &*extension(main) {
        "c" => (words("cc -fcommon"), &["c"][..]),
        _ => (
            installed("c++")
                .map(|_| ["sh", "-c", EACH_STANDARD, "c++"].map(String::from).into())?,
            &C_PLUS_PLUS[..],
        ),
    };
    command.extend(words(&format!("-O2 -w -I. -Iinclude -Isrc -o {BINARY}")));
    command.extend(parts(main, root, languages).iter().map(|it| within(it, root)));
    command.extend(words("-lm -pthread"));
    Ok((command, Some(format!("./{BINARY}"))))
}

fn go(main: &Path, root: &Path) -> Steps {
    let mut package = parts(main, root, &["go"]);
    package.retain(|it| it.parent() == main.parent() && !stem(it).ends_with("_test"));
    let command = words(&format!("go build -o {BINARY}"))
        .into_iter()
        .chain(package.iter().map(|it| within(it, root)));
    (command.collect(), Some(format!("./{BINARY}")))
}

/// Types are not checked, since Node's own are not installed.
fn typescript(main: &Path, root: &Path) -> Result<Steps, String> {
    /// `tsc` fails on a type, and still writes its output.
    const TSC: &str = r#"tsc --outDir agon-js --rootDir . --module commonjs --target es2020 --esModuleInterop --skipLibCheck "$1" >agon-js.log
        ! grep 'error TS1[0-9][0-9][0-9]:' agon-js.log && rm agon-js.log && echo '{}' >agon-js/package.json"#;
    const REQUIRE: &str = "--banner:js=import { createRequire as agonRequire } from 'module'; const require = agonRequire(import.meta.url), __dirname = process.cwd();";
    let source = within(main, root);
    if installed("esbuild").is_err() && installed("tsc").is_ok() {
        let made =
            Path::new("agon-js").join(&source).with_extension(extension(main).replace('t', "j"));
        let run = format!("node {}", quote(&made.to_string_lossy()));
        return Ok((["sh", "-c", TSC, "tsc", &source].map(String::from).into(), Some(run)));
    }
    installed("esbuild")
        .map_err(|_| "it must be built with esbuild or tsc, and neither is installed")?;
    let mut command = words(&format!(
        "esbuild --bundle --platform=node --format=esm --target=node18 --log-level=error --outfile={BINARY}.mjs"
    ));
    command.extend([REQUIRE.into(), source]);
    Ok((command, Some(format!("node {BINARY}.mjs"))))
}

/// How to run what a build has made, where that could not be known beforehand. `before` are the
/// files that were there already.
pub fn product(recipe: &Recipe, root: &Path, before: &[PathBuf]) -> Result<String, String> {
    let mut made = match recipe {
        Recipe::Cargo => layout::binaries(&root.join("target/release")),
        _ => layout::files(root),
    };
    made.retain(|file| matches!(Kind::of(file), Ok(Kind::Binary)));
    prefer(&mut made, |file| !before.iter().any(|old| old == file));
    prefer(&mut made, is_main);
    prefer(&mut made, names_answer_key);
    match &made[..] {
        [only] => Ok(quote(&within(only, root))),
        [] => Err(format!("its build made no program: {SAY_WHICH}")),
        several => {
            let names: Vec<_> = several.iter().take(8).map(|it| file_name(it)).collect();
            Err(format!("its build made {}: {SAY_WHICH}", names.join(", ")))
        }
    }
}

/// `main`, and the other sources but for those that are programs themselves or are included whole.
fn parts(main: &Path, root: &Path, languages: &[&str]) -> Vec<PathBuf> {
    let text = source::read(main);
    let mut parts = layout::files(root);
    parts.retain(|file| {
        let is_included = || text.contains(&format!("include \"{}\"", file_name(file)));
        languages.contains(&&*extension(file))
            && (file == main || !(source::has_main(file) || is_included()))
    });
    parts
}

/// The folder of the toolchain that a compiler on the path stands for, which it gives when asked so.
fn toolchain(compiler: &str, question: &[&str]) -> Option<PathBuf> {
    let mut command = Command::new(script::on_path(compiler)?);
    let output = command.args(question).current_dir("/").stdin(Stdio::null()).output();
    let root = PathBuf::from(String::from_utf8(output.ok()?.stdout).ok()?.trim());
    root.join("bin").join(compiler).is_file().then_some(root)
}

/// A path from `root`, which no command takes for a flag.
fn within(file: &Path, root: &Path) -> String {
    format!("./{}", file.strip_prefix(root).unwrap_or(file).display())
}

fn quote(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}
