/**
 * Row filters. A {@code Condition} is parsed from the user's text, and bound to a table as a {@code Criterion}. That is
 * printed as SQL for whatever reads the source's tables, and evaluated with the source's meaning for logged rows.
 */
package dev.literatim.filter;
