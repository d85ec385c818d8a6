"""Workers on the nodes of a Ray cluster. Nothing here is imported unless `--ray` is given.

Each is the usual worker process, kept by an actor that only passes its messages on. So the simulator never
shares a process with Ray, and a crash is told from a lost node.
"""
