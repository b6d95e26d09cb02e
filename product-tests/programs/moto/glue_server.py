"""Serves Glue and S3 with moto, on the loopback port given.

moto ignores the VersionId of UpdateTable, which is Glue's only compare-and-swap. Here it is checked as Glue checks it.
An update without one, which Glue would apply whatever has happened meanwhile, is refused, so that a test notices it.
"""
import logging
import sys
import threading

from moto.core.exceptions import JsonRESTError
from moto.glue.responses import GlueResponse
from moto.server import main

update_unconditionally = GlueResponse.update_table
lock = threading.Lock()


def update_table(self):
    expected = self.parameters.get("VersionId")
    if expected is None:
        raise JsonRESTError("InvalidInputException", "The update has no VersionId")
    with lock:
        table = self.glue_backend.get_table(self.parameters["DatabaseName"], self.parameters["TableInput"]["Name"])
        if table.as_dict()["VersionId"] != expected:
            raise JsonRESTError("ConcurrentModificationException", "The table has another version")
        return update_unconditionally(self)


GlueResponse.update_table = update_table
logging.getLogger("werkzeug").setLevel(logging.WARNING)
main(["--host", "127.0.0.1", "--port", sys.argv[1]])
