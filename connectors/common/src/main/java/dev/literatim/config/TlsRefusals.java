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

    /** For a link that does not {@linkplain Endpoint#allowsClearPassword allow that}. */
    public Refusal passwordInClear() {
        return new Refusal(
                "The %s at %s asks for the password in clear, which it gets only over TLS with a checked certificate.%nTurn TLS on there if need be, and %s."
                        .formatted(role, server, ending("ssl-mode=verify-identity&ssl-ca=FILE")));
    }

    public Refusal passwordUnderUncheckedKey() {
        return new Refusal(
                "The %s at %s is reached without TLS, and asks for the password under a key that nothing checks.%nTurn TLS on there. Or, if you trust the network, %s."
                        .formatted(role, server, ending("ssl-mode=disabled")));
    }

    /** What to add to the remedy for a login or a handshake that the server has turned down. */
    public String clientCertificateHint() {
        ClientCertificate client = server.tls().client();
        return client == null
                ? "If the server asks for a client certificate, add ssl-cert=FILE&ssl-key=FILE to the URL."
                : "Check that the server trusts the authority of " + client.chain()
                        + ", and takes its subject for this user.";
    }

    /** What to add to the remedy for an outage. Under TLS 1.3 a server may just hang up on a client certificate. */
    public String hangUpHint() {
        return server.tls().client() == null ? "" : " " + clientCertificateHint();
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
                ", which is not an authority %s.%nPut that authority's certificate in a PEM file, and %s. MySQL keeps the one that it generates in ca.pem in its data directory, and MariaDB keeps its own nowhere.%s"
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
