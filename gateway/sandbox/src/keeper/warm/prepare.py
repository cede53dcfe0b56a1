"""Compiles a script with a call of serve.py at its top, and becomes an interpreter that runs it.

At any doubt it exits, and the script is then started afresh for each run.
"""

import sys

# This is the bot's folder, and nothing of the bot's may run in a launcher.
if sys.path[0] == "":
    del sys.path[0]

import ast
import marshal
import os
import re
import warnings
from importlib.util import MAGIC_NUMBER

# Importing these starts no thread, opens nothing and notes neither the time nor the process.
# `random` seeds itself again after a fork.
SAFE = """
    __future__ abc argparse array ast base64 bisect cmath collections collections.abc contextlib
    copy csv dataclasses datetime decimal enum fractions functools hashlib heapq inspect io
    itertools json math numbers operator pathlib pickle pprint queue random re signal statistics
    string struct subprocess textwrap threading time traceback types typing warnings weakref
"""
# These take long to import, and are the same after a fork, once serve.py has seeded numpy again.
LIBRARIES = """
    numpy numpy.fft numpy.linalg numpy.ma numpy.random numpy.typing scipy scipy.linalg scipy.ndimage
    scipy.optimize scipy.signal scipy.sparse scipy.spatial scipy.special scipy.stats pandas networkx
    kaggle_environments
"""
# What CPython calls the code that follows `-c`.
INLINE = "<string>"
# What a script does so that a library is found elsewhere, or starts differently.
SETS_UP = re.compile(rb"sys\.path|environ\[[^]]*\] *=[^=]|environ\.(setdefault|update)|putenv")


def imports(tree: ast.Module, source: bytes) -> "list[str]":
    """What a module imports at its top level, before it touches the search path."""
    before, touches, _ = source.partition(b"sys.path")
    names = []
    for statement in tree.body:
        if touches and statement.lineno > before.count(b"\n"):
            break
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
            names.append(statement.module)
    return names


def libraries(tree: ast.Module, source: bytes) -> "list[str]":
    """The large libraries that a module uses anywhere, unless it may set something up for them."""
    sets_up = SETS_UP.search(source)
    last_line = source.count(b"\n", 0, sets_up.start()) if sets_up else len(source)
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import) and node.lineno <= last_line:
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.lineno <= last_line and not node.level:
            names |= {f"{node.module}.{alias.name}" for alias in node.names}
    # numpy imports these parts when they are first used.
    if any(name.partition(".")[0] == "numpy" for name in names):
        names |= {"numpy." + it.decode() for it in re.findall(rb"\.(random|fft|ma)\.", source)}
    return [
        it for it in LIBRARIES.split() if any(f"{name}.".startswith(f"{it}.") for name in names)
    ]


def read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def look_ahead(
    sources: "list[tuple[str, bytes]]", folder: str
) -> "tuple[list[str], list[str], dict[tuple[str, bytes], bytes]]":
    """The safe modules and the libraries that `sources` import, and the bot's own files, compiled."""
    names: list[str] = []
    large: list[str] = []
    own = {}
    is_set_up = False
    for path, source in sources:
        tree = ast.parse(source, path)
        own[path, source] = marshal.dumps(compile(tree, path, "exec", dont_inherit=True))
        large += [] if is_set_up else libraries(tree, source)
        # An adapter sets nothing up for the libraries of the script that it drives.
        is_set_up |= path != INLINE and SETS_UP.search(source) is not None
        for name in imports(tree, source):
            inner = os.path.join(folder, *name.split("."))
            inner = os.path.join(inner, "__init__.py") if os.path.isdir(inner) else inner + ".py"
            if name not in names and name not in SAFE.split() and os.path.isfile(inner):
                sources.append((inner, read(inner)))
            names.append(name)
    del own[sources[0]]
    return [name for name in names if name in SAFE.split()], large, own


def is_preamble(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module == "__future__"


def main() -> None:
    server, keeper, place, loads_libraries, own_packages, compiled, *command = sys.argv[1:]
    is_inline = command[int(place)] == "-c"
    script = command[-1 if is_inline else int(place)]
    if sys.implementation.name != "cpython" or sys.hexversion < 0x03080000:
        return
    if sys.hexversion >= 0x03090000:
        script = os.path.join(os.getcwd(), script)
    stamp = os.stat(script)
    sources = [(script, read(script))]
    if is_inline:
        sources.insert(0, (INLINE, os.fsencode(command[int(place) + 1])))
    name, source = sources[0]
    with warnings.catch_warnings(record=True) as warned:
        tree = ast.parse(source, name)
        safe, large, own = look_ahead(sources, os.path.dirname(os.path.realpath(script)))
        settings = {
            "keeper": int(keeper),
            "command": command,
            "script": script,
            "place": int(place),
            "stamp": (stamp.st_ino, stamp.st_mtime_ns),
            "safe": safe,
            "libraries": large if loads_libraries else [],
            "own_packages": own_packages,
            "own": own,
        }
        # Compiled in the launcher, it would leave more memory for each fork to map and to free.
        loop = marshal.dumps(compile(server, INLINE, "exec", dont_inherit=True))
        serve = f"exec(__import__('marshal').loads({loop!r}), {{'SETTINGS': {settings!r}}})"
        call = ast.parse(serve).body[0]
        top = sum(map(is_preamble, tree.body)) + (ast.get_docstring(tree) is not None)
        tree.body.insert(top, call)
        code = compile(tree, name, "exec", dont_inherit=True)
    # A fresh start would print a warning on every run.
    if not warned:
        with open(compiled, "xb") as file:
            file.write(MAGIC_NUMBER + bytes(12) + marshal.dumps(code))
        # Python coerces the C locale in its own environment, which would hide it from the next one.
        if sys.flags.utf8_mode and os.environ.get("LC_CTYPE") == "C.UTF-8":
            os.environ["LC_CTYPE"] = "C"
        os.execv(command[0], [*command[: int(place)], compiled])


main()
