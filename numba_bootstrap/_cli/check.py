"""`fix --check`: runs the user's own command, in their environment or in a scratch one."""

from __future__ import annotations

import os
import re
import sysconfig

from .._core import stops
from .._core.files import read, same_file
from .._core.host import Host
from .._install.installers import typed
from .run import with_import_for_all

_LONGEST_SCRIPT = 1 << 20
_WORD = re.compile(r"""'[^']*'|"[^"]*"|[^\s;&|()<>'"]+""")


def run(line: str, user: Host, host: Host, seconds: float, with_import: bool = True) -> str:
    """The output of a shell's line if it fails, with `host` as the active environment."""
    users = (os.path.dirname(user.executable), sysconfig.get_path("scripts"))
    own = users if host is user else (os.path.dirname(host.executable),)
    if host is not user:
        _lend_scripts(users, own[0])
    environ = with_import_for_all(host.environ) if with_import else dict(host.environ)
    environ["PATH"] = os.pathsep.join([*own, environ.get("PATH", os.defpath)])
    if "VIRTUAL_ENV" in environ:
        environ["VIRTUAL_ENV"] = host.prefix

    def redirect(word: re.Match[str]) -> str:
        folder, name = os.path.split(os.path.expanduser(word[0].strip("'\"")))
        if word.start() == 0 and name.endswith(".py"):
            return f"{typed(host, [host.executable])} {word[0]}"
        is_users = host is not user and any(same_file(folder, known) for known in users)
        return typed(host, [os.path.join(own[0], name)]) if is_users else word[0]

    status, output = stops.run_quietly(_WORD.sub(redirect, line.strip()), environ, None, seconds)
    if status < 0 or status in (134, 139):  # as a shell reports a crash
        output += f"\nThe command has crashed, with status {status}."
    return (output.strip() or f"The command left with status {status}.") if status else ""


def _lend_scripts(users: tuple[str, str], own: str) -> None:
    """A script such as `pytest` names the Python that it was installed for."""
    theirs, ours = (os.fsencode(os.path.join(folder, "python")) for folder in (users[0], own))
    for entry in os.scandir(users[1]) if os.path.isdir(users[1]) else ():
        copy, script = os.path.join(own, entry.name), read(entry.path, _LONGEST_SCRIPT)
        is_whole = len(script) < _LONGEST_SCRIPT and script.startswith((b"#!", b"MZ"))
        if is_whole and theirs in script and (same_file(copy, entry.path) or not read(copy, 1)):
            if os.path.lexists(copy):
                os.unlink(copy)  # it is a link to the user's
            with open(copy, "wb") as file:
                file.write(script.replace(theirs, ours))
            os.chmod(copy, 0o755)
