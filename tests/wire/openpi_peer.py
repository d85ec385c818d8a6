"""Runs beside openpi-client from PyPI: as its LIBERO client of the port it is given, or else as a server."""

import json
import os
import sys

import numpy as np
from openpi_client import image_tools, msgpack_numpy
from openpi_client.action_chunk_broker import ActionChunkBroker
from openpi_client.websocket_client_policy import WebsocketClientPolicy
from websockets.sync.server import serve


def play(port):
    client = WebsocketClientPolicy("127.0.0.1", port, api_key="key")
    policy, actions = ActionChunkBroker(client, action_horizon=3), []
    front, wrist = (
        image_tools.resize_with_pad(np.full((256, 256, 3), level, np.uint8), 224, 224) for level in (10, 20)
    )
    observation = {
        "observation/wrist_image": wrist,
        "observation/image": front,
        "observation/state": np.ones(8),
    }
    for _ in range(2):
        policy.reset()
        actions.append([policy.infer(observation | {"prompt": "go"})["actions"].tolist() for _ in range(5)])
    try:
        client.infer({"prompt": "go"})
    except RuntimeError as error:
        print(json.dumps({"actions": actions, "error": str(error)}), flush=True)
    os._exit(0)  # The client has no close.


def answer_once(connection):
    connection.send(msgpack_numpy.packb({}))
    request = msgpack_numpy.unpackb(connection.recv())
    row = request["observation/state"][:7] + request["observation/wrist_image"][0, 0, 0]
    connection.send(msgpack_numpy.packb({"actions": np.tile(row, (5, 1))}))


if len(sys.argv) > 1:
    play(int(sys.argv[1]))
else:
    with serve(answer_once, "127.0.0.1", 0, compression=None) as server:
        print(server.socket.getsockname()[1], flush=True)
        server.serve_forever()
