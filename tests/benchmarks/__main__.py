"""Time pickview beside its peers. A ratio above 1x means that pickview is ahead."""

import argparse
import os
import platform
from importlib import import_module, metadata
from pathlib import Path

PEERS = ("open3d", "embreex", "vtk", "trimesh", "pyvista", "f3d", "polyscope")


def find_benchmarks():
    """Each bench_*.py has BENCHMARKS: a name for each function that takes the options and yields Rows."""
    found = {}
    for path in sorted(Path(__file__).parent.glob("bench_*.py")):
        found |= import_module(f"{__package__}.{path.stem}").BENCHMARKS
    return found


def main():
    benchmarks = find_benchmarks()
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description=__doc__,
        epilog="\n".join(f"{name:12} {function.__doc__}" for name, function in benchmarks.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", help="the benchmarks to run; all by default")
    parser.add_argument("--models", nargs="+", type=Path, default=[], help="model files to time as well")
    parser.add_argument("--only", default="", help="only the inputs whose name holds this text")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in benchmarks]:
        parser.error(f"no benchmark is called {unknown[0]}; choose from {', '.join(benchmarks)}")

    installed = {each.name.lower(): each.version for each in metadata.distributions()}
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print(", ".join(f"{name} {installed[name]}" for name in ("numba", *PEERS) if name in installed))
    print("\n| Work | pickview | Peers, in the same unit |\n|---|---|---|")
    for name in options.names or benchmarks:
        for row in benchmarks[name](options):
            print(row, flush=True)


if __name__ == "__main__":
    main()
