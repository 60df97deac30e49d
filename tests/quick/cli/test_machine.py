import pytest


@pytest.mark.parametrize(
    "flag, value", [("gpu", "T5"), ("gpu", "7.7"), ("gpu", ""), ("driver", "new"), ("driver", "99")]
)
def test_an_unknown_name_gets_a_clear_error(flag, value, python):
    result = python("-m", "numba_bootstrap", "doctor", f"--{flag}={value}")
    assert result.returncode == 2 and f"{value!r} is no " in result.stderr


def test_a_driver_older_than_the_declared_gpu_is_a_fault(python):
    result = python(
        "-m", "numba_bootstrap", "doctor", "--driver=535", "--gpu=RTX 5090", "--timeout=.01"
    )
    assert "needs a driver for CUDA 12.8" in result.stdout


def test_a_mixed_fleet_gets_one_install_and_each_gpu_its_own_driver(python):
    def doctor(*machines):
        flags = [f"--machine={machine}" for machine in machines]
        return python("-m", "numba_bootstrap", "doctor", "--timeout=.01", *flags).stdout

    assert "needs a driver" not in doctor("T4@535", "B200@580")
    assert "The B200 needs a driver for CUDA 12.8" in doctor("T4@580", "B200@535")
    assert doctor("'Tesla T4' @ R535, sm_100@580.65").count("GPU: ") == 2


@pytest.mark.parametrize("value", ["T4", "T4@", "@535", "T5@535", "T4@new"])
def test_an_unknown_machine_gets_a_clear_error(value, python):
    result = python("-m", "numba_bootstrap", "doctor", f"--machine={value}")
    assert result.returncode == 2 and " is no " in result.stderr


@pytest.mark.parametrize(
    "driver, cuda, is_guess",
    [(610, "13.3", False), (615, "13.4", False), (620, "13.5", False), (700, "13.5", True)],
)
def test_past_the_tables_end_a_drivers_cuda_is_called_a_guess(driver, cuda, is_guess, python):
    output = python("-m", "numba_bootstrap", "doctor", f"--driver={driver}", "--timeout=.01").stdout
    assert f"(CUDA {cuda})" in output and ("is a guess" in output) == is_guess
