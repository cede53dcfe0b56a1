//! A bot that needs two thirds of its time never loses on time, whatever else the machine does. One
//! that needs more than its time always does.

mod container;
mod rig;

use std::time::Duration;

use rustix::process::Signal;

use self::rig::*;
use crate::harness::Process;

const HONEST: &str = "./bot work=130";
const HONEST_LINES: &str = "lines:./bot work=130";
const TIME: &str = "--move-time 200ms";
const PLAYED: [&str; 2] = ["move-limit"; 2];
const LATE: [&str; 2] = ["timeout"; 2];

#[test]
fn a_rival_that_never_rests_costs_a_bot_no_time() {
    let folder = folder();
    for rival in ["spinners=1", "daemons=8", "syncer=1"] {
        let rival = format!("lines:./bot {rival}");
        assert_eq!(play(&folder, 1, [HONEST, &rival], TIME), PLAYED, "{rival}");
    }
}

#[test]
fn a_bot_is_paused_outside_its_turn() {
    let folder = folder();
    for (tricks, flags) in [("", ""), ("work=10", ""), ("", "--sandbox off")] {
        let busy = format!("lines:./bot spinners=1 {tricks}");
        assert_eq!(play(&folder, 2, [&busy, "./bot nap=500"], &format!("-j 1 {flags}")), PLAYED);
        // Left alone it would use 500 ms. Agon's own wait for a core adds to the 1 or 2 that it gets.
        let outside: Vec<u64> =
            usage(&folder).iter().skip(1).map(|(outside, _)| *outside).collect();
        assert!(
            outside.len() == 2 && outside.iter().all(|it| *it < 60),
            "{tricks}{flags}: {outside:?}"
        );
    }
}

#[test]
fn pondering_needs_a_core_for_every_seat() {
    let folder = folder();
    let bots = ["lines:./bot spinners=1", "./bot nap=1500"];
    start(&folder, 1, bots, "--ponder").wait().fails(2, "a core for each seat");
    start(&folder, 2, bots, "--ponder -j 2").wait().fails(2, "a core for each seat");
    let tournament = start(&folder, 2, bots, "--ponder --max-moves 4");
    if std::thread::available_parallelism().unwrap().get() == 1 {
        tournament.wait().fails(2, "a core for each seat");
    } else {
        assert_eq!(reasons(&folder, tournament), PLAYED);
        assert!(usage(&folder)[1].0 >= 60, "{:?}", usage(&folder));
    }
}

#[test]
fn a_bot_of_many_threads_keeps_to_its_games_share() {
    let folder = folder();
    let greedy = "./bot spinners=7 think=400 selfish=1";
    assert_eq!(play(&folder, 2, [greedy, "./bot"], "-j 2 --move-time 2s"), PLAYED);
    let inside: Vec<u64> = usage(&folder).iter().map(|(_, inside)| *inside).collect();
    assert!(inside.iter().sum::<u64>() < 3 * 400 * 5 / 4, "{inside:?}");
}

#[test]
fn a_bot_of_many_threads_in_another_game_costs_a_bot_no_time() {
    let folder = folder();
    let others = format!("{TIME} -j 2 'third=./bot spinners=7 think=60' --format gauntlet");
    start(&folder, 2, [HONEST, "./bot spinners=7 think=60"], &others).wait().ok();
    let standings = folder.agon("standings --json").json();
    let honest = standings["standings"].as_array().unwrap().iter().find(|it| it["name"] == "first");
    assert_eq!((&honest.unwrap()["games"], &honest.unwrap()["forfeits"]), (&4.into(), &0.into()));
}

#[test]
fn unrelated_load_costs_no_time_on_a_move_or_on_a_clock() {
    let folder = folder();
    let _load = load(&folder, 2);
    for flags in [TIME, "--clock 600ms+0s", "--move-time 200ms --sandbox off"] {
        assert_eq!(play(&folder, 1, [HONEST, HONEST_LINES], flags), PLAYED, "{flags}");
    }
}

