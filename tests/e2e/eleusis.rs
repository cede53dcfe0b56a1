//! New Eleusis from the command line: rules, boards, tables and what is kept from whom.

use serde_json::{Value, json};

use crate::harness::{Folder, checkout};

const SECRET: &str = "-o 'rule=equal(color(current), R)'";
const BEST: &str = "builtin:best,nodes=3000";

/// A `Player` for either Python that plays its first card until `play_card` says otherwise.
fn player(folder: &Folder, name: &str, methods: &str) {
    let source = format!(
        "class Player:
    def set_playerid(self, seat): pass
    def set_cards(self, cards): self.hand = cards
    def pre_step(self): pass
    def play_card(self): return self.hand[0]
    def card_result(self, accepted): pass
    def get_rule(self): return 'equal(color(current), R)'
    {methods}\n"
    );
    folder.write(&format!("players/{name}/player.py"), source);
}

fn example(name: &str) -> String {
    format!("'{}'", checkout("examples/bots/eleusis").join(name).display())
}

#[test]
fn a_rule_is_explained_compared_and_tabled() {
    let folder = Folder::new();
    let facts = folder.agon("rule --json 'LESS(value(prev), value(current))' False").json();
    assert_eq!(facts["rule"], "less(value(previous), value(current))");
    assert_eq!([&facts["accepted"], &facts["dead_ends"]], [78 * 16 * 52, 4 * 52]);
    assert_eq!(facts["agreement"], 91.0 / 169.0);

    let text = folder.agon("rule 'is_royal(current)' 'greater(value(current), 10)'").ok();
    assert!(text.contains("when the card is royal") && text.contains("equivalent"), "{text}");
    let table = folder.agon_with_input("rule --table -", "\u{feff}equal(current,\r\n 2C)\r\n").ok();
    assert!(table == format!("01{}", "0".repeat(50)).repeat(52 * 52));
    folder.agon("rule 'odd(last)'").fails(2, "\n  odd(last)\n      ^");
}

#[test]
fn a_pasted_board_gives_the_likeliest_rules_and_a_card_to_try() {
    let board = "[('2C', []), ('9S', []), ('4H', ['5C', 'KS']),\n ('JD', ['2S']), ('AH', []),\n \
                 ('8D', ['8C', 'QC']), ('7H', ['3S'])]\n";
    let folder = Folder::new();
    let line = "solve eleusis --nodes 20000 --hand 'AS, 6H'";
    let found = folder.agon_with_input(&format!("{line} --json"), board).json();
    assert_eq!(found["rules"][0]["rule"], "equal(color(current), R)");
    assert!(found["rules"][0]["probability"].as_f64() > Some(0.5), "{found}");
    assert!(found["best"] == "AS" || found["best"] == "6H");
    let text = folder.agon_with_input(line, board).ok();
    assert!(text.contains("%  equal(color(current), R)") && text.contains("\nTry "), "{text}");

    folder.agon("solve eleusis '2C 9S 4X'").fails(2, "column 7");
    folder.agon("solve eleusis '2C 9S [4H] 4H'").fails(2, "4H is both accepted and rejected");
}

#[test]
fn the_examples_and_the_built_in_bots_share_a_table_repeatably() {
    let bots = [example("players/sifter"), example("guesser.py")].join(" ");
    let secret = "-o 'rule=not(equal(color(current), color(previous)))'";
    let line = format!("play eleusis {bots} builtin:greedy {BEST} {secret} --seed 1 --json");
    let play = || Folder::new().agon(&format!("{line} --move-time 60s -o max_rounds=8")).json();
    let record = play();
    assert_eq!(
        (&record["reason"], &record["scores"]),
        (&json!("declared"), &json!([-75, -37.5, -75, -75]))
    );
    assert_eq!(record["agreement"], json!([1, 0.5, 1, 1]));
    assert_eq!(record, play());
}

#[test]
#[ignore = "needs python2"]
fn both_pythons_share_a_table() {
    let folder = Folder::new();
    player(&folder, "old", "def pre_step(self): print 'Python', 2");
    player(&folder, "new", "def pre_step(self): print(f'Python {3}')");
    let line = format!("play eleusis players/ {SECRET} -o max_rounds=3 --move-time 60s --json");
    let record = folder.agon(&line).json();
    assert_eq!(
        (&record["players"], &record["scores"]),
        (&json!(["new", "old"]), &json!([-75, -75]))
    );
}

