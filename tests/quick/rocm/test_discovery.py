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


def test_debians_libclang_and_version_are_found(tmp_path):
    folder = tmp_path / "usr/lib/x86_64-linux-gnu"
    for name in ("libamdhip64.so.6.4.43484", "libclang-21.so.1", "libclang-22.so.1"):
        write(folder / name)
    write(tmp_path / "usr/lib/llvm-21/lib/clang/21/include")
    root = rocm.make_plan(host(tmp_path)).root
    assert root.version == (6, 4)
    assert root.part("libclang")[1:] == (str(folder / "libclang-21.so.1"), (21,))


def test_without_hip_debians_record_gives_the_version(tmp_path):
    write(tmp_path / "usr/lib/x86_64-linux-gnu/libhsa-runtime64.so.1")
    (tmp_path / "var/lib/dpkg").mkdir(parents=True)
    records = (
        "Package: a\nVersion: 9\n\nPackage: libhsa-runtime64-1\nStatus: ok\nVersion: 5.2.3-3\n"
    )
    (tmp_path / "var/lib/dpkg/status").write_text(records)
    assert rocm.make_plan(host(tmp_path)).root.version == (5, 2)
