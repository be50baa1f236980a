package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.Public;
import org.apache.flink.annotation.PublicEvolving;
import org.junit.jupiter.api.Test;

/** Flink may change whatever it has not marked as public, even in a patch release. Each such use needs a reason. */
class FlinkApiTest {
    /** Names are separated by spaces. */
    private record Exemption(String users, String used, String reason) {
        Stream<String> uses() {
            return Stream.of(users.split(" "))
                    .flatMap(user -> Stream.of(used.split(" ")).map(name -> user + " uses " + name));
        }
    }

    private static final List<Exemption> EXEMPTIONS = List.of(
            new Exemption(
                    "LocalCluster",
                    "MiniCluster MiniClusterConfiguration RpcSystem Reference JobGraph StreamGraph StreamExecutionEnvironment.getStreamGraph",
                    "The public local environment cannot take a last checkpoint, and unpacks Flink's RPC jar at every start."),
            new Exemption(
                    "LocalCluster",
                    "JobResult JobInitializationException AccessExecutionGraph ErrorInfo SerializedThrowable",
                    "They are the MiniCluster's answers. A JobClient does not say why a running job restarted."),
            new Exemption(
                    "Main",
                    "StreamExecutionEnvironment.areExplicitEnvironmentsAllowed",
                    "Nothing else says whether Flink's client has called the main method."),
            new Exemption(
                    "Submission Topology",
                    "StreamExecutionEnvironment.getConfiguration",
                    "Nothing else gives the cluster's settings before the job runs."),
            new Exemption(
                    "Submission",
                    "ProgramParametrizationException",
                    "Flink's client prints no other exception without a stack trace."),
            new Exemption(
                    "Refusal",
                    "ThrowableAnnotation ThrowableType",
                    "Nothing else keeps Flink from restarting a job, whatever its restart strategy."),
            new Exemption(
                    "KeyedRowStore",
                    "KeyedStateBackend StringSerializer BytePrimitiveArraySerializer",
                    "Nothing else gives a map state its own namespace, and so a scan of one foreign key's rows."),
            new Exemption(
                    "SequenceOperator",
                    "DataStreamUtils",
                    "Nothing else gives an operator keyed state without a shuffle."),
            new Exemption(
                    "ResolveOperator SequenceOperator ChangeOperator PacketOperator",
                    "StreamRecord",
                    "The public interface of an operator takes it."),
            new Exemption(
                    "ScanGraph",
                    "DataStream.getTransformation PartitionTransformation RebalancePartitioner StreamExchangeMode",
                    "Nothing else makes one exchange of a batch job blocking."),
            new Exemption(
                    "SourceCatalog",
                    "CatalogDatabaseImpl",
                    "Flink's public API has a database's interface, but no implementation."),
            new Exemption(
                    "StateBackends",
                    "CheckpointableKeyedStateBackend ConfigurableStateBackend OperatorStateBackend",
                    "Nothing else gives one operator another backend than the rest."),
            new Exemption("DecoderKeys", "KeyGroupRangeAssignment", "Nothing else says which subtask a key goes to."),
            new Exemption(
                    "RowCounts",
                    "InternalOperatorMetricGroup TaskIOMetricGroup",
                    "No public interface leads to the task's counter, which the web UI shows."),
            new Exemption(
                    "WriterMetrics",
                    "DescriptiveStatisticsHistogram",
                    "Flink's public API has a histogram's interface, but no implementation without Dropwizard."),
            new Exemption(
                    "CdsWarmup Checkpoints JsonRemoval LakeRemoval RemoveCommand WorkFolder",
                    "FileUtils",
                    "It deletes a folder with its contents, which Java has no call for."));

    @Test
    void usesNoInternalApiButTheExemptions() {
        Set<String> uses = new TreeSet<>();
        for (JavaClass user : new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .withImportOption(location -> !location.contains("testbed"))
                .importPackages("dev.literatim")) {
            internalsUsedBy(user).forEach(used -> uses.add(outermost(user).getSimpleName() + " uses " + used));
        }

        assertThat(uses)
                .containsExactlyInAnyOrderElementsOf(
                        EXEMPTIONS.stream().flatMap(Exemption::uses).toList());
    }

    private static Stream<String> internalsUsedBy(JavaClass user) {
        Stream<String> types = user.getDirectDependenciesFromSelf().stream()
                .map(dependency -> dependency.getTargetClass().getBaseComponentType())
                .filter(type -> isFlinks(type) && !isPublic(type))
                .map(type -> outermost(type).getSimpleName());
        Stream<String> members = user.getAccessesFromSelf().stream()
                .map(JavaAccess::getTarget)
                .filter(member -> isFlinks(member.getOwner()) && member.isAnnotatedWith(Internal.class))
                .map(member -> member.getOwner().getSimpleName() + "." + member.getName());
        return Stream.concat(types, members);
    }

    private static boolean isFlinks(JavaClass type) {
        return type.getPackageName().startsWith("org.apache.flink.");
    }

    private static boolean isPublic(JavaClass type) {
        return !type.isAnnotatedWith(Internal.class)
                && (type.isAnnotatedWith(Public.class)
                        || type.isAnnotatedWith(PublicEvolving.class)
                        || type.getEnclosingClass()
                                .filter(FlinkApiTest::isPublic)
                                .isPresent());
    }

    private static JavaClass outermost(JavaClass type) {
        return type.getEnclosingClass().map(FlinkApiTest::outermost).orElse(type);
    }
}
