"""The interpreter survives tessera, and tessera the interpreter."""

import subprocess
import sys

import numpy as np
import pytest

import tessera

START = "import numpy as np, tessera, threading, time\nX = np.random.default_rng(0).normal(size=(20000, 8))\n"


def run(script):
    done = subprocess.run([sys.executable, "-c", START + script], capture_output=True, text=True, timeout=200)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize(
    "call",
    [
        "tessera.mean_filter(X, 3, device='cpu')",
        "tessera.kmeans(X, 10, device='cpu')",
        "tessera.kmeans(X, 10, device='cpu', on_progress=lambda news: time.sleep(0.001))",
        "tessera.predict(X, X[:50], device='cpu')",
    ],
)
def test_a_daemon_thread_at_exit_aborts_nothing(call):
    script = f"def loop():\n    while True: {call}\nthreading.Thread(target=loop, daemon=True).start()\n"
    assert run(script + "time.sleep(0.3); print('done')") == "done\n"


def test_a_forked_worker_gives_the_parents_result():
    script = """
import multiprocessing, warnings
warnings.simplefilter("ignore", DeprecationWarning)
def job(k):
    how = {"threads": 2, "device": "cpu"}
    return tessera.kmeans(X, k, max_iter=2, **how).inertia, tessera.median_filter(X, k, **how).sum()
expected = [job(3), job(5)]
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(job, [3, 5]) == expected)
"""
    assert run(script) == "True\n"


def test_many_threads_fit_under_a_limit_on_address_space():
    script = """
import resource
mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (mapped + (1 << 30),) * 2)
print(tessera.kmeans(np.tile(X[:, :2], (100, 1)), 5, threads=256, device="cpu").sizes.sum())
"""
    assert run(script) == "2000000\n"


@pytest.mark.parametrize("value", [np.inf, np.nan, 3.0])
def test_an_array_that_changes_during_a_fit_is_an_error(value):
    rows = np.random.default_rng(0).normal(size=(20000, 8)).astype("f4")

    def spoil(news):
        if news.stage == "iterating":
            rows[::7] = value

    with pytest.raises(ValueError, match="changed during the fit"):
        tessera.kmeans(rows, 10, on_progress=spoil, device="cpu")
