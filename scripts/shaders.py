"""Write the drop-in shaders in shaders/, a GLSL and an OSL file per family. A test fails while they are stale."""

import argparse

import environment

environment.enter()

import noiseloom
from noiseloom.noise.catalog import FAMILIES
from system import ROOT

FOLDER = ROOT / "shaders"


def sources() -> dict[str, str]:
    """One octave in 3D. In OSL the seed, the frequency and the fractal's settings are sockets."""
    return {
        f"{name}.{language}": noiseloom.shader(
            noiseloom.Recipe(name=family.label, layers=(noiseloom.Layer(family=name, dimensions=3),)),
            language,
            prefix=f"noiseloom_{name}",
            uniforms=language == "osl",
        )
        for name, family in FAMILIES.items()
        for language in ("glsl", "osl")
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, parents=[environment.OPTIONS])
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if any file would change")
    is_check, wanted = parser.parse_args().check, sources()
    found = {path.name: path.read_text("utf-8") for path in FOLDER.glob("*.*sl")}
    stale = sorted(name for name in wanted.keys() | found.keys() if wanted.get(name) != found.get(name))
    if is_check and stale:
        parser.exit(1, f"Run `python3 scripts/shaders.py` to update {', '.join(stale)}\n")
    for name in stale:
        if name in wanted:
            (FOLDER / name).write_text(wanted[name], "utf-8")
        else:
            (FOLDER / name).unlink()


if __name__ == "__main__":
    main()
