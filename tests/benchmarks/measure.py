"""Clocks and scales."""

import subprocess
import sys
import time
from statistics import median


def once(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def typical(*works, repeat=5):
    """The median time of each, taken in turns so that all meet the same machine, and each one's last result."""
    runs = [[once(work) for work in works] for _ in range(repeat)]
    return [median(run[i][0] for run in runs) for i in range(len(works))], [result for _, result in runs[-1]]


def shown(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def timed(work, repeat=3):
    return shown(typical(work, repeat=repeat)[0][0])


def each(work, inputs):
    """The median time over inputs that are each seen once."""
    return shown(median(once(lambda one=one: work(one))[0] for one in inputs))


def versus(ours, theirs):
    return shown(ours), shown(theirs), f"{theirs / ours:.1f}"


def python(code):
    return subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout


def peak(code):
    """The most memory that a new process holds while it runs some code (Linux)."""
    said = python(f"import armorlab as al\n{code}\nprint(open('/proc/self/status').read())")
    return f"{int(said.split('VmHWM:')[1].split()[0]) / 1024:.0f} MB"
