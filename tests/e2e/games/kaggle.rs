//! Kaggle's agents and environments.

use serde_json::Value;

use super::{furnished, moves, played, with_packages};
use crate::harness::{Folder, Process};
use crate::web::browser::Browser;
use crate::web::{http, serve};

/// It keeps a count between its turns, has a module beside it, and reads its arguments both ways.
const COUNTER: &str = "from steps import STEP
turns = 0
def unused(a, b, c): pass
def agent(obs, config):
    global turns
    turns += 1
    print('thinking')
    assert obs.mark == obs['mark'] == 1 + obs.step % 2 and turns == obs.step // 2 + 1
    free = [it for it in range(config.columns) if obs.board[it] == 0]
    return free[(turns * STEP + sum(obs.board[-7:-4])) % len(free)]
";

fn with_agents(folder: Folder) -> Folder {
    folder.write("agents/counter/main.py", COUNTER);
    folder.write("agents/counter/steps.py", "STEP = 3");
    folder.write(
        "agents/left.py",
        "def act(observation):\n    return observation.board[:7].index(0)\n",
    );
    folder
}

#[test]
fn a_connectx_agent_plays_the_built_in_connect_four() {
    let folder = with_agents(furnished());
    let records = played(&folder, "connect4 agents --rounds 1 --openings none");
    let record = records.iter().find(|it| it["players"][0] == "counter").unwrap();
    assert_eq!(moves(record)[..4], ["4", "1", "2", "1"]);
    folder.write("agents/borrower.py", "from left import act");
    folder.agon("check connect4 agents/borrower.py").ok();
    let run = folder.agon("check zener agents/left.py");
    assert!(run.stdout.contains("Kaggle agent"), "{run:?}");
}

#[test]
fn a_missing_package_is_named_with_the_way_to_install_it() {
    let folder = furnished();
    Process::start(folder.shell("python3 -m venv --without-pip bare"), b"").wait().ok();
    let path = folder.path("bare/bin");
    let folder = folder.with("PATH", path.display());
    folder.agon("games kaggle:rps").fails(2, "pip install --no-deps kaggle-environments");
    folder.agon("games openspiel:go").fails(2, "pip install open_spiel");
}

/// Prints the actions and rewards of each step of an episode as Agon exported it, and then as
/// Kaggle's runner plays it with the same agents and configuration.
const BOTH: &str = "import json, sys
from kaggle_environments import make
import random
ours = json.load(open('episode.json'))
seed = int(sys.argv[1])
given = {key: ours['configuration'][key] for key in ['episodeSteps']}
given.update({key: seed % 2**31 for key in ['seed', 'randomSeed'] if key in ours['configuration']})
env = make(ours['name'], given)
random.seed(seed)
__import__('numpy').random.seed(seed % 2**32)
env.run(sys.argv[2:])
for steps in ours['steps'], env.toJSON()['steps']:
    print('STEPS', json.dumps([[[it['action'], it['reward'], it['status']] for it in step] for step in steps]))
";

#[test]
#[ignore = "needs kaggle_environments"]
fn every_action_and_reward_is_as_under_kaggles_own_runner() {
    let folder = with_agents(with_packages());
    folder.write("both.py", BOTH);
    let ships = "{ship: ['NORTH', 'EAST', 'CONVERT'][(obs.step + obs.player) % 3] for ship in obs.players[obs.player][2]}";
    let fleets = "[[it[0], obs.step * 0.7, it[5] // 2] for it in obs.planets if it[1] == obs.player and it[5] > 9]";
    for (game, action) in [
        ("connectx", ""),
        ("rps", "(obs.step * obs.step + obs.get('lastOpponentAction', 0)) % config.signs"),
        ("hungry_geese", "['NORTH', 'EAST'][(obs.step + obs.food[0] + obs.index) % 2]"),
        ("halite", ships),
        ("orbit_wars", fleets),
        ("kaggriculture", "{}"),
    ] {
        folder.write("one.py", format!("def agent(obs, config):\n    return {action}\n"));
        let (bots, files) = match game {
            "connectx" => {
                ("agents/counter agents/left.py", "agents/counter/main.py agents/left.py")
            }
            _ => ("a=one.py b=one.py --seats 2", "one.py one.py"),
        };
        let records =
            played(&folder, &format!("kaggle:{game} {bots} --rounds 1 -o episodeSteps=30"));
        let record = records.iter().find(|it| it["players"][0] != "left").unwrap();
        let [id, seed] = ["id", "seed"].map(|key| record[key].as_str().unwrap());
        folder.agon(&format!("export {id} --format episode --out episode.json")).ok();
        let printed = Process::start(folder.shell(&format!("python3 both.py {seed} {files}")), b"")
            .wait()
            .ok();
        let read = |line: &str| serde_json::from_str::<Value>(line.strip_prefix("STEPS ")?).ok();
        let steps: Vec<_> = printed.lines().filter_map(read).collect();
        assert!(steps[0].as_array().unwrap().len() > 3, "{game}");
        assert_eq!(steps[0], steps[1], "{game}");
    }
}

