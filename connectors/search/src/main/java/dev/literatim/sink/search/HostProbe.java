package dev.literatim.sink.search;

import dev.literatim.config.Endpoint;
import dev.literatim.schema.Refusal;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What each of several hosts has said of itself.
 *
 * @param answers the bodies, which name no cluster if the account may not ask
 * @param failures why the other hosts gave none
 */
record HostProbe(Map<Endpoint, String> answers, Map<Endpoint, String> failures) {
    static final HostProbe NONE = new HostProbe(Map.of(), Map.of());

    /** The UUID that a node gives until it has joined a cluster. */
    private static final String UNJOINED = "_na_";

    void requireOneCluster() {
        Map<String, String> hostByCluster = new LinkedHashMap<>();
        answers.forEach(
                (host, answer) -> cluster(answer).ifPresent(uuid -> hostByCluster.putIfAbsent(uuid, host.toString())));
        if (hostByCluster.size() > 1) {
            throw new Refusal(
                    "The hosts " + String.join(" and ", hostByCluster.values())
                            + " belong to different clusters.\nName only the nodes of one in --target, and give each other cluster a job of its own.");
        }
    }

    private static Optional<String> cluster(String answer) {
        try {
            return Optional.ofNullable(
                            Client.JSON.readTree(answer).path("cluster_uuid").textValue())
                    .filter(uuid -> !uuid.equals(UNJOINED));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    List<String> warnings() {
        return failures.entrySet().stream()
                .map(failure -> "The host " + failure.getKey() + " does not answer, and will be passed over: "
                        + failure.getValue())
                .toList();
    }
}