#[test]
fn a_freeze_costs_no_time_whether_of_everything_or_of_agon_alone() {
    let folder = folder();
    for (only_agon, time) in [(false, "--move-time 1s"), (true, "--clock 1100ms+0s")] {
        let flags = format!("{time} --max-moves 4 -j 2");
        let bots = if only_agon {
            ["./bot work=350", "lines:./bot work=350"]
        } else {
            ["./bot work=650", "lines:./bot work=650"]
        };
        let tournament = start(&folder, 2, bots, &flags);
        while !tournament.has_ended() {
            std::thread::sleep(Duration::from_millis(500));
            let frozen = if only_agon { vec![tournament.id()] } else { tree(tournament.id()) };
            signal(&frozen, Signal::STOP);
            std::thread::sleep(Duration::from_millis(700));
            signal(&frozen, Signal::CONT);
        }
        assert_eq!(reasons(&folder, tournament), PLAYED, "{time}");
    }
}

#[test]
fn a_bot_that_is_too_slow_sleeps_or_waits_behind_itself_still_loses() {
    let folder = folder();
    for hogs in [0, 2] {
        let _load = load(&folder, hogs);
        for slow in ["work=300", "nap=300", "work=60 spinners=7", "work=60 daemons=7"] {
            for protocol in ["", "lines:"] {
                let slow = format!("{protocol}./bot {slow}");
                let command =
                    on_cores(1, &format!("agon play connect4 '{slow}' ./bot {TIME} --json"));
                let record = Process::start(folder.shell(&command), b"").wait().json();
                assert_eq!(record["reason"], "timeout", "{slow}, beside {hogs}");
            }
        }
    }
    assert_eq!(play(&folder, 1, ["./bot nap=150", "./bot"], "--clock 400ms+0s"), LATE);
}

#[test]
fn children_too_brief_to_be_sampled_earn_no_time() {
    let folder = folder();
    assert_eq!(play(&folder, 1, ["./bot brief=60000", "./bot"], TIME), LATE);
}

#[test]
#[ignore = "may upset a kernel, so it runs under tests/kernels/qemu.py"]
fn in_a_guest_a_bot_that_gives_its_core_away_earns_no_replay() {
    let folder = folder();
    let _load = load(&folder, 1);
    let command = on_cores(1, "agon play connect4 './bot yield=1' ./bot --move-time 50ms --json");
    assert_eq!(Process::start(folder.shell(&command), b"").wait().json()["reason"], "timeout");
}

#[test]
fn on_an_overloaded_machine_a_bot_has_its_time_or_is_not_scored() {
    let folder = folder_alone();
    let play = |bot: &str| {
        let line = format!("agon play connect4 '{bot}' builtin:random --move-time 100ms");
        let command = on_cores(1, &format!("{line} --max-moves 1 --json"));
        Process::start(folder.shell(&command), b"")
    };
    let _load = load(&folder, 25);
    assert_eq!(play("./bot work=65").wait().json()["reason"], "move-limit");
    let _more = load(&folder, 65);
    // Among many, a keeper often loses its core just as its bot starts and needs it.
    let matches: Vec<_> = (0..12).map(|_| play("./bot work=65")).collect();
    for one in matches {
        one.wait().fails(1, "too busy");
    }
}

#[test]
fn a_lines_bot_has_time_to_start_and_then_all_the_time_that_it_is_told() {
    let folder = folder();
    let flags = "--move-time 400ms -j 2";
    assert_eq!(play(&folder, 2, ["lines:./bot boot=1500 use=70", "./bot"], flags), PLAYED);
    assert_eq!(play(&folder, 2, ["lines:./bot use=130", "./bot"], flags), LATE);
    assert_eq!(play(&folder, 2, ["lines:./bot boot=4000", "./bot"], flags), LATE);
    // A start-up may also last as long as a move.
    let flags = "--move-time 4s --max-moves 2 -j 2";
    assert_eq!(play(&folder, 2, ["lines:./bot boot=3300 use=85", "./bot"], flags), PLAYED);
}

#[test]
#[ignore = "needs a JDK"]
fn the_java_starter_plays_at_a_tenth_of_a_second() {
    let folder = folder();
    folder.agon("new connect4 java starter").ok();
    assert_eq!(
        play(&folder, 2, ["lines:starter"; 2], "--move-time 100ms --rounds 4"),
        ["move-limit"; 8]
    );
}
