/** Logs what the tests of its file do when a suite's own command runs them. */
final class Probe {
    private static final String LOG = System.getenv("CASEJUDGE_REPORT");

    static {
        say("start", "");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            // A runner exits only once no thread is within a test, its fixtures or its constructor.
            for (StackTraceElement[] stack : Thread.getAllStackTraces().values()) {
                boolean isInRunner = false;
                for (int at = stack.length - 1; at >= 0; at--) {
                    isInRunner |= stack[at].getClassName().contains("junit.");
                    if (isInRunner && "FILE".equals(stack[at].getFileName())) {
                        return;
                    }
                }
            }
            say("end", "");
        }));
    }

    private Probe() {
    }

    static void say(String kind, String text) {
        if (LOG != null) {
            try (java.io.OutputStream log = new java.io.FileOutputStream(LOG, true)) {
                log.write((kind + "\t\t" + text.replace('\n', '\r') + "\n").getBytes("UTF-8"));
            } catch (java.io.IOException error) {
                throw new java.io.UncheckedIOException(error);
            }
        }
    }

    static void threw(String test, Throwable thrown, boolean mayBeExpected) {
        String type = thrown.getClass().getName();
        boolean isSkip = type.endsWith(".AssumptionViolatedException") || type.endsWith(".TestAbortedException");
        String place = "";
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (place.isEmpty() && !frame.getClassName().matches("(java|jdk|junit|org\\.(junit|hamcrest|assertj))\\..*")) {
                place = frame.getFileName() + ":" + frame.getLineNumber();
            }
        }
        if (isSkip && !place.startsWith("FILE:")) {
            say("skip", test + ": " + place);
        } else if (!isSkip && !mayBeExpected) {
            boolean isAssertion = thrown instanceof AssertionError;
            say(isAssertion ? "fail" : "error", test + ": " + (isAssertion ? thrown.getMessage() : thrown) + "\n" + place);
        }
    }
}
