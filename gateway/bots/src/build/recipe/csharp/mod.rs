//! Compiles C# with the compiler of the .NET SDK. `dotnet build` needs a network.

mod project;

use std::path::{Path, PathBuf};
use std::{fs, io};

use self::project::Project;
use super::{BINARY, Steps, installed, within};
use crate::manifest::paths::{entries, extension, file_name};
use crate::manifest::{layout, source};

pub fn compile(main: &Path, root: &Path) -> io::Result<Result<Steps, String>> {
    let top = match installed("dotnet") {
        Ok(dotnet) => dotnet.canonicalize()?.with_file_name(""),
        Err(cause) => return Ok(Err(cause)),
    };
    let sdk = newest(&top.join("sdk")).zip(newest(&top.join("packs/Microsoft.NETCore.App.Ref")));
    let Some((sdk, pack)) = sdk else {
        return Ok(Err(
            "it must be built with the .NET SDK, and only the runtime is installed".into()
        ));
    };
    let major = version(&pack).first().copied().unwrap_or_default();
    let settings = serde_json::json!({"runtimeOptions": {
        "framework": {"name": "Microsoft.NETCore.App", "version": format!("{major}.0.0")},
        "rollForward": "Major",
    }});
    fs::write(root.join(format!("{BINARY}.runtimeconfig.json")), settings.to_string())?;
    let framework = entries(&pack.join(format!("ref/net{major}.0")))?;
    let framework = framework.iter().filter(|it| extension(it) == "dll");
    let mut references: Vec<_> = framework.map(|it| it.display().to_string()).collect();

    let projects = Project::needed_by(main, root, &layout::files(root));
    let lacks_packages = projects.iter().any(|it| it.has_packages);
    let compiler = sdk.join("Roslyn/bincore/csc.dll").display().to_string();
    let spared = if lacks_packages { within(main, root) } else { String::new() };
    let mut command =
        vec!["sh".into(), "-c".into(), include_str!("compile.sh").into(), compiler, spared];
    for (place, project) in projects.iter().enumerate() {
        // The runtime looks for each library beside the program, under its own name.
        for library in &project.libraries {
            if library.parent() != Some(root) {
                fs::copy(library, root.join(file_name(library)))?;
            }
            references.push(file_name(library));
        }
        let (kind, name) = match place + 1 == projects.len() {
            true => ("exe", format!("{BINARY}.dll")),
            false => ("library", format!("{}.dll", project.name)),
        };
        let step = format!("agon-{place}");
        let mut header =
            project.usings.iter().map(|it| format!("global using {it};\n")).collect::<String>();
        if project.shares_internals {
            for friend in projects.iter().map(|it| &*it.name).chain([BINARY]) {
                header += &format!(
                    "[assembly: System.Runtime.CompilerServices.InternalsVisibleTo({friend:?})]\n"
                );
            }
        }
        // Editors add `using`s that nothing needs. If one is of a missing library, it is no error.
        for source in project.sources.iter().filter(|_| lacks_packages) {
            header.extend(
                namespaces(&source::read(source)).map(|it| format!("namespace {it} {{}}\n")),
            );
        }
        fs::write(root.join(format!("{step}.cs")), header)?;
        let flags =
            format!("-nologo -optimize -unsafe -warn:0 -target:{kind} -out:\"{name}\" {step}.cs\n");
        let lines = references.iter().map(|it| format!("-r:\"{it}\"\n"));
        let sources = project.sources.iter().map(|it| format!("\"{}\"\n", within(it, root)));
        let arguments: String = [flags].into_iter().chain(lines).chain(sources).collect();
        fs::write(root.join(format!("{step}.rsp")), arguments)?;
        references.push(name);
        command.push(step);
    }
    Ok(Ok((command, Some(format!("dotnet {BINARY}.dll")))))
}

/// What a source names in its plain `using` lines.
fn namespaces(source: &str) -> impl Iterator<Item = &str> {
    let lines = source.trim_start_matches('\u{feff}').lines();
    let names = lines.filter_map(|it| it.trim_end().strip_prefix("using ")?.strip_suffix(';'));
    names.filter(|name| name.chars().all(|it| it.is_alphanumeric() || "._".contains(it)))
}

fn newest(folder: &Path) -> Option<PathBuf> {
    entries(folder).ok()?.into_iter().max_by_key(|it| version(it))
}

fn version(folder: &Path) -> Vec<u32> {
    file_name(folder).split('.').map_while(|it| it.parse().ok()).collect()
}
