"""Evaluates each line of input as Python, with the REST catalog given, and answers with a line that holds its rows."""
import json
import sys

import pyarrow
import pyarrow.parquet
from pyiceberg.catalog.rest import RestCatalog

SALES = pyarrow.schema([("id", pyarrow.int64()), ("store", pyarrow.int64()), ("amount", pyarrow.int64())])


def sales(ids, extra=0):
    return pyarrow.Table.from_pylist([{"id": i, "store": i % 10, "amount": i % 7 + extra} for i in ids], SALES)


scope = {"lake": RestCatalog("lake", uri=sys.argv[1], auth={"type": "noop"}), "pyarrow": pyarrow, "SALES": SALES, "sales": sales}
for line in sys.stdin:
    result = eval(line, scope)
    rows = [list(row.values()) for row in result.to_pylist()] if isinstance(result, pyarrow.Table) else []
    print("rows:" + json.dumps(rows), flush=True)
