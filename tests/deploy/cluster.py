#!/usr/bin/env python3
"""Follows docs/deploy.md on a real cluster of two nodes, disturbs its tournaments, and checks that
they end as undisturbed ones do. It needs Debian on cgroup v1, root, Docker, mmdebstrap and
micromamba."""

import json
import re
import shutil
import tempfile
from pathlib import Path

import dependencies
import disruptions
import images
import policies
from installed import MANIFESTS, REPLICAS, League, make_images, options
from kubernetes import Cluster
from shell import CHECKOUT, compare, conclude, expect, play_alone, renumber, run, say, wait

MATCHES = 600
# Prints those of its arguments, each HOST:PORT, that take a connection.
CONNECT = """
import socket, sys
for target in sys.argv[1:]:
    try:
        socket.create_connection(target.split(":"), timeout=3).close()
        print(target)
    except OSError:
        pass
"""
ADDED = """
game = "{}"
seed = 5
rounds = 200
[[bots]]
run = "builtin:greedy"
[[bots]]
run = "builtin:random"
"""
# Unless it is confined, it crashes and so forfeits.
CONFINED = """
import json, socket, sys
for attempt in socket.socket, lambda: open("/etc/shells"), lambda: open("/tmp/mine", "w"):
    try:
        attempt()
        sys.exit("not confined")
    except PermissionError:
        pass
print(json.dumps({"column": json.load(sys.stdin)["valid"][0]}))
"""


