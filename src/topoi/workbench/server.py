"""Serving a desk on loopback, until it is stopped."""

import socket
from types import FrameType

import uvicorn

from topoi.errors import InputError
from topoi.workbench.access import LOOPBACK, Guard
from topoi.workbench.routes import application
from topoi.workbench.shared_state import Desk


def listen(port: int) -> socket.socket:
    """On port 0 the system picks a free one."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Choose another --port.") from error


class Server(uvicorn.Server):
    def __init__(self, desk: Desk, listening: socket.socket) -> None:
        self.guard = Guard(application(desk), listening.getsockname()[1])
        self.desk = desk
        self._listening = listening
        # No log of requests, since each has the key.
        config = uvicorn.Config(self.guard, lifespan="off", ws="none", log_config=None, access_log=False)
        super().__init__(config)

    def serve_until_stopped(self) -> None:
        try:
            self.run([self._listening])
        finally:
            self.desk.close()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.desk.cancel()
        super().handle_exit(sig, frame)