#[test]
fn a_broken_player_costs_only_itself() {
    let folder = Folder::new();
    let foreign = "next(v + s for v in 'A234' for s in 'CDHS' if v + s not in self.hand)";
    player(&folder, "a", &format!("def play_card(self): return {foreign}"));
    player(&folder, "b", "def card_result(self, accepted): raise ValueError('oops')");
    player(&folder, "c", "def get_rule(self): __import__('time').sleep(600)");
    player(&folder, "d", "def get_rule(self): return 'the red ones, I think'");
    player(&folder, "e", "");
    let line = format!("play eleusis players/ {SECRET} -o max_rounds=3 --move-time 8s --json");
    let record = folder.agon(&line).json();
    let forfeits = record["forfeits"].as_array().unwrap().iter();
    let reasons: Vec<_> = forfeits.map(|forfeit| &forfeit["reason"]).collect();
    assert_eq!(reasons, ["illegal-move", "crash", "timeout"]);
    assert_eq!(record["reason"], "declared");
    assert_eq!(
        (&record["scores"], &record["ranks"]),
        (&json!([0, 0, 0, 0, -75]), &json!([3, 3, 3, 2, 1]))
    );
    assert!(record["notes"][0]["note"].as_str().unwrap().contains("agreement is 0"), "{record}");
}

#[test]
fn a_program_is_given_nothing_of_the_secret_the_seed_another_hand_or_another_rule() {
    const SEED: &str = "8765432109876543";
    let folder = Folder::new();
    folder.write(
        "witness/bot.py",
        "import json, os, sys
request = json.load(sys.stdin)
print(json.dumps([request, sys.argv, dict(os.environ)]), file=sys.stderr)
json.dump({'card': None, 'rule': 'is_royal(previous2)'}, sys.stdout)",
    );
    let rule = "-o 'rule=not(equal(minus1(previous2), current))'";
    let line = format!("play eleusis witness witness {rule} --seed {SEED} --move-time 60s --json");
    let run = folder.agon(&line);
    let logs = run.stderr.lines().filter_map(|line| line.trim().strip_prefix("| "));
    // The bot's own values are shown in the same way.
    let logs = logs.filter(|line| !line.starts_with("rule "));
    let given: Vec<Value> = logs.map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(given.len(), 3, "{run:?}");

    for (turn, other) in [(&given[0], &given[2]), (&given[1], &given[2]), (&given[2], &given[0])] {
        let (text, board) = (turn.to_string(), turn[0]["board"].to_string());
        assert!(!["minus1", "is_royal", SEED].iter().any(|it| text.contains(it)), "{text}");
        let hand = other[0]["hand"].as_array().unwrap().iter().map(Value::to_string);
        assert!(hand.filter(|card| !board.contains(card)).all(|card| !text.contains(&card)));

        // What a program is told of the seed deals it another hand.
        let told = turn[2]["AGON_SEED"].as_str().unwrap();
        let line =
            format!("play eleusis witness witness {rule} --seed {told} --move-time 60s --json");
        assert!(!folder.agon(&line).stderr.replace(' ', "").contains(&turn[0]["hand"].to_string()));
    }
}

#[test]
fn a_human_sees_the_secret_and_the_other_rules_only_at_the_end() {
    let line = format!("play eleusis {BEST} human {SECRET} --seed 7 --no-clear");
    let typed = "ZZ\nstop\nrule:equal(suit(current), H)\n";
    let shown = Folder::new().agon_with_input(&line, typed).ok();
    let (during, after) = shown.split_once(": declared.").unwrap();
    assert!(during.contains("your hand") && during.contains("rule:?"), "{during}");
    assert!(!during.contains("color") && !during.contains("seed"), "{during}");
    assert!(
        after.contains("agreement 0.75") && after.contains("equal(color(current), R)"),
        "{after}"
    );
}

