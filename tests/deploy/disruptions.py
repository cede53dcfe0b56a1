"""Upgrades the league, and drains and kills a node, all in the middle of one tournament."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import images
from installed import MANIFESTS, REPLICAS, League
from kubernetes import SECOND, Cluster
from shell import CHECKOUT, expect, play_alone, renumber, say, wait

RELEASE = "16a6262"
OLD = "-released"
# It sleeps for a share of its time, so that its games last on the cluster and are quick elsewhere.
BOT = """
import json, os, random, sys, time
random.seed(os.environ["AGON_SEED"])
for line in sys.stdin:
    turn = json.loads(line)
    time.sleep(turn["time_left_ms"] // 10_000 / 100)
    print(json.dumps({"column": random.choice(turn["valid"])}), flush=True)
"""
TOURNAMENT = """
game = "connect4"
seed = 3
rounds = {rounds}
move_time = "{seconds}s"
[[bots]]
run = "lines:sleeper.py"
[[bots]]
run = "builtin:greedy"
"""


def unpack_release(folder: Path) -> None:
    tar = subprocess.check_output(["git", "-C", CHECKOUT, "archive", RELEASE, "deploy"])
    folder.mkdir(exist_ok=True)
    subprocess.run(["tar", "--extract", "--directory", folder], input=tar, check=True)


def released_images(binary: Path) -> dict[str, str]:
    """Builds the release's images by its own Dockerfile."""
    with tempfile.TemporaryDirectory() as folder:
        unpack_release(Path(folder))
        images.make_agon(binary, Path(folder), OLD)
    return {images.SERVICES + OLD: "agon:released", images.GATEWAY + OLD: "agon-gateway:released"}


def released_manifests(cluster: Cluster) -> str:
    unpack_release(cluster.work / "released")
    tags = cluster.work / "released" / MANIFESTS / "images/kustomization.yaml"
    tags.write_text(tags.read_text().replace("newTag: 0.1.0", "newTag: released"))
    return f"released/{MANIFESTS}/base"


class LongTournament:
    """It has more rounds than will be played."""

    def __init__(self, league: League, agon: str = "agon") -> None:
        self.league, self.cluster = league, league.cluster
        self.cluster.write("long/sleeper.py", BOT)
        self.cluster.write("long/tournament.toml", TOURNAMENT.format(rounds=100_000, seconds=305))
        self.id = league.agon("tournament", "long/tournament.toml", "--detach", program=agon)
        league.reach(self.id, 10)

    def goes_on(self) -> int:
        """Waits for more records, with no help from an admin, and gives their number."""
        return self.league.reach(self.id, self.league.reach(self.id, 0) + 10)

    def upgrade(self) -> None:
        before = self.league.reach(self.id, 0)
        self.cluster.kubectl("apply", f"--kustomize={MANIFESTS}/laptop")
        self.league.wait_for_rollout()
        wait("the old pods to go", lambda: ":released" not in json.dumps(self.cluster.get("pods")))
        during = self.league.reach(self.id, 0) - before
        expect(during > 0, "no game was stored during the upgrade")
        self.goes_on()
        say(f"upgraded from the release, while {during} games were stored")

    def drain(self) -> None:
        self.league.wait_for_play_on_second_node()
        before = self.league.reach(self.id, 0)
        self.cluster.kubectl("drain", SECOND, "--delete-emptydir-data", "--timeout=800s")
        left = self.cluster.get("pods", f"--field-selector=spec.nodeName={SECOND}")
        expect(not left, f"{len(left)} pods are left on {SECOND}")
        self.league.wait_for_pods()
        say(f"drained {SECOND}, while {self.goes_on() - before} games were stored")
        self.cluster.kubectl("uncordon", SECOND)
        self.league.move_to_second_node()

    def kill(self) -> None:
        self.league.wait_for_play_on_second_node()
        lost = {pod for name in REPLICAS for pod in self.league.on_second_node(name)}
        self.cluster.kill(SECOND)
        began = time.monotonic()
        self.goes_on()
        say(f"killed {SECOND}: 10 more games were stored within {time.monotonic() - began:.0f} s")

        def are_replaced() -> bool:
            return all(lost.isdisjoint(pods) for pods in self.league.wait_for_pods().values())

        wait("its pods to be replaced", are_replaced, every=5)
        say(f"its {len(lost)} pods were replaced within {time.monotonic() - began:.0f} s")
        self.goes_on()
        self.cluster.revive(SECOND)
        self.league.move_to_second_node()

    def check(self) -> None:
        """Ends it, and checks that no match is missing, and that each is as if undisturbed."""
        newest = self.league.sql(
            f"SELECT max(number) + 1 FROM records WHERE tournament = {self.id}"
        )
        wanted = int(newest)
        stored = f"SELECT count(*) FROM records WHERE tournament = {self.id} AND number < {wanted}"
        wait(f"each of the first {wanted} matches", lambda: self.league.sql(stored) == newest)
        self.league.agon("finish", self.id)
        games = renumber(self.league.agon("export", self.id), self.id).splitlines()[:wanted]
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            folder.chmod(0o755)
            (folder / "sleeper.py").write_text(BOT)
            (folder / "tournament.toml").write_text(
                TOURNAMENT.format(rounds=wanted // 2 + 1, seconds=9)
            )
            alone = play_alone(images.GATEWAY, folder, 2)[1].splitlines()[:wanted]
        for game, undisturbed in zip(map(json.loads, games), map(json.loads, alone), strict=True):
            expect(not game["forfeits"], f"a bot was charged a forfeit: {game}")
            expect(game == undisturbed, f"{game}\ndiffers from the undisturbed\n{undisturbed}")
        say(f"as if undisturbed: {wanted} records, with none missing")
