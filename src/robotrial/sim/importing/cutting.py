"""Run as a program, with pairs of a mesh file and a concavity: writes each one's convex pieces beside it."""

import sys
from pathlib import Path

from obj2mjcf.cli import CoacdArgs, decompose_convex

if __name__ == "__main__":
    for name, concavity in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        # Far less search than CoACD's own. With fewer nodes or less depth, it shaves slivers without end.
        search = CoacdArgs(
            threshold=float(concavity), mcts_iterations=20, mcts_nodes=5, mcts_max_depth=2, resolution=1000
        )
        decompose_convex(Path(name), Path(name).parent, search)
