//! Runs each fuzz target on its seeds, so that neither rots between one fuzzing and the next.

mod checks;

use std::fs;

use checks::*;

macro_rules! seeded {
    ($($target:ident)*) => {
        mod every_seed_is_accepted_and_passes {$(
            #[test]
            fn $target() {
                let seeds = include_str!(concat!("seeds/", stringify!($target), ".txt"));
                for seed in seeds.split("====\n") {
                    assert!(crate::$target::check(seed.as_bytes()), "refused: {seed}");
                }
            }
        )*}
    };
}

seeded!(answer board bundle checkpoint engine game imports notation opening parameters picture request results roster rule state submission tournament voerbak);

/// The checks are compiled here with this package's dependencies, and for fuzzing with their own.
#[test]
fn the_fuzzing_package_has_every_crate_that_the_checks_use() {
    let manifest = |text: &str| text.parse::<toml::Table>().unwrap();
    let ours = manifest(include_str!("../../Cargo.toml"));
    let theirs = manifest(include_str!(".crate/Cargo.toml"));

    // Beside an executable, the compiler lists the files that it was made from.
    let made_from = fs::read_to_string(std::env::current_exe().unwrap().with_extension("d"));
    let made_from = made_from.unwrap();
    let files = made_from.lines().filter_map(|line| line.strip_suffix(':'));
    let files = files.filter(|file| file.contains("fuzz/checks/"));
    let code: String = files.map(|file| fs::read_to_string(file).unwrap()).collect();
    let used: Vec<&str> =
        code.split(|it: char| !it.is_alphanumeric() && !"_:".contains(it)).collect();
    assert!(used.contains(&"toml::Spanned"), "the parsers' files are among them");

    for name in ours["workspace"]["dependencies"].as_table().unwrap().keys() {
        let path = format!("{}::", name.replace('-', "_"));
        let is_used = used.iter().any(|word| word.starts_with(&path));
        assert!(
            !is_used || theirs["dependencies"].get(name).is_some(),
            "add {name} to fuzz/.crate"
        );
    }
}
