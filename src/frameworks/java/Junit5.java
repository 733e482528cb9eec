package casejudge;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs tests with JUnit 5. A method with several sets of parameters is one {@link Test}. */
public final class Junit5 implements TestExecutionListener {
    private final Harness harness;
    private TestPlan plan;
    /** The test that each method stands for, and how many methods of each have yet to run. */
    private final Map<TestIdentifier, String> methods = new HashMap<>();
    private final Map<String, Integer> left = new HashMap<>();
    private final Set<String> passedOnce = new HashSet<>();
    private String current;

    private Junit5(Harness harness) {
        this.harness = harness;
    }

    public static void main(String[] arguments) throws Exception {
        Harness harness = new Harness();
        PostDiscoveryFilter filter =
                test -> FilterResult.includedIf(idOf(test.getSource()).map(harness::isToRun).orElse(true));
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .filters(filter, EngineFilter.includeEngines("junit-jupiter"))
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false");
        for (Class<?> each : harness.classes()) {
            request.selectors(DiscoverySelectors.selectClass(each));
        }
        LauncherFactory.create().execute(request.build(), new Junit5(harness));
        Runtime.getRuntime().halt(0);
    }

    private static Optional<String> idOf(Optional<TestSource> source) {
        return source.filter(MethodSource.class::isInstance).map(MethodSource.class::cast)
                .map(method -> method.getClassName() + "#" + method.getMethodName());
    }

    private Set<String> testsIn(TestIdentifier container) {
        Set<String> ids = new LinkedHashSet<>();
        plan.getDescendants(container).stream().filter(methods::containsKey).map(methods::get).forEach(ids::add);
        return ids;
    }

    @Override
    public void testPlanExecutionStarted(TestPlan plan) {
        this.plan = plan;
        for (TestIdentifier root : plan.getRoots()) {
            for (TestIdentifier node : plan.getDescendants(root)) {
                idOf(node.getSource()).ifPresent(id -> {
                    methods.put(node, id);
                    left.merge(id, 1, Integer::sum);
                });
            }
        }
    }

    @Override
    public void executionStarted(TestIdentifier node) {
        current = methods.getOrDefault(node, current);
        if (current != null) {
            harness.start(current);
        } else if (plan.getParent(node).flatMap(TestIdentifier::getSource).isPresent()) {
            // A crash while an inner class is set up must not cost the classes after it.
            testsIn(node).stream().findFirst().ifPresent(harness::start);
        }
    }

    @Override
    public void executionSkipped(TestIdentifier node, String reason) {
        for (String id : testsIn(node)) {
            harness.report("skip", id, reason);
        }
        if (methods.containsKey(node)) {
            harness.report("skip", methods.get(node), reason);
        }
    }

    @Override
    public void executionFinished(TestIdentifier node, TestExecutionResult result) {
        Throwable thrown = result.getThrowable().orElse(null);
        if (thrown != null && current == null) {
            testsIn(node).forEach(id -> harness.report(id, thrown));
        } else if (thrown != null && (methods.containsKey(node) || !harness.isOwnAssumption(thrown))) {
            harness.report(current, thrown);
        } else if (node.isTest() && result.getStatus() == TestExecutionResult.Status.SUCCESSFUL) {
            passedOnce.add(current);
        }
        if (methods.containsKey(node)) {
            if (left.merge(current, -1, Integer::sum) == 0) {
                boolean hasPassed = passedOnce.contains(current);
                harness.report(hasPassed ? "pass" : "skip", current, hasPassed ? "" : "none of it ran");
            }
            current = null;
        }
    }
}
