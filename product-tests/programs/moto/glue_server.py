"""Serves Glue and S3 with moto, on the loopback port given.

moto ignores the VersionId of UpdateTable, which is Glue's only compare-and-swap. Here it is checked as Glue checks it.
An update without one, which Glue would apply whatever has happened meanwhile, is refused by default, so that a test notices it.
"""
import logging
import sys
import threading

from moto.core.exceptions import JsonRESTError
from moto.glue.responses import GlueResponse
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import run_simple

update_unconditionally = GlueResponse.update_table
lock = threading.Lock()


def update_table(self, needs_version):
    expected = self.parameters.get("VersionId")
    if expected is None and needs_version:
        raise JsonRESTError("InvalidInputException", "The update has no VersionId")
    with lock:
        table = self.glue_backend.get_table(self.parameters["DatabaseName"], self.parameters["TableInput"]["Name"])
        if expected not in (None, table.as_dict()["VersionId"]):
            raise JsonRESTError("ConcurrentModificationException", "The table has another version")
        return update_unconditionally(self)


def serve(wrap=lambda application: application, needs_version=True):
    GlueResponse.update_table = lambda self: update_table(self, needs_version)
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    run_simple("127.0.0.1", int(sys.argv[1]), wrap(DomainDispatcherApplication(create_backend_app)), threaded=True)


if __name__ == "__main__":
    serve()
