from numba_bootstrap._cuda.discovery.gpus import Driver

from ...trees import decide, host, plain_target, toolkit, write


def test_a_cudart_older_than_torchs_is_not_loaded_before_it(tmp_path):
    toolkit(tmp_path / "usr/local/cuda-12.1", "12.1")
    write(tmp_path / "site/nvidia/cuda_runtime/lib/libcudart.so.12")
    (tmp_path / "site/nvidia_cuda_runtime_cu12-12.8.90.dist-info").mkdir()
    (tmp_path / "site/torch").mkdir()
    (tmp_path / "site/torch/version.py").write_text("cuda = '12.8'")
    pieces = decide(host(tmp_path), plain_target(), Driver()).pieces
    assert (pieces["nvvm"].version, pieces["cudart"].version) == ((12, 1), (12, 8))
