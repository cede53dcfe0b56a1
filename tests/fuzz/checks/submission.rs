//! What a student's tools write: lists of packages, notebooks, and the names in a class's download.

use super::formats::{cargo, download_name, notebook, requirements};

pub fn check(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let notebook = notebook::parse(&text).unwrap_or_default();
    assert!(notebook.files.keys().all(|name| !name.contains('/') && !name.starts_with('.')));

    let lists = [requirements::of_list, requirements::of_project, requirements::of_script];
    let wanted: Vec<_> = lists
        .iter()
        .flat_map(|parse| parse(&text))
        .flatten()
        .chain(notebook.requirements)
        .collect();
    for line in &wanted {
        assert!(
            !line.contains(['/', '\\', '@', ':', '$', '\n', '\r'])
                && !line.starts_with(['-', '.'])
                && !line.contains(" -"),
            "{line}"
        );
        assert!(!requirements::module(line).is_empty());
    }

    let crates = cargo::dependencies(&text).unwrap_or_default();
    let lock = cargo::registry_lock(&text);
    assert_eq!(lock.as_deref().and_then(cargo::registry_lock), lock);

    let name = download_name::parse(text.trim());
    assert!(
        name.as_ref()
            .is_none_or(|it| text.trim().starts_with(it.prefix) && it.prefix.contains(it.student))
    );
    assert!(download_name::student(text.trim()).is_none_or(|it| text.contains(it)));
    !wanted.is_empty() || !crates.is_empty() || lock.is_some() || name.is_some()
}
