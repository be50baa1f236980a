package dev.literatim.sink.postgres;

import dev.literatim.sink.sql.Rejection;
import java.sql.SQLException;

/** Tells PostgreSQL's errors apart by their SQLSTATE. */
final class PostgresErrors {
    private PostgresErrors() {}

    static Rejection kind(SQLException failure) {
        String state = String.valueOf(failure.getSQLState());
        return switch (state) {
            case "42501" -> Rejection.PRIVILEGE;
            case "42P01", "42703", "3F000" -> Rejection.MISSING;
            case "42P07", "42701", "42710" -> Rejection.IN_THE_WAY;
            case "23505" -> Rejection.DUPLICATE;
            case "23503", "23001" -> Rejection.FOREIGN_KEY;
            case "2BP01" -> Rejection.DEPENDANT;
            case "55000" -> Rejection.REPLICA_IDENTITY;
            default ->
                switch (state.substring(0, Math.min(2, state.length()))) {
                    case "23" -> Rejection.CONSTRAINT;
                    case "22" -> Rejection.VALUE;
                    case "P0", "09", "2F", "38", "39" -> Rejection.TRIGGER;
                    case "53" -> Rejection.RESOURCES;
                    case "54" -> Rejection.LIMIT;
                    default -> Rejection.OTHER;
                };
        };
    }
}
