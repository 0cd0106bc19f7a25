"""What the benchmark scripts share: running our programs, and printing each figure beside its target."""
import argparse
import contextlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STRMXOR = shutil.which("strmxor") or "/usr/lib/klayout/strmxor"
SHAPES = ["fill", "clustered", "array", "photonic", "layers", "diagonals"]
GDSII_HEADER = bytes([0, 6, 0, 2])


def find_programs():
    os.environ["PATH"] += os.pathsep + str(ROOT / "build")


def corpus():
    return Path(os.environ.get("DIECAST_CORPUS", ROOT.parent / "shared/corpus"))


def output_of(*command, limit_s, statuses=(0,)):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=limit_s)
    if done.returncode not in statuses:
        raise OSError(f"{command[0]} exited with {done.returncode}: {done.stderr.strip()[-300:]}")
    return done.stdout


def klayout_script(name, **variables):
    """The command that runs a script of bench/klayout, which finds each variable among its globals."""
    definitions = [word for key, value in variables.items() for word in ["-rd", f"{key}={value}"]]
    return ["klayout", "-b", "-r", ROOT / "bench/klayout" / name, *definitions]


def strmxor_environment(path):
    return {**os.environ, "LD_LIBRARY_PATH": os.path.dirname(path)}


def argument_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--timeout", type=float, default=600, metavar="S", help="for each program run (default 600)")
    parser.set_defaults(only=None)
    return parser


def renderer_argument_parser(description):
    parser = argument_parser(description)
    parser.add_argument("--only", type=lambda text: text.split(","), metavar="PART,...",
                        help=f"of: zooms, 3d, hiding, neighbours, triangles, open, race, scale, {', '.join(SHAPES)}")
    parser.add_argument("--fill-millions", type=float, default=100, metavar="N",
                        help="shapes in the flat fill, whose file takes 64 MB a million (default 100)")
    return parser


class Bench:
    def __init__(self, options, device):
        self.options, self.device, self.missed = options, device, 0
        self.folder = tempfile.TemporaryDirectory(prefix="diecast-bench-")
        self.scratch = Path(self.folder.name)
        self.gdsii_forms, self.parts = {}, set()
        find_programs()

    def run(self, *command, statuses=(0,)):
        return output_of(*command, limit_s=self.options.timeout, statuses=statuses)

    def klayout(self, job, a, b):
        return self.run(*klayout_script("diff.py", job=job, a=a, b=b))

    def views_file(self, boxes):
        path = self.scratch / "views.json"
        path.write_text(json.dumps(boxes))
        return path

    def frames(self, layout, *options):
        return json.loads(self.run("diecast", "bench", "render", layout, "--device", self.device, "--json", *options))

    def gdsii_form(self, layout):
        with open(layout, "rb") as file:
            if file.read(4) == GDSII_HEADER:
                return layout
        if layout not in self.gdsii_forms:
            converted = self.scratch / f"converted{len(self.gdsii_forms)}.gds"
            self.run("diecast_bench", "convert", layout, "-o", converted)
            self.gdsii_forms[layout] = converted
        return self.gdsii_forms[layout]

    def row(self, label, figure, unit="", at_most=None, at_least=None):
        verdict = ""
        if at_most is not None or at_least is not None:
            met = figure <= at_most if at_least is None else figure >= at_least
            target = f"at most {at_most}" if at_least is None else f"at least {at_least}"
            verdict = f"{target:<15}{'met' if met else 'MISSED'}"
            self.missed += not met
        print(f"  {label:<52}{figure:>10.2f} {unit:<6}{verdict}".rstrip(), flush=True)

    def part(self, name, title, measure, *arguments):
        """Runs one part, unless --only leaves it out. Its failure does not stop the others."""
        self.parts.add(name)
        if self.options.only and name not in self.options.only:
            return
        print(f"\n{title}", flush=True)
        try:
            measure(self, *arguments)
        except (OSError, subprocess.TimeoutExpired) as error:
            print(f"  FAILED: {error}", flush=True)
            self.missed += 1

    def finish(self):
        self.folder.cleanup()
        for name in sorted(set(self.options.only or []) - self.parts):
            print(f"\n--only: there is no part {name} here")
            self.missed += 1
        print(f"\n{self.missed} missed or failed" if self.missed else "\nEvery target measured is met")
        sys.exit(1 if self.missed else 0)


