//! What bots are sent, and what becomes of their moves.

use serde_json::{Value, json};

use super::{furnished, moves, nim_with, played};

#[test]
fn a_bot_is_sent_the_view_as_the_game_wrote_it() {
    let folder = furnished();
    folder.write("big.py", nim_with("def view(self, seat): return {'z': 2**64 - 1, 'a': seat}"));
    played(&folder, "./big.py a=first.py b=first.py --rounds 1 --openings none -o stones=4");
    let request = r#"{"board": {"z": 18446744073709551615, "a": 1}, "player": 1, "valid": ["1", "2", "3"], "seats": 2, "options": {"stones":4}, "moves": ["1"]}"#;
    assert_eq!(folder.agon("replay 1-1 --request 2").ok().trim(), request);
}

#[test]
fn the_starter_bots_play_any_game() {
    let folder = furnished();
    for language in ["python", "c"] {
        folder.agon(&format!("new ./whist.py {language} {language}-bot")).ok();
    }
    folder.agon("check ./whist.py python-bot").ok();
    assert_eq!(
        played(&folder, "./whist.py python-bot c-bot first.py --rounds 1 -o cards=2").len(),
        3
    );
}

#[test]
fn the_othello_example_has_the_known_counts() {
    assert!(furnished().agon("perft ./othello.py 6").ok().contains("8200"));
}

#[test]
fn random_openings_are_legal_distinct_and_follow_the_seed() {
    let folder = furnished();
    let line = "./chomp a=first.py b=first.py --rounds 4 --seed 3 --openings random:2";
    let games = || Vec::from_iter(played(&folder, line).iter().map(|it| moves(it).join(" ")));
    let (first, again) = (games(), games());
    assert_eq!(first, again);
    assert_eq!(std::collections::HashSet::<_>::from_iter(&first).len(), 4);
}

#[test]
fn seats_that_move_at_once_think_at_the_same_time() {
    let folder = furnished();
    // Each answers only once it has seen that the other has been asked.
    let meeting = format!(
        "import json, os, sys, time\nseat = json.load(sys.stdin)['player']\nos.chdir({:?})\n\
         open(f'asked{{seat}}', 'w')\nwhile not os.path.exists(f'asked{{1 - seat}}'): time.sleep(0.01)\n\
         print('{{\"move\": \"up\"}}')",
        folder.path("")
    );
    folder.write("meet.py", meeting);
    let record =
        folder.agon("play ./tron.py meet.py meet.py --sandbox off --move-time 1m --json").json();
    assert!(moves(&record).iter().all(|it| *it == "up"), "{record}");
}

fn ranks(record: &Value) -> Vec<u64> {
    record["ranks"].as_array().unwrap().iter().map(|it| it.as_u64().unwrap()).collect()
}

#[test]
fn a_seat_that_forfeits_is_last_and_the_others_play_on() {
    let folder = furnished();
    folder.write("wrong.py", "input()\nprint('{\"move\": \"nothing\"}')");
    let record = folder.agon("play ./whist.py first.py wrong.py first.py --json").json();
    assert_eq!((ranks(&record)[1], moves(&record).len()), (3, 3 * 7 + 1), "{record}");

    let record = folder.agon("play ./tron.py first.py wrong.py --json").json();
    assert_eq!((moves(&record), ranks(&record)), (vec!["up", "forfeit"], vec![1, 2]));
    let record = folder.agon("play ./tron.py wrong.py wrong.py --json").json();
    assert_eq!(record["defaulted"], json!([true, true]));
}

