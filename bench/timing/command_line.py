"""The features from the command line: each from the start of its process to its end."""
import figures


def commands(servers):
    """By title."""
    layout, facts, out = servers.layout, servers.layout.facts, servers.scratch
    data, device = ["--data", servers.data], ["--device", servers.options.device]
    render = ["render", layout.file, *device, "-o", out / "picture.png"]
    net = facts["signals"][0]
    at = ",".join(f"{dbu * facts['dbu_um']:.4f}" for dbu in net["at_dbu"])
    return {"info: from the file": ["info", layout.file, "--json"],
            "render: from the file": render,
            "3d: from the file": [*render, "--tilt", 55],
            "hiding: from the file": [*render, "--hide", facts["leaves"]],
            "exports: 8192x8192 from the file": [*render, "--size", "8192x8192"],
            "markers: from the file": ["markers", layout.markers],
            "reports: from the file": ["report", servers.served, *data, *device, "-o", out / "report.html"],
            "sharing: making a link": ["link", *data, "--role", "viewer", "--cell", facts["block"]],
            "links: an owner's link": ["link", *data],
            "links: a token": ["token", *data, "--label", "bench", "--role", "viewer"],
            "links: the audit log": ["audit", *data],
            "compare: from the files": ["diff", layout.file, layout.edited, "--json"],
            "trace: from the file": ["trace", layout.file, "--lyt", layout.lyt, f"--at={at}", "--layer",
                                     "{}/{}".format(*net["layer"]), "--json"]}


def run(rows, servers):
    def job(feature):
        def time_it(rows):
            if feature == "reports":
                servers.ensure_comments()
            if feature in ("sharing", "links") or "file" in servers.running:
                servers.at_rest()
            statuses = (0, 1) if feature == "compare" else (0,)
            for title, words in commands(servers).items():
                if title.startswith(f"{feature}:"):
                    rows.time(title, lambda: figures.output_of("diecast", *words, limit_s=rows.options.limit,
                                                               statuses=statuses))
        return time_it
    features = [title.split(":")[0] for title in commands(servers)]
    rows.run({feature: job(feature) for feature in features})
