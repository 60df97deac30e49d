"""The commands that we print: for shells, and for installers."""

import shlex
import subprocess

import pytest

from numba_bootstrap._cli.shells import SHELLS
from numba_bootstrap._core.host import Host
from numba_bootstrap._faults import Install
from numba_bootstrap._install import installers

AWKWARD = ["a b", "it's", '"quoted"', "$HOME `id` \\x !", "numpy<2.3,>=1.24", "ü中"]
WANTED = Install(("wheel==1.*",), ("package",))


@pytest.mark.parametrize("value", AWKWARD)
def test_a_shell_gets_text_back_as_it_was(value):
    typed = installers.typed(Host(environ={}, prefix=""), ["printf", "%s", value])
    script = f'{SHELLS["bash"]("X", value)}; printf %s "$X"; {typed}'
    assert subprocess.check_output(["sh", "-c", script], encoding="utf-8") == 2 * value


def test_the_other_shells_quoting():
    assert SHELLS["fish"]("X", "it's \\") == "set -gx X 'it\\'s \\\\';"
    assert (
        SHELLS["powershell"]("X", "it's ü")
        == "$env:X = 'it''s ' + [char]::ConvertFromUtf32(252) + ''"
    )
    assert SHELLS["cmd"]("X", "100% & more") == '@set "X=100%% & more"'
    with pytest.raises(ValueError, match="cannot hold"):
        SHELLS["cmd"]("X", 'a"b')


@pytest.mark.parametrize(
    "files, expected",
    [
        ({}, "python -m pip install wheel==1.*"),
        ({"pyvenv.cfg": "home = /\nuv = 0.9"}, "uv pip install --python python wheel==1.*"),
        (
            {"conda-meta/numba-0.61.2-0.json": "", "conda-meta/pytorch-2.6.0-cuda_0.json": ""},
            "conda install -y -p PREFIX -c conda-forge package pytorch=2.6.0=cuda_0",
        ),
        ({"conda-meta/python-3.12.0-0.json": ""}, "python -m pip install wheel==1.*"),
    ],
    ids=["pip", "uv", "conda", "Numba from pip in conda"],
)
def test_the_environments_own_installer_is_used(files, expected, tmp_path):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    command = installers.command(Host(environ={}, prefix=str(tmp_path)), WANTED)
    assert command == shlex.split(expected.replace("PREFIX", str(tmp_path)))
