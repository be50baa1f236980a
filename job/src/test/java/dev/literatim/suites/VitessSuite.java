package dev.literatim.suites;

import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/** Keeps the tests of Vitess in one fork, which alone loads and compiles gRPC. */
@Suite
@SelectPackages("dev.literatim.vitess")
@IncludeClassNamePatterns(".*IT")
class VitessSuite {}
