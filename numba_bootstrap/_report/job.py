"""This process's place in a parallel job, by the variables that launchers set."""

from __future__ import annotations

import re
from typing import Any

from .._core.host import Host

# The rank, the size, and what tells one job from another. A launcher that others start comes first.
_LAUNCHERS = (
    ("RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID"),  # torchrun, DeepSpeed, Kubeflow
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE"),
    ("MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", ""),
    ("PMI_RANK", "PMI_SIZE", ""),  # MPICH, Intel MPI
    ("FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_ID"),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID"),
    ("SLURM_PROCID", "SLURM_NTASKS", "SLURM_JOB_ID"),
)


def place_in_job(host: Host) -> dict[str, Any] | None:
    """The job's `id` and `size`, and this `rank`; None outside any job."""
    # sbatch gives its one script the variables of the first of the tasks that it may start.
    is_script = host.get("ENVIRONMENT") == "BATCH" and not host.get("SLURM_STEP_ID")
    for names in _LAUNCHERS:
        rank, size, job = map(host.get, names)
        are_numbers = re.fullmatch("[0-9]{1,9} [0-9]{1,9}", f"{rank} {size}")
        if are_numbers and int(rank) < int(size) and not (is_script and "SLURM" in names[0]):
            return {"id": job, "rank": int(rank), "size": int(size)}
    return None
