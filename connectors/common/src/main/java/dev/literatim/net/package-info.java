/** The socket under every connection to a database, which notices when its link has gone silent without closing. */
package dev.literatim.net;
