//! The `agon` commands that the manual shows, run in a folder with the files that they speak of.
//! Those of api.md, league.md and deploy.md need servers, and have tests of their own.

use std::fs;

use rustix::process::Signal;

use crate::harness::{Folder, Process, checkout};

/// The files that the pages name, and the examples that stand in for them.
const FILES: [(&str, &str); 12] = [
    ("class/ada.py", "zener/runner.py"),
    ("class/bob/bot.py", "zener/wanderer.py"),
    ("ada.py", "zener/runner.py"),
    ("bob/bot.py", "zener/wanderer.py"),
    ("submissions/runner.py", "zener/runner.py"),
    ("submissions/wanderer.py", "zener/wanderer.py"),
    ("mine.py", "connect4/dropper.py"),
    ("new.py", "connect4/blocker.py"),
    ("old.py", "connect4/dropper.py"),
    ("weigher.py", "tuning/weigher.py"),
    ("weigher.params", "tuning/weigher.params"),
    ("players/sifter/player.py", "eleusis/players/sifter/player.py"),
];
/// What these commands do goes on for long or for ever, so they are stopped once they have begun.
const LASTING: [&str; 6] =
    ["agon serve", "agon sprt", "agon tune", "--format ladder", "--rounds 5", "--rounds 10"];
/// Programs that the manual cannot expect every machine to have, and what stands in for them.
const STAND_INS: [(&str, &str); 2] =
    [("| jq .reason", ""), ("lines:java -jar eve.jar", "eve=ada.py")];

fn furnished() -> Folder {
    let folder = Folder::new();
    for (name, example) in FILES {
        folder.write(name, fs::read(checkout("examples/bots").join(example)).unwrap());
    }
    folder.write("results.csv", "a,b,wins,draws,losses\nada,baseline,7,2,3\n");
    folder.write("spring-cup.toml", "game = 'zener'\n[[bots]]\nrun = 'submissions'\n");
    let script = "
        agon tournament zener builtin:greedy baseline=builtin:random --rounds 4 --seed 1
        agon tournament connect4 builtin:greedy builtin:random
        agon tournament zener builtin:greedy builtin:random --rounds 9 --max-moves 6
        agon export 1 --out monday.pgn && agon export 2 --out tuesday.jsonl";
    Process::start(folder.shell(script), b"").wait().ok();
    folder
}

/// A page's `agon` commands, each with what the page shows it to print.
fn commands(page: &str) -> Vec<(String, String)> {
    let text = fs::read_to_string(checkout(page)).unwrap().replace("\\\n", " ");
    let mut found: Vec<(String, String)> = Vec::new();
    for block in text.split("```").skip(1).step_by(2) {
        if let Some(script) = block.strip_prefix("sh\n") {
            found.extend(script.lines().map(|line| (line.into(), String::new())));
        }
        for shown in block.split("\n$ ").skip(1) {
            let (line, printed) = shown.split_once('\n').unwrap_or((shown, ""));
            found.push((line.into(), printed.into()));
        }
    }
    found.retain(|(line, _)| line.starts_with("agon ") || line.contains("| agon "));
    found
}

fn works(page: &str) {
    let (folder, commands) = (furnished(), commands(page));
    assert!(!commands.is_empty());
    for (line, shown) in commands {
        eprintln!("{page}: {line}");
        let line = line.split(" #").next().unwrap().to_owned();
        let line = STAND_INS.iter().fold(line, |line, (old, new)| line.replace(old, new));
        if LASTING.iter().any(|words| line.contains(words)) {
            begins(&folder, &line);
        } else {
            let printed = Process::start(folder.shell(&line), b"").wait().ok();
            assert!(printed.contains(shown.trim()), "{printed}");
        }
    }
}

fn begins(folder: &Folder, line: &str) {
    let line = line.strip_prefix("agon ").unwrap();
    if let Some(rest) = line.strip_prefix("serve") {
        let (server, url) = folder.serve(rest);
        folder.agon(&format!("standings 1 --server {url}")).ok();
        server.signal(Signal::TERM);
        server.wait().ok();
    } else {
        let tournament = folder.start(line);
        let id = tournament.after("Tournament ").split(':').next().unwrap().to_owned();
        crate::harness::until("a game", || {
            (folder.agon(&format!("standings {id} --json")).json()["games"] != 0).then_some(())
        });
        folder.agon(&format!("pause {id}")).ok();
        tournament.wait();
    }
}

macro_rules! pages {
    ($($name:ident: $page:literal,)*) => {
        $(#[test] fn $name() { works($page) })*

        #[test]
        fn no_page_with_commands_is_left_out() {
            let tested = [$($page,)* "docs/api.md", "docs/league.md", "docs/season.md", "docs/deploy.md"];
            for page in fs::read_dir(checkout("docs")).unwrap() {
                let page = format!("docs/{}", page.unwrap().file_name().display());
                let is_left_out = page.ends_with(".md") && !tested.contains(&page.as_str());
                assert!(!is_left_out || commands(&page).is_empty(), "{page}");
            }
        }
    };
}

pages! {
    the_readmes_commands_run: "README.md",
    the_commands_for_analysis_run: "docs/analysis.md",
    the_commands_for_bots_run: "docs/bots.md",
    the_commands_for_connect_four_run: "docs/connect4.md",
    the_commands_for_corrections_run: "docs/corrections.md",
    the_commands_for_eleusis_run: "docs/eleusis.md",
    the_commands_for_a_game_of_your_own_run: "docs/games.md",
 the_commands_for_ratings_run: "docs/ratings.md",
    the_commands_for_tournaments_run: "docs/tournaments.md",
    the_commands_for_tuning_run: "docs/tuning.md",
    the_commands_for_the_pages_run: "docs/web.md",
    the_commands_for_zener_run: "docs/zener.md",
}
