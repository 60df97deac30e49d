from numba_bootstrap._cuda.discovery import driver

from ...trees import host, write


def test_the_driver_is_sought_on_the_path_that_the_loader_read(tmp_path):
    for folder in ("at start", "later"):
        write(tmp_path / folder / "libcuda.so.1")
    (tmp_path / "proc/self").mkdir(parents=True)
    (tmp_path / "proc/self/environ").write_bytes(b"A=1\0LD_LIBRARY_PATH=at start\0")
    machine = host(tmp_path, environ={"LD_LIBRARY_PATH": f"{tmp_path}/later"}, cwd=str(tmp_path))
    assert driver.find(machine).path == f"{tmp_path}/at start/libcuda.so.1"
