//! Compiles Java with `javac`, however the project is laid out. Maven and Gradle need a network.

use std::path::Path;
use std::{fs, io};

use super::{Steps, quote, within};
use crate::manifest::paths::{extension, stem};
use crate::manifest::{layout, source};

const CLASSES: &str = "agon-classes";
/// Where editors and build tools keep what goes on the class path, besides the sources' own folder.
const RESOURCES: [&str; 5] = ["src/main/resources", "src/resources", "resources", "res", "."];
/// A class may be loaded by name, so all are compiled. If that fails, as when a referee with classes
/// of its own lies beside the bot, only what `main` uses is. The first attempt's complaint is shown.
const ALL_OR_NEEDED: &str = r#"path=$1 top=$2 main=$3; shift 3
    compile() { javac -J-XX:-UsePerfData -J-XX:+UseSerialGC -J-Xmx1g -nowarn -encoding UTF-8 -d "$0" -cp "$path" "$@"; }
    compile -implicit:none "$@" || compile -Xprefer:source -sourcepath "$top" "$main" 2>/dev/null"#;

/// The command that compiles a Java program, and the one that runs it.
pub fn compile(main: &Path, root: &Path) -> io::Result<Steps> {
    let (mut sources, mut class, mut entry) = (Vec::new(), String::new(), String::new());
    for file in layout::files(root).iter().filter(|file| extension(file) == "java") {
        let text = source::read(file);
        let text = text.trim_start_matches('\u{feff}');
        if file != main && text.contains("org.junit") {
            continue;
        }
        // javac refuses a byte-order mark, and a public class in a file that was renamed.
        let public = declared(text, &["public class ", "public final class "]).next();
        let mended = file.with_file_name(format!("{}.java", public.map_or(stem(file), Into::into)));
        let mended = if mended.exists() { file.clone() } else { mended };
        fs::remove_file(file)?;
        fs::write(&mended, text)?;
        if file == main {
            entry = within(&mended, root);
            let head = text.split("void main").next().unwrap_or(text);
            let name =
                declared(head, &["public class ", "public final class ", "final class ", "class "]);
            let package = declared(text, &["package "]).next().map(|it| format!("{it}."));
            class = package.unwrap_or_default() + &name.last().map_or(stem(file), Into::into);
        }
        sources.push(within(&mended, root));
    }
    let jars = layout::files(root).into_iter().filter(|file| extension(file) == "jar");
    let mut path: Vec<_> =
        [CLASSES.into()].into_iter().chain(jars.map(|it| within(&it, root))).collect();
    let top = main.ancestors().nth(class.split('.').count()).filter(|it| it.starts_with(root));
    path.extend(top.map(|it| within(it, root)));
    path.extend(RESOURCES.into_iter().filter(|it| root.join(it).is_dir()).map(String::from));
    let path = path.join(":");
    let top = top.map_or(".".into(), |it| within(it, root));
    let command = ["sh", "-c", ALL_OR_NEEDED, CLASSES, &path, &top, &entry].map(String::from);
    Ok((
        command.into_iter().chain(sources).collect(),
        Some(format!("java -cp {} {}", quote(&path), quote(&class))),
    ))
}

/// The names that follow any of `leads` at the very start of a line.
fn declared<'a>(text: &'a str, leads: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let rests = text.lines().filter_map(|line| leads.iter().find_map(|it| line.strip_prefix(it)));
    let is_end = |it: char| !it.is_alphanumeric() && !"_$.".contains(it);
    rests
        .filter_map(move |rest| rest.trim_start().split(is_end).next())
        .filter(|name| (1..=200).contains(&name.len()))
}
