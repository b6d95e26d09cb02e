"""Runs each line of input as Spark SQL on the REST catalog given, and answers with a line that holds its rows."""
import json
import sys

from pyspark.sql import SparkSession

uri, jar = sys.argv[1:]
spark = (SparkSession.builder.master("local[1]")
         .config("spark.driver.host", "127.0.0.1")
         .config("spark.driver.bindAddress", "127.0.0.1")
         .config("spark.driver.extraClassPath", jar)
         .config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1")
         .config("spark.ui.enabled", "false")
         .config("spark.sql.shuffle.partitions", "1")
         .config("spark.sql.extensions", "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
         .config("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog")
         .config("spark.sql.catalog.lake.type", "rest")
         .config("spark.sql.catalog.lake.uri", uri)
         .config("spark.sql.catalog.lake.cache-enabled", "false")
         .getOrCreate())

for line in sys.stdin:
    print("rows:" + json.dumps([list(row) for row in spark.sql(line).collect()], default=str), flush=True)
