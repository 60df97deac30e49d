"""An assignment to a variable, in each shell's words. The value stays text, whatever it holds."""

from __future__ import annotations

import re
import shlex


def _bash(name: str, value: str) -> str:
    return f"export {name}={shlex.quote(value)}"


def _fish(name: str, value: str) -> str:
    escaped = value.replace("\\", "\\\\").replace("'", "\\'")
    return f"set -gx {name} '{escaped}';"


def _powershell(name: str, value: str) -> str:
    # ASCII only: PowerShell decodes a program's output by a code page that we cannot know, and
    # takes typographic quotes for plain ones.
    def spell(match: re.Match[str]) -> str:
        return f"' + [char]::ConvertFromUtf32({ord(match[0])}) + '"

    escaped = re.sub("[^ -~]", spell, value.replace("'", "''"))
    return f"$env:{name} = '{escaped}'"


def _cmd(name: str, value: str) -> str:
    """A line of a batch file."""
    if re.search('["\r\n]', value):
        raise ValueError(f"cmd cannot hold the quote or line break in {name}={value!r}")
    line = f'@set "{name}={value.replace("%", "%%")}"'
    return line if value.isascii() else f"@chcp 65001 >nul\r\n{line}"


SHELLS = {"bash": _bash, "fish": _fish, "powershell": _powershell, "cmd": _cmd}
