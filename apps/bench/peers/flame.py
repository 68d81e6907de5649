"""Cantera's steady solver on the flames of `weft bench flame`, on the first of ever finer grids that is within 1%.

Only that last solve is timed, from the reading of the mechanism on. With --operand, prints the mechanisms' folder.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import cantera

FOLDER = Path(cantera.__file__).parent / "data"
ACCURACY = 0.01

# In m/s, from this solver on grids of over 1,200 points, extrapolated linearly in 1 / points. Good to 0.5%.
CONVERGED = {("H2", 0.6): 0.8162, ("H2", 1.0): 2.3311, ("CH4", 1.0): 0.37326}

# The criterion for refining. Methane's solves are long, and it is 3% off at 0.1.
FIRST_SLOPE = {"H2": 0.2, "CH4": 0.05}


def solve(case: dict[str, Any], slope: float) -> tuple[float, float, int]:
    """The seconds, the speed and the grid's size."""
    start = time.perf_counter()
    gas = cantera.Solution(FOLDER / case["file"], transport_model="mixture-averaged")
    gas.TP = case["temperature"], case["pressure"]
    gas.set_equivalence_ratio(case["phi"], case["fuel"], "O2:1, N2:3.76")
    flame = cantera.FreeFlame(gas, width=0.03)
    flame.set_max_grid_points(flame.flame, 10000)
    flame.set_refine_criteria(ratio=3, slope=slope, curve=2 * slope)
    flame.solve(loglevel=0, auto=True)
    return time.perf_counter() - start, flame.velocity[0], len(flame.grid)


def main() -> None:
    if "--operand" in sys.argv:
        print(FOLDER)
        return
    for case in (json.loads(line) for line in sys.stdin if line.startswith("{")):
        exact = CONVERGED[case["fuel"], case["phi"]]
        for halvings in range(6):
            seconds, speed, points = solve(case, FIRST_SLOPE[case["fuel"]] / 2**halvings)
            if abs(speed / exact - 1) <= ACCURACY:
                break
        result = {
            "case": case["case"],
            "peer": f"Cantera {cantera.__version__}, {points} points",
            "value": seconds,
            "check": speed,
            "errors": {"speed": abs(case["check"] / exact - 1)},
            "peer_errors": {"speed": abs(speed / exact - 1)},
        }
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
