package dev.literatim.config;

import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/** Java's own checks of a server's certificate, made one by one so that a failure says which it was. */
final class CertificateCheck extends X509ExtendedTrustManager {
    private static final Set<Object> DNS_NAME_OR_ADDRESS = Set.of(2, 7);

    private final X509ExtendedTrustManager checks;
    private final Tls.Mode mode;

    CertificateCheck(X509ExtendedTrustManager checks, Tls.Mode mode) {
        this.checks = checks;
        this.mode = mode;
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        X509Certificate own = chain[0];
        try {
            checks.checkServerTrusted(chain, type);
        } catch (CertificateException e) {
            throw outOfDateOrUnknown(own, e);
        }
        List<String> hosts = hostsOf(own);
        if (!mode.checksHostName() || (mode == Tls.Mode.VERIFY_LISTED_NAMES && hosts.isEmpty())) {
            return;
        }
        try {
            checks.checkServerTrusted(chain, type, socket);
        } catch (CertificateException e) {
            throw new CertificateFault(
                    CertificateFault.Kind.OTHER_HOST,
                    "is for " + (hosts.isEmpty() ? own.getSubjectX500Principal() : String.join(", ", hosts)),
                    e);
        }
    }

    private static CertificateFault outOfDateOrUnknown(X509Certificate own, CertificateException failure) {
        try {
            own.checkValidity();
        } catch (CertificateException e) {
            return new CertificateFault(
                    CertificateFault.Kind.OUT_OF_DATE,
                    "is valid only from " + own.getNotBefore().toInstant() + " to "
                            + own.getNotAfter().toInstant(),
                    failure);
        }
        return new CertificateFault(
                CertificateFault.Kind.UNKNOWN_AUTHORITY, "was signed by " + own.getIssuerX500Principal(), failure);
    }

    private static List<String> hostsOf(X509Certificate certificate) throws CertificateParsingException {
        return Stream.ofNullable(certificate.getSubjectAlternativeNames())
                .flatMap(Collection::stream)
                .filter(name -> DNS_NAME_OR_ADDRESS.contains(name.get(0)))
                .map(name -> name.get(1).toString())
                .toList();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        checks.checkServerTrusted(chain, type, engine);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
        checks.checkServerTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        checks.checkClientTrusted(chain, type, socket);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        checks.checkClientTrusted(chain, type, engine);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
        checks.checkClientTrusted(chain, type);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return checks.getAcceptedIssuers();
    }
}
