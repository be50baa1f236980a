package dev.literatim.source.mysql.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.network.protocol.GreetingPacket;
import com.github.shyiko.mysql.binlog.network.protocol.PacketChannel;
import com.github.shyiko.mysql.binlog.network.protocol.command.Command;
import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Permit;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.TableSize;
import dev.literatim.change.Oversize;
import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.config.TlsRefusals;
import dev.literatim.net.MySqlActivity;
import dev.literatim.net.ServerIdentity;
import dev.literatim.net.WatchedSocket;
import dev.literatim.query.Queries;
import dev.literatim.query.Selects;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.net.ssl.KeyManager;
import org.jspecify.annotations.Nullable;

/**
 * One session on the source, for queries or for the log. Rows and events are handed on as the bytes that arrived, which
 * neither a JDBC driver nor the library's event loop allows. It never reconnects. Only {@link #close} may be called
 * from another thread.
 */
public final class SourceConnection implements Queries {
    static final byte ERROR = (byte) 0xFF;

    /** Too many connections, shutdown, network faults, lock waits, and killed or interrupted queries. */
    static final Set<Integer> PASSING =
            Set.of(1040, 1053, 1152, 1158, 1159, 1160, 1161, 1203, 1205, 1213, 1317, 1927, 3024, 4031);

    private static final byte END = (byte) 0xFE;
    private static final int FULL_PACKET = 0xFF_FFFF;
    private static final int COM_QUERY = 3;
    private static final int NULL_CELL = 0xFB;
    private static final Duration TO_CONNECT = Duration.ofSeconds(5);
    private static final int TRIES_FOR_ONE_SERVER = 30;

    // Back-pressure can keep us from reading for as long as a target takes to build an index.
    private static final String SESSION =
            "SET NAMES utf8mb4, character_set_results = binary, time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES',"
                    + " sql_quote_show_create = 1, sql_select_limit = 18446744073709551615, sql_big_selects = 1, autocommit = 1, net_write_timeout = 604800, wait_timeout = 604800,"
                    + " completion_type = 'NO_CHAIN', max_sort_length = 65536, lc_messages = 'en_US'"
                    + " /*!80013 , use_secondary_engine = OFF */ /*M!100304 , system_versioning_asof = DEFAULT */"
                    + " /*!50708 , max_execution_time = 0 */ /*M!100101 , max_statement_time = 0 */ /*!80003 , information_schema_stats_expiry = 0 */ /*!80030 , show_gipk_in_create_table_and_information_schema = 1 */";

    private final Endpoint server;
    private final WatchedSocket socket;
    private final long id;
    private final PacketChannel channel;
    private final ServerVersion version;
    private final byte[] header = new byte[4];

    private SourceConnection(Endpoint server, InetAddress address, WatchedSocket socket) throws IOException {
        this.server = server;
        this.socket = socket;
        // First, since the server waits only so long for a login, and counts those that are given up against this host.
        String password = server.password().read();
        KeyManager[] keys = server.tls().keys("--source");
        socket.setTcpNoDelay(true);
        socket.setKeepAlive(true);
        socket.connect(new InetSocketAddress(address, server.port()), (int) TO_CONNECT.toMillis());
        expectAnswersWithin(TO_CONNECT.multipliedBy(2));
        channel = new LoginChannel(socket, server);
        GreetingPacket greeting = Handshake.perform(channel, server, password, keys);
        version = ServerVersion.parse(greeting.getServerVersion());
        id = greeting.getThreadId();
        execute(SESSION);
        // A weaker level reads rows that are rolled back later, and a stronger one locks them.
        execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    }

    public static SourceConnection open(Endpoint server) {
        SourceConnection source = unwatched(server);
        try {
            // Behind some proxies a session cannot be found by its id, and then silence is left to TCP.
            if (!source.rows(MySqlActivity.working(source.id)).isEmpty()) {
                source.socket.watch(source::working);
            }
            source.expectAnswersWithin(Duration.ZERO);
            return source;
        } catch (RuntimeException e) {
            source.close();
            throw e;
        }
    }

    private boolean working() {
        try (SourceConnection other = unwatched(server)) {
            return !other.rows(MySqlActivity.working(id)).isEmpty();
        } catch (RetriableException | Refusal e) {
            return e instanceof Refusal
                    || Password.wasLacking(e)
                    || (e.getCause() instanceof SourceError error && MySqlActivity.FULL.contains(error.code()));
        }
    }

