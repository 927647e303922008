"""What the benchmark scripts share: running a command, and reading its cost."""
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Cost:
    cpu: float
    wall: float
    mebibytes: float
    status: int


def run(command: list[object], cwd: Path, must_pass: bool = True) -> Cost:
    """CPU seconds of the command and all its children, and the peak memory of the largest."""
    environment = {name: value for name, value in os.environ.items() if name != "CARGO_TARGET_DIR"}
    start = time.monotonic()
    output = None if must_pass else subprocess.DEVNULL
    child = subprocess.Popen(list(map(str, command)), cwd=cwd, env=environment, stdout=subprocess.DEVNULL, stderr=output)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if must_pass and child.returncode:
        sys.exit(f"{command} failed")
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - start, usage.ru_maxrss / 1024, child.returncode)


def promptc() -> Path:
    """A release build of promptc."""
    run(["cargo", "build", "--quiet", "--release", "-p", "prompt-cli"], ROOT)
    return ROOT / "target/release/promptc"
