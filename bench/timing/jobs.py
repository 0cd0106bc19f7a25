"""Figures, and running the jobs that give them."""
import contextlib
import math
import statistics
import subprocess
import sys
import threading
import time
from dataclasses import dataclass

from . import marks


def say(text):
    print(text, file=sys.stderr, flush=True)


@dataclass
class Row:
    layout: str
    via: str
    title: str
    ms: float
    unfinished: bool = False  # Then `ms` is how long it was given.
    failure: str = ""
    klayout_ms: float | None = None
    klayout_unfinished: bool = False

    @property
    def acceptable_ms(self):
        return None if self.failure else marks.acceptable_ms(self.title, self.layout)

    @property
    def distance(self):
        """Above 1 is a miss: of what users accept, or of being twice as fast as KLayout."""
        if self.failure:
            return math.inf
        bound_ms = min(self.acceptable_ms, self.klayout_ms / 2 if self.klayout_ms else math.inf)
        return max(self.ms / bound_ms, 1.001 if self.unfinished else 0)


class Rows:
    """The figures for one layout. `theirs` gives KLayout's time and whether it was cut short, by title."""

    def __init__(self, layout, options, theirs):
        self.layout, self.options, self.theirs, self.via, self.all = layout, options, theirs, "", []

    def through(self, via):
        self.via = via
        return self

    def add(self, title, ms, unfinished=False, failure=""):
        if title.split(":")[0] not in self.options.only:
            return
        self.all.append(Row(self.layout, self.via, title, ms, unfinished, failure, *self.theirs.get(title, ())))
        say(f"{self.layout:<6} {self.via:<8}{title:<46}{failure or ('over ' if unfinished else '') + f'{ms:.1f} ms'}")

    def run(self, jobs, *arguments):
        """Runs those of `jobs`, by feature, that are wanted. A failure does not stop the others."""
        for feature in self.options.only:
            if feature in jobs:
                try:
                    jobs[feature](self, *arguments)
                except (OSError, subprocess.TimeoutExpired) as error:
                    self.add(f"{feature}: failed", math.nan, failure=str(error))

    def time(self, title, work, most_runs=5):
        """Takes the median of as many runs as start within half a second. Returns what the last one returned."""
        times_ms = []
        while len(times_ms) < most_runs and sum(times_ms) < 500:
            start = time.monotonic()
            try:
                result = work()
            except (TimeoutError, subprocess.TimeoutExpired):
                self.add(title, 1000 * (time.monotonic() - start), unfinished=True)
                return None
            times_ms.append(1000 * (time.monotonic() - start))
        self.add(title, statistics.median(times_ms))
        return result

    def read(self, child):
        """Takes a child's lines of title, start on the monotonic clock and milliseconds, between tabs, up to an empty
        line or the end. Past the limit the child is ended, and the line that it has begun counts as unfinished."""
        with ending(child, self.options.limit) as overdue:
            while (line := child.stdout.readline()).endswith("\n") and line != "\n":
                title, _, ms = line.split("\t")
                self.add(title, float(ms))
        if line == "\n":
            return
        child.wait()
        title, start_s, _ = line.split("\t") if line else ("", 0, "")
        if overdue.is_set() and title:
            self.add(title, 1000 * (time.monotonic() - float(start_s)), unfinished=True)
        elif child.returncode != 0:
            raise OSError(f"{title} {child.stderr.read().strip()[-300:] or 'it ran out of time'}".strip())


def start(*command):
    pipe = subprocess.PIPE
    return subprocess.Popen(list(map(str, command)), stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8")


@contextlib.contextmanager
def ending(child, limit_s):
    """Ends the child if the block takes longer, and then sets the event that it gives."""
    overdue = threading.Event()
    timer = threading.Timer(limit_s, lambda: (overdue.set(), child.terminate()))
    timer.start()
    try:
        yield overdue
    finally:
        timer.cancel()
