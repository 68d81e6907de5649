"""Writes the survey's input files, at a small, a usual and ten times the usual size: inputs.py FOLDER [SIZES]."""

import itertools
import math
import multiprocessing
import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

HYDROGEN = Path(__file__).resolve().parents[3] / "cases/mechanisms/hydrogen.yaml"
Point = tuple[int, ...]


def matrix(rows: int) -> Iterator[str]:
    """The shifted Laplacian of a graph whose nodes have from one to hundreds of links, most of them short."""
    links, sums = [], [0.0] * rows
    for i in range(1, rows):
        count = min(int(3.5 * random.paretovariate(2)), 500)
        for j in {max(0, i - 1 - int(rows * random.random() ** 8)) for _ in range(count)} - {0} | {i - 1}:
            weight = random.random()
            sums[i] += weight
            sums[j] += weight
            links.append(f"{i + 1} {j + 1} {-weight:.15g}")
    yield f"%%MatrixMarket matrix coordinate real symmetric\n{rows} {rows} {len(links) + rows}"
    yield from links
    yield from (f"{i + 1} {i + 1} {1.2 * total:.15g}" for i, total in enumerate(sums))


def vector(rows: int) -> Iterator[str]:
    yield f"%%MatrixMarket matrix array real general\n{rows} 1"
    yield from (f"{random.random():.15g}" for _ in range(rows))


def hexahedra_of_a_cube() -> Iterator[list[Point]]:
    """Six tetrahedra, each cut into four. The cube's side is 12, so that every centre is on the lattice."""
    for axes in itertools.permutations(range(3)):
        path = [tuple(12 * (axis in axes[:step]) for axis in range(3)) for step in range(4)]
        if (axes[1] - axes[0]) % 3 != 1:
            path[:2] = path[1::-1]
        for order in ((0, 1, 2, 3), (1, 0, 3, 2), (2, 3, 0, 1), (3, 2, 1, 0)):
            groups = ([path[order[int(k)]] for k in key] for key in "0 01 012 02 03 013 0123 023".split())
            yield [tuple(sum(axis) // len(group) for axis in zip(*group, strict=True)) for group in groups]


def mesh(side: int) -> Iterator[str]:
    """The unit cube, with its inner vertices shaken and its cells in random order."""
    tags: dict[Point, int] = {}
    pieces = list(hexahedra_of_a_cube())
    cells = [
        " ".join(str(tags.setdefault((x + i, y + j, z + k), len(tags) + 1)) for i, j, k in piece)
        for x, y, z in itertools.product(range(0, 12 * side, 12), repeat=3)
        for piece in pieces
    ]
    random.shuffle(cells)
    yield f"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{len(tags)}"
    for point, tag in tags.items():
        yield " ".join([str(tag), *(f"{(x + (0 < x < 12 * side) * random.random() / 5) / 12 / side}" for x in point)])
    yield f"$EndNodes\n$Elements\n{len(cells)}"
    yield from (f"{i + 1} 5 0 {cell}" for i, cell in enumerate(cells))
    yield "$EndElements"


def mechanism(species: int) -> Iterator[str]:
    """Chains of k units, which grow by one unit and trade units with short chains."""
    yield "phases:\n- {name: gas, thermo: ideal-gas, kinetics: gas, transport: mixture-averaged}\nspecies:"
    for k in range(1, species + 1):
        row = f"[{3 + 2 * k}, {1e-4 * k}, 0, 0, 0, {12000 - 3000 * k + 300 * random.random()}, {-5 - 8 * k}]"
        yield f"- name: A{k}\n  composition: {{C: {k}, H: {2 * k}}}"
        yield f"  thermo: {{model: NASA7, temperature-ranges: [200, 1000, 3500], data: [{row}, {row}]}}"
        size = f"well-depth: {120 + 40 * math.log(k)}, diameter: {3 * k**0.2}"
        yield f"  transport: {{model: gas, geometry: nonlinear, {size}}}"
    yield "reactions:"
    for k in range(1, species):
        yield f"- equation: A{k} + A1 (+M) <=> A{k + 1} (+M)\n  type: falloff\n  Troe: {{A: 0.6, T3: 100, T1: 2000}}"
        yield f"  low-P-rate-constant: {{A: 1.0e+10, b: 0, Ea: 0}}\n  high-P-rate-constant: {rate()}"
        for j in (j for j in (2, 3, 5) if j <= k <= species + 1 - j):
            yield f"- {{equation: A{k} + A{j} <=> A{k + j - 1} + A1, rate-constant: {rate()}}}"


def rate() -> str:
    return f"{{A: {10 ** random.uniform(5, 8):.3e}, b: 0.5, Ea: {random.uniform(2e7, 6e7):.3e}}}"


def states(rows: int) -> Iterator[str]:
    yield "T,P,X_A1,X_A2,X_A3,X_A7"
    for _ in range(rows):
        moles = [0.1 + random.random() for _ in range(4)]
        fractions = (f"{amount / sum(moles):.15g}" for amount in moles)
        yield ",".join([f"{random.uniform(500, 1300)}", f"{random.uniform(1e5, 5e5)}", *fractions])


def case(width: int) -> Iterator[str]:
    """A planar front across `width` cells."""
    yield f'mechanism: "{HYDROGEN}"\ngas: {{fuel: H2, equivalence-ratio: 0.7, temperature: 350, pressure: 101325}}'
    yield f"mesh: {{size: [3.5e-3, {0.5e-3 * width:e}], cells: [7, {width}], degree: 3}}"
    yield "boundaries: {x_low: outflow}\nhot-regions: [{centre: [0, any], radius: 1.7e-3, edge: 0.1e-3, burnt: true}]"
    yield "time: {end: 2.0e-6}\noutput: {field-interval: 2.0e-6}"


FILES: dict[str, tuple[Callable[[int], Iterator[str]], tuple[int, int, int]]] = {
    "matrix-{}.mtx": (matrix, (101, 30011, 300109)),
    "vector-{}.mtx": (vector, (101, 30011, 300109)),
    "mesh-{}.msh": (mesh, (2, 5, 11)),
    "mechanism-{}.yaml": (mechanism, (7, 53, 531)),
    "gas-{}.yaml": (mechanism, (37, 37, 37)),
    "states-{}.csv": (states, (101, 1009, 10091)),
    "case-{}.yaml": (case, (1, 7, 70)),
}


def write(folder: Path, name: str, size: int) -> None:
    random.seed(1)
    lines, counts = FILES[name]
    (folder / name.format(size)).write_text("\n".join(lines(counts[size])) + "\n")


def write_all(folder: Path, sizes: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with multiprocessing.Pool(min(4, sizes)) as pool:
        pool.starmap(write, [(folder, name, size) for size in reversed(range(sizes)) for name in FILES], 1)


if __name__ == "__main__":
    write_all(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 3)
