package dev.literatim.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.literatim.testbed.KafkaConnect;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Kafka Connect's own JsonConverter with its default settings, in a class loader apart from the product's. */
final class ConnectConverter {
    private static final Object CONVERTER = load();

    private ConnectConverter() {}

    private static Object load() {
        try (Stream<Path> files = Files.list(KafkaConnect.jars())) {
            List<URL> jars = new ArrayList<>();
            for (Path file :
                    files.filter(one -> one.toString().endsWith(".jar")).toList()) {
                jars.add(file.toUri().toURL());
            }
            Object converter = new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())
                    .loadClass("org.apache.kafka.connect.json.JsonConverter")
                    .getConstructor()
                    .newInstance();
            converter
                    .getClass()
                    .getMethod("configure", Map.class, boolean.class)
                    .invoke(converter, Map.of(), false);
            return converter;
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** What a sink is given, as JSON: a struct is an object, bytes are hex, and any other value is its text. */
    static JsonNode read(String message) {
        try {
            Object read = CONVERTER
                    .getClass()
                    .getMethod("toConnectData", String.class, byte[].class)
                    .invoke(CONVERTER, "topic", message.getBytes(UTF_8));
            return tree(call(read, "value"));
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException("JsonConverter cannot read " + message, e);
        }
    }

    private static JsonNode tree(@Nullable Object value) throws ReflectiveOperationException {
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        if (value == null) {
            return nodes.nullNode();
        } else if (value instanceof List<?> items) {
            ArrayNode array = nodes.arrayNode();
            for (Object item : items) {
                array.add(tree(item));
            }
            return array;
        } else if (value.getClass().getSimpleName().equals("Struct")) {
            ObjectNode object = nodes.objectNode();
            for (Object field : (List<?>) call(call(value, "schema"), "fields")) {
                String name = (String) call(field, "name");
                object.set(
                        name,
                        tree(value.getClass().getMethod("get", String.class).invoke(value, name)));
            }
            return object;
        }
        return nodes.textNode(
                value instanceof byte[] bytes
                        ? HexFormat.of().formatHex(bytes)
                        : value instanceof BigDecimal number ? number.toPlainString() : value.toString());
    }

    private static Object call(Object target, String method) throws ReflectiveOperationException {
        return target.getClass().getMethod(method).invoke(target);
    }
}
