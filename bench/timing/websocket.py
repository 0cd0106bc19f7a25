"""The features through the WebSocket. The jobs are in bench/socket."""
from .jobs import start

FEATURES = ["open", "frames", "3d", "layers", "hiding", "cells", "search", "pick", "snap", "width", "labels", "section",
            "markers", "reports", "comments", "exports", "sharing", "reload", "compare", "trace", "density"]


def run(rows, servers):
    def job(feature):
        def time_it(rows):
            with start("diecast_bench", "socket", servers.plan_for(feature), feature) as child:
                rows.read(child)
        return time_it
    rows.run({feature: job(feature) for feature in FEATURES})
