/**
 * What is known of a pipeline from outside its job: its status, its health and its metrics. A
 * {@link dev.literatim.watch.Monitor} keeps them up to date by asking both servers, so they go on while the job is
 * stuck.
 */
package dev.literatim.watch;
