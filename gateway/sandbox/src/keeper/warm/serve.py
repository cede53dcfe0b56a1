"""The launcher's loop, run as the first statement of a script. Only a forked child gets past it."""

import sys

# Given by prepare.py.
SETTINGS: "dict[str, Any]" = globals()["SETTINGS"]

# Nothing is imported for good that the script would not import itself.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

KEPT = ("__main__", "sys", "builtins")
# The links of the folder that lists a process's threads.
ONE_THREAD = 3

compiled = sys.argv[0]
adds_folder = not getattr(sys.flags, "safe_path", False)
if adds_folder:
    sys.path_importer_cache.pop(sys.path.pop(0), None)

import atexit
import marshal
import os


def borrow(name: str) -> "Any":
    """Imports a module without leaving it in sys.modules."""
    was_there = name in sys.modules
    module = __import__(name)
    if not was_there:
        del sys.modules[name]
    return module


def disguise(command: "list[str]", script: str) -> None:
    """Makes the interpreter look as if it had been started on the script itself."""
    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
    main = vars(sys.modules["__main__"])
    found = sys.path_importer_cache.pop(compiled, None)
    if is_inline:
        del main["__file__"], main["__cached__"]
        main["__loader__"] = sys.modules["_frozen_importlib"].BuiltinImporter
        sys.argv[:] = ["-c", *command[SETTINGS["place"] + 2 :]]
    else:
        main.update(__file__=script, __loader__=loader("__main__", script))
        sys.argv[:] = command[SETTINGS["place"] :]
        sys.path_importer_cache[script] = found
    getattr(sys, "orig_argv", [])[:] = command
    own = {key: marshal.loads(code) for key, code in SETTINGS["own"].items()}
    if own:
        afresh = loader.source_to_code

        def source_to_code(
            self: object, data: bytes, path: str, *more: "Any", **named: "Any"
        ) -> "Any":
            known = isinstance(data, bytes) and own.get((path, data))
            return known or afresh(self, data, path, *more, **named)

        loader.source_to_code = source_to_code


def load_ahead(folder: str) -> None:
    before = set(sys.modules)
    for name in SETTINGS["safe"]:
        __import__(name)
    if SETTINGS["libraries"]:
        load_libraries()
    loaded = {name.partition(".")[0] for name in set(sys.modules) - before}
    try:
        beside = {
            name.partition(".")[0] for name in os.listdir(folder) if may_be_module(folder, name)
        }
    except PermissionError:
        beside = set()
    # The bot's own module of the same name would have come first, and a thread survives no fork.
    if loaded & beside or len(sys._current_frames()) > 1:
        os._exit(1)
    if SETTINGS["own_packages"]:
        listed = [it for it in os.environ["PYTHONPATH"].split(":") if it]
        sys.path.insert(len(set(listed)), SETTINGS["own_packages"])
        os.environ["PYTHONPATH"] = ":".join([*listed, SETTINGS["own_packages"]])
    if adds_folder:
        sys.path.insert(0, "" if is_inline else folder)


def load_libraries() -> None:
    for name in SETTINGS["libraries"]:
        try:
            __import__(name)
        except ModuleNotFoundError as error:
            # The script will be told so itself.
            if error.name != name.partition(".")[0]:
                raise
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    # OpenBLAS ends its threads at a fork, and starts them again when it needs them.
    if not os.fork():
        os._exit(0)
    os.wait()
    time = borrow("time")
    deadline = time.monotonic() + 1
    while os.stat("/proc/self/task").st_nlink > ONE_THREAD:
        if time.monotonic() > deadline:
            os._exit(1)
        time.sleep(0.001)


def may_be_module(folder: str, name: str) -> bool:
    return name.endswith((".py", ".pyc", ".so")) or os.path.isdir(os.path.join(folder, name))


def tell(body: bytes) -> None:
    os.write(keeper.fileno(), len(body).to_bytes(4, "little") + body)


def await_child(child: int) -> None:
    """Reaps orphans until the child exits, and tells the keeper whether any are left."""
    ended, status = os.wait()
    while ended != child:
        ended, status = os.wait()
    left = b"true"
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        left = b"false"
    tell(b'{"Waited":{"status":%d,"left_processes":%s}}' % (status, left))


def take_run() -> None:
    """Waits, in a child, for a run's streams and variables."""
    header, control, _, _ = keeper.recvmsg(4, 64, sockets.MSG_WAITALL)
    if not control:
        os._exit(1)
    length = int.from_bytes(header, "little")
    variables = keeper.recv(length, sockets.MSG_WAITALL) if length else b""
    keeper.close()
    for number, stream in enumerate(memoryview(control[0][2]).cast("i")):
        os.dup2(stream, number)
        os.close(stream)
    for variable in variables.split(b"\0")[:-1]:
        name, _, value = variable.partition(b"=")
        os.environb[name] = value
    try:
        stamp = os.stat(script)
        if (stamp.st_ino, stamp.st_mtime_ns) == SETTINGS["stamp"]:
            return
    except OSError:
        pass
    os.execv(command[0], command)


def has_loose_ends() -> bool:
    """Whether shutting down could still do something: run a destructor, or a library's C code."""
    # This comes first, since a generator that is used below has a destructor itself.
    kinds = set(map(type, gc.get_objects()))
    # Comparing the names would touch, and so copy, a page for each.
    if len(sys.modules) != len(inherited) + len(KEPT):
        added = [sys.modules[name] for name in sys.modules.keys() - inherited.keys()]
        if any(str(getattr(module, "__file__", "")).endswith(".so") for module in added):
            return True
    return any(hasattr(kind, "__del__") for kind in kinds)


def shorten_exit() -> None:
    """Runs last of all. To take the interpreter apart, a fork must copy it page by page."""
    main = sys.modules.get("__main__")
    calls_c = "_ctypes" in sys.modules and flush_c is None
    if id(main) != main_id or calls_c or has_loose_ends():
        gc.unfreeze()
        return
    # CPython removes `__file__` unless SystemExit was raised, and notes any other exception.
    if not is_inline and not hasattr(main, "__file__") and not hasattr(sys, "last_value"):
        try:
            for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
                stream.flush()  # type: ignore[union-attr]
            if flush_c:
                flush_c(None)
            os._exit(0)
        except (AttributeError, ValueError, OSError):
            pass
    # Only CPython knows the exit status, but it need not dismantle what it cannot find.
    for name in inherited:
        sys.modules.pop(name, None)


os.unlink(compiled)
command = SETTINGS["command"]
is_inline = command[SETTINGS["place"]] == "-c"
script = SETTINGS["script"]
main_id = id(sys.modules["__main__"])
gc, sockets = borrow("gc"), borrow("_socket")
keeper = sockets.socket(sockets.AF_UNIX, sockets.SOCK_STREAM, 0, SETTINGS["keeper"])
disguise(command, script)
# A library's own handlers come later, and so run sooner.
atexit.register(shorten_exit)
load_ahead(os.path.dirname(os.path.realpath(script)))
inherited = {name: it for name, it in sys.modules.items() if name not in KEPT}
flush_c = inherited["ctypes"].CDLL(None).fflush if "ctypes" in inherited else None
# To free this code and the script's, a fork would have to copy every page that holds a part of them.
codes = sys._getframe().f_code, sys._getframe(1).f_code
gc.freeze()
tell(b'"Ready"')
while child := os.fork():
    await_child(child)
if "numpy.random" in inherited:
    inherited["numpy.random"].seed()
take_run()
