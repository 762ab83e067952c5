"""A site that speaks only HTTP/2. `/endless` never ends, `/stall` never answers."""

import socketserver
import threading
from contextlib import suppress

import h2.config
import h2.connection
import h2.events

from tests.support.site import PUBLIC_HOST, article


class _Conversation(socketserver.BaseRequestHandler):
    def handle(self):
        self.server.connections += 1
        with suppress(OSError), self.server.tls.wrap_socket(self.request, server_side=True) as wire:
            self.converse(wire)

    def converse(self, wire):
        peer = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
        peer.initiate_connection()
        unsent = {}
        while data := wire.recv(65536):
            for event in peer.receive_data(data):
                if isinstance(event, h2.events.StreamReset):
                    unsent.pop(event.stream_id, None)
                elif isinstance(event, h2.events.RequestReceived):
                    path = dict(event.headers)[b":path"].decode()
                    if path != "/stall":
                        peer.send_headers(event.stream_id, [(":status", "200")])
                        unsent[event.stream_id] = path
            for stream, path in list(unsent.items()):
                if path == "/endless":
                    while room := min(peer.local_flow_control_window(stream), 16384):
                        peer.send_data(stream, b"a" * room)
                elif peer.local_flow_control_window(stream) > 1000:
                    peer.send_data(stream, article(unsent.pop(stream)).encode(), end_stream=True)
            wire.sendall(peer.data_to_send())


class Http2Site(socketserver.ThreadingTCPServer):
    daemon_threads = True
    block_on_close = False

    def __init__(self, tls):
        super().__init__((PUBLIC_HOST, 0), _Conversation)
        tls.set_alpn_protocols(["h2"])
        self.tls, self.connections = tls, 0
        self.origin = "https://{}:{}".format(*self.server_address)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
