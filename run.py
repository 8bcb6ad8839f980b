"""Set Myna up in .venv, then run its tests (`python run.py test`) or any command (`python run.py demo`)."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Once for each set of extras and each state of the requirements."""
    constraints = ROOT / "constraints.txt"
    wanted = extras.encode() + constraints.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    done = HOME / f"installed-{hashlib.sha256(wanted).hexdigest()[:12]}"
    if not done.exists():
        print("Installing into .venv, once.", file=sys.stderr)
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
        pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        if subprocess.call([*pip, "--constraint", constraints, "--editable", f"{ROOT}{extras}"]):
            sys.exit("pip could not install Myna; its reason is above.")
        done.touch()


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["test"]:
        install("[test,postgres]")
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", *arguments[1:]], cwd=ROOT)
    install("")
    command = [PYTHON, "-m", "bot", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)  # so that signals reach Myna itself
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
