package dev.literatim;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** On a slow test that is repeated for several servers, names the first argument that waits for the full run. */
@Retention(RetentionPolicy.RUNTIME)
public @interface OnlyInFull {
    String value();
}
