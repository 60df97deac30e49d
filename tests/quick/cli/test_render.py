"""Reports and tables, as people and programs get them."""

from numba_bootstrap._cli import render
from numba_bootstrap._core.host import Host
from numba_bootstrap._faults import Finding, Install
from numba_bootstrap._report import Library, Report

LIBRARIES = {
    kind: Library(kind, f"{kind} 12.4", f"/{kind}", (12, 4), "pip")
    for kind in ("nvvm", "cudart", "nvrtc")
}
FAULT = Finding(
    "fault",
    "libnvvm-missing",
    "No <b>libNVVM</b>.",
    "/home/me/```",
    "install it",
    install=Install(("x",)),
)


def report(*findings):
    lines = [Finding("ok", "library", f"{p.name}: {p.path}") for p in LIBRARIES.values()]
    return Report([*lines, *findings], libraries=LIBRARIES)


def test_one_screen_joins_the_libraries_and_counts_the_losers():
    not_chosen = [Finding("note", "passed-over", f"toolkit {i}") for i in range(5)]
    short, whole = (render.screen(report(*not_chosen), verbose) for verbose in (False, True))
    assert "✓ cudart 12.4, nvrtc 12.4\n" in short and "2 more toolkits were not chosen" in short
    assert "toolkit 3" not in short and "toolkit 4" in whole and "/nvrtc" in whole


def test_a_fault_shows_with_its_fix_in_every_form():
    faulty = report(FAULT)
    assert "✗ No <b>libNVVM</b>.\n  Found:  /home/me/```\n  Fix:    install it" in str(faulty)
    assert render.screen(faulty, False).splitlines()[1].startswith("Next: run `numba-b")
    assert "No &lt;b&gt;libNVVM" in faulty._repr_html_() and "<b>" not in faulty._repr_html_()
    assert not faulty.to_dict()["ok"] and report().to_dict()["ok"]
    markdown = render.markdown(faulty, Host(environ={"HOME": "/home/me"}, prefix=""))
    assert "Found:  ~/```" in markdown and markdown.count("\n````") == 2
