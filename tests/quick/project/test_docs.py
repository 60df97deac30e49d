import re
import sys

import pytest

from numba_bootstrap._report.as_text import IMPORT_LINE

from ... import troubleshooting
from ...support.cache import REPO
from ...support.machine import execute


def test_the_troubleshooting_page_is_that_of_the_declarations():
    pages = troubleshooting.pages()
    assert {file: file.read_text("utf-8") for file in pages} == pages


BLOCKS = [
    block
    for page in (*REPO.glob("*.md"), *REPO.glob("docs/**/*.md"))
    for block in re.findall(r"(?s)```python\n(.*?)```", page.read_text("utf-8"))
]
EXAMPLES = [file.read_text("utf-8") for file in REPO.glob("examples/**/*.py")]
DOCTORS = f"{IMPORT_LINE}\nimport nemo\nfrom numba import cuda\n\nprint(nemo, cuda)\n"
TOOLS = {
    "ruff": ["ruff", "check", "--isolated", "--select=E4,F,I", "--fix", "--unsafe-fixes"],
    "isort": ["isort", "--profile=black"],
    "flake8": ["flake8", "--isolated", "--max-line-length=100", "--extend-ignore=E203,W503"],
}


def imports(text):
    return [n for n in re.findall(r"(?m)^(?:import|from) (\w+)", text) if n != "__future__"]


@pytest.mark.parametrize("tool", TOOLS)
def test_the_import_stays_where_it_is(tool, tmp_path):
    texts = [text for text in (*BLOCKS, *EXAMPLES, DOCTORS) if "numba_bootstrap" in imports(text)]
    files = [tmp_path / f"snippet_{i}.py" for i in range(len(texts))]
    for file, text in zip(files, texts):
        file.write_text(text, "utf-8")
    result = execute([sys.executable, "-m", *TOOLS[tool], *files], {}, cwd=tmp_path)
    assert result.returncode == 0, result.output
    for file, text in zip(files, texts):
        after = imports(file.read_text("utf-8"))
        others = [name for name in after if name not in sys.stdlib_module_names]
        assert sorted(after) == sorted(imports(text)) and others[0] == "numba_bootstrap", text
