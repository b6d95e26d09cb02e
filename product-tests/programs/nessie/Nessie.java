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
import org.glassfish.grizzly.http.server.HttpServer;
import org.glassfish.jersey.grizzly2.httpserver.GrizzlyHttpServerFactory;
import org.glassfish.jersey.server.ResourceConfig;
import org.jboss.weld.environment.se.Weld;
import org.projectnessie.jaxrs.ext.AuthorizerExtension;
import org.projectnessie.jaxrs.ext.ContextPrincipalExtension;
import org.projectnessie.jaxrs.ext.ServerConfigExtension;
import org.projectnessie.jaxrs.ext.VersionStoreImplExtension;
import org.projectnessie.services.authz.AbstractBatchAccessChecker;
import org.projectnessie.services.impl.TreeApiImpl;
import org.projectnessie.services.rest.RestV2ConfigResource;
import org.projectnessie.services.rest.RestV2TreeResource;
import org.projectnessie.services.rest.converters.ContentKeyParamConverterProvider;
import org.projectnessie.services.rest.converters.NamespaceParamConverterProvider;
import org.projectnessie.services.rest.converters.ReferenceTypeParamConverterProvider;
import org.projectnessie.services.rest.exceptions.NessieExceptionMapper;
import org.projectnessie.versioned.storage.common.config.StoreConfig;
import org.projectnessie.versioned.storage.common.persist.Persist;
import org.projectnessie.versioned.storage.inmemory.InmemoryBackendConfig;
import org.projectnessie.versioned.storage.inmemory.InmemoryBackendFactory;

import java.net.URI;

import static org.projectnessie.versioned.storage.common.logic.Logics.repositoryLogic;

/**
 * Nessie's own REST service and version store, in memory, on the port given. Its packaged server is not on Maven Central.
 */
final class Nessie
{
    private Nessie() {}

    static void main(String[] arguments)
            throws Exception
    {
        Persist store = new InmemoryBackendFactory()
                .buildBackend(InmemoryBackendConfig.builder().build())
                .createFactory()
                .newPersist(StoreConfig.Adjustable.empty());
        repositoryLogic(store).initialize("main");

        new Weld()
                .addPackages(true, RestV2ConfigResource.class, TreeApiImpl.class)
                .addExtension(new ContextPrincipalExtension(() -> null))
                .addExtension(new ServerConfigExtension())
                .addExtension(VersionStoreImplExtension.forPersist(() -> store))
                .addExtension(new AuthorizerExtension().setAccessCheckerSupplier(_ -> AbstractBatchAccessChecker.NOOP_ACCESS_CHECKER))
                .initialize();

        ResourceConfig resources = new ResourceConfig(
                RestV2ConfigResource.class,
                RestV2TreeResource.class,
                ContentKeyParamConverterProvider.class,
                NamespaceParamConverterProvider.class,
                ReferenceTypeParamConverterProvider.class,
                NessieExceptionMapper.class);
        HttpServer server = GrizzlyHttpServerFactory.createHttpServer(URI.create("http://127.0.0.1:%s/".formatted(arguments[0])), resources, false);
        // A test may hold a request back for longer than the default
        server.getListeners().forEach(listener -> listener.getKeepAlive().setIdleTimeoutInSeconds(-1));
        server.start();
        Thread.currentThread().join();
    }
}
