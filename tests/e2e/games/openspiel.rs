//! OpenSpiel's games. `tests/benches/games.py` tries them all.

use super::{moves, played, with_packages};

#[test]
#[ignore = "needs open_spiel"]
fn each_kind_of_game_plays_repeats_by_seed_and_replays() {
    let folder = with_packages();
    for game in
        ["tic_tac_toe", "backgammon", "leduc_poker", "goofspiel", "hanabi", "tiny_bridge_2p"]
    {
        let line =
            format!("openspiel:{game} a=builtin:random b=builtin:random --rounds 1 --seed 4");
        let (first, again) = (played(&folder, &line), played(&folder, &line));
        assert_eq!(moves(&first[0]), moves(&again[0]), "{game}");
        folder.agon(&format!("replay {}", first[0]["id"].as_str().unwrap())).ok();
    }
}

#[test]
#[ignore = "needs open_spiel"]
fn a_seat_is_told_only_its_own_card() {
    let folder = with_packages();
    played(&folder, "openspiel:leduc_poker first.py builtin:greedy --rounds 1");
    let request = folder.agon("replay 1-1 --request 1").json();
    assert_eq!(
        request["board"]["information_state"].as_str().unwrap().matches("Private").count(),
        1
    );
    assert_eq!(
        Vec::from_iter(request["board"].as_object().unwrap().keys()),
        ["observation", "information_state"]
    );
    assert!(request["moves"].is_null() && request["options"].is_null());
    folder.agon("play openspiel:phantom_ttt builtin:best builtin:random").fails(2, "peeking");
}

#[test]
#[ignore = "needs open_spiel"]
fn a_board_comes_out_as_a_grid_and_parameters_are_options() {
    let folder = with_packages();
    let shown = folder
        .agon("play openspiel:breakthrough builtin:greedy first.py -o rows=5 -o columns=4")
        .ok();
    assert!(shown.contains("    a b c d\n"), "{shown}");
    folder.agon("games openspiel:ches").fails(2, "did you mean chess");
}

#[test]
#[ignore = "needs open_spiel"]
fn chess960_is_played_from_both_sides_of_a_start_that_its_pgn_gives() {
    let folder = with_packages();
    let bots = "a=builtin:random b=builtin:random --rounds 3 --max-moves 6 --openings none";
    let records = played(&folder, &format!("'openspiel:chess(chess960=true)' {bots} --seed 1"));
    let pgn = folder.agon("export --format pgn").ok();
    assert_eq!(pgn.matches("[Variant \"Chess960\"]").count(), 6, "{pgn}");
    let mut starts = Vec::new();
    for (record, game) in records.iter().zip(pgn.split("[FEN \"").skip(1)) {
        let id = record["id"].as_str().unwrap();
        let request = folder.agon(&format!("replay {id} --request 1")).json();
        let board = game.split(' ').next().unwrap();
        assert!(request["board"]["observation"].as_str().unwrap().starts_with(board), "{request}");
        assert!(game.contains(&format!("1. {} ", moves(record)[0])), "{game}");
        starts.push(board);
    }
    starts.sort();
    starts.dedup();
    assert_eq!(starts.len(), 3);
    folder
        .agon(&format!("tournament openspiel:chess {bots} -o chess960=true"))
        .fails(2, "in its name");
}

#[test]
#[ignore = "needs open_spiel"]
fn go_keeps_its_colours_and_its_stones_after_a_handicap_and_any_length_that_is_given() {
    let folder = with_packages();
    let bots = "a=builtin:random b=builtin:random --rounds 1 --openings none --seed 1";
    for game in ["'openspiel:go(handicap=5)'", "openspiel:go -o handicap=5"] {
        let record = &played(&folder, &format!("{game} {bots} -o max_game_length=4"))[0];
        let id = record["id"].as_str().unwrap();
        assert!(folder.agon(&format!("replay {id}")).ok().contains("(white): W "), "{game}");
        let sgf = folder.agon(&format!("export {id} --format sgf")).ok();
        assert!(sgf.contains("HA[5]AB[dp][pd][dd][pp][jj]"), "{sgf}");
    }
    let line = "play openspiel:go first.py first.py -o board_size=5 --repetitions 0 --json";
    let length = |more: &str| moves(&folder.agon(&format!("{line} {more}")).json()).len();
    assert!(length("") == 50 && length("-o max_game_length=722") > 50);
}
