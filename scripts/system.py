"""What the scripts need from the machine: Debian packages and Python interpreters.

`python3 scripts/system.py 3.13` prints the path of a Python 3.13, installing one if it has to.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENVS = ROOT / ".venvs"


def run(*command: str | Path) -> None:
    """Run a set-up step, and stop if it fails. Its output goes to stderr, which leaves stdout to the script."""
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        sys.exit(f"This command failed: {' '.join(map(str, command))}")


def succeeds(*command: str | Path) -> bool:
    """Tell whether a command exists and exits with 0."""
    try:
        return subprocess.run(command, capture_output=True, check=False).returncode == 0
    except OSError:
        return False


def install_packages(packages: Sequence[str]) -> None:
    """Install those Debian packages that are missing. Systems without apt are left as they are."""
    if not shutil.which("apt-get"):
        return
    query = ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", *packages]
    states = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    missing = [package for package in packages if f"{package} installed" not in states]
    if not missing:
        return
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    if sudo and not shutil.which("sudo"):
        sys.exit(f"Run this as root, then try again: apt-get update && apt-get install {' '.join(missing)}")
    print(f"Installing {' '.join(missing)}", file=sys.stderr)
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=600"]
    # One unreachable source fails the update, though the install may not need it.
    subprocess.run([*apt, "update"], stdout=sys.stderr, check=False)
    run(*apt, "install", "--yes", "--no-install-recommends", *missing)


def find_python(version: str) -> Path:
    """Return a Python such as "3.13": this one, one on PATH, one of pyenv's, or else one from conda-forge."""
    for python in _candidates(version):
        # Running it is the only test: pyenv's shims exist even for versions that are not selected.
        if succeeds(python, "-c", f"import sys; sys.exit('%d.%d' % sys.version_info[:2] != '{version}')"):
            return python
    if not shutil.which("micromamba"):
        sys.exit(f"Python {version} is needed. Put python{version}, or micromamba to install it, on PATH.")
    prefix = VENVS / f"python-{version}"
    conda_python(prefix, version)
    return prefix / "bin" / "python"


def conda_python(prefix: Path, version: str, *options: str) -> None:
    """Install conda-forge's Python in a folder. The options go to micromamba."""
    create = ("micromamba", "create", "--yes", "--quiet", "--channel", "conda-forge")
    run(*create, "--prefix", prefix, *options, f"python={version}")


def _candidates(version: str) -> Iterator[Path]:
    yield Path(sys.executable)
    yield from (Path(folder, f"python{version}") for folder in os.get_exec_path())
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    yield from sorted(pyenv.glob(f"versions/{version}.*/bin/python"))
    yield VENVS / f"python-{version}" / "bin" / "python"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(find_python(sys.argv[1]))
