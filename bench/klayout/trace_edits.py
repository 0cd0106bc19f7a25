"""For bench/trace --edits: klayout -b -r trace_edits.py -rd layout=FILE -rd lyt=FILE -rd edits=N -rd seed=N -rd output=FILE
Removes shapes, and adds boxes across others, on the layers that the .lyt mentions. A box on a marker layer cuts."""
import itertools
import random
import re

import pya


def main(layout_path, lyt_path, count, dice, output_path):
    chip = pya.Layout(True)
    chip.read(layout_path)
    with open(lyt_path) as file:
        numbers = re.findall(r"(\d+)/(\d+)", file.read().partition("<connectivity>")[2])
    layers = [chip.layer(int(number), int(datatype)) for number, datatype in sorted(set(numbers))]
    lists = [(cell, layer) for cell in chip.each_cell() for layer in layers if not cell.shapes(layer).is_empty()]
    weights = [cell.shapes(layer).size() for cell, layer in lists]
    for cell, layer in dice.choices(lists, weights, k=count):
        shapes = cell.shapes(layer)
        if shapes.is_empty():
            continue
        shape = next(itertools.islice(shapes.each(), dice.randrange(shapes.size()), None))
        if dice.random() < 0.3:
            shape.delete()
            continue
        middle, reach = shape.bbox().center(), round(0.4 / chip.dbu)
        box = pya.Box(middle, middle).enlarged(dice.randint(1, reach), dice.randint(1, reach))
        family = [other for other in layers if chip.get_info(other).layer == chip.get_info(layer).layer]
        cell.shapes(dice.choice(family if dice.random() < 0.7 else layers)).insert(box)
    options = pya.SaveLayoutOptions()
    options.format, options.oasis_compression_level = "OASIS", 0
    chip.write(output_path, options)


given = globals()  # KLayout defines a variable for each -rd.
main(given["layout"], given["lyt"], int(given["edits"]), random.Random(int(given["seed"])), given["output"])
