"""KLayout's times for the same jobs, by title. They are processor time on one thread, so other load hardly moves them,
and they are kept in the layout's folder."""
import json
import os
import resource
import subprocess

import figures
from .jobs import say


def run_within(limit_s, command, environment=None):
    """Gives the lines printed, the processor's milliseconds, and whether the limit on those ended the program."""
    child = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)
    resource.prlimit(child.pid, resource.RLIMIT_CPU, (limit_s, limit_s))
    lines = child.stdout.readlines()
    _, status, usage = os.wait4(child.pid, 0)
    return lines, 1000 * (usage.ru_utime + usage.ru_stime), os.WIFSIGNALED(status)


def measure(layout, limit_s):
    say(f"Timing KLayout on the {layout.name} layout")
    script = figures.klayout_script("features.py", layout=layout.file, lyt=layout.lyt, markers=layout.markers,
                                    facts=layout.folder / "facts.json")
    reports = [json.loads(line) for line in run_within(limit_s, script)[0] if line.startswith("{")]
    if not reports:
        raise OSError("KLayout has timed nothing")
    xor = [figures.STRMXOR, "--deep", "--threads=1", layout.file, layout.edited]
    _, *comparing = run_within(max(limit_s // 4, 1), xor, figures.strmxor_environment(figures.STRMXOR))
    found = {title: (ms, False) for report in reports for title, ms in report.items()}
    return found | {"compare: from the files": comparing}


def times(layout, limit_s):
    """Each is milliseconds, and whether KLayout was cut short. What it had not reached by then is left out."""
    kept = layout.folder / "klayout.json"
    if limit_s and not kept.exists():
        kept.write_text(json.dumps(measure(layout, limit_s)))
    return json.loads(kept.read_text()) if kept.exists() else {}
