"""Starts Python once, and forks a fresh process from it for each case.

Python loads this as sitecustomize, before it opens the program. The parent never gets past that.
Each child returns from here, and so the interpreter itself runs the program, as after any start.
`exec/sandbox/linux/fork_server.rs` is the other side.
"""

import os
import sys

SOCKET = 3
# These two calls have the same numbers on every architecture.
ADD_RULE, RESTRICT_SELF = 445, 446
READ_FILES_AND_FOLDERS = 12
SET_DEATH_SIGNAL, KILL = 1, 9
ALL_CHILDREN = 0x40000000
FIT, UNFIT = 42, 126


class Guard:
    """Gives up where a file of the program's would take the place of a module."""

    def __init__(self) -> None:
        names = os.listdir(os.path.dirname(sys.argv[0]))
        self.own = {name.partition(".")[0] for name in names}

    def find_spec(self, name: str, *_: object) -> None:
        if name in self.own:
            os._exit(UNFIT)


def preload(modules: str) -> None:
    guard = Guard()
    sys.meta_path.insert(0, guard)
    for name in modules.split():
        __import__(name)
    sys.meta_path.remove(guard)


def serve(is_probe: bool) -> None:
    loaded = set(sys.modules)
    import _ctypes
    import _socket
    import _thread

    for name in set(sys.modules) - loaded:
        del sys.modules[name]
    library = _ctypes.dlopen(None)  # type: ignore[arg-type]
    syscall, prctl = (_ctypes.dlsym(library, name) for name in ("syscall", "prctl"))
    call = _ctypes.call_function
    if _thread._count() or call(prctl, (SET_DEATH_SIGNAL, KILL)):
        os._exit(UNFIT)
    if is_probe:
        os._exit(FIT)
    socket = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET, 0, SOCKET)
    sys.stdout.flush()
    while True:
        child = os.fork()
        if child == 0:
            break
        os.write(SOCKET, b"%d" % child)
        _, status, usage = os.wait4(child, 0)
        while os.WIFSTOPPED(status):
            _, status, usage = os.wait4(child, 0)
        # A program can give its parent further children.
        try:
            has_others = bool(os.waitpid(-1, os.WNOHANG | ALL_CHILDREN))
        except ChildProcessError:
            has_others = False
        microseconds = (usage.ru_utime + usage.ru_stime) * 1e6
        os.write(SOCKET, b"%d %d %d %d" % (status, microseconds, usage.ru_maxrss, has_others))

    # Only the child receives a case's streams and arguments.
    call(prctl, (SET_DEATH_SIGNAL, KILL))
    os.setpgid(0, 0)
    numpy_random = sys.modules.get("numpy.random")
    if numpy_random:
        numpy_random.seed()
    message, [(_, _, rights)], _, _ = socket.recvmsg(1 << 16, 64)
    socket.close()
    *streams, ruleset = memoryview(rights).cast("i")
    for target, stream in enumerate(streams):
        os.dup2(stream, target)
        os.close(stream)
    needs_own_proc, *words = message.split(b"\0")
    if needs_own_proc == b"1":
        own = os.open("/proc/self", os.O_PATH)
        rule = READ_FILES_AND_FOLDERS.to_bytes(8, sys.byteorder) + own.to_bytes(4, sys.byteorder)
        call(syscall, (ADD_RULE, ruleset, 1, rule, 0))
        os.close(own)
    if call(syscall, (RESTRICT_SELF, ruleset, 0)):
        os._exit(UNFIT)
    os.close(ruleset)
    for arguments in sys.argv, getattr(sys, "orig_argv", []):
        arguments.extend(map(os.fsdecode, words))


def main() -> None:
    modules = os.environ.pop("CASEJUDGE_FORK_SERVER")
    folder, _, others = os.environ.pop("PYTHONPATH").partition(os.pathsep)
    if others:
        os.environ["PYTHONPATH"] = others
    sys.path.remove(folder)
    sys.path_importer_cache.pop(folder, None)
    # The installation may have a sitecustomize of its own. Python overlooks the error if it has none.
    del sys.modules["sitecustomize"]
    lack = None
    try:
        __import__("sitecustomize")
    except ImportError as error:
        lack = error
    if modules != "?":
        preload(modules)
    serve(is_probe=modules == "?")
    if lack:
        raise lack


try:
    if sys.version_info < (3, 7):  # noqa: UP036
        os._exit(UNFIT)
    main()
except BaseException as error:
    # After any other error too, Python would go on to the program.
    if not isinstance(error, ImportError) or error.name != "sitecustomize":
        os._exit(UNFIT)
    raise
