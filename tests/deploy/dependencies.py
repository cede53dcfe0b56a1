"""Applies deploy/kubernetes/dependencies, and submits source code that needs a registry."""

import hashlib
import io
import json
import tarfile
import zipfile

from installed import MANIFESTS, League
from shell import expect, say

C = r"""#include <stdio.h>
#include <string.h>
int main(void) {
    static char request[4096];
    fread(request, 1, sizeof request - 1, stdin);
    printf("{\"column\": %c}\n", *strpbrk(strstr(request, "valid"), "1234567"));
}"""
PYTHON = """
import json, sys, tactics
print(json.dumps({tactics.KEY: json.load(sys.stdin)["valid"][0]}))
"""
RUST = r"""fn main() {
    let request = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut numbers = request.split("valid").nth(1).unwrap().split(|it: char| !it.is_numeric());
    println!("{{\"{}\": {}}}", tactics::KEY, numbers.find(|it| !it.is_empty()).unwrap());
}"""
PACKAGE = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'


def publish(league: League, address: str) -> None:
    """Fills the registry with a wheel and a crate, both called tactics."""
    root = league.cluster.work / "registry"
    (root / "pypi/simple/tactics").mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(root / "pypi/simple/tactics/tactics-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tactics.py", "KEY = 'column'")
        info = "tactics-1.dist-info"
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: tactics\nVersion: 1\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")
    sources = {
        "Cargo.toml": PACKAGE.format("tactics"),
        "src/lib.rs": 'pub const KEY: &str = "column";',
    }
    with tarfile.open(root / "tactics.crate", "w:gz") as crate:
        for name, text in sources.items():
            entry = tarfile.TarInfo(f"tactics-1.0.0/{name}")
            entry.size = len(text)
            crate.addfile(entry, io.BytesIO(text.encode()))
    digest = hashlib.sha256((root / "tactics.crate").read_bytes()).hexdigest()
    listed = {"name": "tactics", "vers": "1.0.0", "deps": [], "features": {}, "cksum": digest}
    league.cluster.write("registry/crates/ta/ct/tactics", json.dumps(listed))
    config = {"dl": f"http://{address}:443/{{crate}}.crate"}
    league.cluster.write("registry/crates/config.json", json.dumps(config))


def check(league: League) -> None:
    """It needs the gateway's image with every runtime."""
    cluster, address = league.cluster, league.outside()
    publish(league, address)
    # The three files are edited as the manual says, but for a registry that has no certificate.
    for file in (cluster.work / MANIFESTS / "dependencies").iterdir():
        text = file.read_text().replace("https://registry.example.org", f"http://{address}:443")
        trust = f"- {{name: PIP_TRUSTED_HOST, value: {address}}}\n            - {{name: CARGO_HOME"
        file.write_text(text.replace("192.0.2.1", address).replace("- {name: CARGO_HOME", trust))
    league.apply_small("dependencies")
    league.wait_for_rollout()

    cluster.write("sources/c.c", C)
    cluster.write("sources/python/bot.py", PYTHON)
    cluster.write("sources/python/requirements.txt", "tactics==1\n")
    cluster.write("sources/rust/src/main.rs", RUST)
    cluster.write(
        "sources/rust/Cargo.toml", PACKAGE.format("bot") + '[dependencies]\ntactics = "1"'
    )
    ladder = league.agon("tournament", "connect4", "builtin:random", "--format=ladder", "--detach")
    league.agon("pause", ladder)
    for source in "c.c", "python", "rust":
        league.agon("submit", "connect4", f"sources/{source}", f"--ladder={ladder}")
    league.agon("finish", ladder)
    bots = ["bundle:c", "bundle:python", "bundle:rust"]
    result = json.loads(league.agon("tournament", "connect4", *bots, "--rounds=2", "--json"))
    forfeits = sum(row["forfeits"] for row in result["standings"])
    expect(result["games"] == 12 and forfeits == 0, league.agon("export"))
    say("gateways built a bot in C, one in Rust with a crate, and one in Python with a wheel")
