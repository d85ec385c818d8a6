import signal
from types import SimpleNamespace

import pytest

from robotrial.core.errors import RobotError
from robotrial.kuavo import topics
from robotrial.kuavo.deploy.operator import Operator

pytestmark = pytest.mark.skipif(not hasattr(signal, "SIGUSR1"), reason="needs POSIX signals")


def test_a_topic_that_says_false_does_not_undo_a_signals_pause():
    operator, listeners = Operator(), {}
    operator.by_topic(SimpleNamespace(subscribe=listeners.__setitem__))
    with operator.by_signal():
        signal.raise_signal(signal.SIGUSR1)
        listeners[topics.PAUSE](SimpleNamespace(message=SimpleNamespace(data=False)))
        assert operator.is_paused
        signal.raise_signal(signal.SIGUSR1)
        assert not operator.is_paused


def test_a_lost_terminal_stops_the_robot():
    operator, earlier = Operator(), signal.signal(signal.SIGHUP, signal.SIG_DFL)
    with operator.by_signal():
        signal.raise_signal(signal.SIGHUP)
    signal.signal(signal.SIGHUP, earlier)
    with pytest.raises(RobotError, match="SIGHUP"):
        operator.check()
