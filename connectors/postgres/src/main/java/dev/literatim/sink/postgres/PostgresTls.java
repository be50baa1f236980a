package dev.literatim.sink.postgres;

import dev.literatim.config.Tls;
import dev.literatim.config.Trust;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Properties;
import javax.net.ssl.KeyManager;
import javax.security.auth.callback.UnsupportedCallbackException;
import org.postgresql.ssl.LazyKeyManager;
import org.postgresql.ssl.WrappedFactory;

/** Has the driver check a certificate as the source's link does. The driver is given this class's name. */
public final class PostgresTls extends WrappedFactory {
    private final Tls tls;

    public PostgresTls(Properties options) {
        tls = Tls.from(options);
        factory = Trust.sockets(
                tls.client() == null ? new KeyManager[] {clientCertificate()} : tls.keys("--target"),
                Trust.explaining(tls, "--target"));
    }

    /** From where the driver takes one in the modes that do not verify, if there is any. */
    private static KeyManager clientCertificate() {
        String stem = Path.of(System.getProperty("user.home"), ".postgresql", "postgresql")
                .toString();
        return new LazyKeyManager(
                stem + ".crt",
                stem + ".pk8",
                questions -> {
                    throw new UnsupportedCallbackException(questions[0]);
                },
                true);
    }

    @Override
    public Socket createSocket(Socket plain, String host, int port, boolean autoClose) throws IOException {
        return Trust.expectingHost(super.createSocket(plain, host, port, autoClose), tls);
    }
}
