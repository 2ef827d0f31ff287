"""Time Noiseloom and its peers in turns, through the public API, and print each ratio beside its target."""

import argparse

import environment

environment.enter()

from benchmarks import breadth, images, live, meshes, peers, shaders, timing, waits

GROUPS: dict[str, timing.Group] = {
    "grids": peers.grids,
    "points": peers.points,
    "compatible": peers.compatible,
    "threads": peers.threads,
    "numpy": peers.numpy_backend,
    "meshes": meshes.updates,
    "worley-meshes": meshes.cells,
    "large-meshes": meshes.scaling,
    "full-file": live.full_file,
    "long-animation": live.long_animation,
    "images": images.bakes,
    "huge-file": images.huge_file,
    "shaders": shaders.against_psrdnoise,
    "waits": waits.waits,
    "every-noise": breadth.noises,
    "every-displacement": meshes.choices,
    "every-bake": breadth.bakes,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, parents=[environment.OPTIONS])
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)} (default: all)")
    parser.add_argument("--fastnoise2", metavar="PATH", help="FastNoise2 1.1 as a shared library")
    parser.add_argument("--psrdnoise", metavar="PATH", help="the folder with psrdnoise2.glsl and psrdnoise3.glsl")
    parser.add_argument("--rounds", type=int, default=5, help="the best of this many turns counts (default: 5)")
    options = parser.parse_args()
    if unknown := [name for name in options.groups if name not in GROUPS]:
        parser.error(f"no group is called {unknown[0]}; choose from {', '.join(GROUPS)}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    timing.report((case for name in options.groups or GROUPS for case in GROUPS[name](options)), options.rounds)


if __name__ == "__main__":
    main()
