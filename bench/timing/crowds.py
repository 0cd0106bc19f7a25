"""What depends on the number of markers, comments, people or files, and not on the layout. diecast_bench makes each
case, and serves it to itself."""
import json

import figures
from .jobs import Rows

NAME = "crowds"


def report_of(rows, command):
    return json.loads(figures.output_of("diecast_bench", command, "--json", limit_s=rows.options.limit))


def markers(rows):
    cases = report_of(rows, "marker-browsing").values()
    rows.add("markers: loading a million, worst format", 1000 * max(case["load_s"] for case in cases))
    for title, keys in {"a view of a million, p95": ["view_ms_p95", "filtered_view_ms_p95"],
                        "a page of a million, p95": ["page_ms_p95"],
                        "stepping through a million, p95": ["step_ms_p95", "visit_ms_p95"],
                        "waiving a million": ["waive_all_ms"]}.items():
        rows.add(f"markers: {title}", max(case[key] for case in cases for key in keys))


def comments(rows):
    report = report_of(rows, "comments")
    rows.add("comments: opening 10,000", report["open_ms_median"])
    rows.add("comments: one reaches 50 people, p95", report["delivery_ms_p95"])


def library(rows):
    report = report_of(rows, "listing")
    rows.add("library: command to a list of 10,000", report["start_to_first_list_ms"])
    rows.add("library: listing 10,000", report["list_ms"])


def run(options):
    rows = Rows(NAME, options, {})
    for via, jobs in {"socket": [markers, comments], "http": [library]}.items():
        if via in options.via:
            rows.through(via).run({job.__name__: job for job in jobs})
    return rows.all