    /** A name can have several addresses, and a proxy can deal connections out to several servers. */
    private static SourceConnection unwatched(Endpoint server) {
        RetriableException failure = null;
        List<InetAddress> addresses = addresses(server);
        for (int tries = 0; !addresses.isEmpty() && tries < TRIES_FOR_ONE_SERVER; tries++) {
            InetAddress address = addresses.remove(0);
            try {
                return connect(server, address);
            } catch (OtherServer e) {
                addresses.add(address);
                failure = new RetriableException(
                        "The source at " + server
                                + " is not the same server as a moment ago. Give --source an address that leads to one server.",
                        null);
            } catch (RetriableException e) {
                failure = e;
            }
        }
        throw requireNonNull(failure);
    }

    private static final class OtherServer extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private static List<InetAddress> addresses(Endpoint server) {
        try {
            return new ArrayList<>(List.of(InetAddress.getAllByName(server.host())));
        } catch (UnknownHostException e) {
            throw unreachable(server, "there is no such host", e);
        }
    }

    private static SourceConnection connect(Endpoint server, InetAddress address) {
        WatchedSocket socket = new WatchedSocket();
        try {
            SourceConnection source = new SourceConnection(server, address, socket);
            if (server.identity() != null && !server.identity().equals(source.identity())) {
                throw new OtherServer();
            }
            return source;
        } catch (IOException e) {
            closeQuietly(socket);
            throw unreachable(server, describe(e), e);
        } catch (RuntimeException e) {
            closeQuietly(socket);
            throw e;
        }
    }

    private static RetriableException unreachable(Endpoint server, String why, IOException cause) {
        return new RetriableException(
                "Cannot connect to the source at " + server + ": " + why
                        + ". Check the host and port in --source, and that the server is running."
                        + new TlsRefusals("source", server).hangUpHint(),
                cause);
    }

    /** Keeps every later connection to the server that the address leads to now. A vtgate is no such server. */
    public static SourceSettings pin(SourceSettings settings) {

        try (SourceConnection source = unwatched(settings.server())) {
            return settings.pinnedTo(source.identity());
        }
    }

    /** Each question opens a connection of its own. */
    public static SourceCharacterSets characterSets(Endpoint server) {
        return new SourceCharacterSets(() -> open(server));
    }

    /** Has the server open a table, if it is still there. In a transaction, that shuts DDL out until the end. */
    public void openTable(TableName table) {
        try {
            execute("SELECT 1 FROM " + SourceSql.name(table) + " LIMIT 0");
        } catch (SourceError e) {
            if (!e.meansAltered()) {
                throw e;
            }
        }
    }

    public String identity() {
        return value(ServerIdentity.QUERY);
    }

    @Override
    public ServerVersion version() {
        return version;
    }

    public void expectAnswersWithin(Duration limit) {
        try {
            socket.setSoTimeout((int) limit.toMillis());
        } catch (IOException e) {
            throw lost(e);
        }
    }

    public void execute(String sql) {
        stream(sql, new Bytes(), start -> {});
    }

    @Override
    public List<List<byte @Nullable []>> cells(String sql) {
        List<List<byte @Nullable []>> rows = new ArrayList<>();
        scan(sql, rows::add);
        return rows;
    }

    /** Those of the global variables that the server has. */
    public Map<String, String> variables(String... names) {
        return rows("SHOW GLOBAL VARIABLES WHERE Variable_name IN ('" + String.join("', '", names) + "')").stream()
                .collect(Collectors.toMap(row -> row.get(0), row -> row.get(1)));
    }

    /** Each row's cells as text, by the names of their columns. */
    public List<Map<String, String>> named(String sql) {
        List<String> names = new ArrayList<>();
        List<Map<String, String>> rows = new ArrayList<>();
        Bytes row = new Bytes();
        stream(
                sql,
                column -> {
                    // Its catalog, database, table and that table's own name come first.
                    IntStream.range(0, 4).forEach(unused -> column.take(column.packed()));
                    names.add(column.utf8(column.packed()));
                },
                row,
                start -> {
                    Map<String, String> named = new HashMap<>();
                    takeCells(row)
                            .forEach(cell ->
                                    named.put(names.get(named.size()), cell == null ? "" : new String(cell, UTF_8)));
                    rows.add(named);
                });
        return rows;
    }

    /** Passes on each row's cells as it arrives. */
    public void scan(String sql, Consumer<List<byte @Nullable []>> rows) {
        Bytes row = new Bytes();
        stream(sql, row, start -> passCells(row, rows));
    }

    /** Empties a buffer that holds one row. The buffer's permit covers the cells until the consumer returns. */
    public static void passCells(Bytes row, Consumer<List<byte @Nullable []>> consumer) {
        Permit permit = row.takePermit();
        try (permit) {
            consumer.accept(takeCells(row));
        }
    }

    private static List<byte @Nullable []> takeCells(Bytes row) {
        List<byte @Nullable []> cells = new ArrayList<>();
        split(new Cursor(row.array(), 0, row.size())).forEach(cell -> cells.add(cell == null ? null : cell.rest()));
        row.clear();
        return cells;
    }

