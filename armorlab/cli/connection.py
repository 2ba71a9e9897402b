"""A link from a kernel to the browser that lets a panel's answer through at once."""

import asyncio
from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection

SECONDS_UNTIL_BUSY = 0.25


class PromptConnection(ZMQChannelsWebsocketConnection):
    """Sends each message at once, but for the news that a control has made the kernel busy.

    JupyterLab redraws its toolbar and status bar at that news, which takes longer than most answers do. So it is told
    only of work that lasts. A cell shows as busy at once, and the end of any work is always told.
    """

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._untold: dict[str, asyncio.TimerHandle] = {}

    def connect(self) -> Any:
        """Open the link. By default, TCP holds a small message until the last is acknowledged, which takes 40 ms."""
        self.websocket_handler.set_nodelay(True)
        return super().connect()

    def disconnect(self) -> Any:
        """Close the link."""
        for timer in self._untold.values():
            timer.cancel()
        super().disconnect()

    def _status_of_a_control(self, message: list[Any]) -> tuple[str, str]:
        """If a message says how the answer to a widget stands: the id of what it answers, and `busy` or `idle`."""
        _, (_, header, parent, _, content, *_) = self.session.feed_identities(message)
        read = self.session.unpack
        if read(header)["msg_type"] != "status" or (cause := read(parent)).get("msg_type") != "comm_msg":
            return "", ""
        return cause["msg_id"], read(content)["execution_state"]

    def handle_outgoing_message(self, stream: str, outgoing_msg: list[Any]) -> None:
        """Pass one of the kernel's messages on."""
        send = super().handle_outgoing_message
        cause, status = self._status_of_a_control(outgoing_msg)
        if status == "busy":
            self._untold[cause] = asyncio.get_running_loop().call_later(SECONDS_UNTIL_BUSY, send, stream, outgoing_msg)
            return
        if cause in self._untold:
            self._untold.pop(cause).cancel()
        send(stream, outgoing_msg)
