import pytest

from numba_bootstrap._rocm.architectures import named


@pytest.mark.parametrize(
    "text, architecture",
    [
        ("GFX90A", "gfx90a"),
        ("gfx942:xnack-", "gfx942:xnack-"),
        ('"AMD Instinct MI300X"', "gfx942"),
        ("mi-250x", "gfx90a"),
        ("Radeon RX 7900 XTX", "gfx1100"),
        ("AMD Radeon AI PRO R9700", "gfx1201"),
        *((nvidias, "") for nvidias in ("H100", "7.5", "sm_90", "RTX PRO 6000", "RTX 4090", "")),
    ],
)
def test_a_name_gives_its_architecture(text, architecture):
    assert named(text) == architecture


@pytest.mark.parametrize("text", ["MI900", "gfx", "gfx90a,gfx942", "Radeon 9800"])
def test_an_unknown_one_of_amds_is_refused(text):
    with pytest.raises(ValueError, match="no single GPU"):
        named(text)
