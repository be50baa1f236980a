package dev.literatim.config;

import dev.literatim.schema.Refusal;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Words each way in which a link to a database cannot be secured, with what its URL needs.
 *
 * @param role {@code source} or {@code target}
 */
public record TlsRefusals(String role, Endpoint server) {
    public Refusal notOffered() {
        return new Refusal(
                "The %s at %s does not offer TLS.%nTurn it on there. Or, to send the login and the rows in plain text, %s."
                        .formatted(role, server, ending("ssl-mode=disabled")));
    }

    public Refusal passwordExposed() {
        return new Refusal(
                "The %s at %s is reached without TLS, and asks for the password in clear or under a key that nothing checks.%nTurn TLS on there. Or, if you trust the network, %s."
                        .formatted(role, server, ending("ssl-mode=disabled")));
    }

    /** Empty unless the server's certificate is among the failure's causes. */
    public Optional<Refusal> ofCertificate(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(CertificateFault.class::isInstance)
                .findFirst()
                .map(fault -> new Refusal(
                        "The TLS certificate of the %s at %s %s%s"
                                .formatted(role, server, fault.getMessage(), remedy(((CertificateFault) fault).kind())),
                        failure));
    }

    private String remedy(CertificateFault.Kind kind) {
        String authority = server.tls().authority();
        String unchecked = " Or, to encrypt without checking who answers, " + ending("ssl-mode=required") + ".";
        return switch (kind) {
            case UNKNOWN_AUTHORITY ->
                ", which is not an authority %s.%nPut that authority's certificate in a PEM file, and %s. MySQL keeps the one that it generates in ca.pem in its data directory.%s"
                        .formatted(
                                authority == null ? "that Java knows" : "in " + authority,
                                ending("ssl-ca=FILE"),
                                unchecked);
            case OUT_OF_DATE -> ".\nRenew it." + unchecked;
            case OTHER_HOST ->
                ", and not for the host name %s.%nConnect by a name that it lists. Or, to check only its authority, %s."
                        .formatted(
                                server.host(),
                                ending("ssl-mode=verify-ca" + (authority == null ? "" : "&ssl-ca=" + authority)));
        };
    }

    private String ending(String query) {
        return "end the URL in --" + role + " with ?" + query;
    }
}
