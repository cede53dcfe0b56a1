//! A game is kept with its tournament, and can be added to a league.

use std::fs;

use rustix::process::Signal;

use super::{furnished, moves, nim_with, played};
use crate::harness::until;

#[test]
fn replay_export_and_resume_outlast_the_games_file() {
    let folder = furnished();
    let line = "tournament ./nim.py first.py builtin:random --rounds 20 --seed 1 -j 1";
    folder.write("nim.py", nim_with("def view(self, seat):\n    __import__('time').sleep(0.003)\n    return {'left': self.stones}"));
    folder.agon(line).ok();
    let tournament = folder.start(line);
    until("the tournament", || (folder.agon("standings 2 --json").status == Some(0)).then_some(()));
    tournament.signal(Signal::KILL);
    tournament.wait();
    fs::remove_file(folder.path("nim.py")).unwrap();
    fs::remove_dir_all(folder.path(".cache")).ok();

    folder.agon("resume 2").ok();
    let games = |id| Vec::from_iter(folder.records(id).iter().map(|it| moves(it).join(" ")));
    assert_eq!(games("2"), games("1"));
    assert!(folder.agon("replay 1-1").ok().contains("left: 0"));
    folder.agon("export 1 --out report.html").ok();
}

#[test]
fn a_replay_that_comes_out_differently_says_so() {
    let folder = furnished().with("AGON_SANDBOX", "off");
    folder.write("library", "1");
    let members =
        format!("def scores(self): return [int(open({:?}).read()), 0]", folder.path("library"));
    folder.write("leaning.py", nim_with(&members));
    played(&folder, "./leaning.py first.py builtin:random --rounds 1");
    folder.agon("replay 1-1").ok();
    folder.write("library", "-1");
    folder.agon("replay 1-1").fails(2, "its moves now give another result");
}

#[test]
#[ignore = "needs Landlock"]
fn an_admin_adds_a_game_which_a_referee_fetches_and_confines() {
    let admin = "the-admins-own-secret";
    let folder = furnished().with("AGON_ADMIN_TOKEN", admin).with("AGON_TOKEN", admin);
    let (_league, url) = folder.serve("league");
    let token = |role: &str| {
        folder
            .agon(&format!("token create {role} --role {role} --server {url}"))
            .ok()
            .trim()
            .to_owned()
    };
    let (worker, entrant) = (token("worker"), token("entrant"));
    let elsewhere =
        crate::harness::Folder::new().with("AGON_TOKEN", worker).with("AGON_SERVER", &url);
    let _referee = elsewhere.serve("referee");
    let confined = format!(
        "def view(self, seat):\n    try: return {{'store': len(open({:?}, 'rb').read())}}\n    except OSError: return {{'store': 'shut'}}",
        folder.path("first.py")
    );
    folder.write("nim.py", nim_with(&confined));

    let as_entrant = furnished().with("AGON_TOKEN", entrant).with("AGON_SERVER", &url);
    assert!(as_entrant.agon("games add ./nim.py").stderr.contains("admin"));
    folder.agon(&format!("games add ./nim.py --server {url}")).ok();
    assert!(as_entrant.agon("games").ok().contains("nim"));
    folder.agon(&format!("tournament nim --format ladder --detach --server {url}")).ok();
    as_entrant.agon("submit nim first.py").ok();
    folder.agon(&format!("tournament nim first.py builtin:greedy --rounds 1 --server {url}")).ok();
    assert_eq!(as_entrant.records("").len(), 2);
    assert!(as_entrant.agon("replay 2-1").ok().contains("store: shut"));
}
