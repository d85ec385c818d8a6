"""16 clients, and a model that costs 20 ms a call and 1 ms an example: replies a second from each server.

vla-eval's real server is tried at each of several settings, and ours at its defaults. Needs uv.
"""

from serving_peers import (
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

SECONDS = 2.5
VLA_EVAL_SETTINGS = ((8, 0.01), (16, 0.003), (16, 0.01), (16, 0.05), (32, 0.01))

if __name__ == "__main__":
    with server(command(plain_server, "costly", "warm", packages=OPENPI)) as url:
        unbatched = result(command(our_throughput, url, SECONDS))

    def report(name: str, rate: float) -> None:
        print(f"{name:55}{rate:7.1f}/s{rate / unbatched:6.1f}x")

    report("unbatched, with our client", unbatched)
    for size, wait_s in VLA_EVAL_SETTINGS:
        with server(command(vla_eval_server, size, wait_s, packages=VLA_EVAL)) as url:
            rate = result(command(vla_eval_throughput, url, SECONDS, packages=VLA_EVAL))
        report(f"vla-eval, batch {size}, wait {wait_s} s, with its client", rate)
    with server(command(our_server, "costly", "fresh")) as url:
        report(
            "ours, with vla-eval's client",
            result(command(vla_eval_throughput, url, SECONDS, packages=VLA_EVAL)),
        )
        report("ours, with our client", result(command(our_throughput, url, SECONDS)))
