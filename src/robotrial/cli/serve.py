"""robotrial serve"""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from robotrial.cli import options
from robotrial.core.errors import ConfigError


def serve(
    policy: Annotated[
        str | None,
        Argument(
            metavar="[POLICY]", help="A checkpoint or run, module:Class, file.py:Class, demo, idle or random."
        ),
    ] = None,
    ckpt_path: Annotated[
        Path | None, Option("--ckpt_path", metavar="PATH", help="A checkpoint, as POLICY.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 picks a free port.")] = 10093,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Beyond loopback it needs ROBOTRIAL_API_KEY, or --open.")
    ] = "127.0.0.1",
    use_bf16: Annotated[bool, Option("--use_bf16", help="Run a StarVLA checkpoint in bfloat16.")] = False,
    config_override: Annotated[
        list[str] | None,
        Option("--config_override", metavar="KEY=VALUE", help="Change a checkpoint's config. Repeatable."),
    ] = None,
    device: Annotated[
        str | None, Option(metavar="NAME", help="For a checkpoint. Default: cuda if there is one.")
    ] = None,
    idle_timeout: Annotated[
        float | None,
        Option(
            "--idle_timeout",
            metavar="S",
            help="Stop after this many seconds without a request; -1 is never. "
            "Default: 1800 for a StarVLA checkpoint, else never.",
        ),
    ] = None,
    preset: options.Preset = None,
    checkpoint: options.Checkpoint = None,
    unnorm_key: Annotated[
        str | None, Option(metavar="KEY", help="Whose statistics, if a request names none.")
    ] = None,
    norm_mode: options.NormMode = None,
    is_open: Annotated[bool, Option("--open", help="Let anyone who can reach --host connect.")] = False,
    tls_cert: Annotated[
        Path | None, Option(metavar="FILE", help="A PEM certificate, to serve wss://.")
    ] = None,
    tls_key: Annotated[
        Path | None, Option(metavar="FILE", help="Its private key, if in another file.")
    ] = None,
    max_batch: Annotated[
        int, Option(min=1, metavar="N", help="The most examples in one call of the model.")
    ] = 64,
    max_connections: Annotated[int, Option(min=1, metavar="N", help="The most clients at once.")] = 512,
    warm_up: Annotated[bool, Option(help="Ask the model a made-up request before listening.")] = True,
    guard: Annotated[
        str | None,
        Option(
            metavar="ENDPOINT", help="A VLM at http://host:port/v1#MODEL that must pass each instruction."
        ),
    ] = None,
    guard_timeout: Annotated[float, Option(metavar="S", help="Seconds that the guard may take.")] = 30.0,
    verbose: Annotated[bool, Option("--verbose", help="Log each instruction, with its metadata.")] = False,
) -> None:
    """Serve a policy to StarVLA's, openpi's and vla-eval's clients, and to `robotrial eval`."""
    from robotrial.api.serve import serve as serve_policy

    if (policy is None) == (ckpt_path is None):
        raise ConfigError("Give either POLICY or --ckpt_path. To try the server, run: robotrial serve random")
    logging.getLogger("robotrial").setLevel(logging.DEBUG if verbose else logging.INFO)
    serve_policy(
        ckpt_path or policy,
        host=host,
        port=port,
        preset=preset,
        checkpoint=checkpoint,
        unnorm_key=unnorm_key,
        norm_mode=norm_mode,
        use_bf16=use_bf16,
        config_overrides=config_override or (),
        device=device,
        idle_timeout_s=idle_timeout,
        is_open=is_open,
        tls_cert=tls_cert,
        tls_key=tls_key,
        max_batch=max_batch,
        max_connections=max_connections,
        warm_up=warm_up,
        guard=guard,
        guard_timeout_s=guard_timeout,
        on_ready=lambda url: echo(f"Serving {ckpt_path or policy} at {url} (Ctrl-C stops it)"),
    )