#[test]
fn a_move_that_cannot_be_listed_is_any_json_and_a_crash_at_one_is_its_seats_fault() {
    let folder = furnished();
    let members = "def moves(self, seat): return None\n\
        def play(self, seat, move): self.stones, self.seat = max(0, self.stones - move['take']), 1 - seat";
    folder.write("open.py", nim_with(members));
    folder.write("ten.py", "input()\nprint('{\"move\": {\"take\": 10}}')");
    folder.write("odd.py", "input()\nprint('{\"move\": [1]}')");
    let record = folder.agon("play ./open.py ten.py ten.py --json").json();
    assert_eq!(moves(&record), [r#"{"take":10}"#; 3]);
    let record = folder.agon("play ./open.py ten.py odd.py --json").json();
    assert_eq!(
        (ranks(&record), &record["forfeits"][0]["reason"]),
        (vec![1, 2], &json!("illegal-move"))
    );
    assert!(record.to_string().contains("TypeError"), "{record}");
}

#[test]
fn a_key_gives_draws_by_repetition() {
    let folder = furnished();
    folder.write(
        "round.py",
        nim_with(
            "def play(self, seat, move): self.seat = 1 - seat\ndef key(self): return self.seat",
        ),
    );
    let record = folder.agon("play ./round.py first.py first.py --json").json();
    assert_eq!((&record["reason"], moves(&record).len()), (&json!("repetition"), 4));
}

#[test]
fn a_person_plays_in_the_terminal_and_a_wrong_move_costs_nothing() {
    let folder = furnished();
    let run = folder.agon_with_input("play ./nim.py human first.py -o stones=5", "7\n1\n3\n");
    let said = run.stdout.clone() + &run.stderr;
    assert!(said.contains("not a legal move") && said.contains("wins after 3 moves"), "{said}");
}

#[test]
fn a_text_bot_is_sent_the_games_own_lines() {
    let folder = furnished();
    let bot = "me, rival = map(int, input().split())
assert me + rival == 1
while True:
    turn = int(input())
    rows = [input() for _ in range(7)]
    actions = [int(input()) for _ in range(int(input()))]
    last = int(input())
    assert turn % 2 == me and all(len(row) == 9 for row in rows)
    assert last == {0: -1, 1: 0, 2: -2}.get(turn, last) and (turn != 2 or rows[6][0] == '1')
    print('steal mine now' if -2 in actions else f'{actions[0]} hello', flush=True)
";
    folder.write("cg.py", bot);
    let records = played(&folder, "./connect4_steal.py a=text:cg.py b=text:cg.py --rounds 1");
    assert_eq!(moves(&records[0])[..3], ["0", "STEAL", "0"]);
    let run = folder.agon("check ./connect4_steal.py cg.py");
    assert!((run.stdout + &run.stderr).contains("try text:cg.py"));
    let run = folder.agon("check connect4 cg.py");
    let said = run.stdout + &run.stderr;
    assert!(said.contains("invalid literal") && !said.contains("text:"), "{said}");
}

#[test]
fn a_persons_unlisted_move_is_tried_first_though_another_seat_comes_before() {
    let folder = furnished();
    let members = "def turn(self): return [0, 1] if self.stones > 19 else None\ndef moves(self, seat): pass\n\
        def examples(self, seat): return [1]\ndef play(self, seat, move): self.stones -= bool(int(move))";
    folder.write("both.py", nim_with(members));
    let record =
        folder.agon_with_input("play ./both.py builtin:random human --json", "two\n2\n").json();
    assert_eq!(moves(&record), ["1", "2"]);
}

#[test]
fn the_seat_whose_move_spoils_a_simultaneous_turn_is_the_one_that_forfeits() {
    const GAME: &str = "class Game:
    seats = [2, 3]
    def __init__(self, seats, options, rng): self.count, self.made, self.turns = seats, {}, 0
    def turn(self): return list(range(self.count)) if self.turns < 3 else None
    def view(self, seat): return {'turn': self.turns}
    def moves(self, seat): return None
    def scores(self): return [0] * self.count
    def play(self, seat, move):
        self.made[seat] = move
        if len(self.made) == self.count:
            a, b = self.made[0], self.made[1]
            RESOLVE
            self.made, self.turns = {}, self.turns + 1
";
    let folder = furnished();
    let bot = "import json, sys
turn = json.load(sys.stdin)['board']['turn']
print(json.dumps({'move': json.loads(sys.argv[1])[turn]}))";
    for (resolve, moves, expected) in [
        ("int(a) - int(b)", r#"["x"] [1]"#, &[0][..]),
        ("int(b) - int(a)", r#"["x"] [1]"#, &[0]),
        ("int(a) - int(b)", r#"[1] ["x"]"#, &[1]),
        ("a == b or {'rock': 1}[b] + {'rock': 1}[a]", r#"["x"] ["rock"]"#, &[0]),
        ("a > b", r#"[1,"2"] [1,2]"#, &[0]),
        ("a > b", r#"[1,2] [1,"2"]"#, &[1]),
        ("a > b", r#"["2"] [1]"#, &[0, 1]),
        ("[0, 1][a] + [0, 1][b]", "[0] [9] [1]", &[1]),
        ("if a not in (1, 2): raise ValueError('1 or 2')", "[9] [1]", &[0]),
        ("if a + b > 10: raise ValueError('too much')", "[8] [3]", &[1]),
    ] {
        folder.write("stored.py", GAME.replace("RESOLVE", resolve));
        let seat = |(seat, moves): (usize, &str)| {
            folder.write(
                &format!("seat{seat}.py"),
                bot.replace("sys.argv[1]", &format!("'{moves}'")),
            );
            format!("seat{seat}.py")
        };
        let bots = Vec::from_iter(moves.split(' ').enumerate().map(seat)).join(" ");
        let record = folder.agon(&format!("play ./stored.py {bots} --json --move-time 60s")).json();
        let forfeits = record["forfeits"].as_array().unwrap().iter();
        let blamed = Vec::from_iter(forfeits.map(|it| it["seat"].as_u64().unwrap()));
        assert_eq!(blamed, expected, "{resolve} with {moves}: {record}");
    }
}
