"""Which build of PyTorch suits this computer. Standard library only."""

import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

SOURCE_SETTINGS = {"index-url", "extra-index-url", "find-links", "no-index"}
NVIDIA_SIGNS = (Path("/proc/driver/nvidia/version"), Path("/usr/lib/wsl/lib/libcuda.so"))
INTEL_MAC = (
    "PyTorch has made no build for Intel Macs since 2.2, and Jigsight needs 2.6, so it cannot be installed here. "
    "Run it on another computer; docs/install.md says what this one can still do."
)
ROSETTA = "This Python is built for Intel, and PyTorch is not. Install Python for Apple silicon, and run this with it."
NOT_X64 = (
    "This Python is built for {}, and PyTorch on Windows only for x86-64. Install the Python that is called "
    '"Windows installer (64-bit)", which Windows 11 on ARM runs too, and run this with it.'
)
WINDOWS_BUILDS = {"win-arm64": "ARM", "win32": "32 bits"}


def why_no_torch() -> "str | None":
    """A sentence, on a computer for which pip has no PyTorch."""
    if sys.platform == "win32":
        build = WINDOWS_BUILDS.get(sysconfig.get_platform())  # of this Python, whatever the processor is
        return build and NOT_X64.format(build)
    if sys.platform != "darwin" or platform.machine() != "x86_64":
        return None
    return ROSETTA if _output("sysctl", "-in", "sysctl.proc_translated").strip() == "1" else INTEL_MAC


def suits_cpu_build(python: Path) -> bool:
    """On Linux pip's usual build brings 5 GB of CUDA. Someone who has told pip where to look is obeyed."""
    has_card = shutil.which("nvidia-smi") or any(map(os.path.exists, NVIDIA_SIGNS))
    return sys.platform == "linux" and not has_card and not _has_own_sources(python)


def _has_own_sources(python: Path) -> bool:
    """pip lists its files' settings and its environment's alike, as `global.index-url='...'`."""
    lines = _output(str(python), "-m", "pip", "config", "list").splitlines()
    return any(line.partition("=")[0].rpartition(".")[2] in SOURCE_SETTINGS for line in lines)


def _output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False).stdout
