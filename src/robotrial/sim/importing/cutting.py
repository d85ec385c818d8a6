"""Run as a program, with pairs of a mesh file and a concavity: writes each one's convex pieces beside it."""

import sys
from pathlib import Path

from obj2mjcf.cli import CoacdArgs, decompose_convex

if __name__ == "__main__":
    for name, concavity in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        # Narrower and deeper than CoACD's default. Under a depth of 3, it shaves a cup into slivers.
        search = CoacdArgs(
            threshold=float(concavity), mcts_iterations=15, mcts_nodes=4, mcts_max_depth=4, resolution=1000
        )
        decompose_convex(Path(name), Path(name).parent, search)
