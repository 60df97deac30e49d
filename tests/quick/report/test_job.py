from numba_bootstrap._core.host import Host
from numba_bootstrap._report.job import place_in_job


def test_the_script_of_a_batch_job_is_no_rank():
    script = {"ENVIRONMENT": "BATCH", "SLURM_PROCID": "0", "SLURM_NTASKS": "8"}
    assert place_in_job(Host(environ=script, prefix="")) is None
    step = {**script, "SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "2"}
    assert place_in_job(Host(environ=step, prefix=""))["size"] == 2
