#!/usr/bin/env python3
"""Runs a season on a real cluster of two nodes: a roster, many versions, a lost node, a rush at the
deadline and a final. It checks that nothing is lost, that no bot forfeits, and what the ladder costs
at rest. It needs what cluster.py does."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime

from installed import League, make_images, options
from kubernetes import FIRST, SECOND, Cluster
from shell import Failure, Json, conclude, expect, run, say, wait

# The cheapest bot that there is. It plays the first or the last column that has room.
BOT = r"""# {name}, version {version}
while read -r turn; do
    valid=${{turn#*\"valid\"*[}}
    valid=${{valid%%]*}}
    echo "{{\"column\": ${{valid{pick}}}}}"
done
"""
UPLOADERS = 4
FINALISTS = 8
REST = 60


@dataclass
class Entrant:
    name: str
    token: str
    # What the league has acknowledged, in order.
    submissions: list[Json]


class Season:
    def __init__(self, league: League, entrants: int, rest_after: int) -> None:
        self.league, self.cluster = league, league.cluster
        self.repeated = 0
        ladder = ["builtin:random", "--format=ladder", f"--rest-after={rest_after}", "--detach"]
        self.ladder = league.agon("tournament", "connect4", *ladder)
        rows = (f"Entrant {it},team{it:03}\r\n" for it in range(entrants))
        self.cluster.write("roster.csv", "Full name,Username\r\n" + "".join(rows))
        made = league.agon("token", "create", "--roster=roster.csv", "--expires=5weeks", "--json")
        tokens = [json.loads(line) for line in made.splitlines()]
        self.entrants = [Entrant(it["name"], it["secret"], []) for it in tokens]
        expect(len(self.entrants) == entrants, f"the roster made {len(self.entrants)} tokens")
        say(f"{entrants} entrants have tokens")

    def read(self, *words: str) -> Json:
        found: Json = json.loads(self.league.agon(*words, "--json"))
        return found

    def upload(self, entrant: Entrant, version: int) -> Json:
        pick = "%%,*" if (version + int(entrant.name[-3:])) % 2 else "##*,"
        file = f"bots/{entrant.name}.sh"
        self.cluster.write(file, BOT.format(name=entrant.name, version=version, pick=pick))
        submit = ["submit", "connect4", f"lines:{file}", "--detach", "--json"]
        submission: Json = json.loads(self.league.agon(*submit, token=entrant.token))
        return submission

    def everyone_uploads(self, version: int) -> None:
        def upload(entrant: Entrant) -> None:
            """As a person would, it tries again if no league could be reached."""
            for tries_left in reversed(range(10)):
                try:
                    return entrant.submissions.append(self.upload(entrant, version))
                except Failure as failure:
                    if not tries_left or not re.search(
                        "cannot reach|h2 protocol|transport", str(failure)
                    ):
                        raise
                    say(f"sending an upload again: {str(failure).splitlines()[-1]}")
                    self.repeated += 1

        with ThreadPoolExecutor(UPLOADERS) as pool:
            list(pool.map(upload, self.entrants))

    def wait_for_checks(self, most: int) -> None:
        wait("the checks", lambda: self.read("queue")["check_count"] <= most, 1800, every=3)

    def develop(self, versions: int) -> None:
        """All versions but the last. The second node is lost half-way, while it has work."""
        with ThreadPoolExecutor(1) as pool:
            for version in range(1, versions):
                is_fatal = version == (versions + 1) // 2
                loss = pool.submit(self.lose_node) if is_fatal else None
                self.everyone_uploads(version)
                if loss:
                    loss.result()
                # Past the quota of waiting checks, a version would take an earlier one's place.
                self.wait_for_checks(len(self.entrants))
                say(f"everyone has uploaded version {version}")

    def lose_node(self) -> None:
        self.league.wait_for_play_on_second_node()
        self.cluster.kill(SECOND)
        began = time.monotonic()
        self.league.reach(self.ladder, self.league.reach(self.ladder, 0) + 10)
        say(f"{SECOND} is lost: 10 more games were stored within {time.monotonic() - began:.0f} s")

    def rush(self, version: int) -> None:
        """Everyone uploads at once. No check can begin before the deadline has passed."""
        self.wait_for_checks(0)
        self.league.wait_for_pods()
        self.cluster.kubectl("scale", "deployment/referee", "--replicas=0")
        gone = [
            "--selector=app.kubernetes.io/name=referee",
            f"--field-selector=spec.nodeName={FIRST}",
        ]
        wait("the referees to stop", lambda: not self.cluster.get("pods", *gone), every=3)
        self.everyone_uploads(version)
        self.league.agon("close", self.ladder, "--at=2s")
        time.sleep(3)
        waiting = self.read("queue")["check_count"]
        expect(waiting == len(self.entrants), f"{waiting} checks wait at the deadline")
        for late in self.entrants[:5]:
            try:
                accepted = self.upload(late, version + 1)
            except Failure as refusal:
                expect("closed" in str(refusal), str(refusal))
            else:
                raise Failure(f"a late upload was accepted: {accepted}")
        self.cluster.kubectl("scale", "deployment/referee", "--replicas=3")
        say(f"{waiting} uploads came in time and wait for their checks, and late ones are refused")

    def hold_final(self) -> Json:
        """The command waits for the last checks, and for the ladder to rest."""
        final = ["connect4", f"--from={self.ladder}", f"--best={FINALISTS}", "--format=knockout"]
        return self.read("tournament", *final)

    def check_uploads(self) -> dict[str, str]:
        """Checks that each acknowledged upload was entered. Gives each entrant's last digest."""
        stored = {it["id"]: it for it in json.loads(self.league.agon("submissions", "--json"))}
        ladder = self.read("standings", self.ladder)
        deadline = datetime.fromisoformat(ladder["deadline"])
        in_play = {row["name"] for row in ladder["standings"] if not row["retired"]}
        last = {}
        for entrant in self.entrants:
            for sent in entrant.submissions:
                kept = stored.get(sent["id"], {})
                is_whole = kept.get("digest") == sent["digest"] and kept["state"] == "passed"
                expect(is_whole, f"{sent}\nbecame {kept}")
                expect(datetime.fromisoformat(kept["created"]) <= deadline, f"{kept} is late")
            expect(kept["entered_as"] in in_play, f"the last version is not in play: {kept}")
            last[kept["entered_as"]] = kept["digest"]
        expect(len(in_play) == len(last) + 1, f"{len(in_play)} bots are in play")
        sent_count = sum(len(it.submissions) for it in self.entrants)
        extra = len(stored) - sent_count
        expect(extra <= self.repeated, f"{extra} submissions were never made")
        say(f"all {sent_count} uploads passed, of which {self.repeated} had to be sent again")
        return last

    def check_games(self, standings: Json) -> None:
        tournament, games = standings["id"], standings["games"]
        numbers = f"SELECT count(*), max(number) + 1 FROM records WHERE tournament = {tournament}"
        expect(standings["failed"] == 0 and games > 0, f"{standings['failed']} of {games} failed")
        stored, scheduled = map(int, self.league.sql(numbers).split("|"))
        expect(stored == games, f"{stored} records, and {games} games in the standings")
        queued = self.league.sql(f"SELECT count(*) FROM queue WHERE tournament = {tournament}")
        expect(queued == "0", f"{queued} matches are left in the queue")
        records = [json.loads(it) for it in self.league.agon("export", tournament).splitlines()]
        expect(len({it["id"] for it in records}) == games, f"{len(records)} records are exported")
        for record in records:
            expect(not record["forfeits"], f"a bot was charged a forfeit: {record}")
        say(f"the {standings['format']} has {games} games of {scheduled} scheduled, and no forfeit")

    def check_finalists(self, final: Json, last: dict[str, str]) -> None:
        ladder = self.read("standings", self.ladder)
        best = [row["name"] for row in ladder["standings"] if not row["retired"]][:FINALISTS]
        played = sorted(final["content_hashes"].values())
        wanted = sorted(
            ladder["content_hashes"][it] for it in best if it in ladder["content_hashes"]
        )
        expect(
            played == wanted, f"the final had {final['content_hashes']}, and the best are {best}"
        )
        uploaded = {digest for name, digest in final["content_hashes"].items() if name != "random"}
        expect(uploaded <= set(last.values()), "a finalist is not its owner's last upload")
        expect(final["state"] == "finished", f"the final is {final['state']}")
        say(f"the final was between the last versions of the best {len(best)}")

    def processor_seconds(self) -> dict[str, float]:
        """What each workload's pods have used, by the kernel's count. All are on the first node."""
        used: dict[str, float] = {}
        listing = "cd /sys/fs/cgroup/cpuacct/kubepods; grep . */pod*/cpuacct.usage"
        counts = run("docker", "exec", self.cluster.container(FIRST), "sh", "-c", listing)
        nanoseconds = dict(re.findall(r"pod([^/]+)/cpuacct.usage:(\d+)", counts))
        for pod in self.cluster.get("pods", f"--field-selector=spec.nodeName={FIRST}"):
            name = pod["metadata"]["labels"]["app.kubernetes.io/name"]
            used[name] = used.get(name, 0) + int(nanoseconds[pod["metadata"]["uid"]]) / 1e9
        return used

    def store(self) -> tuple[str, int]:
        """Each table's rows, and the bytes of all tables and indexes."""
        tables = self.league.sql("SELECT relname FROM pg_stat_user_tables ORDER BY 1").split()
        rows = " UNION ALL ".join(f"SELECT '{it}', count(*) FROM {it}" for it in tables)
        size = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
        return self.league.sql(f"{rows} ORDER BY 1"), int(self.league.sql(size))

    def measure(self) -> float:
        """The share of a core that all the league's pods use together."""
        before, began = self.processor_seconds(), time.monotonic()
        time.sleep(REST)
        after, seconds = self.processor_seconds(), time.monotonic() - began
        shares = {name: (after[name] - before[name]) / seconds for name in after}
        say("  " + ", ".join(f"{name} {share:.2%}" for name, share in shares.items()))
        return sum(shares.values())

    def check_rest(self) -> None:
        """The ladder's cost is what its pods use beyond what they do once it is finished."""
        expect(self.read("standings", self.ladder)["resting"], "the ladder does not rest")
        self.league.sql("VACUUM ANALYZE")
        # Within half a minute of the last games, each replica rates them for its pages.
        time.sleep(REST)
        before = self.store()
        resting = self.measure()
        after = self.store()
        expect(after[0] == before[0] and after[1] <= before[1], f"{before}\ngrew to {after}")
        self.league.agon("finish", self.ladder)
        idle = self.measure()
        say(
            f"all pods use {resting:.2%} of a core while the ladder rests, and {idle:.2%} without it"
        )
        expect(resting - idle < 0.01, "a resting ladder costs 1% of a core or more")
        say(f"the store stayed at {after[1] / 1e6:.1f} MB")


def play(league: League, entrants: int, versions: int, rest_after: int) -> None:
    season = Season(league, entrants, rest_after)
    season.develop(versions)
    season.rush(versions)
    final = season.hold_final()
    season.check_finalists(final, season.check_uploads())
    season.check_games(season.read("standings", season.ladder))
    season.check_games(final)
    season.check_rest()


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--entrants", type=int, default=100)
    parser.add_argument("--versions", type=int, default=30, help="for each entrant, from 2")
    parser.add_argument("--rest-after", type=int, default=4, help="games for each version")
    given = parser.parse_args()
    names = make_images(given.binary)
    with Cluster(given.kube_router) as cluster:
        cluster.start(names)
        league = League(cluster)
        league.install()
        play(league, given.entrants, given.versions, given.rest_after)


if __name__ == "__main__":
    conclude(main)
