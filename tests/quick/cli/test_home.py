import pytest

from numba_bootstrap._cli.home import masked
from numba_bootstrap._core.host import Host

from ..trees import toolkit

DOCTOR = ("-m", "numba_bootstrap", "doctor", "--timeout", "0.01")


@pytest.mark.parametrize("home", ["disk/zoë x", "link/zoë x/", "alias", "disk//zoë x/../zoë x"])
@pytest.mark.parametrize(
    "path", ["disk/zoë x", "link/zoë x", "alias", "disk//./zoë x", "disk/other/../zoë x"]
)
def test_the_home_folder_is_masked_however_it_is_spelled(home, path, tmp_path):
    for name in ("zoë x", "other", "zoë x2"):
        (tmp_path / "disk" / name).mkdir(parents=True)
    (tmp_path / "link").symlink_to("disk")
    (tmp_path / "alias").symlink_to("disk/zoë x")
    host, path = Host(environ={"HOME": f"{tmp_path}/{home}"}, prefix=""), f"{tmp_path}/{path}"
    other = f"{tmp_path}/disk/zoë x2/env"
    text = f"PATH=/bin:{path}/bin:{path} in '{path}', {path}. Not {other}"
    assert masked(host, text) == f"PATH=/bin:~/bin:~ in '~', ~. Not {other}"


def test_a_home_that_the_terminal_cannot_spell_is_masked(python, tmp_path):
    home = tmp_path / "zoë"
    toolkit(home / "cuda", "12.4")
    machine = {"HOME": home, "CUDA_HOME": home / "cuda", "PYTHONIOENCODING": "ascii"}
    output = python(*DOCTOR, "--markdown", **machine).stdout
    assert "~/cuda/nvvm" in output and "zo\\xeb" not in output
