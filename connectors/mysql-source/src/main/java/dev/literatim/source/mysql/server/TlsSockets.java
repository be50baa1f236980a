package dev.literatim.source.mysql.server;

import dev.literatim.config.Endpoint;
import dev.literatim.config.Trust;
import dev.literatim.schema.RetriableException;
import java.io.IOException;
import java.net.Socket;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** Wraps a socket in TLS, with as much checking as the mode asks for. */
final class TlsSockets {
    private TlsSockets() {}

    static SSLSocket over(Socket plain, Endpoint server, KeyManager @Nullable [] keys) {
        try {
            return Trust.expectingHost(
                    Trust.sockets(keys, Trust.explaining(server.tls(), "--source"))
                            .createSocket(plain, server.host(), server.port(), true),
                    server.tls());
        } catch (IOException e) {
            throw new RetriableException(
                    "The connection to the source at " + server + " was lost: " + e.getMessage() + ".", e);
        }
    }
}
