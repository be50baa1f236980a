package dev.literatim.config;

import dev.literatim.schema.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** Which certificates a connection accepts. */
public final class Trust {
    private Trust() {}

    /** The option is the one whose URL holds the settings. Host names are for the caller to check. */
    public static TrustManager[] managers(Tls tls, String option) {
        if (tls.mode() == Tls.Mode.PREFERRED || tls.mode() == Tls.Mode.REQUIRED) {
            return new TrustManager[] {new EncryptionOnly()};
        }
        try {
            TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init(tls.authority() == null ? null : authorities(Path.of(tls.authority())));
            return factory.getTrustManagers();
        } catch (GeneralSecurityException | IOException e) {
            throw new Refusal(
                    "TLS cannot be set up: " + e + "\nssl-ca in " + option + " must name a readable PEM file.", e);
        }
    }

    /**
     * For a database's link, whose sockets must pass through {@link #expectingHost}. A failure is a
     * {@link CertificateFault}.
     */
    public static TrustManager[] explaining(Tls tls, String option) {
        TrustManager[] managers = managers(tls, option);
        return tls.mode().verifies()
                ? new TrustManager[] {new CertificateCheck((X509ExtendedTrustManager) managers[0], tls.mode())}
                : managers;
    }

    /**
     * Has the handshake compare the certificate with the host that the socket was made for, if the mode asks for that.
     */
    public static SSLSocket expectingHost(Socket secure, Tls tls) {
        SSLSocket socket = (SSLSocket) secure;
        if (tls.mode().checksHostName()) {
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(parameters);
        }
        return socket;
    }

    public static SSLSocketFactory sockets(KeyManager @Nullable [] keys, TrustManager[] trust) {
        return context(keys, trust).getSocketFactory();
    }

    public static SSLContext context(KeyManager @Nullable [] keys, TrustManager[] trust) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys, trust, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java has TLS", e);
        }
    }

    private static KeyStore authorities(Path file) throws GeneralSecurityException, IOException {
        KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
        authorities.load(null, null);
        try (InputStream pem = Files.newInputStream(file)) {
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                authorities.setCertificateEntry(Integer.toString(authorities.size()), certificate);
            }
        }
        if (authorities.size() == 0) {
            throw new KeyStoreException(file + " holds no certificate");
        }
        return authorities;
    }

    /** What MySQL's own client does in the modes that do not verify. */
    private static final class EncryptionOnly extends X509ExtendedTrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) {}

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}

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
