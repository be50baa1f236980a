package dev.literatim;

import dev.literatim.testbed.Flavor;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a test once for each kind of source. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@EnumSource(value = Flavor.class, names = "POSTGRES", mode = EnumSource.Mode.EXCLUDE)
public @interface EachSource {}
