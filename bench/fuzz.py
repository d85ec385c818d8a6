"""Fuzz the decoder, and the server's reading of requests: `python bench/fuzz.py CORPUS -max_total_time=120`.

Needs atheris. Any frame must be decoded or refused, and must get a short answer that is no internal error.
"""

import io
import logging
import sys
from contextlib import suppress
from pathlib import Path

import msgpack
import numpy as np
from PIL import Image


def seed_frames() -> list[bytes]:
    """A good request in each dialect and encoding."""
    from robotrial.wire import codec
    from robotrial.wire.dialects import vla_eval

    image, state = np.arange(72, dtype=np.uint8).reshape(4, 6, 3), np.zeros(8)
    example = {"image": [image], "lang": "go", "state": state, "metadata": {"step": np.int64(1)}}
    context = {"stream": "a", "step": 0, "cameras": ["front"], "depth_m": {"front": np.ones((4, 6))}}
    frames = [
        codec.encode(message)
        for message in (
            example,
            {"type": "infer", "request_id": "r", "payload": {"examples": [example], "unnorm_key": None}},
            {"examples": [example | {"robotrial": context}], "cfg_scale": np.float32(1.5), "sizes": [1]},
            {"payload": {"batch_images": [[image]], "instructions": ["go"], "state": [state]}},
            {"examples": [example], "long": [0] * 300},
            {"examples": [example], "longer": [0, "a", b"b", 0.5, [{}]] * 200},
            {"examples": [example], "large": np.zeros(2**14, np.float32)},
            {"type": "reset", "stream": "a"},
            {"observation/image": image, "observation/state": state, "prompt": "go"},
            {"images": {"cam_high": image.transpose(2, 0, 1)}, "state": state, "prompt": "go"},
            vla_eval.write_message("episode_start", {"task": {"name": "go"}}, 2),
        )
    ]
    for kind in ("png", "jpeg", "raw"):
        data = io.BytesIO(image.tobytes() if kind == "raw" else b"")
        if kind != "raw":
            Image.fromarray(image).save(data, kind)
        picture = {
            "__image__": True,
            "format": kind,
            "data": data.getvalue(),
            "dtype": "|u1",
            "shape": [4, 6, 3],
        }
        payload = {"images": {"agentview": picture}, "task_description": "go", "states": [0.5]}
        frames.append(msgpack.packb(vla_eval.write_message("observation", payload, 3)))
    return frames


class Target:
    refused = 0

    def __init__(self) -> None:
        from robotrial.models.loading import load_policy
        from robotrial.wire import codec, metrics, offer, runner, session

        class Model:
            def predict_action(self, examples, **options):
                return dict.fromkeys(("actions", "normalized_actions"), np.zeros((len(examples), 2, 7)))

        self.runner = runner.PolicyRunner(load_policy(Model), metrics.Metrics())
        self._codec, self._client = codec, runner.Client("fuzzer")
        self._session = session.Session(self.runner, offer.Offer(), self._client)

    def __call__(self, frame: bytes) -> None:
        with suppress(self._codec.CodecError):
            assert isinstance(self._codec.decode(frame), dict)
        reply = self._session.answer(memoryview(frame))
        self.runner.forget(self._client)
        text = reply.encode() if isinstance(reply, str) else b"".join(reply or ())
        assert b"See its log" not in text
        assert not self._session.has_failed or len(text) < 2000 + len(frame)
        self.refused += self._session.has_failed


if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["robotrial", "PIL"]):
        target = Target()
        seeds = seed_frames()
    logging.getLogger("robotrial").setLevel(logging.ERROR)
    corpus = Path(sys.argv[1])
    corpus.mkdir(exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    atheris.Setup(sys.argv, target)
    atheris.Fuzz()
