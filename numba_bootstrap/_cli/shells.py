"""An assignment to a variable, in each shell's words. The value stays text, whatever it holds."""

from __future__ import annotations

import os
import re
import shlex

from .._core.text import CONTROL_CODES


def _spelled(quoted: str, form: str) -> str:
    """The output may go to a terminal, so a control code leaves the quotes, as escaped bytes."""

    def spell(code: re.Match[str]) -> str:
        return form.format("".join(f"\\x{byte:02x}" for byte in os.fsencode(code[0])))

    return re.sub(CONTROL_CODES, spell, quoted)


def _bash(name: str, value: str) -> str:
    return f"export {name}=" + _spelled(shlex.quote(value), "'$'{}''")


def _fish(name: str, value: str) -> str:
    escaped = value.replace("\\", "\\\\").replace("'", "\\'")
    return _spelled(f"set -gx {name} '{escaped}';", "'{}'")


def _powershell(name: str, value: str) -> str:
    # ASCII only: PowerShell decodes a program's output by a code page that we cannot know, and
    # takes typographic quotes for plain ones.
    def spell(match: re.Match[str]) -> str:
        return f"' + [char]::ConvertFromUtf32({ord(match[0])}) + '"

    escaped = re.sub("[^ -~]", spell, value.replace("'", "''"))
    return f"$env:{name} = '{escaped}'"


def _cmd(name: str, value: str) -> str:
    """A line of a batch file."""
    if re.search(f'["\n]|{CONTROL_CODES}', value):
        raise ValueError(f"cmd cannot hold the quote or control code in {name}={value!r}")
    line = f'@set "{name}={value.replace("%", "%%")}"'
    return line if value.isascii() else f"@chcp 65001 >nul\r\n{line}"


SHELLS = {"bash": _bash, "fish": _fish, "powershell": _powershell, "cmd": _cmd}
