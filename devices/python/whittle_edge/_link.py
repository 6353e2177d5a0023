"""A device's MQTT connection, which is made in the background and again whenever it is lost."""

from __future__ import annotations

import logging
import ssl
import threading
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

from paho.mqtt import client as mqtt

OFFLINE = b'{"online":false}'
#: About half an hour of frames. Beyond that, new messages are dropped.
QUEUED_MAX = 4096
KEEPALIVE_SECONDS = 30

logger = logging.getLogger("whittle_edge")


class Link:
    def __init__(self, url: str, client_id: str, will_topic: str, tls: ssl.SSLContext | None) -> None:
        address = urlsplit(url)
        if address.scheme not in ("mqtt", "mqtts") or not address.hostname or address.username:
            raise ValueError("url must be like mqtt://host:1883 or mqtts://host:8883, with no login in it")
        is_secure = address.scheme == "mqtts"
        if tls and not is_secure:
            raise ValueError("tls needs a url that starts with mqtts://")
        self._address = (address.hostname, address.port or (8883 if is_secure else 1883))
        self._will_topic = will_topic
        # paho-mqtt 2 wants to be told which signatures its callbacks have. Those here suit both.
        versions = getattr(mqtt, "CallbackAPIVersion", None)
        self.client: Any = mqtt.Client(*([versions.VERSION2] if versions else []), client_id=client_id)
        self.client.will_set(will_topic, OFFLINE, qos=1)
        self.client.max_queued_messages_set(QUEUED_MAX)
        self.client.reconnect_delay_set(1, 5)
        if is_secure:
            self.client.tls_set_context(tls or ssl.create_default_context())
        self.is_online = False
        self.dropped = 0
        self._unacknowledged = 0
        self._settled = threading.Condition()

    def start(self, listeners: Mapping[str, Callable[[bytes], None]], connected: Callable[[], None]) -> None:
        def on_connect(_client: Any, _data: Any, _flags: Any, refusal: Any, *_: Any) -> None:
            if refusal != 0:
                logger.warning("the broker turned this device away (%s). Check its name and secret", refusal)
                return
            self.client.subscribe([(topic, 0) for topic in listeners])
            self.is_online = True
            connected()

        def on_message(_client: Any, _data: Any, message: Any) -> None:
            try:
                listeners[message.topic](message.payload)
            except Exception:  # It would end paho's thread, and with it every later release.
                logger.exception("a message on %s could not be handled", message.topic)

        self.client.on_connect = on_connect
        self.client.on_message = on_message
        self.client.on_disconnect = lambda *_: setattr(self, "is_online", False)
        self.client.on_connect_fail = lambda *_: logger.warning("no broker answers at %s:%d", *self._address)
        self.client.on_publish = lambda *_: self._count(-1)
        self.client.connect_async(*self._address, keepalive=KEEPALIVE_SECONDS)
        self.client.loop_start()

    def publish(self, topic: str, payload: bytes) -> bool:
        """The message waits while the broker is away. Gives False when there is no room for it."""
        self._count(1)
        if self.client.publish(topic, payload, qos=1).rc != mqtt.MQTT_ERR_QUEUE_SIZE:
            return True
        self._count(-1)
        if self.dropped == 0:
            logger.warning("%d messages wait for the broker, so newer ones are dropped", QUEUED_MAX)
        self.dropped += 1
        return False

    def wait(self, timeout: float | None) -> bool:
        with self._settled:
            return self._settled.wait_for(lambda: self._unacknowledged == 0, timeout)

    def close(self, timeout: float) -> None:
        if self.is_online:
            self.publish(self._will_topic, OFFLINE)
        is_settled = self.wait(timeout)
        self.client.disconnect()
        # paho's thread would outlast a message that is never acknowledged. It is a daemon, and no longer connects.
        if is_settled:
            self.client.loop_stop()
        else:
            logger.warning("%d messages were never acknowledged", self._unacknowledged)

    def _count(self, change: int) -> None:
        with self._settled:
            self._unacknowledged += change
            self._settled.notify_all()
