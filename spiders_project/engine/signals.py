"""Scrapy's signals, at no cost while nothing listens."""
from typing import Any

from pydispatch import dispatcher
from scrapy.signalmanager import SignalManager

_ANY_SENDER = id(dispatcher.Any)


class LeanSignals:
    """Stands in for the crawler's SignalManager where every request or item would send one."""

    def __init__(self, manager: SignalManager) -> None:
        self._manager = manager
        self._sender_id = id(manager.sender)

    def has_receivers(self, *signals: object) -> bool:
        connections = dispatcher.connections
        heard = connections.get(self._sender_id, {})
        return not heard.keys().isdisjoint(signals) or _ANY_SENDER in connections

    def send_catch_log(self, signal: object, **values: Any) -> Any:
        return self._manager.send_catch_log(signal, **values) if self.has_receivers(signal) else []

    def send_catch_log_deferred(self, signal: object, **values: Any) -> Any:
        return (
            self._manager.send_catch_log_deferred(signal, **values)
            if self.has_receivers(signal)
            else None
        )
