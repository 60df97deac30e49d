"""The stage that hands a torch tensor to a kernel.

torch is imported before Numba. On a fresh machine both take long to read from disk, and the other
lanes are reading Numba meanwhile.
"""

from importlib.util import find_spec
from typing import Any

from ._compare import agree
from ._stages import Skip


def cuda_torch() -> Any:
    """torch, where it is installed and built for CUDA; else None."""
    if find_spec("torch") is None:
        return None
    import torch

    return torch if torch.version.cuda else None


def warm_up(name: str) -> None:
    """Before this process has the GPU: import torch, and take Numba through its first compile."""
    if cuda_torch():
        import numpy as np

        from ._compile import to_ptx
        from ._kernels import basics

        to_ptx(basics.block_sums.py_func, [np.zeros(1, np.float32)] * 2)


def shares_memory(name: str, where: str) -> str:
    """A kernel writes into a tensor's own memory, and torch sees it."""
    torch = cuda_torch()
    if torch is None:
        raise Skip("no CUDA build of torch is installed")
    from ._kernels import basics
    from ._kernels.target import cuda

    # Made and judged on the CPU: loading torch's own kernels would take 100 MB of the GPU.
    x, device = torch.randn(4, basics.THREADS), int(cuda.get_current_device().id)
    source, out = x.flatten().cuda(device), torch.zeros(4).cuda(device)
    view = cuda.as_cuda_array(out)
    if view.__cuda_array_interface__["data"][0] != out.data_ptr():
        raise AssertionError("Numba copied the tensor")
    basics.block_sums[4, basics.THREADS](cuda.as_cuda_array(source), view)
    verdict = agree(out.cpu().numpy(), x.double().sum(dim=1).numpy(), 1e-4)
    return f"torch {torch.__version__}, without a copy: {verdict}"
