"""Makes the images from Debian's packages, so that no registry is needed."""

import os
import platform
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from shell import CHECKOUT, run, say

BASE = "agon-test/base"
POSTGRES = "agon-test/postgres"
RUST = "agon-test/rust"
SERVICES = "agon-test/services"
GATEWAY = "agon-test/gateway"


def build(image: str, context: Path, *options: str, **arguments: str) -> None:
    """Builds on BASE. The host's network and proxy are the way to its packages."""
    if "http_proxy" in os.environ:
        arguments["http_proxy"] = os.environ["http_proxy"]
    given = [f"--build-arg={key}={it}" for key, it in {"BASE_IMAGE": BASE, **arguments}.items()]
    command = ["docker", "build", "--network=host", f"--tag={image}", *given, *options]
    run(*command, context, timeout=7200)
    say(f"built {image}")


def make_base() -> None:
    """This machine's release of Debian, so that a binary which was built here runs in it."""
    if run("docker", "images", "--quiet", BASE):
        return
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    wanted = ["Label: Debian", f"Codename: {release}"]
    mirror = run("apt-get", "indextargets", "--format=$(REPO_URI)", *wanted).split()[0]
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "base.tar")
        options = ["--variant=apt", "--dpkgopt=force-unsafe-io", "--include=ca-certificates"]
        options += [f"--dpkgopt=path-exclude=/usr/share/{it}/*" for it in ("doc", "locale")]
        run("mmdebstrap", *options, release, archive, f"deb {mirror} {release} main")
        run("docker", "import", archive, BASE)
    say(f"made {BASE}")


def make_agon(binary: Path, checkout: Path = CHECKOUT, suffix: str = "") -> None:
    """Agon's two images, with Python as the only runtime."""
    arguments = {"BUILD_IMAGE": BASE, "BINARY": "agon", "RUNTIMES": "python3"}
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(binary, Path(folder, "agon"))
        for image, target in (SERVICES, "services"), (GATEWAY, "gateway"):
            options = [f"--file={checkout / 'deploy/Dockerfile'}", f"--target={target}"]
            build(image + suffix, Path(folder), *options, **arguments)


def make_rust() -> None:
    """Stands in for the official image of Rust, with this machine's toolchain and crates."""
    if run("docker", "images", "--quiet", RUST):
        return
    run("cargo", "fetch", "--locked", f"--manifest-path={CHECKOUT / 'Cargo.toml'}")
    home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    sysroot = Path(run("rustc", "--print", "sysroot"))
    with tempfile.TemporaryDirectory() as folder:
        for name in "bin", "lib":
            shutil.copytree(sysroot / name, Path(folder, "rust", name))
        shutil.copytree(home / "registry", Path(folder, "registry"))
        # Dependencies that are already built here are not built again. Agon's own crates always are.
        Path(folder, "target").mkdir()
        if (built := CHECKOUT / "target/release").exists():
            own = shutil.ignore_patterns("agon*", "libagon*")
            shutil.copytree(built, Path(folder, "target/release"), ignore=own)
        options = [f"--file={CHECKOUT / 'tests/deploy/rust.Dockerfile'}"]
        build(RUST, Path(folder), *options, CARGO_HOME=str(home))


def compile_agon() -> None:
    """Agon's two images as the manual builds them: compiled, and with every runtime."""
    make_rust()
    for image, target in (SERVICES, "services"), (GATEWAY, "gateway"):
        options = [f"--file={CHECKOUT / 'deploy/Dockerfile'}", f"--target={target}"]
        build(image, CHECKOUT, *options, BUILD_IMAGE=RUST)


def extract_agon(path: Path) -> None:
    """Copies the binary out of its image."""
    container = run("docker", "create", SERVICES)
    run("docker", "cp", f"{container}:/usr/local/bin/agon", path)
    run("docker", "rm", container)


def make(binary: Path | None) -> None:
    make_base()
    with ThreadPoolExecutor() as pool:
        postgres = pool.submit(build, POSTGRES, CHECKOUT / "tests/deploy/postgres")
        if binary:
            make_agon(binary)
        else:
            compile_agon()
        postgres.result()
