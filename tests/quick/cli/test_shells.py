import os
import subprocess

import pytest

from numba_bootstrap._cli.shells import SHELLS
from numba_bootstrap._core.host import Host
from numba_bootstrap._install import installers

AWKWARD = ["a b", "it's", '"quoted"', "$HOME `id` \\x !", "numpy<2.3,>=1.24", "ü中"]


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


CODES = "\x1b]0;title\x07\x1b[2J\x08\x9b\u202e\r"


def test_the_shell_still_gets_such_a_path_whole():
    line = SHELLS["bash"]("A", f"it's {CODES}1")
    shown = subprocess.check_output(["bash", "-c", f'{line}; printf %s "$A"'])
    assert line.isprintable() and os.fsdecode(shown) == f"it's {CODES}1"
