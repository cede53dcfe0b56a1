#!/usr/bin/env python3
"""Measures game programs and adapters beside their peers. The python3 that runs it, and the one on
the path, need open_spiel and kaggle_environments."""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
# OpenSpiel's own search, with its usual settings, given as much processor time as ours.
PEER = """
import json, sys, time
import numpy, pyspiel
from open_spiel.python.algorithms import mcts

class UntilTime:
    def __iter__(self):
        end = time.process_time() + 0.2
        while time.process_time() < end:
            yield

game = pyspiel.load_game("othello")
bot = mcts.MCTSBot(game, 2, 0, mcts.RandomRolloutEvaluator(1, numpy.random.RandomState()))
mcts.range = lambda count: UntilTime() if count == 0 else range(count)
for line in sys.stdin:
    state = game.new_initial_state()
    for move in json.loads(line)["moves"]:
        state.apply_action(state.string_to_action(move))
    print(json.dumps({"move": state.action_to_string(bot.step(state))}), flush=True)
"""
AGENTS = {
    "connectx": "[it for it in range(7) if not obs.board[it]][(obs.step * 3 + obs.mark) % obs.board[:7].count(0)]",
    "rps": "(obs.step * obs.step) % 3",
    "hungry_geese": "['NORTH', 'EAST'][(obs.step + obs.index) % 2]",
}


class Rig:
    def __init__(self, binary, folder):
        self.binary, self.folder = binary.resolve(), Path(folder)

    def agon(self, *words):
        done = subprocess.run(
            [self.binary, *words], cwd=self.folder, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise RuntimeError(" ".join(done.stderr.split())[-300:])
        return done.stdout

    def records(self, *words):
        self.agon("tournament", *words)
        return [json.loads(line) for line in self.agon("export").splitlines()]


def strength(rig):
    (rig.folder / "peer.py").write_text(PEER)
    rig.agon("new", "game", "python", "noughts")
    for game, rival, more in [
        (CHECKOUT / "examples/games/othello.py", "builtin:random", ["--rounds=10"]),
        ("openspiel:othello", "lines:peer.py", ["--rounds=10"]),
        ("./noughts", "builtin:random", ["--rounds=50", "--openings=none"]),
        ("./noughts", "builtin:best", ["--rounds=10", "--openings=none"]),
    ]:
        records = rig.records(game, "ours=builtin:best,think=200ms", rival, "--seed=1", *more)
        assert not any(it["forfeits"] for it in records)
        places = [(it["ranks"], it["players"].index("ours")) for it in records]
        leads = [ranks[1 - seat] - ranks[seat] for ranks, seat in places]
        print(
            f"{Path(game).name} against {rival}: +{leads.count(1)} ={leads.count(0)} -{leads.count(-1)}"
        )


def kaggle(rig):
    """Agon's time has its start in it, and the runner's has not."""
    from kaggle_environments import make

    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    for game, name, games in [
        ("connect4", "connectx", 400),
        ("kaggle:connectx", "connectx", 400),
        ("kaggle:hungry_geese", "hungry_geese", 100),
        ("kaggle:rps", "rps", 10),
    ]:
        agent = rig.folder / "agent.py"
        agent.write_text(f"def agent(obs, config):\n    return {AGENTS[name]}\n")
        more = [f"--rounds={games // 2}", "--openings=none", "--seats=2", "-j1", "--sandbox=on"]
        began = time.monotonic()
        records = rig.records(game, "a=agent.py", "b=agent.py", "--seed=1", *more)
        ours = len(records) / (time.monotonic() - began)
        assert not any(it["forfeits"] for it in records)
        steps, began = 0, time.monotonic()
        for record in records:
            env = make(name)
            # Chance decides how long a game of geese is, so both must play the same ones.
            random.seed(int(record["seed"]))
            steps += len(env.run([str(agent)] * 2))
        theirs = len(records) / (time.monotonic() - began)
        moves = sum(len(it["moves"]) for it in records)
        assert moves == (steps - games) * (1 if name == "connectx" else 2), "the games differ"
        print(
            f"{game}, {steps // games} steps: {ours:.1f} games a second, {theirs:.1f} at Kaggle, {ours / theirs:.2f} times"
        )


def openspiel(rig):
    """Each game must play between random bots, repeat by seed and replay from the store."""
    import pyspiel

    passed = 0
    for kind in sorted(pyspiel.registered_games(), key=lambda it: it.short_name):
        name = f"openspiel:{kind.short_name}"
        try:
            seats = pyspiel.load_game(kind.short_name).num_players() if kind.default_loadable else 2
            bots = [f"bot{it}=builtin:random" for it in range(seats)]
            first, again = (rig.records(name, *bots, "--rounds=1", "--seed=1") for _ in "12")
            same = [it["moves"] for it in first] == [it["moves"] for it in again]
            if not same or not first or any(it["forfeits"] for it in first):
                raise RuntimeError("it does not repeat, or a bot forfeited")
            rig.agon("replay", first[0]["id"])
            passed += 1
        except (RuntimeError, pyspiel.SpielError) as error:
            print(f"{name}: {error}", flush=True)
    print(f"{passed} games passed")


def main():
    cases = {it.__name__: it for it in (strength, kaggle, openspiel)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the agon to measure")
    parser.add_argument("case", choices=cases)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        cases[arguments.case](Rig(arguments.binary, folder))


if __name__ == "__main__":
    main()
