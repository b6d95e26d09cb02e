"""Serves as glue_server does, and records and delays the requests.

PUT /_delay?MILLISECONDS sets what is added to each request. PUT /_requests returns and forgets those that have arrived,
one a line: the time in milliseconds, the operation and its subject, separated by tabs.
It ends when its input is closed, so that it cannot outlive its parent.
"""
import collections
import os
import sys
import threading
import time

from werkzeug.wrappers import Request, Response

from glue_server import serve


class Meter:
    def __init__(self, application):
        self.application = application
        self.delay = 0
        self.requests = collections.deque()

    def __call__(self, environment, respond):
        request = Request(environment, populate_request=False, shallow=True)
        if request.path == "/_delay":
            self.delay = int(request.query_string) / 1000
            return Response()(environment, respond)
        if request.path == "/_requests":
            return Response("".join(self.requests.popleft() for _ in range(len(self.requests))))(environment, respond)
        operation = request.headers.get("X-Amz-Target", "S3." + request.method)
        self.requests.append(f"{time.time_ns() // 1_000_000}\t{operation}\t{request.full_path.rstrip('?')}\n")
        time.sleep(self.delay)
        return self.application(environment, respond)


def end_with_input():
    sys.stdin.read()
    os._exit(0)


threading.Thread(target=end_with_input, daemon=True).start()
# The stock catalog sends no VersionId when it replaces a table
serve(Meter, needs_version=False)
