"""Real servers of one layout, each started when a job first needs it."""
import contextlib
import json
import os
import shutil
import tempfile
import time
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

from .jobs import ending, say, start

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Server:
    def __init__(self, place, data, options, *flags):
        self.limit_s, self.credential, self.layout_id = options.limit, "", ""
        self.started_s = time.monotonic()
        self.process = start("diecast", "serve", place, "--data", data, "--listen", "127.0.0.1:0", "--device",
                             options.device, "--log-level", "error", *flags)
        with ending(self.process, self.limit_s):
            self.link = self.process.stdout.readline().removeprefix("Open: ").strip()
        if not self.link:
            raise OSError(f"the server did not start: {self.process.stderr.read().strip()}")
        self.port = urllib.parse.urlsplit(self.link).port
        self.credential = self.trade(self.link)
        self.layout_id = self.api("GET", "layouts")["layouts"][0]["id"]

    def fetch(self, method, target, body=None, credential=None):
        """Gives the status and the body."""
        credential = self.credential if credential is None else credential
        headers = {"Authorization": f"Bearer {credential}"} if credential else {}
        if hasattr(body, "fileno"):
            headers["Content-Length"] = os.fstat(body.fileno()).st_size
        request = urllib.request.Request(f"http://127.0.0.1:{self.port}{target}", body, headers, method=method)
        try:
            with DIRECT.open(request, timeout=self.limit_s) as response:
                return response.status, response.read()
        except urllib.error.HTTPError as error:
            raise OSError(f"{method} {target.split('?')[0]}: {error.code} {error.read().decode().strip()}") from None

    def api(self, method, path, /, body=None, credential=None, **fields):
        if path not in ("layouts", "find", "uploads"):
            fields |= {"layout": self.layout_id, "wait": 600}
        _, answer = self.fetch(method, f"/api/v1/{path}?{urllib.parse.urlencode(fields)}", body, credential)
        return json.loads(answer) if answer.startswith(b"{") else answer

    def trade(self, link):
        code = urllib.parse.parse_qs(urllib.parse.urlsplit(link).fragment)["code"][0]
        return self.fetch("POST", "/api/credential", code.encode(), "")[1].decode()

    def await_rest(self):
        """So that no job pays for what the one before has set going."""
        def ticks():
            return sum(map(int, Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]))
        deadline, before = time.monotonic() + self.limit_s, None
        while before != (before := ticks()) and time.monotonic() < deadline:
            time.sleep(0.05)

    def stop(self):
        if self.process.poll() is None:
            peak_kb = Path(f"/proc/{self.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]
            say(f"The server's memory peaked at {int(peak_kb) * 1024 / 1e6:.0f} MB")
        self.process.kill()
        self.process.wait()


class Servers(contextlib.AbstractContextManager):
    """One at a time, which shows the file or a library that holds it. Each is given links to the layout's files."""

    def __init__(self, layout, options):
        self.layout, self.options, self.running = layout, options, {}
        self.scratch = Path(tempfile.mkdtemp(dir=layout.folder))
        self.data, self.served = self.scratch / "data", self.scratch / "served" / layout.file.name
        self.served.parent.mkdir()
        os.link(layout.file, self.served)
        self.has_reloaded, self.posting_ms = False, []

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.scratch)

    def stop(self):
        self.has_reloaded = False
        while self.running:
            self.running.popitem()[1].stop()

    def start_afresh(self):
        """Returns as soon as the server listens."""
        self.stop()
        self.running["file"] = Server(self.served, self.data, self.options, "--lyt", self.layout.lyt)
        return self.running["file"]

    def at_rest(self):
        if "file" not in self.running or self.running["file"].process.poll() is not None:
            self.start_afresh().api("GET", "layout")
        self.running["file"].await_rest()
        return self.running["file"]

    def library(self):
        if "library" not in self.running:
            self.stop()
            self.running["library"] = Server(self.served.parent, self.scratch / "library", self.options)
        return self.running["library"]

    def replacement(self):
        """The file that is not being served, ready to be renamed into its place."""
        path = self.scratch / "replacement"
        path.unlink(missing_ok=True)
        os.link(self.layout.edited if self.served.samefile(self.layout.file) else self.layout.file, path)
        return path

    def ensure_reloaded(self):
        if not self.has_reloaded:
            server = self.at_rest()
            self.replacement().rename(self.served)
            server.api("GET", "layout")
            self.has_reloaded = True

    def ensure_comments(self):
        """Twenty, at every zoom in turn. Gives the milliseconds that each took."""
        if not self.posting_ms:
            server, views = self.at_rest(), self.layout.facts["views"]
            for number in range(20):
                start_s = time.monotonic()
                server.api("POST", "comments", box=as_box(views[number % len(views)]), text=f"Finding {number}")
                self.posting_ms.append(1000 * (time.monotonic() - start_s))
        return self.posting_ms

    def plan_for(self, feature):
        """Brings a server into the state that the feature needs, and writes what a client must know about it."""
        if feature == "compare":
            self.ensure_reloaded()
        if feature == "reports":
            self.ensure_comments()
        server = {"open": self.start_afresh, "library": self.library}.get(feature, self.at_rest)()
        self.has_reloaded |= feature == "reload"
        known = {key: getattr(server, key) for key in ("link", "port", "layout_id", "credential", "started_s")}
        files = {"served": self.served, "markers": self.layout.markers,
                 "replacement": self.replacement() if feature == "reload" else ""}
        path = self.scratch / "plan.json"
        path.write_text(json.dumps(self.layout.facts | known | files, default=str))
        return path


def as_box(box_um):
    return ",".join(f"{um:.3f}" for um in box_um)
