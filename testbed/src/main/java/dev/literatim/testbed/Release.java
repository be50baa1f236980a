package dev.literatim.testbed;

/**
 * One version of a server, and the packages that hold it. Each package list is empty if it cannot be had that way.
 *
 * @param name that of its folder among the installed packages
 * @param debianPackages from the machine's own Debian
 * @param trixiePackages from Debian 13, to be unpacked beside the machine's own
 */
record Release(String name, String image, String condaPackages, String debianPackages, String trixiePackages) {
    static Release fromConda(String name, String image, String packages) {
        return new Release(name, image, packages, "", "");
    }

    /** What the user can do to have it. */
    String remedy() {
        return "Start a Docker engine"
                + (condaPackages.isEmpty() ? "" : ", or put micromamba or conda on the PATH")
                + (debianPackages.isEmpty()
                        ? ""
                        : ", or install Debian's packages: sudo apt-get install " + debianPackages)
                + (trixiePackages.isEmpty() ? "" : ", or run on Debian")
                + ".";
    }
}
