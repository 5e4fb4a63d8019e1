import re
import runpy
from pathlib import Path

import pytest

import assocopt as ao

FOLDER = Path(__file__).parents[1] / "problems"
ROWS = re.findall(
    r"^\| `(\S+)` \| (\d+) \| (\d+) \| (\d+) \| (\S+)", (FOLDER / "README.md").read_text(), re.M
)
MAKERS = runpy.run_path(str(FOLDER / "make.py"))["PROBLEMS"]


def test_every_problem_is_listed():
    stored = {path.name for pattern in ("*.json", "*.npz") for path in FOLDER.glob(pattern)}
    assert stored == {row[0] for row in ROWS} == set(MAKERS)


@pytest.mark.parametrize(("name", "nodes", "links", "pairs", "optimum"), ROWS)
def test_a_problem_has_its_stated_optimum(name, nodes, links, pairs, optimum):
    problem = ao.read(FOLDER / name)
    assert (problem.n_nodes, problem.n_links, len(problem.pairs)) == (
        int(nodes),
        int(links),
        int(pairs),
    )
    second_opinions = [] if name == "hard.npz" else [ao.solve(problem, "milp")]  # it takes too long
    for solution in (ao.solve(problem), ao.solve(MAKERS[name]()), *second_opinions):
        assert (solution.status, solution.cost) == (
            "optimal",
            pytest.approx(float(optimum), abs=2e-6),
        )
