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
package io.openivm.tests.conformance;

import io.openivm.server.Loopback;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A TCP proxy in front of a metastore, which can hold a request back. It knows a request by its bytes, and so serves every protocol.
 */
final class CommitGate
{
    // What is looked for may straddle two reads
    private static final int OVERLAP = 1024;

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.ofLiteral(Loopback.ADDRESS));
    private final int target;
    private final List<Hold> holds = new CopyOnWriteArrayList<>();

    CommitGate(int target)
            throws IOException
    {
        this.target = target;
        inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                inBackground(() -> serve(client));
            }
        });
    }

    int port()
    {
        return listener.getLocalPort();
    }

    /**
     * Holds back every request that matches, a client's retries too, until it is released or closed.
     */
    Hold hold(Pattern request)
    {
        Hold hold = new Hold(request);
        holds.add(hold);
        return hold;
    }

    private void serve(Socket client)
            throws IOException
    {
        try (client; Socket server = new Socket(InetAddress.ofLiteral(Loopback.ADDRESS), target)) {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            inBackground(() -> {
                try (client) {
                    server.getInputStream().transferTo(client.getOutputStream());
                }
            });
            byte[] buffer = new byte[64 * 1024];
            String earlier = "";
            for (int length = client.getInputStream().read(buffer); length >= 0; length = client.getInputStream().read(buffer)) {
                String text = earlier + new String(buffer, 0, length, ISO_8859_1);
                if (!admits(text, earlier.length())) {
                    return;
                }
                server.getOutputStream().write(buffer, 0, length);
                earlier = text.substring(Math.max(0, text.length() - OVERLAP));
            }
        }
    }

    private boolean admits(String text, int startOfNew)
    {
        return holds.stream()
                .filter(hold -> hold.request.matcher(text).results().anyMatch(match -> match.end() > startOfNew))
                .allMatch(Hold::await);
    }

    private static void inBackground(Transfer transfer)
    {
        Thread.ofPlatform().daemon().start(() -> {
            try {
                transfer.run();
            }
            catch (IOException _) {
                // Either side has hung up, and the other notices
            }
        });
    }

    private interface Transfer
    {
        void run()
                throws IOException;
    }

    final class Hold
            implements AutoCloseable
    {
        private final Pattern request;
        private final CompletableFuture<Void> arrival = new CompletableFuture<>();
        private final CompletableFuture<Boolean> admitted = new CompletableFuture<>();

        private Hold(Pattern request)
        {
            this.request = request;
        }

        /**
         * Waits for the request that a call will send.
         */
        void awaitRequestOf(CompletableFuture<Void> call)
        {
            CompletableFuture.anyOf(arrival, call).orTimeout(5, MINUTES).join();
            assertThat(arrival).as("A request that matches %s", request).isDone();
        }

        void release()
        {
            admitted.complete(true);
        }

        /**
         * Unless they were released, the requests never reach the metastore.
         */
        @Override
        public void close()
        {
            admitted.complete(false);
            holds.remove(this);
        }

        private boolean await()
        {
            arrival.complete(null);
            return admitted.join();
        }
    }
}
