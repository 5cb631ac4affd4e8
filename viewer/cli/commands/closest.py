"""`pickview closest`: the closest point of a model to one point, or to each of a file of points."""

import json
from argparse import Namespace

import numpy as np

from viewer.cli.batch import check_hits_name, write_hits
from viewer.cli.fields import RAY_FIELDS
from viewer.cli.load_options import load_options
from viewer.cli.terminal import opened, picking, progress_bar
from viewer.formats.tables.points import read_points

_BLOCK_POINTS = 2**18


def run(args: Namespace) -> None:
    if args.point and (args.output or args.fields):
        raise ValueError("-o and --fields go with --points; the hit of one --point is printed")
    check_hits_name(args.output)
    points = np.array([args.point]) if args.point else read_points(args.points)
    with opened(args.file, load_options(args)) as scene, picking(scene) as picker:
        if args.point:
            hits = picker.closest_many(points, max_distance=args.max_distance, signed=True)
            hit = hits[0]
            print(json.dumps(hit and hit.to_dict() | {"signed_distance": hits.signed_distance[0]}))
            return
        blocks = np.array_split(points, 1 + len(points) // _BLOCK_POINTS)
        steps = ((block, number / len(blocks)) for number, block in enumerate(blocks, 1))
        with progress_bar("Searching", steps, hidden=args.output is None) as shown:
            found = (picker.closest_many(each, max_distance=args.max_distance, signed=True) for each in shown)
            fields = ["signed_distance", *(args.fields or RAY_FIELDS)]
            write_hits(scene, found, fields, args.output, [*scene.files, args.points])
