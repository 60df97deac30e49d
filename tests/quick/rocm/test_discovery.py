import pytest

from numba_bootstrap._rocm import planner as rocm

from ..trees import host, write


@pytest.mark.parametrize("named", [False, True])
def test_rocms_core_folders_are_found(named, tmp_path):
    root = tmp_path / ("elsewhere" if named else "opt/rocm")
    for version in ("7.9", "7.10"):
        write(root / f"core-{version}/lib/libhsa-runtime64.so.1")
    plan = rocm.make_plan(host(tmp_path, environ={"ROCM_PATH": str(root)} if named else {}))
    assert (plan.root.version, plan.ignored) == ((7, 10), {})


@pytest.mark.parametrize("is_valid", [True, False])
def test_the_users_folder_for_libclang_is_kept_where_it_has_one(is_valid, tmp_path):
    for file in ("lib/libamdhip64.so", "lib/libhsa-runtime64.so", "llvm/lib/libclang.so"):
        write(tmp_path / "opt/rocm" / file)
    write(tmp_path / "site/numba/hip/__init__.py")
    write(tmp_path / "site/numba/__init__.py")
    write(tmp_path / "mine" / ("libclang.so" if is_valid else "other.so"))
    machine = host(tmp_path, environ={"NUMBA_HIP_LIBCLANG_PATH": str(tmp_path / "mine")})
    plan = rocm.make_plan(machine)
    assert plan.parts["libclang"].path.startswith(str(tmp_path / "mine")) == is_valid
    assert ("NUMBA_HIP_LIBCLANG_FILE" in plan.variables) != is_valid
    assert len(rocm.warnings(machine, plan)) == (not is_valid)