def print_zooms(report):
    print(f"  on {report['device']}")
    for label, key, digits in [("nm a pixel", "nm_per_px", 0), ("moving ms", "ms", 2), ("settled ms", "settled_ms", 2)]:
        print(f"  {label:<10}" + "".join(f" {view[key]:>7.{digits}f}" for view in report["views"]))


def print_loading(bench, report):
    bench.row("file to first frame", report["first_frame_s"], "s")
    bench.row("peak memory", report["peak_memory_mb"], "MB")
    bench.row("scene", report["scene_bytes"] / 1e6, "MB")


def frames_in_3d(bench, layout, size):
    """One report for an oblique camera and one for a grazing one, each from the whole chip down to single vias."""
    reports = []
    for tilt in (55, 85):
        reports.append(bench.frames(layout, "--size", size, "--tilt", tilt, "--turn", 30))
        print(f"  {size}, tilted by {tilt} degrees")
        print_zooms(reports[-1])
    return reports


def print_entering(bench, reports):
    bench.row("entering 3D", max(report["entering_ms"] for report in reports), "ms", at_most=100)
    growth = max(report["peak_memory_mb"] / report["flat_peak_memory_mb"] for report in reports)
    bench.row("peak memory against 2D", growth, "x", at_most=1.1)


def measure_hiding(bench, layout):
    for case in json.loads(bench.run("diecast_bench", "hiding", layout, "--device", bench.device)):
        bench.row(f"{case['name']}: first close frame", case["first_close_frame_ms"], "ms")
        bench.row(f"{case['name']}: baked", case["baked_ms"] / 1000, "s", at_most=2)
        bench.row(f"{case['name']}: frame against the usual, worst zoom", case["worst_ratio"], "x", at_most=2)


@contextlib.contextmanager
def generated(bench, *command):
    path = bench.scratch / "generated.gds"
    try:
        bench.run(*command, "-o", path)
        yield path
    finally:
        path.unlink(missing_ok=True)


def measure_scaling(bench):
    reports = []
    for scale in (1, 10):
        with generated(bench, "diecast", "demo", "--scale", scale) as path:
            reports.append(bench.frames(path))
    small, large = reports
    for label, key, limit in [("load time", "first_frame_s", 12), ("memory", "peak_memory_mb", 12),
                              ("median frame time", "median_ms", 1.5), ("worst frame time", "worst_ms", 1.5)]:
        bench.row(f"{label}: {large[key]:.4g} against {small[key]:.4g}", large[key] / small[key], "x", at_most=limit)


def measure_shape(bench, shape, frame_limit_ms):
    size = ["--millions", bench.options.fill_millions] if shape == "fill" else []
    with generated(bench, "diecast_bench", "shape", shape, *size) as path:
        report = bench.frames(path)
    print_zooms(report)
    print_loading(bench, report)
    bench.row("moving frame, worst", report["worst_ms"], "ms", at_most=frame_limit_ms)
    if shape == "fill":
        bench.row("peak memory", report["peak_memory_mb"] * 1e6 / 2**30, "GiB", at_most=24)


def measure_generated_chips(bench, frame_limit_ms=None):
    bench.part("scale", "Ten times the distinct content: demo --scale 10 against --scale 1", measure_scaling)
    for shape in SHAPES:
        bench.part(shape, f"Shape of chip: {shape}", measure_shape, shape, frame_limit_ms)


def median_of(reports, key):
    return statistics.median(report[key] for report in reports)
