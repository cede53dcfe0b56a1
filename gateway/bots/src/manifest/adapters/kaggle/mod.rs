//! A Kaggle agent: a Python file whose last callable takes an observation. A bridge in its own
//! Python turns it into a `lines:` program.

use std::path::Path;

use crate::manifest::paths::extension;
use crate::manifest::{Manifest, Protocol, imports, script, source};

const BRIDGE: &str = include_str!("bridge.py");

/// A function at the top of a file.
struct Function<'a> {
    name: &'a str,
    /// Those that have no default.
    parameters: Vec<String>,
    /// Whether the file does nothing after defining it.
    is_last: bool,
}

impl Function<'_> {
    fn takes_observation(&self) -> bool {
        self.parameters.first().is_some_and(|it| it.trim_start_matches('_').starts_with("obs"))
    }

    fn could_act(&self) -> bool {
        (1..=2).contains(&self.parameters.len())
    }
}

fn functions(text: &str) -> Vec<Function<'_>> {
    let is_statement = |line: &str| line.starts_with(|it: char| it.is_alphabetic() || it == '_');
    let (mut found, mut at) = (Vec::<Function>::new(), 0);
    for line in text.split_inclusive('\n') {
        let rest = &text[at..];
        at += line.len();
        if let Some(last) = found.last_mut().filter(|_| is_statement(line)) {
            last.is_last = false;
        }
        let Some((name, _)) = line.strip_prefix("def ").and_then(|it| it.split_once('(')) else {
            continue;
        };
        let list =
            rest["def (".len() + name.len()..].chars().take(1000).take_while(|it| *it != ')');
        // What is in brackets belongs to an annotation.
        let mut depth = 0;
        let list: String = list
            .filter(|it| {
                depth += i32::from(*it == '[') - i32::from(*it == ']');
                depth == 0
            })
            .collect();
        let given = list.split(',').map(str::trim).filter(|it| !it.is_empty());
        let parameters = given.enumerate().filter(|(place, it)| *place == 0 || !it.contains('='));
        found.push(Function {
            name,
            parameters: parameters.map(|it| it.1.into()).collect(),
            is_last: true,
        });
    }
    found
}

fn python_source(file: &Path) -> String {
    if extension(file) == "py" {
        source::read(file).trim_start_matches('\u{feff}').into()
    } else {
        String::new()
    }
}

/// Whether a file is plainly an agent, and no mere module of one.
pub fn is_agent(file: &Path) -> bool {
    functions(&python_source(file)).last().is_some_and(|last| {
        last.could_act() && (last.name.to_lowercase().contains("agent") || last.name == "act")
    })
}

/// Has the bridge drive a script that reads no input, and has what could be an agent.
pub fn adapt(manifest: &mut Manifest) {
    let Some(entry) = &manifest.entry else { return };
    let is_entry = |word| manifest.folder.join(word).canonicalize().is_ok_and(|it| it == *entry);
    let is_plain = script::family(manifest.executable()).starts_with("py")
        && matches!(manifest.protocol, Protocol::OneShot | Protocol::Lines)
        && matches!(&manifest.command[..], [_, script] if is_entry(script));
    let code = if is_plain { manifest.code() } else { return };
    let (text, all) =
        (python_source(entry), String::from_iter(code.iter().map(|it| python_source(it))));
    let may_be = |it: &Function| {
        it.could_act() && (it.is_last || it.takes_observation() || it.name.contains("agent"))
    };
    let has_agent = functions(&text).iter().any(may_be)
        || code.iter().any(|file| is_agent(file))
        || ["kaggle_environments", "lambda obs", "(obs", "(self, obs", "def __call__("]
            .iter()
            .any(|sign| all.contains(sign));
    // An agent may let a person play it when it is run as a script. It then reads no JSON.
    let is_for_people = is_agent(entry)
        && text.contains("__main__")
        && !["json", "eval", "stdin"].iter().any(|it| all.contains(it));
    if has_agent && (is_for_people || !code.iter().any(|file| imports::reads_stdin(file))) {
        manifest.command.splice(1.., ["-B".into(), "-c".into(), BRIDGE.into(), entry.into()]);
        manifest.protocol = Protocol::Lines;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(text: &str) -> (bool, bool) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("one.py"), text).unwrap();
        let manifest = Manifest::resolve("one.py", folder.path()).unwrap();
        (manifest.protocol == Protocol::Lines, is_agent(&folder.path().join("one.py")))
    }

    #[test]
    fn an_agent_is_told_from_a_module_and_from_a_script() {
        for (text, expected) in [
            ("def agent(obs): return 0", (true, true)),
            (
                "\u{feff}def go(\r\n  observation: Dict[str, int],\r\n  config,\r\n):\r\n  return 0\r\n",
                (true, false),
            ),
            ("def agent(obs): return 0\nif __name__ == '__main__': agent(input())", (true, true)),
            ("class A:\n  def __call__(self, o, c): return 0\nagent = A()\n", (true, false)),
            ("def make():\n  def f(obs): return 0\n  return f\nagent = make()\n", (true, false)),
            ("def features(obs):\n  return 0\n", (true, false)),
            ("def f(a, b):\n  return 0\n", (true, false)),
            ("def f(a, b):\n  return 0\nprint(f(1, 2))\n", (false, false)),
            ("import sys\ndef agent(obs): return 0\nprint(agent(sys.stdin.read()))", (false, true)),
        ] {
            assert_eq!(judge(text), expected, "{text}");
        }
    }
}
