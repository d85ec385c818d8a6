"""robotrial serve"""

from typing import Annotated

import typer


def serve(
    policy: Annotated[
        str, typer.Argument(metavar="POLICY", help="idle, random, module:Class or file.py:Class.")
    ],
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 10093,
    host: Annotated[
        str,
        typer.Option(help="Address to listen on. Set ROBOTRIAL_API_KEY to admit only clients that have it."),
    ] = "127.0.0.1",
    preset: Annotated[
        str | None, typer.Option(help="The policy's conventions. For idle and random: starvla-libero.")
    ] = None,
) -> None:
    """Serve a policy to StarVLA's clients and to `robotrial eval`."""
    from robotrial.api.serve import serve as serve_policy

    def announce(url: str) -> None:
        typer.echo(f"Serving {policy} at {url} (Ctrl-C stops it)")

    serve_policy(policy, host=host, port=port, preset=preset, on_ready=announce)
