"""A real cluster of two nodes, each a container, on a network that has no way out."""

import json
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

import images
from shell import CHECKOUT, Json, expect, run, say, wait

NODE = "agon-test/node"
# The first also has the control plane and the database's volume, so it is the second that fails.
NODES = FIRST, SECOND = "node-1", "node-2"
# What it takes to run containers, which is less than --privileged gives.
CAPABILITIES = ["SYS_ADMIN", "NET_ADMIN", "SYS_PTRACE", "DAC_READ_SEARCH"]
PACKAGES = [f"kubernetes-{it}=1.34" for it in ("server", "node", "client")] + ["etcd", "coredns"]


def programs() -> Path:
    """The folder of Kubernetes' programs, which are installed the first time."""
    prefix = Path(tempfile.gettempdir(), "agon-kubernetes")
    if not (prefix / "bin/kubelet").exists():
        run("micromamba", "create", "--yes", f"--prefix={prefix}", "-c", "conda-forge", *PACKAGES)
    return prefix / "bin"


class Cluster:
    """Commands run on its first node. Their folder is `work`, which has a copy of `deploy`."""

    def __init__(self, kube_router: Path | None) -> None:
        self.name = f"agon-cluster-{os.getpid()}"
        self.kube_router = kube_router
        self.folder = Path(tempfile.mkdtemp(prefix=self.name))
        self.work = self.folder / "work"
        self.process = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        containers = [self.container(node) for node in NODES]
        if error:
            state = "kubectl -n agon get -o wide pods,events; tail -n 5 /var/log/containers/*"
            subprocess.run(["docker", "exec", containers[0], "sh", "-c", state], check=False)
            for container in containers:
                subprocess.run(["docker", "logs", "--tail=100", container], check=False)
        subprocess.run(["docker", "rm", "--force", "--volumes", *containers], check=False)
        shutil.rmtree(self.folder)
        run("docker", "network", "rm", self.name)

    def container(self, node: str) -> str:
        return f"{self.name}-{node}"

    def start(self, names: dict[str, str]) -> None:
        """Starts the nodes with these images, each also under the name that the manifests use."""
        # Docker drops what is from outside the subnet, so the pods' addresses are within it.
        run("docker", "network", "create", "--internal", "--subnet=10.244.0.0/16", self.name)
        images.build(NODE, CHECKOUT / "tests/deploy/node")
        shutil.copytree(CHECKOUT / "deploy", self.work / "deploy")
        images.extract_agon(self.folder / "agon")
        mounts = {programs(): "/kubernetes:ro", CHECKOUT / "tests/deploy/node": "/node:ro"}
        mounts |= {self.work: "/work", self.folder / "credentials": "/etc/kubernetes"}
        mounts[self.folder / "agon"] = "/usr/local/bin/agon:ro"
        if self.kube_router:
            mounts[self.kube_router.resolve()] = "/usr/local/bin/kube-router:ro"
        options = [f"--volume={path}:{place}" for path, place in mounts.items()]
        options += [f"--cap-add={it}" for it in CAPABILITIES]
        options += [f"--security-opt={it}=unconfined" for it in ("seccomp", "systempaths")]
        options += ["--cgroupns=private", f"--network={self.name}", "--tmpfs=/run:exec", "--init"]
        for number, node in enumerate(NODES, 1):
            own = [f"--hostname={node}", f"--name={self.container(node)}"]
            own.append(f"--ip=10.244.0.1{number}")
            run("docker", "run", "--detach", *options, *own, NODE, str(number))
        self.process = run("docker", "inspect", "--format={{.State.Pid}}", self.container(FIRST))
        self.load(names)
        for node in NODES:
            self.wait_for_node(node)
        say(f"{len(NODES)} nodes are ready: {self.run('kubelet', '--version')}")

    def load(self, names: dict[str, str]) -> None:
        def load_on(node: str) -> None:
            ctr = ["docker", "exec", self.container(node), "ctr", "--namespace=k8s.io"]
            wait("containerd", lambda: run(*ctr, "version"))
            run(*ctr, "images", "import", "/work/images.tar")
            for image, name in names.items():
                if name:
                    own, shipped = f"docker.io/{image}:latest", f"docker.io/library/{name}"
                    run(*ctr, "images", "tag", "--force", own, shipped)

        run("docker", "save", f"--output={self.work}/images.tar", *names)
        with ThreadPoolExecutor() as pool:
            list(pool.map(load_on, NODES))
        (self.work / "images.tar").unlink()

    def wait_for_node(self, node: str) -> None:
        wait(node, lambda: self.kubectl("wait", "--for=condition=Ready", f"node/{node}"))

    def kill(self, node: str) -> None:
        """As if its power had failed: it is cut off first, so that no connection is closed."""
        run("docker", "exec", self.container(node), "ip", "link", "set", "eth0", "down")
        run("docker", "kill", self.container(node))

    def revive(self, node: str) -> None:
        run("docker", "start", self.container(node))
        self.wait_for_node(node)

    def connections(self) -> str:
        """Those that the nodes' kernels know of."""
        dump = ["conntrack", "--dump", "--proto=tcp"]
        return "\n".join(run("docker", "exec", self.container(it), *dump) for it in NODES)

    def run(self, *words: str, stdin: str = "") -> str:
        # `docker exec` would cost more than most of the commands do.
        enter = ["nsenter", f"--target={self.process}", "--mount", "--net", "--pid", "env", "-i"]
        settings = ["PATH=/kubernetes:/usr/local/bin:/usr/sbin:/usr/bin", "HOME=/root"]
        settings.append("KUBECONFIG=/etc/kubernetes/super-admin.conf")
        return run(*enter, "--chdir=/work", *settings, *words, stdin=stdin)

    def write(self, name: str, text: str) -> None:
        (self.work / name).parent.mkdir(parents=True, exist_ok=True)
        (self.work / name).write_text(text)

    def kubectl(self, *words: str, stdin: str = "") -> str:
        return self.run("kubectl", "--namespace=agon", "--warnings-as-errors", *words, stdin=stdin)

    def get(self, *words: str) -> list[Json]:
        items: list[Json] = json.loads(self.kubectl("get", "--output=json", *words))["items"]
        return items

    def pods(self, name: str) -> list[Json]:
        """The pods of one workload that are ready, and are not being deleted."""
        return [
            pod
            for pod in self.get("pods", f"--selector=app.kubernetes.io/name={name}")
            if "deletionTimestamp" not in pod["metadata"]
            and ("Ready", "True")
            in [(it["type"], it["status"]) for it in pod["status"].get("conditions", [])]
        ]

    def wait_for(self, name: str, count: int) -> list[str]:
        def look() -> list[str]:
            ready = [pod["metadata"]["name"] for pod in self.pods(name)]
            expect(len(ready) >= count, f"only {ready} are ready")
            return ready

        return wait(f"{count} pods of {name}", look, patience=600, every=3)
