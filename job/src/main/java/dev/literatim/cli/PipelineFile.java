package dev.literatim.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.config.Secrets;
import dev.literatim.config.UsageError;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;
import picocli.CommandLine;

/** Turns a YAML file into the flags that it stands for. Its messages never repeat a value, which may be a secret. */
final class PipelineFile {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\$\\{|\\$\\{([^}]*)(}?)");
    private static final Set<String> YES = Set.of("true", "yes", "on", "y");
    private static final Set<String> NO = Set.of("false", "no", "off", "n");

    private final Path file;
    private final Map<String, CommandLine.Model.OptionSpec> options = new TreeMap<>();
    private final UnaryOperator<@Nullable String> environment;

    /** The flags for one key. */
    record Entry(String where, List<String> arguments) {}

    PipelineFile(Path file, CommandLine commands, UnaryOperator<@Nullable String> environment) {
        this.file = file;
        this.environment = environment;
        keys(commands).forEach(option -> options.put(option.longestName().substring(2), option));
    }

    /** Every command's options, so that one file serves them all. */
    static Stream<CommandLine.Model.OptionSpec> keys(CommandLine commands) {
        return commands.getSubcommands().values().stream()
                .flatMap(command -> command.getCommandSpec().options().stream())
                .filter(option -> !option.usageHelp() && !option.versionHelp())
                // Consent is given for one command, and does not lie in a file.
                .filter(option -> !option.longestName().equals("--yes"));
    }

    /** Only the wanted flags are worked out, so that a variable which a flag overrides need not be set. */
    List<Entry> entries(Predicate<String> wanted) {
        if (!(read() instanceof MappingNode root)) {
            throw new UsageError(
                    file + " must hold lines of the form 'key: value', such as 'source: mysql://user@host/shop'.");
        }
        List<Entry> entries = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        for (NodeTuple pair : root.getValue()) {
            String key = scalar(pair.getKeyNode(), "A key");
            CommandLine.Model.OptionSpec option = options.get(key);
            if (option == null) {
                throw mistake(
                        pair.getKeyNode(),
                        "The key '" + key.split("[:=]", 2)[0] + "' is not known. The nearest is '" + nearest(key)
                                + "'.");
            }
            if (!seen.add(key)) {
                throw mistake(
                        pair.getKeyNode(),
                        "The key '" + key + "' is there twice. Keep one, with a list if it needs several values.");
            }
            if (wanted.test(option.longestName()) && !unset(option, pair.getValueNode())) {
                entries.add(new Entry(
                        where(pair.getKeyNode().getStartMark()), arguments(key, option, pair.getValueNode())));
            }
        }
        return entries;
    }

    /** YAML's null leaves a key unset, except where it is one of the key's choices. */
    private static boolean unset(CommandLine.Model.OptionSpec option, Node value) {
        return value instanceof ScalarNode scalar
                && scalar.getTag().equals(Tag.NULL)
                && !List.of(option.paramLabel().split("\\|", -1))
                        .contains(scalar.getValue().toLowerCase(Locale.ROOT));
    }

    private @Nullable Node read() {
        try (java.io.Reader text = new UnicodeReader(Files.newInputStream(file))) {
            return new Yaml().compose(text);
        } catch (MarkedYAMLException e) {
            throw new UsageError(
                    where(e.getProblemMark()) + "This is not YAML: "
                            + e.getProblem().replaceFirst("alias .*", "alias")
                            + ". Indent with spaces, put a plain space after each key's colon, and put a value in single quotes if it begins with a sign such as * or -, or holds ': '.");
        } catch (NoSuchFileException e) {
            throw new UsageError(
                    file.toString().contains(":/")
                            ? "A URL goes after --source or --target. The only argument without a flag is a pipeline file."
                            : "There is no pipeline file " + file + ".");
        } catch (IOException | YAMLException e) {
            throw new UsageError(file + " cannot be read as UTF-8 text: " + e.getMessage());
        }
    }

