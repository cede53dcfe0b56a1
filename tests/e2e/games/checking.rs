//! `agon check GAME`, and what a faulty game does to a tournament.

use super::{furnished, nim, nim_with};

#[test]
fn the_examples_and_the_starter_games_pass() {
    let folder = furnished();
    folder.agon("new game python one").ok();
    folder.agon("new game c two").ok();
    for game in
        ["nim.py", "othello.py", "tron.py", "whist.py", "connect4_steal.py", "chomp", "one", "two"]
    {
        assert!(folder.agon(&format!("check ./{game}")).ok().contains("passed"), "{game}");
    }
}

#[test]
fn each_fault_of_a_game_is_reported_with_its_cause() {
    let folder = furnished();
    let line = format!("line {}", nim().lines().count() + 2);
    for (members, cause) in [
        ("def scores(self): return 1 / 0", &*line),
        ("def view(self, seat): return {'all': {1, 2}}", "not JSON"),
        ("def view(self, seat): return [1]", "must be a dict"),
        ("def view(self, seat): return {'luck': __import__('random').random()}", "rng"),
        ("perfect_information = False\ndef play(self, seat, move): pass", "did not end"),
        ("def moves(self, seat): return [1]", "must give strings"),
        ("def moves(self, seat): return []", "no legal move"),
        ("def scores(self): return [1]", "each of the 2 seats"),
        ("def turn(self): return 2", "the seats are 0 to 1"),
        ("def svg(self, seat): return '<svg><script/></svg>'", "<script>"),
        ("def view(self, seat): return {'noise': 'x' * 5_000_000}", "answer of over"),
        ("def scores(self): return {0: 1, 1: 0}", "must give a list"),
        ("def turn(self): pass", "over before any move"),
        ("def svg(self, seat): return '<svg/>' if seat is None else '<svg>'", "never closed"),
        (
            "kept = []\ndef view(self, seat): return {'kept': self.kept}\ndef play(self, seat, move): self.kept.append(move)",
            "changed the game itself",
        ),
        (
            "def turn(self): return [0, 1]\ndef moves(self, seat): pass\ndef examples(self, seat): return [1]\ndef play(self, seat, move): self.stones = move + seat * self.stones if seat else move",
            "before it is stored",
        ),
        ("scores = None", "no method scores"),
    ] {
        folder.write("faulty.py", nim_with(members));
        let run = folder.agon("check ./faulty.py");
        let said = run.stdout + &run.stderr;
        assert!(run.status != Some(0) && said.contains(cause), "{members}: {said}");
    }
}

#[test]
fn a_game_passes_though_some_deals_end_it_before_a_move() {
    let folder = furnished();
    let deal = "deal = __init__\ndef __init__(self, seats, options, rng):\n    \
        self.deal(seats, options, rng)\n    self.stones = rng.choice([0, 5])";
    folder.write("lucky.py", nim_with(deal));
    assert!(folder.agon("check ./lucky.py").ok().contains("of 0 to "));
}

#[test]
fn a_game_that_crashes_or_hangs_costs_no_bot_a_match() {
    let folder = furnished();
    folder.write("faulty.py", nim_with("def scores(self): return self.missing"));
    let run =
        folder.agon("tournament ./faulty.py first.py builtin:random --rounds 1 --openings none");
    assert!(run.stderr.contains("AttributeError") && run.stderr.contains("faulty.py"), "{run:?}");
    assert_eq!(folder.agon("standings --json").json()["games"], 0);

    folder.write("faulty.py", nim_with("def scores(self):\n    while self.stones == 0: pass"));
    folder
        .agon("play ./faulty.py first.py builtin:random")
        .fails(1, "still running when its time was up");
}

#[test]
fn a_game_as_people_save_it_reads_like_a_clean_one() {
    let folder = furnished();
    folder.write("Saved Game.PY", format!("\u{feff}\r\n{}", nim().replace('\n', "\r\n")));
    assert!(folder.agon("perft './Saved Game.PY' 3").ok().contains("27"));
}

#[test]
fn a_wrong_option_is_refused_with_its_cause() {
    let folder = furnished();
    let play = |option: &str| folder.agon(&format!("play ./tron.py first.py first.py -o {option}"));
    play("size=big").fails(2, "size must be a whole number");
    play("size=2").fails(2, "size must be from 5 to 100");
    play("sise=9").fails(2, "size");
}
