package dev.literatim;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.literatim.testbed.Flavor;
import java.util.Map;
import java.util.stream.Collectors;

/** Makes a real source show variables that only a service or a later release has. It answers all else itself. */
final class Lookalike {
    private static final int HEADER = 4;
    private static final String COM_QUERY = "\3";
    private static final String SHOW = COM_QUERY + "SHOW GLOBAL VARIABLES WHERE";

    private Lookalike() {}

    /** Puts a proxy before the rig's source, through which these variables are added or replaced. */
    static void show(Rig rig, Map<String, String> variables) {
        String select =
                "SELECT * FROM (SELECT LOWER(variable_name) AS Variable_name, variable_value AS Value FROM %s.global_variables WHERE variable_name NOT IN ('%s')%s) v WHERE"
                        .formatted(
                                rig.source.flavor() == Flavor.MARIADB ? "information_schema" : "performance_schema",
                                String.join("', '", variables.keySet()),
                                variables.entrySet().stream()
                                        .map(one ->
                                                " UNION ALL SELECT '%s', '%s'".formatted(one.getKey(), one.getValue()))
                                        .collect(Collectors.joining()));
        rig.proxyToSource()
                .intercept((request, link) -> request.startsWith(SHOW, HEADER)
                        ? packet(COM_QUERY + select + request.substring(HEADER + SHOW.length()))
                        : request);
    }

    private static String packet(String payload) {
        return new String(new byte[] {(byte) payload.length(), (byte) (payload.length() >> 8), 0, 0}, ISO_8859_1)
                + payload;
    }
}
