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
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy;
import org.apache.hadoop.hive.metastore.HiveMetaStore.HMSHandler;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.events.EventCleanerTask;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

import java.net.InetSocketAddress;

/**
 * Hive's metastore on an in-memory Derby, given a port and a warehouse directory. Hive's own main class listens on every address.
 */
final class HiveMetastore
{
    private HiveMetastore() {}

    static void main(String[] arguments)
            throws Exception
    {
        Configuration configuration = MetastoreConf.newMetastoreConf();
        configuration.set("metastore.warehouse.dir", arguments[1]);
        configuration.set("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
        configuration.set("datanucleus.schema.autoCreateAll", "true");
        configuration.set("metastore.schema.verification", "false");
        // As docs/metastores.md asks
        configuration.set("metastore.disallow.incompatible.col.type.changes", "false");
        // The defaults are classes of Hive's query engine
        configuration.set("metastore.expression.proxy", DefaultPartitionExpressionProxy.class.getName());
        configuration.set("metastore.task.threads.always", EventCleanerTask.class.getName());

        // The tables of the locks that Iceberg commits take
        TxnDbUtil.prepDb(configuration);
        IHMSHandler handler = RetryingHMSHandler.getProxy(configuration, new HMSHandler("metastore", configuration, false), false);

        TServerSocket socket = new TServerSocket(new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[0])));
        new TThreadPoolServer(new TThreadPoolServer.Args(socket).processor(new TSetIpAddressProcessor<>(handler))).serve();
    }
}
