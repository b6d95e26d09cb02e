<!-- Plugins that only tests need. Where one is not published for this Trino version, it is the newest that is. -->
<runtime>
    <artifactSet to="plugin/exchange-filesystem">
        <artifact id="io.trino:trino-exchange-filesystem:${dep.trino.version}" />
    </artifactSet>

    <artifactSet to="plugin/password-authenticators">
        <artifact id="io.trino:trino-password-authenticators:449" />
    </artifactSet>

    <artifactSet to="plugin/postgresql">
        <artifact id="io.trino:trino-base-jdbc:${dep.trino.version}" />
        <artifact id="org.postgresql:postgresql:${dep.postgresql.version}" />
    </artifactSet>

    <artifactSet to="plugin/resource-group-managers">
        <artifact id="io.trino:trino-resource-group-managers:476" />
    </artifactSet>
</runtime>