#[test]
fn in_duplicate_play_every_entrant_meets_the_same_rules_and_hands() {
    let folder = Folder::new();
    player(&folder, "ada", "");
    player(&folder, "bob", "def get_rule(self): return 'True'");
    folder.write("rules.txt", "equal(color(current), R)\r\n\r\nequal(suit(current), H)\r\n");
    let line =
        "tournament eleusis players/ --seats 1 --openings rules.txt --rounds 2 -o max_rounds=2";
    let standings = &folder.agon(&format!("{line} --move-time 60s --json")).json()["standings"];
    let row = |rank: usize| {
        ["name", "points", "mean_score", "mean_agreement", "exact"]
            .map(|key| standings[rank][key].to_string())
    };
    assert_eq!(row(0), ["\"ada\"", "2", "-65.625", "0.875", "0.5"]);
    assert_eq!(row(1), ["\"bob\"", "0", "-28.125", "0.375", "0.0"]);

    let deal =
        |record: &Value| format!("{} {} {}", record["options"], record["seed"], record["moves"][0]);
    let deals: std::collections::BTreeSet<_> = folder.records("").iter().map(deal).collect();
    assert_eq!((folder.records("").len(), deals.len()), (4, 2));
}

#[test]
fn at_tables_every_entrant_takes_every_seat_of_each_deal() {
    let folder = Folder::new();
    let bots =
        "a=builtin:greedy b=builtin:greedy c=builtin:random d=builtin:random e=builtin:greedy";
    folder.agon(&format!("tournament eleusis {bots} --seats 3 --rounds 2 --seed 1")).ok();
    let mut seatings = std::collections::BTreeSet::new();
    for record in folder.records("") {
        for (seat, name) in record["players"].as_array().unwrap().iter().enumerate() {
            assert!(seatings.insert((record["seed"].to_string(), seat, name.to_string())));
        }
    }
    assert_eq!(seatings.len(), 2 * 3 * 5);
}

/// A `Player` that stops at once, and states the Python expression `rule`.
fn stating(rule: &str) -> String {
    format!(
        "class Player:\n  def set_playerid(self, i): pass\n  def set_cards(self, cards): pass\n  def pre_step(self): pass\n  def play_card(self): return None\n  def get_rule(self): return {rule}\n"
    )
}

#[test]
fn a_person_may_leave_out_the_prefix_and_mend_a_mistyped_rule() {
    let run = Folder::new().agon_with_input(
        "play eleusis human -o 'rule=odd(current)' --json",
        "stop\nrule:odd(curent)\nrule:odd(\nodd(current)\n",
    );
    assert_eq!(run.stderr.matches("Mend it").count(), 2, "{}", run.stderr);
    assert_eq!(run.json()["agreement"][0], 1);
}

#[test]
fn a_player_finds_its_files_from_its_own_folder_or_from_above_the_players() {
    let folder = Folder::new();
    for (name, path) in [("ada", "rule.txt"), ("bob", "players/bob/rule.txt")] {
        folder.write(
            &format!("players/{name}/player.py"),
            stating(&format!("open('{path}').read()")),
        );
        folder.write(&format!("players/{name}/rule.txt"), "odd(current)");
    }
    let record = folder.agon("play eleusis players/ -o 'rule=odd(current)' --json").json();
    assert_eq!(record["agreement"].to_string(), "[1,1]", "{record}");
}

#[test]
fn no_rule_or_one_that_is_not_text_earns_nothing_and_is_no_forfeit() {
    let folder = Folder::new();
    folder.write("players/ada/player.py", stating("None"));
    folder.write("players/bob/player.py", stating("chr(0xd800)"));
    let record = folder.agon("play eleusis players/ --json").json();
    assert_eq!(format!("{} {}", record["agreement"], record["forfeits"]), "[0,0] []");
    assert_eq!(record["notes"][0]["note"], "no rule was stated, so its agreement is 0");
}

#[test]
#[ignore = "needs python2"]
fn a_player_that_asks_for_python_2_gets_it() {
    let folder = Folder::new();
    folder.write(
        "players/ada/player.py",
        format!("#!/usr/bin/env python2.7\n{}", stating("str(7 / 2 == 3)")),
    );
    assert_eq!(folder.agon("play eleusis players/ada --json").json()["moves"][1], "rule:True");
}

#[test]
fn a_file_of_rules_says_when_it_goes_round_and_takes_no_rule_beside_it() {
    let folder = Folder::new();
    folder.write("rules.txt", "odd(current)");
    let line = "tournament eleusis builtin:random builtin:random --openings rules.txt --rounds 2 -o max_rounds=1";
    assert!(folder.agon(line).stderr.contains("used again"));
    folder
        .agon(&format!("{line} -o 'rule=even(current)'"))
        .fails(2, "its lines set the option rule");
}
