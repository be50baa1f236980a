/** MySQL and MariaDB as a source: what the job and the commands ask of one. */
package dev.literatim.source.mysql;
