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
package io.openivm.rules.function;

import io.airlift.slice.Slice;
import io.airlift.stats.cardinality.HyperLogLog;
import io.trino.spi.function.AccumulatorStateMetadata;

@AccumulatorStateMetadata(stateFactoryClass = HllState.Factory.class, stateSerializerClass = ObjectState.Serializer.class, serializedType = "varbinary")
public final class HllState
        extends ObjectState<HyperLogLog>
{
    @Override
    int retainedSize(HyperLogLog sketch)
    {
        return sketch.estimatedInMemorySize();
    }

    @Override
    Slice encode(HyperLogLog sketch)
    {
        return sketch.serialize();
    }

    @Override
    HyperLogLog decode(Slice bytes)
    {
        return HyperLogLog.newInstance(bytes);
    }

    public static final class Factory
            extends ObjectState.Factory<HllState>
    {
        @Override
        public HllState createGroupedState()
        {
            return new HllState();
        }
    }
}
