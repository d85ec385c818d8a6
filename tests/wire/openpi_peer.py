"""Runs beside openpi-client from PyPI: as a client of the port it is given, or else as a server."""

import sys

import numpy as np
from openpi_client import msgpack_numpy
from openpi_client.websocket_client_policy import WebsocketClientPolicy
from websockets.sync.server import serve


def ask(port):
    client = WebsocketClientPolicy("127.0.0.1", port, api_key="key")
    example = {"image": [np.full((224, 224, 3), 7, np.uint8)], "lang": "go", "state": np.float32([[1, 2]])}
    actions = client.infer({"examples": [example]})["data"]["actions"]
    print(actions.shape, actions.dtype, flush=True)


def answer_once(connection):
    connection.send(msgpack_numpy.packb({}))
    request = msgpack_numpy.unpackb(connection.recv())
    row = request["observation/state"][:7] + request["observation/wrist_image"][0, 0, 0]
    connection.send(msgpack_numpy.packb({"actions": np.tile(row, (5, 1))}))


if len(sys.argv) > 1:
    ask(int(sys.argv[1]))
else:
    with serve(answer_once, "127.0.0.1", 0, compression=None) as server:
        print(server.socket.getsockname()[1], flush=True)
        server.serve_forever()
