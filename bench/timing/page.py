"""The features through the page, in Chromium. The jobs are in page.mjs, which takes a line for each."""
from pathlib import Path

from .jobs import ending, start

FEATURES = ["open", "frames", "3d", "layers", "hiding", "cells", "search", "pick", "snap", "width", "labels", "section",
            "markers", "reports", "comments", "exports", "sharing", "reload", "compare", "library", "trace", "density"]


def open_browser(limit_s):
    browser = start("node", Path(__file__).with_name("page.mjs"))
    with ending(browser, limit_s):
        if not browser.stdout.readline():
            raise OSError(f"the browser did not start: {browser.stderr.read().strip()[-300:]}")
    return browser


def run(rows, servers):
    browser = None

    def job(feature):
        def time_it(rows):
            nonlocal browser
            if browser is None or browser.poll() is not None:
                browser = open_browser(rows.options.limit)
            print(feature, servers.plan_for(feature), file=browser.stdin, flush=True)
            rows.read(browser)
        return time_it

    try:
        rows.run({feature: job(feature) for feature in FEATURES})
    finally:
        if browser:
            browser.stdin.close()
            browser.wait()
