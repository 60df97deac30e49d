"""Real ROCms, whose runtimes give way to stand-ins that run a kernel's IR on the CPU."""

import hashlib
import os
import re
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from .. import cache, installs

HERE = Path(__file__).parent
HIP = installs.Install("3.12", "0.63.1", extra=("numba-hip==0.2.1",))
PACKAGES = (
    *(
        "numba==0.63.1",
        "llvmlite==0.46.0",
        "numpy==2.3.5",
        "numba-hip==0.2.1",
        "hip-python-interop",
    ),
    *(f"rocm-bindings-{part}" for part in ("core", "hip", "compiler")),
)
GPUS = ("gfx906", "gfx90a", "gfx942", "gfx1100", "gfx1201")


def _key():
    sources = b"".join(file.read_bytes() for file in sorted(HERE.glob("*.[ch]")))
    return hashlib.sha256(sources + os.fsencode(f"{sys.executable} {HERE}")).hexdigest()


def exported(library):
    """The names of a library's C functions."""
    return re.findall(r"(?m) T ([a-z]\w+)", cache.call("nm", "-D", library))


def runtime(name, like=None):
    """The stand-in for "hip" or "hsa". It has no function that the library `like` lacks."""

    def build(folder):
        folder.mkdir()
        llvm = cache.conda("llvm-tools=21") / "bin"  # it reads the IR of every older one
        command = shlex.join(map(str, [sys.executable, "-IS", HERE / "translate.py", llvm]))
        options = ["-shared", "-fPIC", "-w", f'-DTRANSLATE="{command}"', "-o", folder / "lib.so"]
        names = exported(like) if like else ["*"]
        (folder / "names").write_text(
            f"{{global: {'; '.join(names)};{' local: *;' * bool(like)} }};"
        )
        options.append(f"-Wl,--version-script={folder / 'names'}")
        cache.call(cache.tool("gcc"), *options, HERE / f"{name}.c", "-ldl")

    return cache.cached(build, "stand-in", name, str(like), _key()) / "lib.so"


def card(root, gpu="gfx90a"):
    """Add the files by which the kernel shows a GPU to a machine's, and give its variables."""
    node = root / "sys/class/kfd/kfd/topology/nodes/1"
    for folder in (node, root / "dev", root / "temporary"):
        folder.mkdir(parents=True, exist_ok=True)
    version = int(gpu[3:-2]) * 10000 + int(gpu[-2], 16) * 100 + int(gpu[-1], 16)
    (node / "properties").write_text(f"simd_count 256\ngfx_target_version {version}\n")
    (root / "dev/kfd").touch()
    kept = {"TMPDIR": root / "temporary", "AMD_COMGR_SAVE_TEMPS": 1, "AMD_COMGR_CACHE": 0}
    return {"files": root, "STANDIN_GPU": gpu, **kept}


def with_hsa(root):
    """The options for a run of numba.roc, with Debian's LLVM and bitcode."""
    if not os.path.exists("/usr/lib/llvm-15/bin/ld.lld"):
        raise cache.Unavailable("Debian's llvm-15, lld-15 and rocm-device-libs are not installed")
    return {**card(root), "NUMBA_HSA_DRIVER": runtime("hsa")}


