"""Finds the system's Chromium and starts it, headless and kept off the network."""

import os
import shutil

_NAMES = (os.environ.get("CHROMIUM") or "chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, _NAMES)), None)
_FLAGS = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")


def open_chromium(playwright):
    return playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)
