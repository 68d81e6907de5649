"""The Laplace benchmark in deal.II: runs the AVX-512 `bench_laplace` of the reference data on each case.

It is built with CMake from peers/dealii under $WEFT_SHARED, or else ../shared, unless $DEALII_BENCH names the program.
"""

import functools
import json
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


@functools.cache
def program() -> str:
    if "DEALII_BENCH" in os.environ:
        return os.environ["DEALII_BENCH"]
    source = Path(os.environ.get("WEFT_SHARED", ROOT.parent / "shared")) / "peers/dealii"
    build = ROOT / "build/peers/dealii"
    subprocess.run(["cmake", "-S", source, "-B", build], stdout=sys.stderr, check=True)
    subprocess.run(["cmake", "--build", build], stdout=sys.stderr, check=True)
    return str(build / "bench_laplace")


@functools.cache
def rows(degree: int, cartesian: bool) -> list[tuple[str, str, str, str]]:
    """The problem, unknowns, speed and check of each way in which deal.II stores the geometry."""
    command = [program(), str(degree), *(["affine"] if cartesian else [])]
    environment = {**os.environ, "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
    text = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, env=environment).stdout
    return re.findall(r"^(BP\d) .* dofs=(\d+) MDoF/s=(\S+) uKu=(\S+)", text, re.MULTILINE)


for line in sys.stdin:
    work = json.loads(line)
    if work["shape"] not in ("cartesian", "trilinear") or work["degree"] not in (2, 4, 6, 8):
        continue
    problem = "BP5" if work["points"] == work["degree"] + 1 else "BP3"
    unknowns = (work["cells"] * work["degree"] + 1) ** 3
    found = [row for row in rows(work["degree"], work["shape"] == "cartesian") if row[:2] == (problem, str(unknowns))]
    best = max(found, key=lambda row: float(row[2]))
    print(json.dumps({"case": work["case"], "peer": "deal.II", "value": float(best[2]), "check": float(best[3])}))
