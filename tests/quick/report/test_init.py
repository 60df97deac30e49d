import re
from dataclasses import replace

import pytest

from numba_bootstrap._cli import render
from numba_bootstrap._faults import Finding, Install
from numba_bootstrap._faults.driver import NO_GPU
from numba_bootstrap._faults.settings import SWITCHED_OFF
from numba_bootstrap._faults.toolkit import WORKAROUND
from numba_bootstrap._report import Report
from numba_bootstrap._report.trial import Step, Trial

from ...support.cache import REPO
from ..trees import host

NO_NVVM = Finding("fault", "libnvvm-missing", "No libNVVM. Really.")
SOUND = Finding("ok", "target", "Target")


def report(*findings):
    return Report(findings, gpus=(("T4", "7.5"),))


@pytest.mark.parametrize(
    "findings, ok, usable, reason",
    [
        ([SOUND], True, True, "Kernels can be expected to launch on the T4."),
        (
            [WORKAROUND.seen()],
            True,
            True,
            "Kernels can be expected to launch on the T4, by an unsupported workaround.",
        ),
        ([SOUND, NO_NVVM], False, False, "No libNVVM."),
        ([NO_NVVM, NO_GPU.seen()], False, False, "No GPU is here."),
        ([NO_GPU.seen()], True, False, "No GPU is here."),
        ([SWITCHED_OFF.seen()], True, False, "A variable keeps Numba off the GPU."),
    ],
)
def test_the_verdict(findings, ok, usable, reason):
    made = report(*findings)
    assert (made.usable, made.reason, set(made.findings)) == (usable, reason, set(findings))
    assert [made.to_dict()[key] for key in ("ok", "usable", "reason")] == [ok, usable, reason]


def test_every_rendering_leads_with_the_verdict_and_the_problems():
    made = report(SOUND, WORKAROUND.seen(), NO_NVVM)
    for text in (
        str(made),
        made._repr_html_(),
        render.screen(made, False),
        render.markdown(made, host(REPO)),
    ):
        places = [
            text.index(part) for part in ("Not usable", "Really", "does not support", "Target")
        ]
        assert places == sorted(places)


def test_a_note_that_an_install_would_end_gives_the_next_step():
    gap = Finding("note", "partial-toolkit", "NVRTC is missing.", install=Install(("nvrtc",)))
    assert (
        render.screen(report(gap), False)
        .splitlines()[1]
        .startswith("Next: run `numba-bootstrap fix`")
    )


@pytest.mark.parametrize("others", [[], [NO_NVVM]])
def test_a_note_has_a_tip_and_no_fix(others):
    made = report(Finding("note", "no-nvcc", "No nvcc.", fix="install it"), *others)
    for text in (str(made), made._repr_html_(), render.screen(made, False)):
        assert re.findall("Tip:|Fix:", text) == ["Tip:"]


@pytest.mark.parametrize(
    "others, start",
    [([], "Kernels compile, but cannot run."), ([NO_NVVM], "Not usable: No libNVVM.")],
)
def test_with_no_gpu_the_screen_has_one_verdict_and_says_that_once(others, start):
    trials = [Trial("numba.cuda", True, Step.COMPILE), Trial("numba.cuda", False, Step.COMPILE)]
    text = render.screen(replace(report(NO_GPU.seen(), *others), trials=trials), False)
    assert text.startswith(start) and text.count("No GPU is here") == 1
