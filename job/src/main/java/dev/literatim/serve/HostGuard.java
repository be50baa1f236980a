package dev.literatim.serve;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps other sites' scripts out. A site can point its own name at this machine, and a browser then lets it read the
 * answers. Such a request still has the site's name in its Host header, so only addresses and known names pass.
 */
final class HostGuard {
    private static final Pattern ADDRESS = Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|\\[[\\p{XDigit}:.]+]");

    private final Set<String> names;

    HostGuard(ListenAddress address, List<String> allowed) {
        names = Stream.concat(Stream.of("localhost", address.host()), allowed.stream())
                .map(HostGuard::canonical)
                .collect(Collectors.toSet());
    }

    /** @param host without its port */
    boolean admits(String host) {
        return ADDRESS.matcher(host).matches() || names.contains(canonical(host));
    }

    private static String canonical(String name) {
        return name.toLowerCase(Locale.ROOT).replaceFirst("\\.$", "");
    }
}
