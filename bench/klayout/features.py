"""KLayout's half of bench/features: klayout -b -r THIS -rd layout=FILE -rd lyt=FILE -rd markers=FILE -rd facts=JSON
Prints lines of JSON: the processor's milliseconds, by the title of our figure for the same job. Pictures have every
layer on, and neither labels nor a grid. What starts from a file includes the start of KLayout."""
import json
import statistics
import time

import pya

WIDTH, HEIGHT = 1920, 1080


def ms_of(work):
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def report(ms, *titles):
    print(json.dumps(dict.fromkeys(titles, ms)), flush=True)
    return ms


def time_traces(chip, top, lyt, starts):
    technology = pya.Technology()
    technology.load(lyt)
    stack = next(technology.component("connectivity").each())
    return [ms_of(lambda: pya.NetTracer().trace(stack, chip, top, pya.Point(*map(int, start["at_dbu"])),
                                                chip.layer(*start["layer"]))) for start in starts]


def measure_density(chip, top, box_um):
    box = pya.DBox(*box_um).to_itype(chip.dbu)
    for layer in chip.layer_indexes():
        (pya.Region(top.begin_shapes_rec_overlapping(layer, box)) & pya.Region(box)).area()


def main(path, lyt, markers, facts):
    start_ms = 1000 * time.process_time()
    view = pya.LayoutView()
    for name in ("grid-visible", "text-visible"):
        view.set_config(name, "false")
    load_ms = ms_of(lambda: (view.load_layout(path, False), view.add_missing_layers(), view.max_hier()))
    view.resize(WIDTH, HEIGHT)
    chip, top = view.active_cellview().layout(), view.active_cellview().cell

    def draw(box):
        view.zoom_box(pya.DBox(*box))
        return ms_of(lambda: view.get_pixels(WIDTH, HEIGHT))

    def draw_whole():
        return draw(facts["views"][0])

    reading_ms = start_ms + load_ms
    report(reading_ms, "info: from the file")
    whole_ms = report(draw_whole(), "render: whole", "layers: showing all")
    report(reading_ms + whole_ms, "open: command to first picture", "render: from the file")
    close_ms = report(draw(facts["close"]), "render: close")
    report(load_ms + close_ms, "reload: file to sharp picture")
    traces_ms = time_traces(chip, top, lyt, facts["signals"])
    report(statistics.median(traces_ms), "trace: a signal net, median")
    report(reading_ms + traces_ms[0], "trace: from the file")
    report(ms_of(lambda: measure_density(chip, top, facts["close"])), "density: close, exact")
    markers_ms = report(ms_of(lambda: pya.ReportDatabase("").load(markers)), "markers: file to list")
    report(start_ms + markers_ms, "markers: from the file")
    for depth in (1, 2, 3):
        view.max_hier_levels = depth + 1
        report(draw_whole(), f"hiding: depth {depth}")
    view.max_hier()
    for cell in chip.cells(facts["leaves"]):
        view.hide_cell(cell.cell_index(), 0)
    report(reading_ms + report(draw_whole(), "hiding: the commonest cell"), "hiding: from the file")
    view.show_all_cells()
    report(max([whole_ms] + [draw(box) for box in facts["views"][1:]]), "frames: a jump until sharp, worst zoom")


given = globals()  # KLayout defines a variable for each -rd.
with open(given["facts"]) as file:
    main(given["layout"], given["lyt"], given["markers"], json.load(file))
