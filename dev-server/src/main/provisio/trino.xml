<!-- Trino publishes no server archive for this version, so its parts are put together here. -->
<runtime>
    <artifactSet to="lib">
        <artifact id="io.trino:trino-main:${dep.trino.version}" />
    </artifactSet>

    <artifactSet to="plugin/iceberg">
        <artifact id="io.trino:trino-iceberg:${dep.trino.version}" />
    </artifactSet>

    <artifactSet to="plugin/tpcds">
        <artifact id="io.trino:trino-tpcds:${dep.trino.version}" />
    </artifactSet>

    <artifactSet to="plugin/tpch">
        <artifact id="io.trino:trino-tpch:${dep.trino.version}" />
    </artifactSet>

    <artifactSet to="cli">
        <artifact id="io.trino:trino-cli:jar:executable:476" as="trino-cli.jar">
            <exclusion id="*:*" />
        </artifact>
    </artifactSet>
</runtime>
