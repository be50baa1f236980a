package dev.literatim.net;

/** Tells one MySQL or MariaDB server from another, whatever address leads to it. */
public final class ServerIdentity {
    public static final String QUERY = "SELECT CONCAT_WS(' ', @@hostname, @@port, @@datadir, @@server_id)";

    private ServerIdentity() {}
}
