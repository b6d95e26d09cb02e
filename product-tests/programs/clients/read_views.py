"""Prints what Trino's Python client and SQLAlchemy see of the view "totals". Arguments: host, port, catalog and schema."""

import sys

import sqlalchemy
import trino

host, port, catalog, schema = sys.argv[1:]

with trino.dbapi.connect(host=host, port=int(port), user="analyst", catalog=catalog, schema=schema) as connection:
    cursor = connection.cursor()
    print("client tables:", [name for name, in cursor.execute("SHOW TABLES").fetchall()])
    print("client columns:", [(name, type_name) for name, type_name, *_ in cursor.execute("DESCRIBE totals").fetchall()])
    print("client rows:", cursor.execute("SELECT * FROM totals WHERE sales > ? ORDER BY region", [1]).fetchall())

engine = sqlalchemy.create_engine(sqlalchemy.URL.create("trino", "analyst", host=host, port=int(port), database=f"{catalog}/{schema}"))
inspector = sqlalchemy.inspect(engine)
print("sqlalchemy relations:", sorted(inspector.get_table_names(schema) + inspector.get_view_names(schema)))
print("sqlalchemy comment:", inspector.get_table_comment("totals", schema)["text"])
totals = sqlalchemy.Table("totals", sqlalchemy.MetaData(), schema=schema, autoload_with=engine)
print("sqlalchemy columns:", [(column.name, str(column.type)) for column in totals.columns])
with engine.connect() as connection:
    print("sqlalchemy rows:", [tuple(row) for row in connection.execute(sqlalchemy.select(totals).order_by(totals.c.region))])