    private List<String> arguments(String key, CommandLine.Model.OptionSpec option, Node node) {
        String flag = option.longestName();
        if (option.isMultiValue()) {
            return items(key, node)
                    .map(item -> flag + "=" + (option.paramLabel().endsWith("=FILE") ? besideTheFile(item) : item))
                    .toList();
        }
        String value = resolve(node, scalar(node, "'" + key + "'")).replaceFirst("\\R+$", "");
        String word = value.toLowerCase(Locale.ROOT);
        if (option.arity().min() == 0 && (YES.contains(word) || NO.contains(word))) {
            return YES.contains(word)
                    ? List.of(flag + "=" + (option.typeInfo().isBoolean() ? "true" : option.fallbackValue()))
                    : List.of();
        }
        if (option.typeInfo().isBoolean()) {
            throw mistake(node, "'" + key + "' takes true or false.");
        }
        return List.of(flag + "=" + (option.type().equals(Path.class) ? file.resolveSibling(value) : value));
    }

    /** Takes {@code name=path}, where JSON may stand in the place of the path. */
    private String besideTheFile(String item) {
        String[] halves = item.split("=", 2);
        return halves.length < 2 || halves[1].strip().startsWith("{")
                ? item
                : halves[0] + "=" + file.resolveSibling(halves[1].strip());
    }

    /** A list, one string with an item on each line, or a map whose entries become {@code key=value}. */
    private Stream<String> items(String key, Node node) {
        if (node instanceof SequenceNode list) {
            return list.getValue().stream()
                    .flatMap(item -> item instanceof SequenceNode
                            ? Stream.of(scalar(item, "An item of '" + key + "'"))
                            : items(key, item));
        }
        if (node instanceof MappingNode map) {
            return map.getValue().stream()
                    .map(pair -> resolve(
                            pair.getKeyNode(),
                            scalar(pair.getKeyNode(), "A key") + "="
                                    + scalar(pair.getValueNode(), "An entry of '" + key + "'")));
        }
        return resolve(node, scalar(node, key)).lines().filter(line -> !line.isBlank());
    }

    private String scalar(Node node, String subject) {
        if (node instanceof ScalarNode scalar) {
            return scalar.getValue();
        }
        throw mistake(node, subject + " takes one value, and not a list or a map.");
    }

    private String resolve(Node node, String text) {
        return REFERENCE.matcher(text).replaceAll(reference -> {
            if (reference.group(1) == null) {
                return "\\${";
            }
            if (reference.group(2).isEmpty()) {
                throw mistake(node, "A ${ has no }. Write $${ for the two characters themselves.");
            }
            String value = lookUp(node, reference.group(1));
            boolean inAccount =
                    text.substring(0, reference.start()).contains("://") && text.indexOf('@', reference.end()) >= 0;
            return Matcher.quoteReplacement(
                    inAccount ? URLEncoder.encode(value, UTF_8).replace("+", "%20") : value);
        });
    }

    private String lookUp(Node node, String name) {
        if (name.startsWith("file:")) {
            return Secrets.firstLine(
                    file.resolveSibling(name.substring("file:".length()).strip()));
        }
        String[] halves = name.split(":-", 2);
        return Optional.ofNullable(environment.apply(halves[0]))
                .or(() -> Stream.of(halves).skip(1).findFirst())
                .orElseThrow(() -> mistake(node, "The environment variable " + halves[0] + " is not set."));
    }

    private String nearest(String key) {
        String typed = key.toLowerCase(Locale.ROOT).replace('_', '-');
        return options.keySet().stream()
                .min(Comparator.comparingInt(
                        known -> LevenshteinDistance.getDefaultInstance().apply(typed, known)))
                .orElseThrow();
    }

    private UsageError mistake(Node node, String what) {
        return new UsageError(where(node.getStartMark()) + what);
    }

    private String where(Mark mark) {
        return file + ", line " + (mark.getLine() + 1) + ": ";
    }
}
