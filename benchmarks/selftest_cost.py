"""How long the default self-test takes on an otherwise idle GPU, and the memory that it needs.

python benchmarks/selftest_cost.py
"""

import subprocess
import sys
import time

WATCH = [
    "nvidia-smi",
    "--id=0",
    "--query-gpu=memory.used",
    "--format=csv,noheader,nounits",
    "-lms",
    "50",
]

if __name__ == "__main__":
    python = [sys.executable, "-S"] if sys.flags.no_site else [sys.executable]
    with subprocess.Popen(WATCH, stdout=subprocess.PIPE, text=True) as watcher:
        start = time.perf_counter()
        command = [*python, "-m", "numba_bootstrap.selftest", "--require-gpu"]
        status = subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode
        seconds = time.perf_counter() - start
        watcher.terminate()
        used = [int(line) for line in watcher.communicate()[0].split()]
    print(f"exit status {status}, {seconds:.1f} s, at most {max(used)} MiB of GPU memory")
