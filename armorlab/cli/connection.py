"""A link from a kernel to the browser that sends each message at once."""

from typing import Any, cast

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from tornado.websocket import WebSocketHandler


class PromptConnection(ZMQChannelsWebsocketConnection):
    """By default, TCP holds a small message until the last is acknowledged. In a drag, that is 40 ms for each step."""

    def connect(self) -> Any:
        """Open the link."""
        cast("WebSocketHandler", self.websocket_handler).set_nodelay(True)
        return super().connect()
