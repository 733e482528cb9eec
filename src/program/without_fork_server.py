"""Has multiprocessing spawn the processes that it would ask its fork server for.

The server listens on a socket, which the sandbox forbids. Either way a child imports the program
anew and inherits nothing, so the program sees no difference. Python loads this as sitecustomize.
"""

import os
import sys


class Finder:
    """Acts only once the module is asked for, since importing multiprocessing takes a while."""

    @classmethod
    def find_spec(cls, name, *_):  # type: (str, object) -> object
        if name != "multiprocessing.popen_forkserver":
            return None
        from importlib.util import spec_from_file_location
        from multiprocessing import popen_spawn_posix

        return spec_from_file_location(name, popen_spawn_posix.__file__)


# A shell line may start Python 2 as well.
if sys.version_info[0] > 2:  # noqa: UP036
    sys.meta_path.insert(0, Finder)  # type: ignore[arg-type]

# The installation may have a sitecustomize of its own.
sys.path.remove(os.path.dirname(__file__))
own = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError:
    sys.modules["sitecustomize"] = own
