"""The ways in which a text is changed between a program's output and a file."""

import bz2
import gzip
import html
import io
import json
import lzma
import tarfile
import textwrap
import zipfile


def _each_line(change):
    return lambda text: "".join(f"{change(line)}\n" for line in text.splitlines()).encode()


def _zipped(text):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("logs/job.log.gz", gzip.compress(text.encode()))
    return data.getvalue()


def _tarred(text):
    data, member = io.BytesIO(), tarfile.TarInfo("job.log")
    member.size = len(text.encode())
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(text.encode()))
    return data.getvalue()


ARCHIVES = {
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
    "zip": _zipped,
    "tar": _tarred,
}
FORMS = {
    "plain": lambda text: text.encode(),
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a BOM": lambda text: text.encode("utf-16-be"),
    "colour": lambda text: text.replace("version", "\x1b[1;31mversion\x1b[0m").encode(),
    "torchrun": _each_line("[rank3]: {}".format),
    "srun": _each_line(" 7: {}".format),
    "banner": lambda text: f"Welcome {{to}} node 7: {{\n\xe9\n{text}Bye".encode("latin-1"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip without its end": lambda text: gzip.compress(text.encode())[:-8],
}
# A report would no longer be JSON after these.
FORMS_OF_LOGS = {
    **FORMS,
    "wrapped at words": _each_line(lambda line: textwrap.fill(line, 80)),
    "wrapped anywhere": _each_line(
        lambda line: "\n".join(line[i : i + 80] for i in range(0, len(line), 80))
    ),
    "repr": lambda text: repr(RuntimeError(f"'\"{text}")).encode(),
    "JSON": lambda text: json.dumps({"log": text}).encode(),
    "JSON twice": lambda text: json.dumps(json.dumps({"log": text})).encode(),
    "JSON for each line": _each_line(lambda line: json.dumps({"log": line})),
    "HTML": lambda text: f"<pre>{html.escape(text)}</pre>".encode(),
}
