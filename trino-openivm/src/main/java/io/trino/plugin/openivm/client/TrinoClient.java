/*
 * Licensed under the Apache License, Version 2.0 (the "License");
 * you may not use this file except in compliance with the License.
 * You may obtain a copy of the License at
 *
 *     http://www.apache.org/licenses/LICENSE-2.0
 *
 * Unless required by applicable law or agreed to in writing, software
 * distributed under the License is distributed on an "AS IS" BASIS,
 * WITHOUT WARRANTIES OR CONDITIONS OF ANY KIND, either express or implied.
 * See the License for the specific language governing permissions and
 * limitations under the License.
 */
package io.trino.plugin.openivm.client;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.inject.Inject;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import io.airlift.json.JsonMapperProvider;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.tree.Sql;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.trino.client.ClientCapabilities;
import io.trino.client.ClientSession;
import io.trino.client.QueryError;
import io.trino.client.QueryStatusInfo;
import io.trino.client.StatementClient;
import io.trino.client.StatementStats;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.engine.QueryDetails;
import io.trino.spi.ErrorCode;
import io.trino.spi.ErrorType;
import io.trino.spi.Node;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.CatalogSchemaName;
import io.trino.sql.tree.AllColumns;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Table;
import jakarta.annotation.PreDestroy;
import okhttp3.HttpUrl;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;

import java.io.IOException;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.trino.client.OkHttpUtil.basicAuth;
import static io.trino.client.OkHttpUtil.setupSsl;
import static io.trino.client.OkHttpUtil.setupTimeouts;
import static io.trino.client.OkHttpUtil.tokenAuth;
import static io.trino.client.OkHttpUtil.userAgent;
import static io.trino.client.ProtocolHeaders.TRINO_HEADERS;
import static io.trino.client.StatementClientFactory.newStatementClient;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_CONNECTION_FAILED;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_STATEMENT_QUEUED;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.sql.QueryUtil.selectList;
import static io.trino.sql.QueryUtil.simpleQuery;
import static io.trino.sql.SqlFormatter.formatSql;
import static java.net.HttpURLConnection.HTTP_GONE;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

/**
 * Sends statements to the coordinator that this catalog runs in.
 */
public class TrinoClient
{
    public static final String SOURCE = "openivm";

    private static final JsonMapper JSON = new JsonMapperProvider().get();
    private static final int REQUEST_TIMEOUT_SECONDS = 30;

    // Without these the server describes types as older clients knew them
    private static final Set<String> CAPABILITIES = Stream.of(ClientCapabilities.values())
            .map(ClientCapabilities::name)
            .collect(toImmutableSet());
    // The engine starts to analyze a query before it lists it, and until then answers that the query is gone
    private static final RetryPolicy<Response> UNTIL_LISTED = RetryPolicy.<Response>builder()
            .handleIf((response, failure) -> failure == null && response.code() == HTTP_GONE)
            .onRetry(attempt -> attempt.getLastResult().close())
            .withBackoff(Duration.ofMillis(10), Duration.ofSeconds(1))
            .withMaxRetries(10)
            .build();

    private final URI url;
    private final Duration maxQueuedTime;
    private final OkHttpClient httpClient;

    @Inject
    public TrinoClient(TrinoClientConfig config, Node currentNode)
    {
        url = config.getUrl().orElseGet(() -> URI.create("http://" + currentNode.getHostAndPort()));
        maxQueuedTime = config.getMaxQueuedTime().toJavaTime();

        OkHttpClient.Builder builder = new OkHttpClient.Builder()
                .proxy(Proxy.NO_PROXY)
                .followRedirects(false)
                .addInterceptor(userAgent(SOURCE))
                .addInterceptor(chain -> chain.proceed(inCurrentTrace(chain.request())))
                .addNetworkInterceptor(TrinoClient::sendAtOnce);
        setupTimeouts(builder, REQUEST_TIMEOUT_SECONDS, SECONDS);
        setupSsl(
                builder,
                config.getKeyStorePath(),
                config.getKeyStorePassword(),
                Optional.empty(),
                false,
                config.getTrustStorePath(),
                config.getTrustStorePassword(),
                Optional.empty(),
                false);
        config.getPassword().ifPresent(password -> builder.addInterceptor(basicAuth(config.getUser().orElseThrow(), password)));
        config.getAccessToken().ifPresent(token -> builder.addInterceptor(tokenAuth(token)));
        httpClient = builder.build();
    }

    @PreDestroy
    public void close()
    {
        httpClient.dispatcher().executorService().shutdown();
        httpClient.connectionPool().evictAll();
    }

    public StatementResult execute(StatementContext context, String sql)
    {
        return execute(context, sql, _ -> {});
    }

    /**
     * Runs a statement to its end, and reports its progress about once a second.
     *
     * @throws TrinoException with the statement's own error code, if it fails
     */
    public StatementResult execute(StatementContext context, String sql, Consumer<StatementProgress> listener)
    {
        ImmutableList.Builder<List<Object>> rows = ImmutableList.builder();
        return new StatementResult(stream(context, sql, listener, rows::add), rows.build());
    }

    /**
     * Hands over the rows as they arrive, and fetches no more while the receiver is busy.
     */
    public StatementProgress stream(StatementContext context, String sql, Consumer<StatementProgress> listener, Consumer<List<Object>> receiver)
    {
        Cancellation cancellation = context.cancellation();
        cancellation.throwIfCancelled();
        try (StatementClient client = newStatementClient(httpClient, httpClient, toClientSession(context), sql, Optional.of(CAPABILITIES));
                Cancellation.Registration _ = cancellation.onCancel(client::close)) {
            while (client.isRunning()) {
                listener.accept(StatementProgress.of(client.currentStatusInfo()));
                checkNotStuckInQueue(client.currentStatusInfo());
                client.currentRows().forEach(receiver);
                client.advance();
            }
            cancellation.throwIfCancelled();

            QueryStatusInfo status = client.finalStatusInfo();
            if (status.getError() != null) {
                throw toException(status.getError());
            }
            checkState(client.isFinished(), "Query %s was abandoned", status.getId());
            return StatementProgress.of(status);
        }
        catch (TrinoException e) {
            throw e;
        }
        catch (RuntimeException e) {
            cancellation.throwIfCancelled();
            throw connectionFailed(context.user(), e);
        }
    }

