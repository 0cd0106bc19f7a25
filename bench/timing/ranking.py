"""Shows the figures: ranked in the terminal, and as the tables of a Markdown page."""
import re

from . import layouts, marks


def duration(ms, unfinished=False):
    number, unit = (ms / 1000, "s") if ms >= 999.5 else (ms, "ms")
    return f"{'over ' if unfinished else ''}{number:.{1 if number < 9.95 else 0}f} {unit}"


def print_ranked(rows):
    print(f"{'Distance':>8}  {'Layout':<7}{'Via':<8}{'Job':<44}{'Time':>12}{'Accepted':>10}{'KLayout':>12}")
    for row in sorted(rows, key=lambda row: -row.distance):
        theirs = duration(row.klayout_ms, row.klayout_unfinished) if row.klayout_ms else ""
        figures = row.failure or f"{duration(row.ms, row.unfinished):>12}{duration(row.acceptable_ms):>10}{theirs:>12}"
        print(f"{row.distance:>8.2f}  {row.layout:<7}{row.via:<8}{row.title:<44}{figures}".rstrip())
    print(f"\n{sum(row.distance > 1 for row in rows)} of {len(rows)} are past their mark or failed")


def cell_of(row):
    ours = duration(row.ms, row.unfinished)
    theirs = f" ({duration(row.klayout_ms, row.klayout_unfinished)})" if row.klayout_ms else ""
    return (f"**{ours}**" if row.distance > 1 else ours) + theirs


def renewed(table, rows):
    """A figure that was not taken in this run stays. One that does not depend on the layout goes in the last column."""
    lines = [[cell.strip() for cell in line.strip("|").split("|")] for line in table.strip().splitlines()[2:]]
    cells = {title: rest for title, _, *rest in lines}
    for row in rows:
        column = layouts.NAMES.index(row.layout) if row.layout in layouts.NAMES else -1
        cells.setdefault(row.title, [""] * len(layouts.NAMES))[column] = cell_of(row)
    text = "| Job | Accepted | Tiny | Mid | Large |\n|---|---|---|---|---|\n"
    for title in marks.MARKS:
        if title in cells:
            accepted = [duration(marks.acceptable_ms(title, name)) for name in layouts.NAMES]
            text += f"| {title} | {', '.join(accepted) if len(set(accepted)) > 1 else accepted[0]} | "
            text += " | ".join(cells[title]) + " |\n"
    return text


def renew_table(page, rows):
    """Each interface's table lies between the lines <!-- features: INTERFACE --> and <!-- end -->."""
    def renew(match):
        own = [row for row in rows if row.via == match[2] and not row.failure]
        return f"{match[1]}\n{renewed(match[3], own)}\n{match[4]}"
    page.write_text(re.sub(r"(<!-- features: (\w+) -->\n)(.*?)(<!-- end -->)", renew, page.read_text(), flags=re.S))