class Rocm(NamedTuple):
    """HIP and comgr from conda-forge, or from a `suite` of Debian's; `llvm` is comgr's."""

    version: str
    llvm: int
    suite: str = ""
    packages: tuple = ()

    def __str__(self):
        source = f"Debian {self.suite}" if self.suite else "conda-forge"
        return f"{source} {self.version}"

    def real(self):
        if self.suite:
            clang = f"libclang1-{self.llvm}", f"libclang-common-{self.llvm}-dev"
            return cache.debian(self.suite, *self.packages, *clang)
        return cache.conda(
            f"hip-runtime-amd={self.version}", *(f"{n}={self.llvm}" for n in ("clang", "libclang"))
        )

    def with_stand_in(self):
        def build(folder):
            cache.link_tree(self.real(), folder)
            for file in folder.glob("**/libamdhip64.so*"):
                if not file.is_symlink():
                    file.unlink()
                    os.link(runtime("hip", self.real() / file.relative_to(folder)), file)

        return cache.cached(build, "with a stand-in", str(self.real()), _key())

    def machine(self, root, gpu="gfx90a"):
        """The options for a run on a machine that has it. With no `gpu`, its runtime is real."""
        folder = self.with_stand_in() if gpu else self.real()
        (root / "temporary").mkdir(parents=True, exist_ok=True)
        options = card(root, gpu) if gpu else {"files": root, "TMPDIR": root / "temporary"}
        if not self.suite:
            return {**options, "ROCM_PATH": folder}
        (root / "usr").mkdir(exist_ok=True)
        if not (root / "usr/lib").exists():
            (root / "usr/lib").symlink_to(folder / "usr/lib")
        return options


CONDA = Rocm("6.3.3", 19)
SID = Rocm(
    "6.4", 21, "sid", ("libamdhip64-6", "libamd-comgr3", "libhiprtc6", "libhiprtc-builtins6")
)
ROCMS = (
    Rocm("5.2", 15, "bookworm", ("libamdhip64-5", "libhiprtc-builtins5")),
    Rocm("5.7", 17, "trixie", ("libamdhip64-5", "libhiprtc-builtins5")),
    Rocm("6.0.2", 17),
    Rocm("6.1.0", 17),
    CONDA,
    SID,
)


def hip_on(numba):
    """numba-hip with this Numba, even one that it does not allow."""
    if numba == HIP.numba:
        return HIP.get()

    def build(folder):
        HIP.build(folder)
        cache.pip_install("--python", folder, "--upgrade", f"numba=={numba}")

    return HIP.at(cache.cached(build, "numba-hip on", numba))


def _built(library, source, *options):
    library.parent.mkdir(parents=True, exist_ok=True)
    library.with_suffix(".c").write_text(source)
    command = [cache.tool("gcc"), "-shared", "-fPIC", f"-Wl,-soname,{library.name}", "-o", library]
    cache.call(*command, library.with_suffix(".c"), *options)


def private_zlib(python, folder):
    """Lets the bindings' own LLVM load, which names ROCm 10's zlib and zstd and never calls them."""
    symbols = cache.call("nm", "-D", python.site / "rocm/bindings/llvm/libLLVM.so")
    source = "".join(f"void {name}() {{}}" for name in re.findall(r"(\w+)@AMDROCM", symbols))
    folder.mkdir()
    (folder / "names").write_text("AMDROCM_SYSDEPS_1.0 { global: *; };")
    for name in ("z", "zstd"):
        script = f"-Wl,--version-script={folder / 'names'}"
        _built(folder / f"librocm_sysdeps_{name}.so.1", source, script)
    return folder


def as_amd_installs(root):
    """conda-forge's ROCm in /opt/rocm, behind a comgr that shows no LLVM, as AMD's own does not."""
    real, rocm = CONDA.with_stand_in() / "lib", root / "opt/rocm"
    names = exported(real / "libamd_comgr.so")
    source = "#include <dlfcn.h>\n" + "".join(
        f'static void *to_{n}; asm(".text; .globl {n}; {n}: jmp *to_{n}(%rip)");' for n in names
    )
    found = "".join(f'to_{name} = dlsym(real, "{name}");' for name in names)
    source += "__attribute__((constructor)) static void start() {"
    source += f'void *real = dlopen("{real}/libamd_comgr.so", RTLD_NOW); {found}}}'
    _built(rocm / "lib/libamd_comgr.so", source, "-ldl")
    for link in (
        "lib/libamdhip64.so",
        "lib/libhiprtc-builtins.so",
        "llvm/lib/libclang.so",
        "llvm/lib/clang",
    ):
        (rocm / link).parent.mkdir(parents=True, exist_ok=True)
        (rocm / link).symlink_to(real / Path(link).name)
    return card(root)
