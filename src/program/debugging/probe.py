"""Runs the program that its first argument names, and prints samples of its stack."""

import os
import runpy
import sys
import threading
import time
import traceback


def sample() -> None:
    start, end = os.environ["CASEJUDGE_SAMPLE_START"], os.environ["CASEJUDGE_SAMPLE_END"]
    period = int(os.environ["CASEJUDGE_SAMPLE_MICROSECONDS"]) / 1e6
    for _ in range(int(os.environ["CASEJUDGE_SAMPLES"])):
        due = time.process_time() + period
        while time.process_time() < due:
            time.sleep(period / 4)
        # The newest thread is printed last, and so counts: the main one often only waits for it.
        frames = list(sys._current_frames().values())[::-1]
        stacks = [line for it in frames for line in traceback.format_stack(it, 50)]
        os.write(2, f"\n{start}\n{''.join(stacks)}\n{end}\n".encode(errors="replace"))
    os._exit(1)


threading.Thread(target=sample, daemon=True).start()
del sys.argv[0]
sys.path[0] = os.path.dirname(sys.argv[0])
runpy.run_path(sys.argv[0], run_name="__main__")
