package dev.literatim.suites;

import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/** Keeps the tests that need a search server or a broker in one fork, so that those start once. */
@Suite
@SelectPackages({"dev.literatim.search", "dev.literatim.events", "dev.literatim.contract"})
@IncludeClassNamePatterns(".*IT")
class SearchAndKafkaSuite {}
