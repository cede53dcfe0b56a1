"""A league that is installed on the test cluster, and what the cluster's scripts share."""

import argparse
import json
import re
import secrets
import shutil
import tempfile
from pathlib import Path

import images
from kubernetes import FIRST, SECOND, Cluster
from shell import CHECKOUT, Json, expect, say, wait

MANIFESTS = "deploy/kubernetes"
REPLICAS = {"postgres": 1, "league": 2, "rules": 2, "solver": 2, "referee": 3, "web": 1}
BOT = "agon-test/bot"
MONITORING = "agon-test/monitoring"
PAUSE = "agon-test/pause"


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    about = "the agon to test. Without one, the Dockerfile compiles it, and adds every runtime"
    parser.add_argument("binary", type=Path, nargs="?", help=about)
    parser.add_argument("--kube-router", type=Path, help="its binary, to enforce network policies")
    return parser


def make_images(binary: Path | None) -> dict[str, str]:
    """Makes every image, and gives the name that the manifests have for each."""
    images.make(binary)
    dockerfile = f"--file={CHECKOUT / MANIFESTS}/bot/Dockerfile"
    bots = CHECKOUT / "examples/bots/connect4"
    images.build(BOT, bots, dockerfile, AGON_IMAGE=images.SERVICES, BASE_IMAGE=images.GATEWAY)
    images.build(MONITORING, CHECKOUT / "tests/deploy/monitoring")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Dockerfile").write_text(f'FROM {images.BASE}\nCMD ["sleep", "infinity"]\n')
        images.build(PAUSE, Path(folder))
    listed = (CHECKOUT / MANIFESTS / "images/kustomization.yaml").read_text()
    shipped = {
        name: f"{name}:{tag}" for name, tag in re.findall(r"newName: (\S+), \S+ (\S+)}", listed)
    }
    return {
        images.SERVICES: shipped["agon"],
        images.GATEWAY: shipped["agon-gateway"],
        images.POSTGRES: shipped["postgres"],
        BOT: shipped["agon-example-bot"],
        MONITORING: "",
        PAUSE: "",
    }


class League:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        keys = "admin-token", "worker-token", "database-password"
        self.secrets = {key: secrets.token_hex(24) for key in keys}

    def install(self, folder: str = f"{MANIFESTS}/laptop") -> None:
        self.cluster.kubectl("apply", f"--kustomize={folder}")
        literals = [f"--from-literal={key}={value}" for key, value in self.secrets.items()]
        self.cluster.kubectl("create", "secret", "generic", "agon", *literals)
        shutil.copytree(CHECKOUT / "tests/deploy/monitoring", self.cluster.work / "monitoring")
        self.cluster.run("kubectl", "apply", "--filename=monitoring/pod.yaml")
        self.wait_for_pods()
        say(f"{sum(REPLICAS.values())} pods are ready")

    def apply_small(self, folder: str, *components: str, patches: list[Json] | None = None) -> None:
        """Applies a folder of manifests with the requests for laptops."""
        overlay = {
            "resources": [f"../{MANIFESTS}/{folder}"],
            "components": [f"../{MANIFESTS}/{it}" for it in ("small-requests", *components)],
            "patches": patches or [],
        }
        self.cluster.write("overlay/kustomization.yaml", json.dumps(overlay))
        self.cluster.kubectl("apply", "--kustomize=overlay")

    def wait_for_pods(self) -> dict[str, list[str]]:
        return {name: self.cluster.wait_for(name, count) for name, count in REPLICAS.items()}

    def wait_for_rollout(self) -> None:
        self.cluster.kubectl("rollout", "status", "--timeout=800s", "statefulset,deployment")

    def agon(self, *words: str, token: str = "", program: str = "agon") -> str:
        """Runs the command line on the first node, as an admin unless it is given a token."""
        access = ["AGON_SERVER=league:7460", f"AGON_TOKEN={token or self.secrets['admin-token']}"]
        return self.cluster.run(*access, program, *words)

    def sql(self, query: str) -> str:
        psql = ["psql", "--username=agon", "-tAc", query]
        return self.cluster.kubectl("exec", "postgres-0", "--", *psql)

    def reach(self, tournament: str, matches: int) -> int:
        """Waits until a tournament has so many records, and gives their number."""

        def look() -> int:
            played = int(self.sql(f"SELECT count(*) FROM records WHERE tournament = {tournament}"))
            expect(played >= matches, f"there are {played}")
            return played

        return wait(f"{matches} records", look, patience=900, every=3)

    def workers(self) -> set[str]:
        """The pods that hold a lease."""
        workers = self.sql("SELECT worker FROM queue WHERE token IS NOT NULL").split()
        return {worker.split("/")[0] for worker in workers}

    def on_second_node(self, name: str) -> list[str]:
        pods = self.cluster.pods(name)
        return [pod["metadata"]["name"] for pod in pods if pod["spec"]["nodeName"] == SECOND]

    def move_to_second_node(self) -> None:
        """Replaces a pod of each kind, since Kubernetes moves none to a node that has come back."""
        self.cluster.kubectl("cordon", FIRST)
        moved = [pods[0] for name, pods in self.wait_for_pods().items() if name != "postgres"]
        self.cluster.kubectl("delete", "pod", *moved)
        self.wait_for_pods()
        self.cluster.kubectl("uncordon", FIRST)

    def wait_for_play_on_second_node(self) -> None:
        """Waits until losing that node would cost a league, a rules and a match in play."""
        for name in "league", "rules":
            expect(self.on_second_node(name), f"no {name} is on {SECOND}")
        referees = set(self.on_second_node("referee"))
        wait(f"a referee on {SECOND} to hold a lease", lambda: referees & self.workers(), 120)

    def outside(self) -> str:
        """The address of the pod that is outside the league's namespace."""
        pod = ["pod/monitoring", "--output=jsonpath={.status.podIP}"]
        return wait("its address", lambda: self.cluster.run("kubectl", "get", *pod))

    def prometheus(self, query: str) -> list[Json]:
        ask = ["promtool", "query", "instant", "--format=json", "http://127.0.0.1:9090", query]
        printed = self.cluster.run("kubectl", "exec", "monitoring", "-c", "prometheus", "--", *ask)
        found: list[Json] = json.loads(printed)
        return found
