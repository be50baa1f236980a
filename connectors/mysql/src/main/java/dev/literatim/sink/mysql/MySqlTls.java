package dev.literatim.sink.mysql;

import static java.util.Objects.requireNonNull;

import dev.literatim.config.Tls;
import dev.literatim.config.Trust;
import java.io.IOException;
import java.net.Socket;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.HostAddress;
import org.mariadb.jdbc.export.ExceptionFactory;
import org.mariadb.jdbc.plugin.tls.main.DefaultTlsSocketPlugin;

/**
 * Has the driver check a certificate as the source's link does. Its own check lets the login begin with an unknown
 * certificate. The driver finds this class as a service, and makes one for each connection.
 */
public final class MySqlTls extends DefaultTlsSocketPlugin {
    static final String TYPE = "literatim";

    private @Nullable Tls tls;
    private @Nullable HostAddress address;

    @Override
    public String type() {
        return TYPE;
    }

    @Override
    public TrustManager[] getTrustManager(Configuration options, ExceptionFactory exceptions, HostAddress server) {
        address = server;
        tls = Tls.from(options.nonMappedOptions());
        return Trust.explaining(tls, "--target");
    }

    @Override
    public KeyManager @Nullable [] getKeyManager(Configuration options, ExceptionFactory exceptions) {
        return Tls.from(options.nonMappedOptions()).keys("--target");
    }

    @Override
    public SSLSocket createSocket(Socket plain, SSLSocketFactory sockets) throws IOException {
        HostAddress server = requireNonNull(address);
        return Trust.expectingHost(sockets.createSocket(plain, server.host, server.port, true), requireNonNull(tls));
    }
}
