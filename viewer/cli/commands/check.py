"""`pickview check`: open edges, flipped, doubled and degenerate faces, non-manifold edges and bad UVs."""

from argparse import Namespace
from collections.abc import Iterator

from viewer.cli.load_options import load_options
from viewer.cli.terminal import opened, printable
from viewer.scene.faults.checking import Faults, check
from viewer.scene.faults.kinds import FAULT_KINDS

FOUND = 2
"""The status for a fault that is to fail a build. A file that cannot be read gives 1."""
_MOST_NUMBERS, _MOST_OBJECTS = 10, 50


def run(args: Namespace) -> int:
    with opened(args.file, load_options(args)) as scene:
        faults = check(scene)
        print(faults.to_json() if args.json else "\n".join(map(printable, _lines(faults))))
    return FOUND if any(faults.counts[kind] for kind in args.fail_on) else 0


def _lines(faults: Faults) -> Iterator[str]:
    faulty = [each for each in faults.objects if any(each.counts.values())]
    split = {each.object_id for each in faults.objects if each.primitive}
    for each in faulty[:_MOST_OBJECTS]:
        yield f"{each.path}, primitive {each.primitive}" if each.object_id in split else each.path
        for kind in FAULT_KINDS:
            if faces := getattr(each, kind):
                more = " ..." if len(faces) > _MOST_NUMBERS else ""
                yield f"  {kind:<13}{len(faces):>9,}   {' '.join(map(str, faces[:_MOST_NUMBERS]))}{more}"
    if len(faulty) > _MOST_OBJECTS:
        yield f"and {len(faulty) - _MOST_OBJECTS:,} more; --json lists everything"
    count = len({each.object_id for each in faults.objects})
    where = f"{count:,} mesh{'es' * (count != 1)}"
    if faulty:
        yield f"Faces in {where}: " + ", ".join(f"{n:,} {kind}" for kind, n in faults.counts.items() if n)
    else:
        yield f"No faults in {where}" if count else "There are no faces to check"
