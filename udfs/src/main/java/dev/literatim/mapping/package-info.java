/**
 * The user's renames, left-out columns and masks. The catalog always describes the source, and a target's writers see
 * it through a {@link dev.literatim.mapping.Mapping}.
 */
package dev.literatim.mapping;
