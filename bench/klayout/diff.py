"""Runs inside KLayout, for bench/diff and bench/diff-check: klayout -b -r THIS -rd job=JOB -rd a=FILE -rd b=FILE.
save, flatten and cell write a to b. xor prints, as JSON, what the flat XOR of their largest top cells leaves on each layer."""
import collections
import json

import pya


def read(path):
    layout = pya.Layout()
    layout.read(path)
    return layout, max(layout.top_cells(), key=lambda cell: cell.bbox().area())


def region(layout, top, numbers):
    layer = layout.find_layer(*numbers)
    return pya.Region() if layer is None else pya.Region(top.begin_shapes_rec(layer))


def xor(sides):
    dbu = sides[0][0].dbu
    for numbers in sorted({(info.layer, info.datatype) for layout, _ in sides for info in layout.layer_infos()}):
        old, new = (region(layout, top, numbers) for layout, top in sides)
        left = old ^ new
        if left.is_empty():
            continue
        slanted = sum(edge.length() for edge in left.edges().each() if edge.dx() and edge.dy())
        yield {"layer": numbers[0], "datatype": numbers[1], "area_um2": left.area() * dbu * dbu,
               "regions": left.merged().count(), "rounding_um2": slanted * dbu * dbu}


def change_commonest_cell(layout, top):
    """Moves one shape on each layer of the cell that puts the most shapes on the chip."""
    copies = collections.Counter({top.cell_index(): 1})
    for parent in layout.each_cell_top_down():
        for placement in layout.cell(parent).each_inst():
            copies[placement.cell_index] += copies[parent] * placement.size()
    layers = layout.layer_indexes()
    cell = max(layout.each_cell(),
               key=lambda each: (copies[each.cell_index()] - 1) * sum(each.shapes(layer).size() for layer in layers))
    for layer in layers:
        for shape in [shape for shape in cell.shapes(layer).each() if not shape.is_text()][:1]:
            shape.transform(pya.Trans(10, 10))
    print(f"{cell.name}, placed {copies[cell.cell_index()]} times")


def main(job, a, b):
    layout, top = read(a)
    if job == "xor":
        print(json.dumps(list(xor([(layout, top), read(b)]))))
        return
    if job == "flatten":
        top.flatten(True)
    if job == "cell":
        change_commonest_cell(layout, top)
    options = pya.SaveLayoutOptions()
    options.set_format_from_filename(b)
    options.oasis_permissive = True
    options.select_cell(top.cell_index())
    layout.write(b, options)


main(*(globals()[name] for name in ("job", "a", "b")))
