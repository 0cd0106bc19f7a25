"""KLayout's half of bench/trace: klayout -b -r THIS -rd layout=FILE -rd lyt=FILE -rd ours=JSON
Traces from each of our start points, and prints a JSON list with its time and any difference from our net."""
import json
import math
import time

import pya

# Of a net that passed our limit, KLayout only has to confirm that it is large.
LARGE_NET_SHAPES = 300


def load(path):
    loaded = pya.Layout()
    loaded.read(path)
    loaded.update()
    return loaded


def difference(tracer, net, dbu):
    """KLayout does not name derived layers, so each of its layers must equal one of ours, with none left over."""
    theirs, texts = {}, set()
    for element in tracer.each_element():
        if element.shape().is_text():
            texts.add(element.shape().text_string)
        else:
            theirs.setdefault(element.layer(), pya.Region()).insert(element.shape().polygon.transformed(element.trans()))
    drawing = load(net["file"])
    unmatched = [pya.Region(drawing.top_cell().begin_shapes_rec(layer)) for layer in drawing.layer_indexes()]
    for region in theirs.values():
        equal = [index for index, own in enumerate(unmatched) if (own ^ region).is_empty()]
        if not equal:
            return f"we have no layer like KLayout's of {region.area() * dbu * dbu:.6f} um2 in {region.bbox()}"
        del unmatched[equal[0]]
    if unmatched:
        return f"KLayout has no layer like ours in {unmatched[0].bbox()}"
    # Region.area would drop the half units of slanted polygons.
    areas = sorted(sum(polygon.area2() for polygon in region.each_merged()) / 2 for region in theirs.values())
    if any(not math.isclose(own / dbu / dbu, area, rel_tol=1e-9) for own, area in zip(sorted(net["areas_um2"]), areas)):
        return f"areas {sorted(net['areas_um2'])} um2 against {areas} square units"
    missing = texts - set(net["labels"])
    return f"we lack the labels {sorted(missing)}" if missing else None


def main(layout_path, lyt_path, ours_path):
    with open(ours_path) as file:
        report = json.load(file)
    chip = load(layout_path)
    technology = pya.Technology()
    technology.load(lyt_path)
    stack = next(technology.component("connectivity").each())

    def trace(net, most_shapes):
        tracer = pya.NetTracer()
        tracer.trace_depth = most_shapes
        began = time.perf_counter()
        tracer.trace(stack, chip, chip.cell(report["top"]), pya.Point(*map(int, net["at_dbu"])), chip.layer(*net["layer"]))
        return tracer, (time.perf_counter() - began) * 1000

    results = []
    for net in report["nets"]:
        if not results:
            trace(net, 10)  # Whatever it builds on first use is not timed.
        tracer, ms = trace(net, 0 if net["complete"] else LARGE_NET_SHAPES)
        if net["complete"]:
            results.append({"ms": ms, "difference": difference(tracer, net, chip.dbu)})
        else:
            results.append({"ms": ms, "difference": None if tracer.incomplete() else "KLayout finds a small net"})
    print(json.dumps(results))


given = globals()  # KLayout defines a variable for each -rd.
main(given["layout"], given["lyt"], given["ours"])
