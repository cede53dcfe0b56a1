//! Engines that speak UCI and GTP.

use super::{moves, played, with_packages};

#[test]
#[ignore = "needs open_spiel and Stockfish"]
fn stockfish_plays_chess_alike_at_fixed_nodes_and_is_exported_with_its_moves() {
    let folder = with_packages();
    let line = "openspiel:chess deep=uci:stockfish,nodes=3000,Hash=16 shallow=uci:stockfish,depth=1,resign=500 --rounds 1 --openings none";
    let (first, again) = (played(&folder, line), played(&folder, line));
    assert_eq!(moves(&first[0]), moves(&again[0]));
    assert!(first.iter().any(|it| it["reason"] == "resignation"), "{first:?}");
    let thought = &folder.agon("replay 2-1 --json").json()["values"][0];
    assert!(thought["eval"].is_i64() && thought["nodes"].as_u64() >= Some(3000), "{thought}");
    assert!(thought["depth"].is_u64() && thought["pv"].is_string(), "{thought}");
    let pgn = folder.agon("export --format pgn").ok();
    assert!(
        pgn.contains(&format!("1. {} {} 2.", moves(&first[0])[0], moves(&first[0])[1])),
        "{pgn}"
    );

    played(&folder, "openspiel:chess uci:stockfish builtin:random --rounds 1 --clock 2s+20ms");
    played(
        &folder,
        "'openspiel:chess(chess960=true)' a=uci:stockfish,nodes=200 b=uci:stockfish,nodes=300 --rounds 1",
    );
    assert!(!folder.agon("standings").ok().contains("identical"));
    let run = folder.agon("check openspiel:chess uci:stockfish,Hush=1");
    assert!(run.stdout.contains("Hash"), "{run:?}");
    let run = folder.agon("check openspiel:chess /usr/games/stockfish");
    assert!(run.stdout.contains("try uci:/usr/games/stockfish"), "{run:?}");
}

#[test]
#[ignore = "needs open_spiel and GNU Go"]
fn gnu_go_plays_out_a_game_and_agrees_on_its_winner() {
    let folder = with_packages();
    let line = "openspiel:go a=gtp:gnugo,level=1 b=gtp:gnugo,level=1 -o board_size=9 --rounds 1 --move-time 1m";
    let record = &played(&folder, line)[0];
    folder.agon("export 1-1 --out game.sgf").ok();
    let ask =
        "printf 'loadsgf game.sgf\\nfinal_score\\n' | /usr/games/gnugo --mode gtp --chinese-rules";
    let verdict = crate::harness::Process::start(folder.shell(ask), b"").wait().ok();
    let winner = if record["ranks"][0] == 1 { "= B+" } else { "= W+" };
    assert!(verdict.contains(winner), "{verdict} for {record}");
    let run = folder.agon("check openspiel:go '/usr/games/gnugo --mode gtp' -o board_size=9");
    assert!(run.stdout.contains("try \"gtp:/usr/games/gnugo --mode gtp\""), "{run:?}");
}

#[test]
#[ignore = "needs open_spiel and Stockfish"]
fn a_uci_engine_is_tuned_through_the_options_that_it_lists() {
    let folder = with_packages();
    folder.write("p", "MultiPV, int, 2, 1, 3, 1, 0.01\ndepth, int, 3, 1, 5, 1, 0.01");
    let line = "tune openspiel:chess uci:stockfish --params p --rounds 1 --max-moves 2 --json";
    let result = folder.agon(line).json();
    assert!(result["confirm"].as_str().unwrap().contains("start=uci:stockfish,MultiPV=2,depth=3"));
    let game = folder.agon("replay 1-1 --json").json();
    for seat in 0..2 {
        assert_eq!(game["values"][seat]["depth"], game["parameters"][seat]["depth"], "{game}");
    }
    folder.write("p", "Hush, int, 2, 1, 3");
    assert!(folder.agon(line).stderr.contains("did you mean \"Hash\""));
    folder.write("p", "Skill Level, int, 30, 30, 40");
    assert!(folder.agon(line).stderr.contains("Skill Level must be from 0 to 20, not 3"));
}
