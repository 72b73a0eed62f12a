"""Makes an embedded broker misbehave. Use a broker of the test's own, never the shared one."""

from contextlib import contextmanager
from ctypes import c_int, c_int16, c_size_t

from pin_identity.local.broker import EmbeddedBroker
from tests.support.kafka import options_for

PRODUCE, FETCH = 0, 1  # The protocol's numbers for these requests.
_NODE = 1


class FaultyBroker(EmbeddedBroker):
    @property
    def options(self):
        return options_for(self)

    @contextmanager
    def outage(self):
        """Drop every connection and refuse new ones. Records survive."""
        self.library.rd_kafka_mock_broker_set_down(self.cluster, _NODE)
        try:
            yield
        finally:
            self.library.rd_kafka_mock_broker_set_up(self.cluster, _NODE)

    @contextmanager
    def silence(self):
        """Accept connections and carry out requests, but hold every answer back."""
        self.library.rd_kafka_mock_broker_set_rtt(self.cluster, _NODE, 600_000)
        try:
            yield
        finally:
            self.library.rd_kafka_mock_broker_set_rtt(self.cluster, _NODE, 0)

    def fail_next(self, request, error, times=1):
        """Answer the next requests of one kind with one of `kafka.errors`."""
        codes = (c_int * times)(*[error.errno] * times)
        self.library.rd_kafka_mock_push_request_errors_array(
            self.cluster, c_int16(request), c_size_t(times), codes
        )

    @contextmanager
    def failing(self, request, error):
        self.fail_next(request, error, times=100_000)
        try:
            yield
        finally:
            self.library.rd_kafka_mock_clear_request_errors(self.cluster, c_int16(request))
