/** What verify needs of a source and of a target: both sides of a table as rows of comparable bytes. */
package dev.literatim.compare;
