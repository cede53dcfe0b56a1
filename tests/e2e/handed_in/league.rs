//! A league builds source code, once.

use super::*;
use crate::arena::Arena;

#[test]
#[ignore = "needs Landlock"]
fn a_league_shows_the_compilers_words_and_builds_each_version_once() {
    let arena = Arena::new("league");
    arena.open_ladder("connect4");
    let (referee, _folder) = arena.referee("-j 1");
    let ada = arena.user("ada", "entrant");
    ada.write("ada.c", "int main(void) { return seven; }");
    let failed = ada.agon("submit connect4 ada.c").fails(1, "was not entered");
    assert!(failed.stdout.contains("./ada.c:1:") && failed.stdout.contains("seven"), "{failed:#?}");

    // Each build of this would log another number.
    let build = "od -An -N8 -tx8 /dev/urandom | tr -d \" \" >mark";
    ada.write("marked/agon.toml", format!("build = '{build}'\nrun = 'python3 bot.py'"));
    ada.write(
        "marked/bot.py",
        format!("{FIRST}print('mark', open('mark').read(), file=sys.stderr)"),
    );
    let mark = |text: String| {
        text.split_once("mark ").unwrap_or_else(|| panic!("{text}")).1[..16].to_owned()
    };
    let id = ada.agon("submit connect4 marked --json").json()["id"].clone();
    assert_eq!(id, "2");
    let play = |number: u32| {
        let line = "tournament connect4 bundle:marked builtin:random --max-moves 2 --openings none";
        arena.admin.agon(&format!("{line} {PATIENT}")).ok();
        mark(arena.admin.agon(&format!("replay {number}-1")).ok())
    };
    let first = play(2);
    referee.signal(rustix::process::Signal::TERM);
    referee.wait();
    let _other = arena.referee("-j 1");
    assert_eq!(play(3), first);
}

#[test]
#[ignore = "needs Landlock"]
fn referees_that_are_given_an_unchecked_upload_at_once_share_one_build() {
    let arena = Arena::new("league");
    let _referees = [arena.referee("-j 1"), arena.referee("-j 1"), arena.referee("-j 1")];
    // It takes long enough for each referee to ask for it meanwhile.
    let build = "sleep 2; od -An -N8 -tx8 /dev/urandom | tr -d \" \" >mark";
    let admin = &arena.admin;
    admin.write("class/ada/agon.toml", format!("build = '{build}'\nrun = 'python3 bot.py'"));
    admin.write(
        "class/ada/bot.py",
        format!("{FIRST}print('mark', open('mark').read(), file=sys.stderr)"),
    );
    // Neither of these has a build for the others to wait for.
    admin.write("class/bob.py", FIRST);
    admin.write("class/cy.c", "int main(void) { return seven; }");
    let line = "tournament connect4 class --rounds 1 --max-moves 2 --openings none --keep-going";
    admin.agon(&format!("{line} {PATIENT}")).ok();
    let replays = (1..=6).map(|number| admin.agon(&format!("replay 1-{number}")).ok());
    let marks: Vec<_> =
        replays.filter_map(|it| Some(it.split_once("mark ")?.1[..16].to_owned())).collect();
    assert!(marks.len() > 1 && marks.iter().all(|it| *it == marks[0]), "{marks:?}");
}
