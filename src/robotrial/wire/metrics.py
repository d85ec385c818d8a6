"""What a server counts. Each has a registry of its own, so that several can share a process."""

from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
_SIZES = (1, 2, 4, 8, 16, 32, 64, 128, 256)


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)

        def histogram(name: str, meaning: str, buckets: tuple[float, ...]) -> Histogram:
            return Histogram(name, meaning, registry=self._registry, buckets=buckets)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(name, meaning, labels, registry=self._registry)

        self.requests = cache(counter("robotrial_requests", "Frames received.", "dialect", "outcome").labels)
        self.refusals = counter("robotrial_refused_connections", "Connections turned away.", "status").labels
        self.connections = Gauge("robotrial_connections", "Clients connected.", registry=self._registry)
        self.waiting = Gauge("robotrial_waiting_requests", "Requests in the queue.", registry=self._registry)
        self.request_s = histogram("robotrial_request_seconds", "From a request to its reply.", _SECONDS)
        self.queue_s = histogram("robotrial_queue_seconds", "A request's wait for the model.", _SECONDS)
        self.call_s = histogram("robotrial_model_seconds", "One call of the model.", _SECONDS)
        self.batch_size = histogram("robotrial_batch_size", "Examples in one call of the model.", _SIZES)

    def text(self) -> str:
        """In Prometheus's text format."""
        return generate_latest(self._registry).decode()
