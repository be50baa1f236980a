package dev.literatim.contract;

import dev.literatim.Rig;
import dev.literatim.testbed.TcpProxy;
import java.util.Optional;

/** What a target gives to the contract: a pipeline into it, and a way to read it back. */
interface Adapter extends AutoCloseable {
    Rig rig();

    /** Every table that a user of the target finds under the pipeline's database. */
    Tables read();

    /** Leads the pipeline's connections through a proxy, if the target's protocol allows one. */
    default Optional<TcpProxy> proxy() {
        return Optional.empty();
    }

    default boolean needsKeys() {
        return false;
    }

    @Override
    default void close() {
        rig().close();
    }
}