def delete_pods(league: League) -> str:
    """Deletes a pod of each kind, and checks each time that the Job's tournament is still in play.
    Gives its id."""
    cluster = league.cluster
    pods = league.wait_for_pods()
    referee = cluster.pods("referee")[2]
    gateway = referee["status"]["initContainerStatuses"][0]["containerID"]
    job = str(len(json.loads(league.agon("list", "--json"))) + 1)
    cluster.kubectl("apply", f"--kustomize={MANIFESTS}/tournament")
    pods["tournament"] = cluster.wait_for("tournament", 1)
    league.reach(job, MATCHES // 20)
    referees = set(pods["referee"])
    wait("every referee to hold a lease at once", lambda: league.workers() >= referees, patience=60)
    say(f"{len(pods['referee'])} referee pods hold leases")

    first = [pods[name][0] for name in ("referee", "league", "rules", "solver", "tournament")]
    kill = ["ctr", "--namespace=k8s.io", "tasks", "kill", "--signal=SIGKILL"]
    run(
        "docker",
        "exec",
        cluster.container(referee["spec"]["nodeName"]),
        *kill,
        gateway.partition("://")[2],
    )
    cluster.kubectl("delete", "pod", "--wait=false", *first)
    played = league.reach(job, 1)
    say(f"by {played} records, killed a gateway and deleted {', '.join(first)}")

    league.reach(job, max(played, MATCHES // 3))
    second = [pods["referee"][1], pods["league"][1]]
    cluster.kubectl("delete", "pod", "--wait=false", "--grace-period=1", *second)
    cluster.kubectl("delete", "pod", "postgres-0")
    played = league.reach(job, 1)
    expect(played < MATCHES, "the tournament outran the deletions")
    say(f"by {played} records, deleted postgres-0 and, with no grace, {', '.join(second)}")
    return job


def check_job(league: League, job: str) -> None:
    cluster = league.cluster
    cluster.kubectl("wait", "--for=condition=Complete", "--timeout=850s", "job/tournament")
    log = cluster.kubectl("logs", "--selector=job-name=tournament", "--tail=-1")
    table = league.agon("standings")
    expect(table in log, f"the Job's log lacks the standings:\n{log}")
    say(f"the Job printed\n{table}")
    expect(
        len(json.loads(league.agon("list", "--json"))) == int(job), "the Job began two tournaments"
    )
    alone = play_alone(images.GATEWAY, CHECKOUT / MANIFESTS / "tournament", 2)
    compare(
        json.loads(league.agon("standings", "--json")), renumber(league.agon("export"), job), alone
    )


def check_added_game(league: League) -> None:
    """Plays a game that the league was given, with simultaneous turns, while its pods are deleted."""
    cluster = league.cluster
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "tron.py").write_text((CHECKOUT / "examples/games/tron.py").read_text())
        (folder / "tournament.toml").write_text(ADDED.format("./tron.py"))
        alone = play_alone(images.GATEWAY, folder, 2)
        cluster.run("tee", "tron.py", stdin=(folder / "tron.py").read_text())
    pods = league.wait_for_pods()
    league.agon("games", "add", "./tron.py")
    cluster.run("rm", "tron.py")
    cluster.run("tee", "added.toml", stdin=ADDED.format("tron"))
    added = league.agon("tournament", "added.toml", "--detach")
    league.reach(added, 10)
    doomed = [pods[name][0] for name in ("referee", "rules", "solver")]
    cluster.kubectl("delete", "pod", "--wait=false", "--grace-period=1", *doomed)
    played = league.reach(added, 1)
    expect(played < 400, "the added game's tournament outran the deletions")
    say(f"by {played} records of the added game, deleted {', '.join(doomed)}")
    league.reach(added, 400)
    compare(
        json.loads(league.agon("standings", "--json")),
        renumber(league.agon("export"), added),
        alone,
    )
    expect("a b c" in league.agon("replay", f"{added}-1"), "the replay has no board")


def check_bots(league: League) -> None:
    """Has the bot in its own image play one that proves its confinement."""
    cluster = league.cluster
    token = league.agon("token", "create", "blocker")
    cluster.kubectl("create", "secret", "generic", "blocker", f"--from-literal=token={token}")
    league.apply_small("bot")
    wait("the bot to dial in", lambda: "blocker" in league.agon("online"), every=3)
    cluster.run("tee", "confined.py", stdin=CONFINED)
    bots = ["dial-in:blocker", "./confined.py"]
    result = json.loads(league.agon("tournament", "connect4", *bots, "--rounds=5", "--json"))
    forfeits = sum(row["forfeits"] for row in result["standings"])
    expect(result["games"] == 10 and forfeits == 0, league.agon("export"))
    for name in "referee", "web":
        held = "env; ls -RL /run/secrets 2>/dev/null; true"
        seen = cluster.kubectl("exec", f"deploy/{name}", "-c", "gateway", "--", "sh", "-c", held)
        expect(
            not any(it in seen for it in [*league.secrets.values(), "token"]),
            f"{name}'s has {seen}",
        )
    say("an uploaded bot is confined, gateways hold no secret, and a bot dials in from its image")


def check_pages(league: League) -> None:
    cluster = league.cluster
    fetch = "import sys, urllib.request as it; print(it.urlopen(sys.argv[1]).read())"
    address = cluster.kubectl("get", "service/web", "--output=jsonpath={.spec.clusterIP}")
    url = f"http://{address}:7480/sign-in"
    page = cluster.kubectl("exec", "deploy/blocker", "--", "python3", "-c", fetch, url)
    expect("<form" in page, page)
    say("the pages are served")


def check_network(league: League) -> None:
    """Load comes to be spread over all replicas, and the policies allow each connection."""
    cluster = league.cluster
    pods = {pod["status"].get("podIP"): pod["metadata"] for pod in cluster.get("pods")}
    servers = [pod for it in ("league", "rules", "solver", "postgres") for pod in cluster.pods(it)]
    made: set[tuple[str, str, str]] = set()

    def are_all_used() -> bool:
        league.agon("tournament", "connect4", "dial-in:blocker", "builtin:greedy", "--rounds=5")
        # The second half of an entry is the way back, which names the pod behind a Service.
        answers = r"dport=\d+ .*src=(\S+) dst=(\S+) sport=(\d+)"
        found = re.findall(answers, cluster.connections())
        made.update(it for it in found if it[0] in pods and it[1] in pods)
        return {pod["status"]["podIP"] for pod in servers} <= {target for target, _, _ in made}

    wait("every replica to be used", are_all_used, every=10)
    rules = cluster.get("networkpolicies")
    for target, source, port in made:
        allowed = policies.allow(rules, pods[source]["labels"], pods[target]["labels"], int(port))
        expect(allowed, f"{pods[source]['name']} may not reach {pods[target]['name']}:{port}")
    named = {name: {"app.kubernetes.io/name": name} for name in [*REPLICAS, "blocker"]}
    for source, target, number in ("referee", "postgres", 5432), ("blocker", "solver", 7460):
        allowed = policies.allow(rules, named[source], named[target], number)
        expect(not allowed, f"{source} may reach {target}")
    say(f"every replica is used, and the policies allow all {len(made)} ways between pods")


def check_backup(league: League) -> None:
    """Runs the manual's own commands, with a change between them that the second must undo."""
    cluster = league.cluster
    blocks = re.findall(r"```sh\n(.*?)```", (CHECKOUT / "docs/deploy.md").read_text(), re.DOTALL)
    dump, restore = (block for block in blocks if "agon.dump" in block)
    before = league.agon("export", "1")
    cluster.run("sh", "-ec", dump)
    league.sql("DELETE FROM records")
    cluster.run("sh", "-ec", restore)
    cluster.wait_for("league", REPLICAS["league"])
    expect(league.agon("export", "1") == before, "the restored records differ")
    say("a backup was restored")


def check_overlays(league: League) -> None:
    """Moves the league to an outside database, which is its own under another name."""
    cluster = league.cluster
    for folder in "base", "queue-depth":
        cluster.kubectl("apply", "--dry-run=server", f"--kustomize={MANIFESTS}/{folder}")
    before = league.agon("standings", "1")
    url = f"postgres://agon:{league.secrets['database-password']}@postgres.agon.svc/agon"
    patch = json.dumps({"stringData": {"database-url": url}})
    cluster.kubectl("patch", "secret", "agon", f"--patch={patch}")
    league.apply_small("outside-database", "ingress")
    cluster.kubectl("rollout", "status", "--timeout=600s", "deploy/league")
    expect(league.agon("standings", "1") == before, "the standings changed")
    cluster.kubectl("rollout", "status", "--timeout=600s", "deploy/web")
    say("the league rolled over to an outside database, and the Ingress was accepted")


def check_enforcement(league: League) -> None:
    """Tries each way between pods, where every port that is tried has a server."""
    cluster = league.cluster
    ports = {"league": 7460, "web": 7480, "rules": 7460, "solver": 7460, "postgres": 5432}
    targets = {f"{league.outside()}:443": "outside"}
    for name, port in ports.items():
        targets |= {f"{pod['status']['podIP']}:{port}": name for pod in cluster.pods(name)}
    doors, tried = {"league", "web"}, 0
    sources = {"referee": doors | {"rules", "solver"}, "web": doors | {"rules", "solver"}}
    sources |= {
        "rules": doors,
        "solver": doors,
        "blocker": doors,
        "monitoring": doors | {"outside"},
    }
    for name, allowed in sources.items():
        pods = cluster.get("pods", "--all-namespaces", f"--selector=app.kubernetes.io/name={name}")
        for pod in pods:
            others = [it for it in targets if not it.startswith(f"{pod['status']['podIP']}:")]
            container = {"blocker": "bot", "monitoring": "adapter"}.get(name, "gateway")
            inside = ["exec", "-n", pod["metadata"]["namespace"], pod["metadata"]["name"]]
            reached = cluster.kubectl(
                *inside, "-c", container, "--", "python3", "-c", CONNECT, *others
            )
            wanted = [it for it in others if targets[it] in allowed]
            expect(reached.split() == wanted, f"{name} reaches {reached.split()} of {targets}")
            tried += len(others)
    say(f"kube-router let through just what the manual allows, of {tried} ways between pods")


def check_autoscaler(league: League) -> None:
    """Has a long queue add referees, which play, and its end remove them."""
    cluster, least, most = league.cluster, REPLICAS["referee"], REPLICAS["referee"] + 2
    ceiling = [{"op": "replace", "path": "/spec/maxReplicas", "value": most}]
    patch = {"target": {"kind": "HorizontalPodAutoscaler"}, "patch": json.dumps(ceiling)}
    league.apply_small("queue-depth", patches=[patch])
    measured = ["--for=condition=ScalingActive", "--timeout=300s", "hpa/referee"]
    cluster.kubectl("wait", *measured)
    expect(len(cluster.pods("referee")) == least, "referees were added for an empty queue")
    tournament = disruptions.LongTournament(league)
    referees = set(cluster.wait_for("referee", most))
    wait("every referee to hold a lease at once", lambda: league.workers() >= referees, every=3)
    league.agon("finish", tournament.id)
    wait("referees to be removed", lambda: len(cluster.pods("referee")) == least, every=5)
    say(f"the queue took the referees from {least} to {most}, and back")


def check_metrics(league: League) -> None:
    """The rules' own tests make their series up. These are the league's."""
    rules = (CHECKOUT / "deploy/prometheus/rules.yaml").read_text()
    names = set(re.findall(r"agon_\w+", rules))
    for name in names:
        expect(league.prometheus(name), f"the rules use {name}, which no server gives")
    firing = league.prometheus('ALERTS{alertstate="firing"}')
    expect(not firing, f"a sound league raises {firing}")
    say(f"Prometheus has the {len(names)} series that the rules use, and raises no alert")


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--released", type=Path, help="the agon of the release, to upgrade from")
    given = parser.parse_args()
    names = make_images(given.binary)
    if given.released:
        names |= disruptions.released_images(given.released)
    with Cluster(given.kube_router) as cluster:
        cluster.start(names)
        league = League(cluster)
        if given.released:
            shutil.copy(given.released, cluster.work / "released-agon")
            league.install(disruptions.released_manifests(cluster))
            tournament = disruptions.LongTournament(league, "./released-agon")
            tournament.upgrade()
        else:
            say("NOT RUN, for want of --released: the upgrade")
            league.install()
            tournament = disruptions.LongTournament(league)
        tournament.drain()
        tournament.kill()
        tournament.check()
        check_autoscaler(league)
        check_metrics(league)
        check_job(league, delete_pods(league))
        check_added_game(league)
        check_bots(league)
        check_pages(league)
        check_network(league)
        if given.kube_router:
            check_enforcement(league)
        else:
            say("NOT RUN, for want of --kube-router: enforcing the network policies")
        check_backup(league)
        if given.binary:
            say("NOT RUN, since a binary was given: building bots in the gateway's image")
        else:
            dependencies.check(league)
        check_overlays(league)


if __name__ == "__main__":
    conclude(main)
