"""Cantera, NumPy, meshio and SciPy on the files of `weft bench read`, each on one thread.

With --operand, writes the files unless they are there, and prints their paths.
"""

import io
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import SupportsFloat, TextIO

import cantera
import meshio
import numpy
import scipy
import threadpoolctl

ROOT = Path(__file__).resolve().parents[3]
FOLDER = ROOT / "build" / "peers" / "files"
RANDOM = numpy.random.default_rng(1)


def write_mechanism(file: TextIO) -> None:
    """Isomers that turn into each other in pairs."""
    file.write("phases:\n- name: gas\n  thermo: ideal-gas\n  kinetics: gas\n")
    file.write(f"  species: [{', '.join(f'S{k}' for k in range(2000))}]\nspecies:\n")
    for k in range(2000):
        row = f"    - [3.5, {', '.join(f'{x:.8e}' for x in RANDOM.random(6) * 1e-3 ** numpy.arange(2, 8))}]\n"
        file.write(f"- name: S{k}\n  composition: {{C: 2, H: 4}}\n  thermo:\n    model: NASA7\n")
        file.write(f"    temperature-ranges: [200.0, 1000.0, 3500.0]\n    data:\n{row}{row}")
    file.write("reactions:\n")
    for _ in range(10000):
        a, b, c, d = RANDOM.choice(2000, 4, replace=False)
        file.write(f"- equation: S{a} + S{b} <=> S{c} + S{d}\n")
        file.write(f"  rate-constant: {{A: {1e9 * RANDOM.random():.3e}, b: 0.5, Ea: {1e8 * RANDOM.random():.4e}}}\n")


def write_table(file: TextIO) -> None:
    count = 1000000
    rows = numpy.column_stack([RANDOM.uniform((300, 1e5), (900, 1e6), (count, 2)), RANDOM.dirichlet([1] * 4, count)])
    numpy.savetxt(file, rows, "%.17g", ",", header="T,P,Y_H2,Y_O2,Y_H2O,Y_N2", comments="")


def write_mesh(file: TextIO) -> None:
    """A cube of 100^3 hexahedra, with its vertices shaken."""
    nodes, cells = 101**3, 100**3
    tags = numpy.arange(1, nodes + 1).reshape(101, 101, 101)
    file.write(f"$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n1 {nodes} 1 {nodes}\n3 1 0 {nodes}\n")
    numpy.savetxt(file, tags.ravel(), "%d")
    numpy.savetxt(file, numpy.indices(tags.shape).reshape(3, -1)[::-1].T + RANDOM.random((nodes, 3)) / 5, "%.16g")
    file.write(f"$EndNodes\n$Elements\n1 {cells} 1 {cells}\n3 1 5 {cells}\n")
    corners = tags[:-1, :-1, :-1].reshape(-1, 1) + numpy.array([0, 1, 102, 101, 10201, 10202, 10303, 10302])
    numpy.savetxt(file, numpy.column_stack([numpy.arange(1, cells + 1), corners]), "%d")
    file.write("$EndElements\n")


def write_matrix(file: TextIO) -> None:
    """Ten entries in each column, scattered over a band."""
    size = 1000000
    columns = numpy.repeat(numpy.arange(size), 10)
    rows = (columns + numpy.tile(numpy.arange(-5, 5) * 2000, size) + RANDOM.integers(0, 2000, 10 * size)) % size
    matrix = scipy.sparse.coo_array((RANDOM.normal(size=10 * size), (rows, columns)), (size, size))
    with open(file.fileno(), "wb", closefd=False) as binary:
        scipy.io.mmwrite(binary, matrix, symmetry="general")


WRITERS = {
    "2000-species.yaml": write_mechanism,
    "million-rows.csv": write_table,
    "million-cells.msh": write_mesh,
    "ten-million-entries.mtx": write_matrix,
}

# The peer, and a function that reads a file and gives its check.
READERS: dict[str, tuple[str, Callable[[str], SupportsFloat]]] = {
    ".yaml": (f"Cantera {cantera.__version__}", lambda path: cantera.Solution(path, transport_model=None).n_reactions),
    ".csv": (f"NumPy {numpy.__version__}", lambda path: numpy.loadtxt(path, delimiter=",", skiprows=1)[:, 0].sum()),
    ".msh": (f"meshio {meshio.__version__}", lambda path: len(meshio.read(path, "gmsh").cells[0])),
    ".mtx": (f"SciPy {scipy.__version__}", lambda path: numpy.linalg.norm(scipy.io.mmread(path).tocsr().data)),
}


def print_operands() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, write in WRITERS.items():
        if not (FOLDER / name).exists():
            with open(FOLDER / "draft", "w") as file:
                write(file)
            (FOLDER / "draft").rename(FOLDER / name)
        if name.endswith(".csv"):
            print(ROOT / "cases/mechanisms/hydrogen.yaml")
        print(FOLDER / name)


def main() -> None:
    if "--operand" in sys.argv:
        print_operands()
        return
    scipy.io.mmread(io.StringIO("%%MatrixMarket matrix array real general\n1 1\n1\n"))
    threadpoolctl.threadpool_limits(1)  # reaches only the readers that are loaded
    for case in (json.loads(line) for line in sys.stdin if line.startswith("{")):
        peer, read = READERS[Path(case["file"]).suffix]
        start = time.perf_counter()
        check = float(read(case["file"]))
        print(json.dumps({"case": case["case"], "peer": peer, "value": time.perf_counter() - start, "check": check}))


if __name__ == "__main__":
    main()
