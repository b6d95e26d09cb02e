# Trino with the OpenIVM plugin. This file has not been built or tested by the project.
#
#   bin/openivm build
#   docker build --tag trino-openivm .
#   docker run --publish 127.0.0.1:8080:8080 \
#       --volume "$PWD/openivm.properties:/etc/trino/catalog/openivm.properties" trino-openivm
FROM trinodb/trino:483 AS unpack
COPY trino-openivm/target/trino-openivm-*.zip /tmp/trino-openivm.zip
RUN mkdir /tmp/unpacked && cd /tmp/unpacked && jar --extract --file /tmp/trino-openivm.zip && mv trino-openivm-* /tmp/openivm

FROM trinodb/trino:483
COPY --from=unpack --chown=trino:trino /tmp/openivm /usr/lib/trino/plugin/openivm
