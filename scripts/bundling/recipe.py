"""What goes into the download for each system."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGING = ROOT / "packaging"
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
PYTHON = "3.11"

# Libraries of the lock that solving never imports, and so what only they depend on.
NOT_FOR_SOLVING = (
    "scikit-learn",  # these three only train
    "polars",
    "nvidia-ml-py",
    "ultralytics-platform",  # these three only talk to their makers' servers
    "hf-xet",
    "kernels",
    "opencv-python",  # its headless build is taken, which has no second Qt
)
# Files that only a compiler, a test or Qt's designers need.
SPARE_IN_PYTHON = ("include", "man", "share/man", "share/doc", "share/info", "share/terminfo", "lib/*.a", "lib/cmake")
SPARE_IN_LIBRARIES = (
    *("bin", "torch/include", "torch/lib/*.lib", "scipy/**/tests", "matplotlib/tests"),
    "*.dist-info/licenses",  # gathered by then, and some of their paths are too long for Windows
    *(f"PySide6/**/{name}" for name in ("*[Qq]ml*", "*Quick*", "*Labs*", "*Lottie*", "*[Dd]esigner*", "*.pyi")),
    *(f"PySide6/**/{name}" for name in ("include", "metatypes", "translations", "vectorimageformats")),
    *(f"PySide6/**/{name}" for name in ("*.exe", "*.app", "opengl32sw.dll", "icudtl.dat")),
)


@dataclass(frozen=True)
class System:
    name: str
    built_on: str  # a value of sys.platform
    file: str
    conda_platform: str
    wheel_platform: str
    libraries: str  # Python's site-packages
    conda: tuple[str, ...]  # what its conda lock is solved from
    oldest: dict[str, str] = field(default_factory=dict)  # tells micromamba and uv the oldest release to run on
    from_conda: tuple[str, ...] = ()  # Python libraries that are not taken as wheels
    their_needs: tuple[str, ...] = ()  # wheels that those depend on
    spare: tuple[str, ...] = ()

    @property
    def lock(self) -> Path:
        return PACKAGING / self.name / "conda.lock"


LINUX = System(
    name="linux",
    built_on="linux",
    file=f"Jigsight-{VERSION}-linux-x86_64.tar.gz",
    conda_platform="linux-64",
    wheel_platform="x86_64-manylinux_2_34",
    libraries=f"lib/python{PYTHON}/site-packages",
    conda=(
        "pytorch=*=cpu_generic*",  # the wheel needs CUDA, and the other CPU build needs MKL, which is not free
        "torchvision",
        "libxkbcommon",
        "xcb-util-cursor",
        "xcb-util-keysyms",
        "xcb-util-wm",
    ),
    oldest={"CONDA_OVERRIDE_GLIBC": "2.34"},
    from_conda=("torch", "torchvision"),
    their_needs=("fsspec", "jinja2", "networkx", "setuptools", "sympy", "typing-extensions"),
)
WINDOWS = System(
    name="windows",
    built_on="linux",
    file=f"Jigsight-{VERSION}-windows-setup.exe",
    conda_platform="win-64",
    wheel_platform="x86_64-pc-windows-msvc",
    libraries="Lib/site-packages",
    conda=("vc14_runtime",),
    spare=(
        *("**/*.pdb", "Library/include", "Library/lib", "libs", "Scripts", "Tools", "Lib/site-packages/cv2/*ffmpeg*"),
        *("bin", "lib"),  # micromamba's, laid out for Linux; on Windows the second would be taken for Lib
    ),
)
MACOS = System(
    name="macos",
    built_on="darwin",
    file=f"Jigsight-{VERSION}-macos-arm64.dmg",
    conda_platform="osx-arm64",
    wheel_platform="aarch64-apple-darwin",
    libraries=f"lib/python{PYTHON}/site-packages",
    conda=(),
    oldest={"CONDA_OVERRIDE_OSX": "14.0", "MACOSX_DEPLOYMENT_TARGET": "14.0"},
)
SYSTEMS = {system.name: system for system in (LINUX, WINDOWS, MACOS)}
