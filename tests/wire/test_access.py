"""Who may connect, and what the port tells over HTTP. Nothing here listens anywhere but on loopback."""

import ssl
from http.client import HTTPConnection

import pytest
import trustme
from prometheus_client.parser import text_string_to_metric_families
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from robotrial import WebsocketClientPolicy
from robotrial.core.errors import ConfigError, ServerLostError
from robotrial.wire.endpoint import Endpoint
from robotrial.wire.server import PolicyServer
from tests.wire.support import EXAMPLE, RecordingPolicy, talking, wait_until


def get(server, path, **headers):
    connection = HTTPConnection(server.url.removeprefix("ws://"), timeout=10)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0"])
def test_beyond_loopback_it_needs_a_key_or_to_be_open(host):
    """An Endpoint is judged when it is made, and these are never asked to listen."""
    with pytest.raises(ConfigError, match=r"ROBOTRIAL_API_KEY.*--open"):
        Endpoint(host)
    Endpoint(host, api_key="key")
    Endpoint(host, is_open=True)


def test_localhost_is_loopback():
    with PolicyServer(RecordingPolicy(), Endpoint("localhost")) as server:
        assert server.url.startswith("ws://127.0.0.1:")


def test_the_key_is_checked_and_never_printed(monkeypatch):
    monkeypatch.delenv("ROBOTRIAL_API_KEY", raising=False)
    with PolicyServer(RecordingPolicy(), Endpoint(api_key="right-secret")) as server:
        for key, message in [
            (None, "needs an API key"),
            ("wrong-secret", "refused"),
            ("a\nsecret", "one line"),
        ]:
            with pytest.raises(ConfigError, match=message) as error:
                WebsocketClientPolicy(server.url, api_key=key)
            assert "secret" not in str(error.value)
        with pytest.raises(InvalidStatus, match="401"):
            connect(f"{server.url}/healthz", proxy=None).close()
        assert (get(server, "/healthz")[0], get(server, "/metrics")[0]) == (200, 401)
        assert get(server, "/metrics", Authorization="Api-Key right-secret")[0] == 200
        monkeypatch.setenv("ROBOTRIAL_API_KEY", "right-secret")
        with WebsocketClientPolicy(server.url) as client:
            assert client.predict_action(EXAMPLE)["ok"]


def test_browsers_are_refused():
    with PolicyServer(RecordingPolicy()) as server, pytest.raises(InvalidStatus, match="403"):
        connect(server.url, origin="http://localhost", proxy=None).close()


def test_connections_are_limited_but_health_is_not():
    with PolicyServer(RecordingPolicy(), Endpoint(max_connections=1)) as server:
        with WebsocketClientPolicy(server.url):
            with pytest.raises(ServerLostError, match="--max-connections"):
                WebsocketClientPolicy(server.url)
            assert (get(server, "/healthz"), get(server, "/health")) == (
                (200, "OK\n"),
                (200, '{"status": "ok"}\n'),
            )
            assert get(server, "/config?max_batch_size=1")[0] == 404
        wait_until(lambda: "robotrial_connections 0.0" in get(server, "/metrics")[1])
        WebsocketClientPolicy(server.url).close()


def test_metrics():
    with PolicyServer(RecordingPolicy()) as server, talking(server) as ask:
        for request in ({"examples": [EXAMPLE] * 3}, {"examples": 1}, {"type": "ping"}):
            ask(request)
        families = text_string_to_metric_families(get(server, "/metrics")[1])
    values = {
        (each.name, *each.labels.values()): each.value for family in families for each in family.samples
    }
    assert values["robotrial_requests_total", "starvla", "error"] == values["robotrial_connections",] == 1
    assert (values["robotrial_batch_size_sum",], values["robotrial_model_seconds_count",]) == (3, 1)


def test_tls(tmp_path, monkeypatch):
    authority, cert, trusted = trustme.CA(), tmp_path / "cert.pem", tmp_path / "ca.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(cert)
    authority.cert_pem.write_to_path(trusted)
    policy, large = RecordingPolicy(), bytes(range(256)) * 5000
    with PolicyServer(policy, Endpoint(api_key="key", tls_cert=cert)) as server:
        with pytest.raises(ConfigError, match=r"not trusted.*SSL_CERT_FILE"):
            WebsocketClientPolicy(server.url, api_key="key")
        with pytest.raises(ServerLostError, match="ws:// or wss://"):
            WebsocketClientPolicy(server.url.replace("wss", "ws"), api_key="key")
        monkeypatch.setenv("SSL_CERT_FILE", str(trusted))
        with WebsocketClientPolicy(server.url, api_key="key") as client:
            assert all(client.predict_action(EXAMPLE | {"blob": large})["ok"] for _ in range(2))
        options = {
            "ssl": ssl.create_default_context(),
            "additional_headers": {"Authorization": "Api-Key key"},
        }
        with talking(server, **options) as ask:
            assert ask(EXAMPLE)["ok"]
            assert not ask.client.socket.session.has_ticket
    assert policy.seen[1].extras["blob"] == large
    for files in ({"tls_cert": trusted}, {"tls_cert": tmp_path / "none.pem"}, {"tls_key": cert}):
        with pytest.raises(ConfigError, match="cert"):
            Endpoint(**files)
