"""Fuzzes one parser with coverage as its guide. It needs `pip install atheris`; further flags go to libFuzzer.

python tests/fuzz/run.py message|buffer|report|ticket|wiki_page|page|config [-max_total_time=60]
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["gitkb"]):
    from promises import PROMISES

check, sample = PROMISES[sys.argv[1]]
with tempfile.TemporaryDirectory() as corpus:
    Path(corpus, "sample").write_bytes(sample)
    bounds = ["-seed=1", "-max_total_time=60", "-max_len=4096", "-timeout=5", "-rss_limit_mb=512"]
    atheris.Setup([sys.argv[0], *bounds, *sys.argv[2:], corpus], check)
    atheris.Fuzz()
