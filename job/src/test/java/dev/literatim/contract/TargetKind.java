package dev.literatim.contract;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.literatim.Rig;
import dev.literatim.events.Kafka;
import dev.literatim.iceberg.LakeFolder;
import dev.literatim.search.Search;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.TcpProxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The targets under contract, each with its adapter. */
enum TargetKind {
    POSTGRES("postgresql", () -> new Database(Rig.into(Flavor.POSTGRES))),
    MYSQL("mysql", () -> new Database(Rig.into(Flavor.MYSQL84))),
    JSON("file", () -> new Folder(Rig.toJson(Flavor.MYSQL84))),
    KAFKA("kafka", () -> new Topics(Kafka.rig())),
    ICEBERG("iceberg", () -> new Lake(new LakeFolder(Rig.toJson(Flavor.MYSQL84)))),
    SEARCH("opensearch", () -> new Indexes(new Search()));

    final String scheme;

    @SuppressWarnings("ImmutableEnumChecker") // The lambdas above hold no state.
    private final Supplier<Adapter> opener;

    TargetKind(String scheme, Supplier<Adapter> opener) {
        this.scheme = scheme;
        this.opener = opener;
    }

    Adapter open() {
        return opener.get();
    }

    private record Database(Rig rig) implements Adapter {
        @Override
        public Tables read() {
            return Tables.in(rig.target, rig.database);
        }

        @Override
        public Optional<TcpProxy> proxy() {
            return Optional.of(rig.proxyToTarget());
        }
    }

    private record Folder(Rig rig) implements Adapter {
        @Override
        public Tables read() {
            return EventConsumer.fold(rig, rig.events());
        }
    }

    private record Topics(Rig rig) implements Adapter {
        @Override
        public Tables read() {
            List<JsonNode> events = new ArrayList<>();
            Kafka.topics().stream()
                    .filter(topic -> topic.startsWith(rig.database + "."))
                    .flatMap(topic -> Kafka.settled(topic).stream())
                    .filter(message -> message.value() != null)
                    .forEach(message -> events.add(Rig.json(message.value())));
            return EventConsumer.fold(rig, events);
        }
    }

    private record Lake(LakeFolder lake) implements Adapter {
        @Override
        public Rig rig() {
            return lake.rig;
        }

        @Override
        public Tables read() {
            Tables tables = new Tables();
            for (String table : lake.tables()) {
                List<ObjectNode> rows = lake.rows(table);
                rows.stream()
                        .filter(row -> row.hasNonNull(Tables.JSON_COLUMN))
                        .forEach(row -> row.set(
                                Tables.JSON_COLUMN,
                                Rig.json(row.get(Tables.JSON_COLUMN).asText())));
                tables.put(table, rows);
            }
            return tables;
        }

        @Override
        public void close() {
            lake.close();
        }
    }

    record Indexes(Search search) implements Adapter {
        @Override
        public Rig rig() {
            return search.rig;
        }

        @Override
        public Tables read() {
            Tables tables = new Tables();
            String prefix = rig().database + ".";
            search.send("GET", "/@DB@.*/_alias", "")
                    .valueStream()
                    .flatMap(index -> index.get("aliases").propertyStream())
                    .filter(alias -> alias.getKey().startsWith(prefix))
                    .map(alias -> alias.getKey().substring(prefix.length()))
                    .forEach(table -> tables.put(table, search.documents(table).values()));
            return tables;
        }

        @Override
        public Optional<TcpProxy> proxy() {
            return Optional.of(search.proxy());
        }

        @Override
        public boolean needsKeys() {
            return true;
        }

        @Override
        public void close() {
            search.close();
        }
    }
}