    public static List<@Nullable Cursor> split(Cursor row) {
        List<@Nullable Cursor> cells = new ArrayList<>();
        while (row.hasMore()) {
            boolean isNull = (row.array()[row.position()] & 0xFF) == NULL_CELL;
            long length = row.packed();
            cells.add(isNull ? null : row.slice(length));
        }
        return cells;
    }

    /**
     * Appends each row of the result to a buffer, and then tells the caller where it starts. The buffer owns a permit
     * from an oversize row until it is cleared, or this method ends.
     */
    public void stream(String sql, Bytes buffer, IntConsumer rowAt) {
        stream(sql, column -> {}, buffer, rowAt);
    }

    private void stream(String sql, Consumer<Cursor> columns, Bytes buffer, IntConsumer rowAt) {
        byte[] command = new Bytes().put(COM_QUERY).putUtf8(sql).toArray();
        send(() -> command);
        Bytes preamble = new Bytes();
        try {
            if (!receive(preamble) || preamble.array()[0] == 0) {
                return;
            }
            while (receive(preamble.clear())) {
                columns.accept(new Cursor(preamble.array(), 0, preamble.size()));
            }
            for (int start = buffer.size(); receive(buffer); start = buffer.size()) {
                rowAt.accept(start);
            }
        } finally {
            preamble.clear();
            buffer.takePermit().close();
        }
    }

    public void send(Command command) {
        try {
            channel.write(command);
        } catch (IOException e) {
            throw lost(e);
        }
    }

    /**
     * Appends the next packet, joined with its continuations. Returns false, and appends nothing, at an end mark. A
     * large packet leaves the buffer with the {@link Oversize} permit, so the caller must clear it even after a
     * failure.
     */
    public boolean receive(Bytes out) {
        int start = out.size();
        try {
            int length;
            do {
                channel.getInputStream().fill(header, 0, header.length);
                length = (int) Cursor.littleEndian(header, 0, 3);
                RowLimit.requireEvent((long) out.size() - start + length);
                if (length > Oversize.FROM_BYTES && !out.hasPermit()) {
                    out.own(Oversize.permitFor(length));
                }
                channel.getInputStream().fill(out.reserve(length), out.size(), length);
                out.setSize(out.size() + length);
            } while (length == FULL_PACKET);
        } catch (IOException e) {
            throw lost(e);
        }
        int size = out.size() - start;
        byte first = size == 0 ? END : out.array()[start];
        if (first == ERROR || (first == END && size < 9)) {
            out.setSize(start);
            if (first == ERROR) {
                throw failure(server, new Cursor(out.array(), start, size));
            }
            return false;
        }
        return true;
    }

    /** Whether more has arrived already. */
    public boolean hasInput() {
        try {
            return channel.getInputStream().available() > 0
                    || (channel.isSSL() && socket.getInputStream().available() > 0);
        } catch (IOException e) {
            throw lost(e);
        }
    }

    static RuntimeException failure(Endpoint server, Cursor packet) {
        packet.u8();
        int code = (int) packet.fixed(2);
        String answer = packet.utf8(packet.remaining()).replaceFirst("^#.{5}", "");
        String message = "The source at " + server + " answered: " + answer + " (error " + code + ")";
        SourceError error = new SourceError(code, answer, message);
        return PASSING.contains(code) ? new RetriableException(message, error) : error;
    }

    private RetriableException lost(IOException cause) {
        return new RetriableException(
                "The connection to the source at " + server + " was lost: "
                        + (socket.wentSilent() ? "it went silent" : describe(cause)) + ".",
                cause);
    }

    private static String describe(IOException e) {
        return e instanceof SocketTimeoutException
                ? "it did not answer in time"
                : e instanceof EOFException ? "the server closed it" : String.valueOf(e.getMessage());
    }

    @Override
    public void close() {
        closeQuietly(socket);
    }

    private static void closeQuietly(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            // The session is over either way.
        }
    }

    public TableSize size(TableName table) {
        List<List<String>> found = rows(
                "SELECT COALESCE(table_rows, 0), COALESCE(avg_row_length, 0) FROM information_schema.tables WHERE table_schema = %s AND table_name = %s"
                        .formatted(SourceSql.text(table.database()), SourceSql.text(table.table())));
        return found.isEmpty()
                ? new TableSize(0, 0)
                : new TableSize(
                        Long.parseLong(found.get(0).get(0)),
                        Long.parseLong(found.get(0).get(1)));
    }

    /** The key of a row that has all the table's columns, in the form of a chunk's bounds. */
    public static List<String> keyOf(Table table, Cursor row) {
        List<@Nullable Cursor> cells = split(row);
        return Selects.key(Arrays.stream(table.positionsOf(table.keyColumns()))
                .mapToObj(i -> requireNonNull(cells.get(i)).rest()));
    }
}
