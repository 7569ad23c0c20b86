"""Serving the workbench on loopback, until it is stopped."""

import socket
from types import FrameType

import uvicorn

from topoi.errors import InputError
from topoi.workbench.access import LOOPBACK, Guard
from topoi.workbench.routes import application
from topoi.workbench.shared_state import SharedState


def listen(port: int) -> socket.socket:
    """On port 0 the system picks a free one."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Choose another --port.") from error


class Server(uvicorn.Server):
    def __init__(self, shared: SharedState, listening: socket.socket) -> None:
        self.guard = Guard(application(shared), listening.getsockname()[1])
        self.shared = shared
        self._listening = listening
        # No log of requests, since each has the key.
        config = uvicorn.Config(self.guard, lifespan="off", ws="none", log_config=None, access_log=False)
        super().__init__(config)

    def serve_until_stopped(self) -> None:
        try:
            self.run([self._listening])
        finally:
            self.shared.close()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.shared.cancel()
        super().handle_exit(sig, frame)
