"""Run all benchmarks, or those named: python -m benchmarks [PART ...]

With CORPUSDB_TEST_CORPORA set they use the earthquake grids and GUM, and otherwise generated texts of like lengths.
"""

import compileall
import os
import platform
import sys
import tempfile
from pathlib import Path

import corpusdb
from benchmarks import bulk, collecting, long_texts, many_texts, rates, short_texts
from benchmarks.bench import Bench
from corpusdb.search import loading

PARTS = {
    part.__name__: part
    for module in (rates, short_texts, long_texts, many_texts, bulk, collecting)
    for part in module.PARTS
}


def main() -> None:
    if not PARTS.keys() >= set(sys.argv[1:]):
        sys.exit(f"{__doc__}\nThe parts are: {' '.join(PARTS)}")
    loading.compile_all()
    compileall.compile_dir(corpusdb.__path__[0], quiet=1)  # as pip does when it installs
    with tempfile.TemporaryDirectory(prefix="corpusdb-") as folder:
        bench = Bench(Path(folder))
        texts = "public" if bench.public("grids/earthquakes") else "generated"
        print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}; {texts} texts")
        for name in sys.argv[1:] or PARTS:
            PARTS[name](bench)


if __name__ == "__main__":
    main()
