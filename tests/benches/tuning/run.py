#!/usr/bin/env python3
"""Measures what tuning finds and gains, and the memory that an export of positions takes."""

import argparse
import json
import os
import shlex
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[2]
# Each of the made-up bot's parameters: its kind, start, min and max, and its best value.
RACER = {
    "a": ("float", 0.9, 0, 1, 0.3),
    "b": ("float", -80, -100, 100, 40),
    "c": ("int", 100, 0, 1000, 620),
    "d": ("int", 36, 0, 40, 12),
    "e": ("float", 0.002, 0.001, 0.011, 0.008),
}
COPY = """INSERT OR IGNORE INTO records
    SELECT tournament, number + ?1, sequence + ?1, round, match_group, record
    FROM records WHERE number < 100"""


def agon(*words: str) -> Any:
    command = [args.agon, *words, "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def optimum() -> None:
    """Whether each value ends within a tenth of its range of the best."""
    subprocess.run(["cc", "-O2", "-o", "racer", HERE / "racer.c"], check=True)
    lines = [", ".join(map(str, [name, *terms[:4]])) for name, terms in RACER.items()]
    Path("racer.params").write_text("\n".join(lines))
    ranges = {name: (best, high - low) for name, (_, _, low, high, best) in RACER.items()}
    bot = "lines:./racer" + "".join(
        f" {{{it}}}:{best}:{size}" for it, (best, size) in ranges.items()
    )
    found = 0
    for seed in range(1, args.seeds + 1):
        flags = ["--params=racer.params", "--openings=none", f"--seed={seed}"]
        values = agon("tune", "connect4", bot, *flags)["parameters"]
        error = max(abs(values[name] - best) / size for name, (best, size) in ranges.items())
        found += error < 0.1
        print(f"seed {seed}: the worst is {error:.1%} of its range off: {values}", flush=True)
    print(f"found in {found} of {args.seeds} seeds")


def gain() -> None:
    """Tunes the example, and runs the command that that prints, to tell 50 Elo from 100."""
    shutil.copytree(CHECKOUT / "examples/bots/tuning", ".", dirs_exist_ok=True)
    bot = "lines:weigher.py --two {two} --three {three} --centre {centre}"
    tuned = agon("tune", "connect4", bot, "--params=weigher.params", "--rounds=120", "--seed=1")
    print(tuned["parameters"], flush=True)
    bounds = ["--model=logistic", "--elo0=50", "--elo1=100", "--seed=2"]
    test = agon(*shlex.split(tuned["confirm"])[1:], *bounds)
    elo = f"{test['elo']:+.0f} ± {test['elo_error']:.0f} Elo"
    print(f"{test['verdict']} after {sum(test['pentanomial'])} pairs: {elo}")


def export() -> None:
    """The most memory that an export holds, as a store grows. It grows by copies of 100 games."""
    bots = ["a=builtin:random", "b=builtin:random"]
    agon("tournament", "connect4", *bots, "--rounds=50", "--seed=1")
    for copies in (6, 60, 600):
        with closing(sqlite3.connect("agon.db")) as store, store:
            store.executemany(COPY, [(100 * copy,) for copy in range(1, copies)])
        child = subprocess.Popen(
            [args.agon, "export", "--format=positions"], stdout=subprocess.PIPE
        )
        count = sum(1 for _ in child.stdout or [])
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        memory, time = usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime
        print(f"{count:,} positions: {memory:.1f} MiB, {time:.1f} s of processor time", flush=True)


CASES = {"optimum": optimum, "gain": gain, "export": export}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("case", choices=CASES)
parser.add_argument("--agon", type=os.path.abspath, default=CHECKOUT / "target/release/agon")
parser.add_argument("--seeds", type=int, default=10, help="for optimum")
args = parser.parse_args()
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    CASES[args.case]()
