package dev.literatim.source.server;

import dev.literatim.config.Endpoint;
import dev.literatim.config.Tls;
import dev.literatim.schema.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Wraps a socket in TLS, with as much checking as the mode asks for. */
final class TlsSockets {
    private TlsSockets() {}

    static SSLSocket over(Socket plain, Endpoint server) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust(server.tls()), null);
            SSLSocket socket =
                    (SSLSocket) context.getSocketFactory().createSocket(plain, server.host(), server.port(), true);
            if (server.tls().mode() == Tls.Mode.VERIFY_IDENTITY) {
                SSLParameters parameters = socket.getSSLParameters();
                parameters.setEndpointIdentificationAlgorithm("HTTPS");
                socket.setSSLParameters(parameters);
            }
            return socket;
        } catch (GeneralSecurityException | IOException e) {
            throw new Refusal(
                    "TLS to the source cannot be set up: " + e + "\nssl-ca in --source must name a readable PEM file.",
                    e);
        }
    }

    private static TrustManager[] trust(Tls tls) throws GeneralSecurityException, IOException {
        if (tls.mode() == Tls.Mode.PREFERRED || tls.mode() == Tls.Mode.REQUIRED) {
            return new TrustManager[] {new EncryptionOnly()};
        }
        KeyStore authorities = null;
        if (tls.authority() != null) {
            authorities = KeyStore.getInstance(KeyStore.getDefaultType());
            authorities.load(null, null);
            try (InputStream pem = Files.newInputStream(Path.of(tls.authority()))) {
                for (Certificate certificate :
                        CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                    authorities.setCertificateEntry(Integer.toString(authorities.size()), certificate);
                }
            }
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(authorities);
        return factory.getTrustManagers();
    }

    /** What MySQL's own client does in the modes that do not verify. */
    private static final class EncryptionOnly implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
