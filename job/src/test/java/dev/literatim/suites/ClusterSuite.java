package dev.literatim.suites;

import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/** Keeps the tests on Flink's distributions in one fork, so that one cluster at a time takes memory. */
@Suite
@SelectPackages("dev.literatim.cluster")
@IncludeClassNamePatterns(".*IT")
class ClusterSuite {}
