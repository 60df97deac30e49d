"""`translate.py LLVM OUTPUT SYMBOL < CODE_OBJECT` builds a kernel as a library for the CPU.

It takes the linked IR that the code object was made from, with AMD's maths library in it, from the
files that the compile has left in TMPDIR. The arguments' layout is the code object's own.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

HERE, TEMPORARY = Path(__file__).parent, Path(os.environ.get("TMPDIR", "/tmp"))
_FOR_THE_CPU = {
    r"(?m)^target (triple|datalayout) .*": "",
    r"(?m)^(@\S+) = external .*addrspace\(3\) .*": r"\1 = internal global [8192 x i64] undef",
    r",? addrspace\(\d\)": "",
    r"\baddrspacecast\b": "bitcast",
    r'amdgpu_kernel | immarg| syncscope\("[^"]*"\)': "",
    r"(?m)^(attributes #\d+ = ).*": r"\1{ nounwind }",
    r"@llvm\.(amdgcn[\w.]+)": lambda name: "@" + name[1].replace(".", "_"),
}


def run(*command, data=b""):
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout


def with_content(pattern, data):
    return next((f for f in TEMPORARY.glob(pattern) if f.read_bytes() == data), None)


def linked_ir(code):
    """numba.roc never removes its files. comgr keeps them, given AMD_COMGR_SAVE_TEMPS."""
    if made := with_content("*/*-linked-brig", code):
        return next(made.parent.glob("*-optimized-llvm-ir")).read_bytes()
    for output in ("*.so", "*.o"):  # back from the link, and then from the code generator
        made = with_content(f"comgr-*/output/{output}", code)
        code = next(made.parent.parent.glob("input/*")).read_bytes()
    return code


def with_entry(ir, name, offsets):
    """Adds a function that reads the arguments from memory, as the GPU does."""
    listed = re.search(rf'(?m)^define .*@"?{re.escape(name)}"?\((.*)\)[^)]*\{{$', ir)[1]
    kinds = re.findall(r"(?:^|, )(ptr|i\d+|float|double)\b", listed)
    lines = [ir, "define void @entry(ptr %all) {"]
    for index, (kind, offset) in enumerate(zip(kinds, offsets)):
        lines.append(f"%at{index} = getelementptr i8, ptr %all, i64 {offset}")
        lines.append(f"%value{index} = load {kind}, ptr %at{index}")
    values = ", ".join(f"{kind} %value{index}" for index, kind in enumerate(kinds))
    return "\n".join([*lines, f'call void @"{name}"({values})', "ret void", "}"])


def as_header(notes, arguments):
    def field(name):
        return re.search(rf"\.{name}: +(\S+)", notes)[1]

    sizes = [field(f"{n}_size") for n in ("kernarg_segment", "group_segment_fixed")]
    sizes += [field("private_segment_fixed_size"), field("vgpr_count")]
    table = "".join(f'{{"{kind}", {offset}, {size}}}, ' for offset, size, kind in arguments)
    gpu = re.search(r"amdhsa--(\w+)", notes)[1]
    hidden = next((offset for offset, _, kind in arguments if "hidden" in kind), 0)
    return (
        f'#define METADATA "{gpu}", {", ".join(sizes)}, (Argument[]){{{table}{{0}}}}\n'
        f"#define HIDDEN_OFFSET {hidden}\n#define WAVE {field('wavefront_size')}\n"
    )


def main(llvm, output, symbol):
    code, folder, name = sys.stdin.buffer.read(), Path(output).parent, symbol[: -len(".kd")]
    notes = run(f"{llvm}/llvm-readelf", "--notes", "--dyn-syms", "-", data=code).decode()
    assert f" {symbol}\n" in notes and not re.search(r" UND +\S", notes), notes
    arguments = re.findall(r"(?s)\.offset: +(\d+).*?\.size: +(\d+).*?\.value_kind: +(\w+)", notes)
    only = ["-passes=internalize,default<O1>", f"-internalize-public-api-list={name}"]
    ir = run(f"{llvm}/opt", "-S", *only, data=linked_ir(code)).decode()
    for old, new in _FOR_THE_CPU.items():
        ir = re.sub(old, new, ir)
    ir = with_entry(ir, name, [offset for offset, _, _ in arguments])
    options = ["-O0", "-mtriple=x86_64-linux-gnu", "-relocation-model=pic", "-filetype=obj"]
    run(f"{llvm}/llc", *options, "-o", folder / "kernel.o", data=ir.encode())
    (folder / "metadata.h").write_text(as_header(notes, arguments))
    options = ["-shared", "-fPIC", "-Wl,-z,defs,-Bsymbolic", f"-I{folder}", "-o", output]
    run("gcc", *options, folder / "kernel.o", HERE / "work_items.c", "-lm")


if __name__ == "__main__":
    main(*sys.argv[1:])