#[test]
#[ignore = "needs kaggle_environments"]
fn an_episode_says_why_an_agent_forfeited() {
    let folder = with_packages();
    for (action, status) in
        [("99", "INVALID"), ("1 / 0", "ERROR"), ("__import__('time').sleep(600)", "TIMEOUT")]
    {
        folder.write("one.py", format!("def agent(obs):\n    return {action}\n"));
        folder
            .agon("tournament kaggle:connectx one.py builtin:random --rounds 1 --move-time 1s")
            .ok();
        let episodes = folder.agon("export --format episode").ok();
        let episode: Value = serde_json::from_str(episodes.lines().next().unwrap()).unwrap();
        let seat = usize::from(episode["info"]["TeamNames"][1] == "one");
        assert_eq!([&episode["statuses"][seat], &episode["statuses"][1 - seat]], [status, "DONE"]);
    }
}

#[test]
#[ignore = "needs kaggle_environments"]
fn a_slow_move_is_paid_for_out_of_the_overage() {
    let folder = with_packages();
    let agent = "import time\ndef agent(obs):\n    time.sleep(1.5 * (obs.step == 1))\n    \
        return 0 if obs.step < 2 else int(50 < obs.remainingOverageTime < 59.9)\n";
    folder.write("slow.py", agent);
    let record =
        folder.agon("play kaggle:rps slow.py builtin:random -o episodeSteps=4 --json").json();
    assert_eq!([moves(&record)[2], moves(&record)[4]], ["0", "1"], "{record}");
}

#[test]
#[ignore = "needs kaggle_environments and Chromium"]
fn an_environments_own_viewer_is_framed_with_no_origin_and_no_network() {
    let folder = with_agents(with_packages());
    played(&folder, "kaggle:connectx agents --rounds 1");
    let (_server, site) = serve(&folder, "web");
    let viewer = |place| {
        http::send("GET", &format!("{site}/games/1-1/viewer"), &[("sec-fetch-dest", place)], b"")
    };
    let framed = viewer("iframe");
    assert!(
        framed
            .header("content-security-policy")
            .unwrap()
            .starts_with("sandbox allow-scripts; default-src 'none'")
    );
    assert!(framed.text().contains("counter"));
    assert_eq!(viewer("document").status, 400);

    let browser = Browser::new();
    browser.open(&format!("{site}/games/1-1"));
    browser.sees(".result", "wins");
    assert!(browser.run("return document.querySelector('iframe').contentDocument").is_null());
}

#[test]
#[ignore = "needs kaggle_environments"]
fn an_environment_that_draws_on_the_systems_chance_follows_the_seed_instead() {
    let folder = with_packages();
    folder.write("one.py", "def agent(obs):\n    return obs.step % 7\n");
    let record = &played(&folder, "kaggle:mab a=one.py b=one.py --rounds 1 -o episodeSteps=60")[0];
    let rewards = folder.agon("export 1-1 --format episode").json()["rewards"].clone();
    assert_eq!(rewards, record["scores"]);
}

#[test]
#[ignore = "needs kaggle_environments"]
fn an_agent_is_told_the_time_that_it_really_has() {
    let folder = with_packages();
    let told = "print(repr(config.actTimeout), obs.remainingOverageTime, file=sys.stderr)";
    folder.write(
        "one.py",
        format!("import sys\ndef agent(obs, config):\n    {told}\n    return 0\n"),
    );
    for (line, times) in [
        ("kaggle:connectx", "2 60.0"),
        ("kaggle:connectx --move-time 1500ms", "1.5 0.0"),
        ("connect4 --move-time 3s", "3 0.0"),
        ("connect4 --clock 10s", "0.5 9.5"),
    ] {
        let run = folder.agon(&format!("play {line} one.py builtin:random --max-moves 1 --json"));
        assert!(run.stderr.contains(times), "{line}: {run:?}");
    }
}
