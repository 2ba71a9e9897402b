"""A link from a kernel to the browser that sends each message at once."""

from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection


class PromptConnection(ZMQChannelsWebsocketConnection):
    """By default, TCP holds a small message until the last is acknowledged. In a drag, that is 40 ms for each step."""

    def connect(self) -> Any:
        """Open the link."""
        self.websocket_handler.set_nodelay(True)
        return super().connect()
