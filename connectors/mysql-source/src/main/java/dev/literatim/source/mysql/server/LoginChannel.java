package dev.literatim.source.mysql.server;

import com.github.shyiko.mysql.binlog.network.protocol.PacketChannel;
import com.github.shyiko.mysql.binlog.network.protocol.command.AuthenticateClearPasswordCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.ByteArrayCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.Command;
import dev.literatim.config.Endpoint;
import dev.literatim.config.TlsRefusals;
import java.io.IOException;
import java.net.Socket;

/** The library gives the password in whatever form the server asks for. This channel does not let it. */
final class LoginChannel extends PacketChannel {
    private final Endpoint server;
    private boolean loggedIn;

    LoginChannel(Socket socket, Endpoint server) throws IOException {
        super(socket);
        this.server = server;
    }

    @Override
    public void write(Command command) throws IOException {
        if (command instanceof AuthenticateClearPasswordCommand && !server.allowsClearPassword()) {
            throw new TlsRefusals("source", server).passwordInClear();
        }
        // During a login without TLS, the library's only raw command is the request for the server's public key.
        if (command instanceof ByteArrayCommand && !loggedIn && !isSSL() && !server.trustsPlainText()) {
            throw new TlsRefusals("source", server).passwordUnderUncheckedKey();
        }
        super.write(command);
    }

    @Override
    public void authenticationComplete() {
        loggedIn = true;
        super.authenticationComplete();
    }
}
