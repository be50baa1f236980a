/** Elasticsearch and OpenSearch as a target. docs/targets.md says what it promises. */
package dev.literatim.sink.search;
