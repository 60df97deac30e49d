"""The line in the parent covers workers that never run it: `python -c` has no file, as a notebook."""

import pytest

from ..support import cache, installs
from ..support.machine import IMPORT
from ..support.programs import COMPILE

# Built-in functions pickle by name, so this job needs nothing from the parent's __main__.
JOB = f"(lambda scope: exec({COMPILE!r}, scope) or scope['re'].search('release ([0-9.]+)', scope['ptx'])[1])({{}})"
POOLS = {
    "spawn": "import multiprocessing as m; result = m.get_context('spawn').Pool(1).apply(eval, (JOB,))",
    "forkserver": "import multiprocessing as m; result = m.get_context('forkserver').Pool(1).apply(eval, (JOB,))",
    "forkserver that preloads": "import multiprocessing as m; m.set_forkserver_preload(['numba.cuda'])\n"
    "result = m.get_context('forkserver').Pool(1).apply(eval, (JOB,))",
    "concurrent.futures": "import concurrent.futures as f, multiprocessing as m\n"
    "result = f.ProcessPoolExecutor(1, m.get_context('spawn')).submit(eval, JOB).result()",
    "joblib": "import joblib; result, = joblib.Parallel(2)([joblib.delayed(eval)(JOB)])",
    "dask": "import distributed as d\n"
    "with d.LocalCluster(n_workers=1, host='127.0.0.1', dashboard_address=None) as c, d.Client(c) as client:\n"
    "    result = client.submit(eval, JOB).result()",
}
TORCH = {
    "DataLoader": "from torch.utils.data import DataLoader\n"
    "result, = DataLoader([JOB], None, num_workers=1, collate_fn=eval, multiprocessing_context='spawn')",
    "torch's spawn": "import builtins, torch.multiprocessing as m\n"
    "class Job:\n    def __reduce__(self): return eval, (JOB,)\n"
    "m.spawn(print, (Job(),)); result = '12.9'",
}


def assert_covered(python, pool):
    program = f"import json, os; before = dict(os.environ); JOB = {JOB!r}\n{pool}\n"
    program += (
        "assert os.environ.get('PYTHONPATH') == before['PYTHONPATH']; print(json.dumps(result))"
    )
    assert "libNVVM cannot be found" in python.stock(program).stderr
    assert python.booted(program).value == "12.9"


@pytest.mark.parametrize("pool", POOLS)
def test_a_pools_workers_are_covered(pool):
    assert_covered(installs.BUILT_IN._replace(extra=("joblib", "distributed")).get(), POOLS[pool])


@pytest.mark.full
@pytest.mark.parametrize("pool", TORCH)
def test_torchs_workers_are_covered(pool):
    def build(folder):
        cache.conda_create(folder, "python=3.12", "pytorch-cpu")
        cache.pip_install("--python", folder, "numba", *installs.toolkit_wheels("12.9"))

    assert_covered(installs.Python(cache.cached(build, "torch on the CPU")), TORCH[pool])


def test_a_worker_loads_none_of_ours_without_numba_and_runs_without_the_package(built_in):
    program = f"""{IMPORT}import json, multiprocessing, sys
def ask(module):
    job = f"(__import__({{module!r}}), 'numba_bootstrap' in __import__('sys').modules)[1]"
    return multiprocessing.get_context("spawn").Pool(1).apply(eval, (job,))
answers = [ask("json"), ask("numba")]
sys.path.remove({str(cache.REPO)!r})
print(json.dumps([*answers, ask("numba")]))
"""
    result = built_in.stock(program)
    assert (result.value, result.stderr) == ([False, True, False], "")


@pytest.mark.full
def test_the_documented_line_for_ray():
    page = (cache.REPO / "docs/clusters.md").read_text()
    line = page[page.index("ray.init(") :].partition("`")[0]
    local = "ray.init(num_cpus=1, include_dashboard=False, _node_ip_address='127.0.0.1', "
    program = f"import json, ray\n{{}}\nresult = ray.get(ray.remote(lambda job: eval(job)).remote({JOB!r}))\nray.shutdown(); print(json.dumps(result))"
    python = installs.BUILT_IN._replace(extra=("ray",)).get()
    quiet = {"RAY_USAGE_STATS_ENABLED": 0, "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": 0, "network": False}
    assert (
        "libNVVM cannot be found"
        in python.stock(program.replace("{}\n", local + ")\n"), **quiet).stderr
    )
    assert (
        python.stock(
            program.replace("{}\n", line.replace("ray.init(", local) + "\n"), **quiet
        ).value
        == "12.9"
    )
