"""Cantera's two constant-volume reactors on the states of `weft bench react`; the faster one counts.

Both sides' errors are measured against Cantera at tight tolerances. With --operand, prints the mechanisms' folder.
"""

import json
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import cantera

FOLDER = Path(cantera.__file__).parent / "data"

State = list[float]  # T, P and the mass fractions


class Solver:
    def __init__(self, case: dict[str, Any], sparse: bool, rtol: float, atol: float) -> None:
        self.gas = cantera.Solution(FOLDER / case["file"], case["phase"], transport_model=None)
        self.reactor = (cantera.IdealGasMoleReactor if sparse else cantera.IdealGasReactor)(self.gas, clone=False)
        self.network = cantera.ReactorNet([self.reactor])
        if sparse:
            self.network.preconditioner = cantera.AdaptivePreconditioner()
        self.network.rtol, self.network.atol, self.dt = rtol, atol, case["dt"]
        self.seconds = 0.0

    def advance(self, state: State) -> State:
        """Only the integration is timed, not Python's handling of the state."""
        self.gas.set_unnormalized_mass_fractions(state[2:])
        self.gas.TP = state[0], state[1]
        self.reactor.volume = 1 / self.gas.density  # a kilogram, to which the tolerances refer
        self.reactor.syncState()
        self.network.initial_time = 0
        start = time.perf_counter()
        self.network.advance(self.dt)
        self.seconds += time.perf_counter() - start
        return [self.gas.T, self.gas.P, *self.gas.Y]

    def rate(self, states: list[State], budget: float) -> tuple[float, list[State]]:
        rates: list[float] = []
        deadline = time.perf_counter() + budget
        while len(rates) < 3 or time.perf_counter() < deadline:
            self.seconds = 0
            ends = [self.advance(state) for state in states]
            rates.append(len(states) / self.seconds)
        return statistics.median(rates), ends


def rows_of(values: list[float], count: int) -> list[State]:
    block = len(values) // count
    return [values[i * block : (i + 1) * block] for i in range(count)]


def errors_of(ends: list[State], exact: list[State]) -> dict[str, float]:
    pairs = list(zip(ends, exact, strict=True))
    return {
        "T": max(abs(a[0] - b[0]) for a, b in pairs),
        "Y": max(abs(x - y) for a, b in pairs for x, y in zip(a[2:], b[2:], strict=True)),
    }


def main() -> None:
    if "--operand" in sys.argv:
        print(FOLDER)
        return
    budget = 0.5 if "--quick" in sys.argv else 2
    for case in (json.loads(line) for line in sys.stdin if line.startswith("{")):
        starts, ours = (rows_of(case[key], len(case["check"])) for key in ("start", "end"))
        exact = list(map(Solver(case, False, 1e-12, 1e-20).advance, starts))
        rate, ends, sparse = max((*Solver(case, s, 1e-6, 1e-10).rate(starts, budget), s) for s in (False, True))
        result = {
            "case": case["case"],
            "peer": f"Cantera {cantera.__version__}, {'sparse' if sparse else 'dense'}",
            "value": rate,
            "check": [end[0] for end in ends],
            "errors": errors_of(ours, exact),
            "peer_errors": errors_of(ends, exact),
        }
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
