package dev.literatim.cli;

import picocli.CommandLine.Command;

@Command(
        name = "completion",
        description =
                "Print the script that completes commands and flags in bash and zsh. Use it as: source <(literatim completion)")
final class CompletionCommand implements Runnable {
    @Override
    public void run() {
        System.out.print(picocli.AutoComplete.bash("literatim", Literatim.commands()));
    }
}
