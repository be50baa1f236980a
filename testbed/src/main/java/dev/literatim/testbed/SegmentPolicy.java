package dev.literatim.testbed;

import java.util.Map;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/**
 * Runs inside the broker, and refuses small segments as Confluent Cloud does. A topic with "locked" in its name may not
 * set their size at all, as on some other services.
 */
public final class SegmentPolicy implements CreateTopicPolicy {
    private static final long SMALLEST = 50 << 20;

    @Override
    public void validate(RequestMetadata topic) {
        String size = topic.configs().get("segment.bytes");
        if (size != null && (Long.parseLong(size) < SMALLEST || topic.topic().contains("locked"))) {
            throw new PolicyViolationException("segment.bytes may not be " + size + " here.");
        }
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
}
