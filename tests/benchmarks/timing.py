import subprocess
import sys
import time
from typing import NamedTuple

# Run a command, and print its peak memory in GB.
PEAK = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, "
    "stderr=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6)"
)


class Row(NamedTuple):
    task: str
    ours: float
    peers: dict = {}
    note: str = ""
    most_seconds: float | None = None  # a target
    least_ratio: tuple[str, float] | None = None  # another: a peer, and the lead over it

    def verdict(self):
        if self.most_seconds:
            target, met = f"{self.most_seconds:g} s", self.ours <= self.most_seconds
        elif self.least_ratio and self.least_ratio[0] in self.peers:
            peer, ratio = self.least_ratio
            target, met = f"{ratio:g}× {peer}", self.peers[peer] / self.ours >= ratio
        else:
            return ""
        return f"{target}: {'met' if met else 'missed'}"


def seconds(work, repeats=3, patience=4):
    """The best of a few runs, or of fewer if they are slow."""
    times = []
    while len(times) < repeats and sum(times) < patience:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process(task, *arguments, repeats=2):
    """A whole command, start-up included."""
    peaks = []
    line = [sys.executable, "-c", PEAK, sys.executable, "-m", "gardenpath", *map(str, arguments)]
    took = seconds(lambda: peaks.append(float(subprocess.check_output(line))), repeats, patience=8)
    return Row(task, took, note=f"{max(peaks):.2f} GB")
