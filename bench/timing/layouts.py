"""The three layouts, each with an edited copy, DRC markers and the places that jobs visit."""
import json
import random
import shutil
import tempfile

import figures
from .jobs import say

# The file in the corpus, its technology, and the number of markers.
SOURCES = {"tiny": ("real/analog_sky130_simple_por.gds.gz", "sky130", 100),
           "mid": ("real/sram_sky130_openram_1k.gds.gz", "sky130", 10_000),
           "large": ("large/shuttle_sky130.oas", "sky130", 100_000)}
NAMES = list(SOURCES)


def run(*command):
    return figures.output_of(*command, limit_s=900)


def halving_views(bbox, x, y):
    """Of 1920x1080 pixels: the whole chip, and then around a spot until a pixel is 4 to 8 nm."""
    def around(x, y, um_per_px):
        return [x - 960 * um_per_px, y - 540 * um_per_px, x + 960 * um_per_px, y + 540 * um_per_px]
    scale = max((bbox[2] - bbox[0]) / 1920, (bbox[3] - bbox[1]) / 1080)
    views = [around((bbox[0] + bbox[2]) / 2, (bbox[1] + bbox[3]) / 2, scale)]
    while scale > 0.008:
        scale /= 2
        views.append(around(x, y, scale))
    return views


def write_markers(path, top, bbox, count):
    """Calibre's ASCII results: small boxes all over the chip, in ten rules."""
    dice = random.Random(1)
    with open(path, "w") as file:
        file.write(f"{top} 1000\n")
        for rule in range(10):
            file.write(f"rule{rule}\n{count // 10} {count // 10} 0 Jan 1 00:00:00 2000\n")
            for number in range(1, count // 10 + 1):
                x, y = (round(1000 * dice.uniform(bbox[axis], bbox[axis + 2])) for axis in (0, 1))
                file.write(f"p {number} 4\n{x} {y}\n{x + 140} {y}\n{x + 140} {y + 600}\n{x} {y + 600}\n")


def starts_of(nets):
    return [{key: net[key] for key in ("at_dbu", "layer")} for net in nets]


class Layout:
    """Makes what its folder lacks."""

    def __init__(self, name, folder):
        source, kit, self.marker_count = SOURCES[name]
        self.name, self.folder, self.lyt = name, folder, figures.corpus() / "tech" / f"{kit}.lyt"
        self.file = folder / ("chip.gds" if name == "large" else "chip." + source.partition(".")[2])
        self.edited, self.markers, facts = folder / "edited.gds", folder / "drc.results", folder / "facts.json"
        if not facts.exists():
            say(f"Making {folder}")
            folder.mkdir(parents=True, exist_ok=True)
            if name == "large":
                run("diecast_bench", "copies", figures.corpus() / source, "-o", self.file, "--copies", 10)
            else:
                shutil.copyfile(figures.corpus() / source, self.file)
            run("diecast_bench", "edit", self.file, "-o", self.edited)
            facts.write_text(json.dumps(self.survey()))
        self.facts = json.loads(facts.read_text())
        for path in (self.edited, self.file):  # Into the page cache, so that no job times the disk.
            with open(path, "rb") as file:
                while file.read(1 << 20):
                    pass

    def survey(self):
        info = json.loads(run("diecast", "info", self.file, "--json"))
        write_markers(self.markers, info["top"], info["bbox_um"], self.marker_count)
        spot, block, leaf = run("diecast_bench", "survey", self.file).splitlines()
        views = halving_views(info["bbox_um"], *map(float, spot.split()))
        with tempfile.TemporaryDirectory() as drawings:
            nets = json.loads(run("diecast_bench", "trace", self.file, "--lyt", self.lyt, "-o", drawings,
                                  "--signals", 60, "--clocks", 0))["nets"]
        signals = [net for net in nets if net["complete"] and len(net["areas_um2"]) > 1]  # Fill is on one layer.
        busiest = max(info["layers"], key=lambda layer: layer["shapes"])
        return {"top": info["top"],
                "dbu_um": info["dbu_um"],
                "views": views,
                "close": views[-4],  # 32 to 64 nm a pixel.
                "busiest_layer": f"{busiest['layer']}/{busiest['datatype']}",
                "block": block,  # The largest cell that the top cell places.
                "leaves": leaf[:-2] + "*",  # Matches the commonest cell, in every copy of the large layout.
                "words": [leaf[:6], leaf[-8:-2], block[:6], "clk", "vdd", "out"],
                "signals": starts_of(signals),
                "supplies": starts_of(net for net in nets if not net["complete"])}
