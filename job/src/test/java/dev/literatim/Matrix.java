package dev.literatim;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.literatim.testbed.Flavor;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.Set;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/**
 * Keeps the usual run short. Tests with the tag, those for the less usual servers, and the repeats marked
 * {@link OnlyInFull} wait for {@code bin/test --full}.
 */
public final class Matrix implements ExecutionCondition, InvocationInterceptor {
    public static final String FULL = "full";
    public static final boolean IS_FULL = Boolean.getBoolean("literatim.full");
    private static final String REASON = "It runs under bin/test --full.";
    private static final Set<Object> LESS_USUAL = Set.of(Flavor.MYSQL57, Flavor.MYSQL80, Flavor.MYSQL9);

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext test) {
        return IS_FULL || !test.getTags().contains(FULL)
                ? ConditionEvaluationResult.enabled("")
                : ConditionEvaluationResult.disabled(REASON);
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<Void> test, ReflectiveInvocationContext<Method> call, ExtensionContext context)
            throws Throwable {
        OnlyInFull repeat = call.getExecutable().getAnnotation(OnlyInFull.class);
        boolean waits = call.getArguments().stream().filter(Objects::nonNull).anyMatch(LESS_USUAL::contains)
                || (repeat != null
                        && !Flavor.areNewer()
                        && repeat.value()
                                .equalsIgnoreCase(call.getArguments().get(0).toString()));
        assumeTrue(IS_FULL || !waits, REASON);
        test.proceed();
    }
}
