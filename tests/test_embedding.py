"""`solve` as a guest in other programs: threads, processes, clusters and tight limits."""

import gc
import multiprocessing
import os
import shutil
import subprocess
import sys
import textwrap
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import assocopt as ao

from .strategies import layered

TINY = "ao.solve(ao.Problem(3, [(0, 1), (0, 2)], [1, 4], node_cost=-3, entry_cost=4)).cost"


def python(code, folder, **environment):
    script = folder / "script.py"
    script.write_text(textwrap.dedent(code))
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    done = subprocess.run(
        [sys.executable, script],
        cwd=folder,
        env=inherited | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def crowd():
    problem = ao.generate.crowd(1500, 0.05, seed=4)
    return problem, ao.solve(problem)


def test_many_threads_get_the_answers_of_one():
    problems = [layered(20, 30, seed) for seed in range(12)] + [
        ao.generate.crowd(40, seed=s) for s in range(4)
    ]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(ao.solve, problems * 3))
    for problem, solution in zip(problems * 3, together, strict=True):
        assert np.array_equal(solution.links, ao.solve(problem).links)


def test_threads_and_processes_start_together_on_a_cold_cache(tmp_path):
    code = f"""
        import multiprocessing
        from concurrent.futures import ThreadPoolExecutor

        import assocopt as ao

        def job(_):
            return {TINY}

        if __name__ == "__main__":
            pools = [multiprocessing.get_context(way).Pool(1) for way in ("fork", "spawn")]
            others = [pool.map_async(job, range(2)) for pool in pools]
            with ThreadPoolExecutor(4) as threads:
                costs = list(threads.map(job, range(4)))
            assert costs + others[0].get() + others[1].get() == [-1] * 8
    """
    done = python(code, tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "cache"))
    assert (done.stdout, done.stderr) == ("", "")


def test_a_fork_while_another_thread_compiles_does_not_hang(tmp_path):
    code = f"""
        import multiprocessing, threading
        from numba.core.compiler_lock import global_compiler_lock

        import assocopt as ao

        def job():
            assert {TINY} == -1

        def hold_the_compiler():
            with global_compiler_lock:
                holding.set()
                threading.Event().wait(0.5)

        holding = threading.Event()
        threading.Thread(target=hold_the_compiler).start()
        holding.wait()
        child = multiprocessing.get_context("fork").Process(target=job, daemon=True)
        child.start()
        child.join(60)
        assert child.exitcode == 0
    """
    python(code, tmp_path)


def test_an_install_with_nowhere_to_cache_works(tmp_path):
    # Permissions would not stop root, so a file stands where each cache folder would go.
    package = shutil.copytree(
        Path(ao.__file__).parent, tmp_path / "assocopt", ignore=lambda *_: ["__pycache__"]
    )
    for source in package.rglob("__init__.py"):
        source.with_name("__pycache__").touch()
    code = f"import assocopt as ao; print(ao.__file__, {TINY})"
    done = python(code, tmp_path, XDG_CACHE_HOME=str(package / "__pycache__"))
    assert done.stdout.split() == [str(package / "__init__.py"), "-1.0"]


def test_solving_changes_no_global_state_and_imports_nothing_heavy(tmp_path):
    code = f"""
        import logging, os, random, signal, sys, threading, warnings
        import numba, numpy as np

        def state():
            return (
                np.geterr(), np.random.get_state()[1].tolist(), random.getstate(), dict(os.environ),
                signal.getsignal(signal.SIGINT), threading.active_count(), logging.root.handlers[:],
            )

        before = state()
        import assocopt as ao
        {TINY}
        ao.solve(ao.generate.crowd(10))
        assert state() == before
        assert not {{"pandas", "scipy.sparse", "matplotlib"}} & set(sys.modules)
    """
    done = python(code, tmp_path)
    assert (done.stdout, done.stderr) == ("", "")


def test_many_small_solves_hold_no_memory():
    problems = layered(3, 3), ao.generate.crowd(8)

    def solve_many(count):
        for problem in problems * count:
            ao.solve(problem.replace())
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    solve_many(1)
    tracemalloc.start()
    try:
        settled = solve_many(500)
        assert solve_many(1000) - settled < 8 * 2000  # less than one object per solve
    finally:
        tracemalloc.stop()


def test_input_past_the_limits_is_refused_under_a_memory_cap(tmp_path):
    (tmp_path / "huge.dimacs").write_text("p min 4000000000 9000000000\n")
    (tmp_path / "huge.json").write_text(
        '{"format": "assocopt-problem", "version": 1, "n_nodes": 1e10, "links": [], "link_cost": 0}'
    )
    code = """
        import resource
        import numpy as np, pytest
        import assocopt as ao

        ao.read, ao.from_occupancy, ao.k_shortest_paths([(0, 1)], 1, 0, 1, 1)
        in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (in_use + 2**28,) * 2)
        endless = np.broadcast_to([0, 1], (10**9 + 1, 2))
        for attempt in (
            lambda: ao.Problem(10**8 + 1, [], []),
            lambda: ao.Problem(2, endless, 0),
            lambda: ao.Problem(2, [], [], pairs=endless, pair_cost=0),
            lambda: ao.from_occupancy(np.broadcast_to(0.5, (10**5, 1000, 1000))),
            lambda: ao.from_occupancy(np.broadcast_to(0.5, (90, 1000, 1000)), radius=9),
            lambda: ao.k_shortest_paths([(0, 10**11)], 1, 0, 1, 1),
            lambda: ao.read("huge.dimacs"),
            lambda: ao.read("huge.json"),
        ):
            with pytest.raises(ao.InvalidInputError, match="limit|there are 100000000"):
                attempt()
    """
    python(code, tmp_path)


@pytest.mark.parametrize("method", ["bnb", "lp"])
def test_components_spread_over_processes(crowd, method):
    problem = crowd[0] if method == "bnb" else ao.generate.crowd(300, 0.05, seed=4)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        solution = ao.solve(problem, method, executor=pool)
    ao.verify(problem, solution)
    assert solution.bound - 1e-6 <= ao.solve(problem).cost <= solution.cost + 1e-6


def die_once(marker, function, job):
    """Kill the first worker that gets a job after one has been done."""
    if (marker / "started").exists() and not (marker / "killed").exists():
        (marker / "killed").touch()
        os._exit(1)
    result = function(job)
    (marker / "started").touch()
    return result


def test_a_cluster_that_loses_a_worker_gives_the_same_answer(crowd, tmp_path):
    from distributed import Client

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with Client(n_workers=2, threads_per_worker=1, **options) as client:
        executor = client.get_executor()
        spread = executor.map
        executor.map = lambda function, jobs: spread(partial(die_once, tmp_path, function), jobs)
        solution = ao.solve(crowd[0], executor=executor)
    assert (tmp_path / "killed").exists()
    assert (solution.status, solution.cost) == ("optimal", pytest.approx(crowd[1].cost))
