"""Many clients, and a model that costs 20 ms a call and 1 ms an example: replies a second from each server.

vla-eval's real server is tried at each of several settings, and ours at its defaults. The cap is what the
model would give if it never stood idle. Needs uv, and Linux for the servers' peak memory.
"""

import argparse

from serving_peers import (
    CALL_S,
    EXAMPLE_S,
    OPENPI,
    VLA_EVAL,
    command,
    our_server,
    our_throughput,
    plain_server,
    result,
    server,
    vla_eval_server,
    vla_eval_throughput,
)

from robotrial.wire.runner import MAX_BATCH

SECONDS = 2.5
VLA_EVAL_SETTINGS = {
    16: ((8, 0.01), (16, 0.003), (16, 0.01), (16, 0.05), (32, 0.01)),
    160: ((64, 0.01), (80, 0.01), (160, 0.05)),
}
"""By the number of clients: the largest batch, and the wait for it in seconds."""


def report(name: str, server_line: list[str], clients: int, with_vla_evals_client: bool = False) -> None:
    role, packages = (vla_eval_throughput, VLA_EVAL) if with_vla_evals_client else (our_throughput, ())
    with server(server_line) as running:
        rate = result(command(role, running.url, clients, SECONDS, packages=packages))
        print(f"  {name:52}{rate:7.1f}/s{running.peak_mib():7.0f} MiB at most", flush=True)


def compare(clients: int) -> None:
    print(f"{clients} clients")
    for size in sorted({min(clients, MAX_BATCH), clients}):
        cap = size / (CALL_S + EXAMPLE_S * size)
        print(f"  {f'the cap, with {size} to a call':52}{cap:7.1f}/s")
    for size, wait_s in VLA_EVAL_SETTINGS[clients]:
        line = command(vla_eval_server, size, wait_s, packages=VLA_EVAL)
        report(f"vla-eval, batch {size}, wait {wait_s} s, with its client", line, clients, True)
    ours = command(our_server, "costly", "fresh")
    report("ours, with vla-eval's client", ours, clients, True)
    report("ours, with our client", ours, clients)
    report("unbatched, with our client", command(plain_server, "costly", "warm", packages=OPENPI), clients)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--clients", type=int, nargs="+", choices=VLA_EVAL_SETTINGS, default=VLA_EVAL_SETTINGS
    )
    for count in parser.parse_args().clients:
        compare(count)
