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
UNFIT = 126
# With more new objects than this, looking through them would take memory, and save little.
MOST_OBJECTS = 50_000

if sys.version_info < (3, 7):  # noqa: UP036
    os._exit(UNFIT)


class Guard:
    """Gives up where a file of the program's would take the place of a module."""

    def __init__(self) -> None:
        names = os.listdir(os.path.dirname(sys.argv[0]))
        self.own = {name.partition(".")[0] for name in names}

    def find_spec(self, name: str, *_: object) -> None:
        if name in self.own:
            os._exit(UNFIT)


class Server:
    def __init__(self) -> None:
        import _thread
        import _weakref
        import atexit
        import gc

        self.gc, self.count_threads, self.weak = gc, _thread._count, _weakref.ref
        self.streams, self.objects = (sys.stdout, sys.stderr), 0
        # The first to be registered runs last.
        self.ends_quickly = atexit._ncallbacks() == 0
        if self.ends_quickly:
            atexit.register(self.end)
            # A tracer that the program left on must not see that.
            atexit.register(sys.settrace, None)
            atexit.register(sys.setprofile, None)
        # These two may be files, which a program's own could take the place of.
        loaded = set(sys.modules)
        import _ctypes
        import _socket

        for name in set(sys.modules) - loaded:
            del sys.modules[name]
        self.open_socket = _socket.socket
        library = _ctypes.dlopen(None)  # type: ignore[arg-type]
        self.libc = {name: _ctypes.dlsym(library, name) for name in ("syscall", "prctl", "exit")}
        self.call_function = _ctypes.call_function

    def call(self, name: str, *arguments: object) -> None:
        if self.call_function(self.libc[name], arguments):
            os._exit(UNFIT)

    def preload(self, modules: str) -> None:
        guard = Guard()
        sys.meta_path.insert(0, guard)
        for name in modules.split():
            __import__(name)
        sys.meta_path.remove(guard)

    def freeze(self) -> None:
        """Sets what exists now apart from what the program will make, and that includes its globals."""
        if self.ends_quickly:
            self.gc.freeze()
        main = type(sys)("__main__")
        vars(main).update(vars(sys.modules["__main__"]))
        sys.modules["__main__"], self.objects = main, sys.getallocatedblocks()

    def serve(self) -> None:
        """Returns only in a child, once that has a case's streams and arguments."""
        if self.count_threads():
            os._exit(UNFIT)
        sys.stdout.flush()
        # Python would find this out in each child, by trying the program as a zip.
        sys.path_importer_cache[sys.argv[0]] = None
        socket = self.open_socket(fileno=SOCKET)
        while not is_child():
            pass
        self.call("prctl", SET_DEATH_SIGNAL, KILL)
        os.setpgid(0, 0)
        self.freeze()
        numpy_random = sys.modules.get("numpy.random")
        if numpy_random:
            numpy_random.seed()
        message, [(_, _, rights)], _, _ = socket.recvmsg(1 << 15, 64)
        socket.close()
        *streams, ruleset = memoryview(rights).cast("i")
        for target, stream in enumerate(streams):
            os.dup2(stream, target)
            os.close(stream)
        needs_own_proc, *words = message.split(b"\0")
        if needs_own_proc == b"1":
            own = os.open("/proc/self", os.O_PATH)
            rule = READ_FILES_AND_FOLDERS.to_bytes(8, sys.byteorder)
            self.call("syscall", ADD_RULE, ruleset, 1, rule + own.to_bytes(4, sys.byteorder), 0)
            os.close(own)
        self.call("syscall", RESTRICT_SELF, ruleset, 0)
        os.close(ruleset)
        for arguments in sys.argv, getattr(sys, "orig_argv", []):
            arguments.extend(map(os.fsdecode, words))

    def end(self) -> None:
        """Taking the interpreter apart costs more than a small program does. It is left out where
        the exit code is 0 and nothing could notice."""
        try:
            if self.has_ended_quietly():
                for stream in self.streams:
                    stream.flush()
                self.call("exit", 0)
        except Exception:  # noqa: BLE001, S110
            pass
        self.gc.unfreeze()

    def has_ended_quietly(self) -> bool:
        main = vars(sys.modules["__main__"])
        # Python takes `__file__` away after the last line, but not after `sys.exit`. The probe checks that.
        if (
            "__file__" in main
            or "__cached__" in main
            or not hasattr(main["__loader__"], "path")
            or hasattr(sys, "last_value")
            or (sys.stdout, sys.stderr) != self.streams
            or self.count_threads()
            or sys.getallocatedblocks() - self.objects > MOST_OBJECTS
        ):
            return False
        objects = self.gc.get_objects()
        kinds = set(map(type, objects))
        # The program may have frozen its objects too. Another metaclass could run its code.
        if id(main) not in map(id, objects) or any(
            type(kind) is not type or hasattr(kind, "__del__") for kind in kinds
        ):
            return False
        return not any(issubclass(type(own), self.weak) and own.__callback__ for own in objects)


def is_child() -> bool:
    """Forks. The parent waits for the child, and reports on it."""
    child = os.fork()
    if child == 0:
        return True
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
    return False


def main() -> None:
    modules = os.environ.pop("CASEJUDGE_FORK_SERVER")
    folder, others = os.path.dirname(__file__), os.environ.pop("PYTHONPATH").partition(os.pathsep)[2]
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
    server = Server()
    if modules == "?":
        server.freeze()
        server.call("prctl", SET_DEATH_SIGNAL, KILL)
        sys.argv.append("served")
    else:
        server.preload(modules)
        server.serve()
    if lack:
        raise lack


try:
    main()
except BaseException as error:
    # After any other error too, Python would go on to the program.
    if not isinstance(error, ImportError) or error.name != "sitecustomize":
        os._exit(UNFIT)
    raise