    /**
     * Whether the user sees less than all of a relation. A connector is not shown another user's access rules, but a query's details list those that applied.
     */
    public boolean isRestricted(StatementContext context, TableName relation)
    {
        String queryId;
        try {
            Query noRows = simpleQuery(selectList(new AllColumns(NOWHERE)), new Table(relation.toQualifiedName()), Sql.FALSE);
            queryId = execute(context, formatSql(noRows)).statistics().queryId();
        }
        catch (TrinoException e) {
            if (Failures.hasCode(e, PERMISSION_DENIED)) {
                return true;
            }
            throw e;
        }
        return !queryDetails(context.user(), queryId).readsAllOf(relation);
    }

    public record Namespace(Optional<String> catalog, Optional<String> schema, List<CatalogSchemaName> path) {}

    /**
     * Where the unqualified names of a running query resolve, which the engine does not tell a connector.
     */
    public Namespace namespaceOf(String user, String queryId)
    {
        QueryDetails details = queryDetails(user, queryId);
        return new Namespace(details.catalog(), details.schema(), details.path());
    }

    /**
     * The text of a running query, or of the prepared statement that it executes.
     */
    public String statementOf(String user, String queryId)
    {
        return queryDetails(user, queryId).statement();
    }

    private QueryDetails queryDetails(String user, String queryId)
    {
        Request request = new Request.Builder()
                .url(HttpUrl.get(url.toString()).newBuilder().encodedPath(QueryDetails.PATH).addPathSegment(queryId).build())
                .header(TRINO_HEADERS.requestUser(), user)
                .build();
        try (Response response = Failsafe.with(UNTIL_LISTED).get(() -> httpClient.newCall(request).execute())) {
            if (!response.isSuccessful()) {
                throw new IOException("Status %s for the details of query %s".formatted(response.code(), queryId));
            }
            return new QueryDetails(JSON.readTree(response.body().byteStream()));
        }
        catch (IOException | FailsafeException e) {
            throw connectionFailed(user, e);
        }
    }

    private ClientSession toClientSession(StatementContext context)
    {
        // Headers hold only ASCII, and commas separate tags
        String view = context.view().replaceAll("[^ -+\\--~]", "_");
        return ClientSession.builder()
                .server(url)
                .user(Optional.of(context.user()))
                .source(SOURCE)
                .clientTags(ImmutableSet.of(SOURCE, SOURCE + ":" + view))
                .clientInfo(view)
                .catalog(context.catalog().orElse(null))
                .schema(context.schema().orElse(null))
                .path(context.path().stream().map(TrinoClient::quoted).collect(toImmutableList()))
                .timeZone(context.timeZone())
                .locale(Locale.US)
                .properties(context.properties())
                .credentials(context.credentials())
                .compressionDisabled(true)
                .clientRequestTimeout(new io.airlift.units.Duration(REQUEST_TIMEOUT_SECONDS, SECONDS))
                .build();
    }

    private static String quoted(CatalogSchemaName schema)
    {
        return formatSql(new Identifier(schema.getCatalogName(), true)) + "." + formatSql(new Identifier(schema.getSchemaName(), true));
    }

    // A statement of over 8 kB is written in pieces, of which the last would wait 40 ms for the acknowledgement of the others
    private static Response sendAtOnce(Interceptor.Chain chain)
            throws IOException
    {
        requireNonNull(chain.connection(), "connection is null").socket().setTcpNoDelay(true);
        return chain.proceed(chain.request());
    }

    private static Request inCurrentTrace(Request request)
    {
        Request.Builder traced = request.newBuilder();
        W3CTraceContextPropagator.getInstance().inject(Context.current(), traced, Request.Builder::header);
        return traced.build();
    }

    private void checkNotStuckInQueue(QueryStatusInfo status)
    {
        StatementStats stats = status.getStats();
        if (stats.isQueued() && stats.getElapsedTimeMillis() > maxQueuedTime.toMillis()) {
            throw new TrinoException(OPENIVM_STATEMENT_QUEUED, ("Query %s waited for its resource group for more than %s seconds. " +
                    "The caller of a refresh holds a slot while it waits: " +
                    "give queries with source '%s' a resource group of their own, or raise openivm.trino.max-queued-time")
                    .formatted(status.getId(), maxQueuedTime.toSeconds(), SOURCE));
        }
    }

    private static TrinoException toException(QueryError error)
    {
        ErrorCode code = new ErrorCode(error.getErrorCode(), error.getErrorName(), ErrorType.valueOf(error.getErrorType()));
        // A position in generated SQL means nothing to the user
        String message = String.valueOf(error.getMessage()).replaceFirst("^line \\d+:\\d+: ", "");
        return new TrinoException(() -> code, message, error.getFailureInfo() == null ? null : error.getFailureInfo().toException());
    }

    private TrinoException connectionFailed(String user, Exception cause)
    {
        return new TrinoException(
                OPENIVM_CONNECTION_FAILED,
                ("The coordinator cannot run a statement on itself at %s as user %s: %s. " +
                        "Check openivm.trino.url and the other openivm.trino properties in the catalog file")
                        .formatted(url, user, cause.getMessage()),
                cause);
    }
}
