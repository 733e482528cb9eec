package casejudge;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs tests with JUnit 4. A method with several sets of parameters is one test. */
public final class Junit4 extends RunListener {
    private final Harness harness;
    /** For each test, how many of its sets of parameters have yet to run. */
    private final Map<String, Integer> left = new HashMap<>();
    private final Set<String> passedOnce = new HashSet<>();
    private boolean wasPassedOver;

    private Junit4(Harness harness) {
        this.harness = harness;
    }

    public static void main(String[] arguments) throws Exception {
        Harness harness = new Harness();
        Filter filter = new Filter() {
            @Override
            public boolean shouldRun(Description test) {
                return !test.isTest() || isBroken(test) || harness.isToRun(idOf(test));
            }

            @Override
            public String describe() {
                return "the planned tests";
            }
        };
        JUnitCore core = new JUnitCore();
        core.addListener(new Junit4(harness));
        core.run(Request.classes(harness.classes()).filterWith(filter));
        Runtime.getRuntime().halt(0);
    }

    /** JUnit tells of a class that it cannot run through a test of its own making. */
    private static boolean isBroken(Description test) {
        return test.getMethodName() == null || test.getMethodName().equals("initializationError");
    }

    private static String idOf(Description test) {
        return test.getClassName() + "#" + String.valueOf(test.getMethodName()).split("[\\[(]")[0];
    }

    @Override
    public void testRunStarted(Description all) {
        if (all.isTest()) {
            left.merge(idOf(all), 1, Integer::sum);
        }
        all.getChildren().forEach(this::testRunStarted);
    }

    @Override
    public void testStarted(Description test) {
        wasPassedOver = false;
        harness.start(idOf(test));
    }

    @Override
    public void testFailure(Failure failure) {
        fail(failure.getDescription(), failure.getException());
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
        wasPassedOver = failure.getDescription().isTest() && harness.isOwnAssumption(failure.getException());
        if (!wasPassedOver) {
            testFailure(failure);
        }
    }

    @Override
    public void testFinished(Description test) {
        String id = idOf(test);
        if (!wasPassedOver) {
            passedOnce.add(id);
        }
        if (left.merge(id, -1, Integer::sum) == 0) {
            boolean hasPassed = passedOnce.contains(id);
            harness.report(hasPassed ? "pass" : "skip", id, hasPassed ? "" : "its assumption did not hold");
        }
    }

    private void fail(Description test, Throwable thrown) {
        if (test.isTest() && isBroken(test)) {
            for (String id : harness.pending.toArray(new String[0])) {
                harness.report(id, thrown);
            }
        }
        harness.report(idOf(test), thrown);
        test.getChildren().forEach(child -> fail(child, thrown));
    }
}
