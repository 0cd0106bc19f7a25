"""The features through HTTP: every request of the API, and the library's thumbnails."""
import itertools
import time

from .server import as_box


def request(rows, server, title, method, path, /, most_runs=5, **fields):
    return rows.time(title, lambda: server.api(method, path, **fields), most_runs)


def info(rows, servers):
    request(rows, servers.at_rest(), "info: GET layout", "GET", "layout")


def render(rows, servers):
    request(rows, servers.at_rest(), "render: whole", "GET", "picture")
    request(rows, servers.at_rest(), "render: close", "GET", "picture", box=as_box(servers.layout.facts["close"]))


def layers(rows, servers):
    layer = servers.layout.facts["busiest_layer"]
    request(rows, servers.at_rest(), "layers: one alone", "GET", "picture", layers=layer)


def hiding(rows, servers):
    # The server keeps what it has baked, and the socket's job has taken depth 2.
    request(rows, servers.at_rest(), "hiding: depth 3", "GET", "picture", 1, depth=3)


def exports(rows, servers):
    request(rows, servers.at_rest(), "exports: 4096x4096", "GET", "picture", 1, size="4096x4096")


def links(rows, servers):
    request(rows, servers.at_rest(), "links: GET link", "GET", "link", box=as_box(servers.layout.facts["close"]))


def markers(rows, servers):
    server, results = servers.at_rest(), servers.layout.markers.read_bytes()
    request(rows, server, "markers: file to list", "PUT", "marker-sets", 1, name="drc", body=results)
    request(rows, server, "markers: GET marker-sets", "GET", "marker-sets")
    marker = request(rows, server, "markers: GET markers", "GET", "markers")["markers"][0]["id"]
    request(rows, server, "markers: GET link", "GET", "link", marker=marker)
    request(rows, server, "markers: GET picture", "GET", "picture", marker=marker, size="800x600")
    request(rows, server, "markers: DELETE marker-sets", "DELETE", "marker-sets", 1, set="drc")


def comments(rows, servers):
    rows.add("comments: posting, worst", max(servers.ensure_comments()))
    server, turn = servers.at_rest(), itertools.count()
    request(rows, server, "comments: GET comments", "GET", "comments")
    rows.time("comments: POST comments/reply",
              lambda: server.api("POST", "comments/reply", comment=1, text=f"Reply {next(turn)}"))
    for action in ("resolve", "reopen"):
        request(rows, server, f"comments: POST comments/{action}", "POST", f"comments/{action}", 1, comment=1)


def sharing(rows, servers):
    server, block = servers.at_rest(), servers.layout.facts["block"]
    link = request(rows, server, "sharing: making a link", "POST", "shared-links", role="viewer", only_cell=block)
    request(rows, server, "sharing: a guest's picture of one cell", "GET", "picture", 1,
            credential=server.trade(link["url"]))
    request(rows, server, "sharing: GET shared-links", "GET", "shared-links")
    request(rows, server, "sharing: DELETE shared-links", "DELETE", "shared-links", 1, id=link["id"])


def library(rows, servers):
    server, file = servers.library(), servers.layout.file
    request(rows, server, "library: GET layouts", "GET", "layouts")
    request(rows, server, "library: GET find", "GET", "find", path=file.name)
    with open(file, "rb") as body:
        request(rows, server, "library: an upload", "PUT", "uploads", 1, name=file.name, body=body)
    server.api("DELETE", "uploads", name=file.name)


def thumbnails(rows, servers):
    server = servers.library()

    def await_thumbnail():
        deadline = time.monotonic() + rows.options.limit
        if servers.layout.name == "large":  # It gets none until it has been opened.
            server.api("GET", "layout")
        while server.fetch("GET", f"/api/thumbnail?layout={server.layout_id}")[0] == 202:
            if time.monotonic() > deadline:
                raise TimeoutError
            time.sleep(0.02)
        return True

    if rows.time("thumbnails: the first", await_thumbnail, 1):
        rows.time("thumbnails: a kept one", await_thumbnail)


def run(rows, servers):
    jobs = [info, render, layers, hiding, exports, links, markers, comments, sharing, library, thumbnails]
    rows.run({job.__name__: job for job in jobs}, servers)
