package dev.literatim.keyvalue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.connector.CommandInbox;
import dev.literatim.schema.TableName;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class KeyValueStateStoreTest {
    private static final class CountingStore implements KeyValueStore {
        private final Map<String, byte @Nullable []> records = new HashMap<>();
        private int reads;

        @Override
        public Optional<byte[]> get(String key) {
            reads++;
            return Optional.ofNullable(records.get(key));
        }

        @Override
        public List<byte[]> list(String prefix) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void put(String key, byte @Nullable [] value) {
            records.put(key, value);
        }

        @Override
        public void close() {}

        KeyValueStateStore stateStore() {
            return new KeyValueStateStore((KeyValueTarget) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {KeyValueTarget.class},
                    (target, method, args) -> this));
        }
    }

    @Test
    void askingForEveryTableTakesAFewReadsEachAndKeepsAnotherCommandsRequest() {
        List<TableName> tables = IntStream.range(0, 1000)
                .mapToObj(number -> new TableName("shop", "t" + number))
                .toList();
        try (CountingStore store = new CountingStore();
                KeyValueStateStore job = store.stateStore();
                KeyValueStateStore command = store.stateStore()) {
            for (int i = 0; i < tables.size(); i++) {
                (i == 10 ? command : job).inbox().requestCopy(tables.get(i));
            }

            assertThat(store.reads).isLessThan(3 * tables.size());
            assertThat(job.inbox().requestsAfter(0))
                    .map(CommandInbox.Request::table)
                    .isEqualTo(tables);
        }
    }
}
