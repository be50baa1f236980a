package dev.literatim.source.mysql.server;

import com.github.shyiko.mysql.binlog.network.AuthenticationException;
import com.github.shyiko.mysql.binlog.network.Authenticator;
import com.github.shyiko.mysql.binlog.network.ClientCapabilities;
import com.github.shyiko.mysql.binlog.network.protocol.GreetingPacket;
import com.github.shyiko.mysql.binlog.network.protocol.PacketChannel;
import com.github.shyiko.mysql.binlog.network.protocol.command.SSLRequestCommand;
import dev.literatim.bytes.Cursor;
import dev.literatim.config.Endpoint;
import dev.literatim.config.Tls;
import dev.literatim.config.TlsRefusals;
import dev.literatim.schema.Refusal;
import java.io.IOException;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** Logs in on a fresh socket, through the binlog library. */
final class Handshake {
    private static final int PROTOCOL = 10;
    private static final int INSECURE_TRANSPORT = 3159;

    private Handshake() {}

    static GreetingPacket perform(PacketChannel channel, Endpoint server, String password, KeyManager @Nullable [] keys)
            throws IOException {
        byte[] first = channel.read();
        if (first.length > 0 && first[0] == SourceConnection.ERROR) {
            throw SourceConnection.failure(server, new Cursor(first));
        }
        if (first.length == 0 || first[0] != PROTOCOL) {
            throw new Refusal(
                    "What answers at " + server + " is not a MySQL or MariaDB server. Check the port in --source.");
        }
        GreetingPacket greeting = new GreetingPacket(first);
        secure(channel, greeting, server, keys);
        try {
            new Authenticator(greeting, channel, null, server.user(), password).authenticate();
        } catch (AuthenticationException e) {
            if (SourceConnection.PASSING.contains(e.getErrorCode())) {
                throw e;
            }
            throw server.password()
                    .refused(
                            "The source at " + server + " refused the login: " + e.getMessage() + "\n"
                                    + (e.getErrorCode() == INSECURE_TRANSPORT
                                            ? "Add ?ssl-mode=required to --source."
                                            : "Check the user and password in --source, and that the user may connect from this host. If the user must use TLS, add ?ssl-mode=required. "
                                                    + new TlsRefusals("source", server).clientCertificateHint()),
                            e);
        }
        channel.authenticationComplete();
        return greeting;
    }

    private static void secure(
            PacketChannel channel, GreetingPacket greeting, Endpoint server, KeyManager @Nullable [] keys)
            throws IOException {
        Tls.Mode mode = server.tls().mode();
        boolean offered = (greeting.getServerCapabilities() & ClientCapabilities.SSL) != 0;
        if (mode == Tls.Mode.DISABLED || (mode == Tls.Mode.PREFERRED && !offered)) {
            return;
        }
        if (!offered) {
            throw new TlsRefusals("source", server).notOffered();
        }
        SSLRequestCommand request = new SSLRequestCommand();
        request.setCollation(greeting.getServerCollation());
        channel.write(request);
        try {
            channel.upgradeToSSL(socket -> TlsSockets.over(socket, server, keys), null);
        } catch (SSLHandshakeException e) {
            if (e.getCause() instanceof IOException) {
                throw e;
            }
            throw new TlsRefusals("source", server)
                    .ofCertificate(e)
                    .orElseGet(() -> new Refusal(
                            "TLS with the source at " + server + " failed: " + e.getMessage()
                                    + "\nSee that the server has TLS 1.2 or later. Or, to send the login and the rows in plain text, end the URL in --source with ?ssl-mode=disabled.",
                            e));
        }
    }
}
