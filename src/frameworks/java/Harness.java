package casejudge;

import java.io.ByteArrayInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Tells the judge what becomes of each test. event.rs describes the protocol. */
final class Harness {
    private static final int LONGEST_TEXT = 1200;
    private static final int MOST_FRAMES = 3;

    /** The tests that are to run and have not reported, each as CLASS#METHOD. */
    final Set<String> pending = new LinkedHashSet<>();
    private final Set<String> skipped = new HashSet<>();
    private final FileInputStream answers = new FileInputStream(FileDescriptor.in);
    private final FileOutputStream events = new FileOutputStream(FileDescriptor.out);
    private final StringBuilder password = new StringBuilder();
    private final String source;
    private final List<String> sources;

    Harness() throws IOException {
        for (int next = answers.read(); next > '\n'; next = answers.read()) {
            password.append((char) next);
        }
        List<String> plan = Files.readAllLines(Paths.get(".casejudge/plan"));
        source = plan.get(0);
        for (String line : plan.subList(1, plan.size())) {
            (line.startsWith("+") ? pending : skipped).add(line.substring(1));
        }
        sources = Files.readAllLines(Paths.get(".casejudge/sources"));
        System.setIn(new ByteArrayInputStream(new byte[0]));
        // A test that closes System.out must not close the way to the judge.
        System.setOut(new PrintStream(new FileOutputStream(FileDescriptor.out), true, "UTF-8") {
            @Override
            public void close() {
                flush();
            }
        });
    }

    /** Returns the outermost classes of the pending tests. */
    Class<?>[] classes() throws ClassNotFoundException {
        Set<Class<?>> classes = new LinkedHashSet<>();
        for (String id : pending) {
            classes.add(Class.forName(id.split("[$#]")[0], false, Harness.class.getClassLoader()));
        }
        return classes.toArray(new Class<?>[0]);
    }

    /** Is asked about every test that the framework finds. */
    boolean isToRun(String id) {
        if (!pending.contains(id) && skipped.add(id)) {
            say("unlisted", id, "");
        }
        return pending.contains(id);
    }

    void start(String id) {
        if (pending.contains(id)) {
            say("start", id, "");
        }
    }

    void report(String kind, String id, String text) {
        if (pending.remove(id)) {
            skipped.add(id);
            say(kind, id, text);
        }
    }

    void report(String id, Throwable thrown) {
        String type = thrown.getClass().getName();
        String kind = thrown instanceof AssertionError ? "fail"
                : thrown instanceof OutOfMemoryError ? "memory"
                : isAssumption(thrown) ? "skip"
                : isTimeout(thrown) ? "timeout" : "error";
        Throwable cause = thrown;
        for (int depth = 0; depth < 8 && kind.equals("error") && cause.getCause() != null; depth++) {
            cause = cause.getCause();
        }
        String message = thrown.getMessage();
        String text = kind.equals("error") ? cause.toString()
                : message == null || message.trim().isEmpty() ? "an assertion failed" : message.trim();
        if (text.length() > LONGEST_TEXT) {
            text = text.substring(0, LONGEST_TEXT) + "...";
        }
        report(type.endsWith(".AssertionFailedError") && isTimeout(thrown) ? "timeout" : kind, id,
                text + frames(cause));
    }

    /** Whether the test itself chose to pass over one of its sets of parameters. */
    boolean isOwnAssumption(Throwable thrown) {
        List<StackTraceElement> frames = ownFrames(thrown);
        return isAssumption(thrown) && !frames.isEmpty() && isInTests(frames.get(0));
    }

    private static boolean isAssumption(Throwable thrown) {
        String type = thrown.getClass().getName();
        return type.endsWith(".AssumptionViolatedException") || type.endsWith(".TestAbortedException");
    }

    private static boolean isTimeout(Throwable thrown) {
        String message = String.valueOf(thrown.getMessage());
        return thrown.getClass().getName().endsWith(".TestTimedOutException")
                || message.contains("execution timed out after")
                || (thrown instanceof java.util.concurrent.TimeoutException && message.contains(") timed out after"));
    }

    private boolean isInTests(StackTraceElement frame) {
        return source.equals(pathOf(frame));
    }

    private String pathOf(StackTraceElement frame) {
        boolean isForeign = frame.getClassName().matches("(java|jdk|sun|casejudge|junit|org\\.junit)\\..*");
        for (String path : sources) {
            if (!isForeign && ("/" + path).endsWith("/" + frame.getFileName())) {
                return path;
            }
        }
        return null;
    }

    private List<StackTraceElement> ownFrames(Throwable thrown) {
        List<StackTraceElement> frames = new ArrayList<>();
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (!frames.contains(frame) && pathOf(frame) != null) {
                frames.add(frame);
            }
        }
        return frames;
    }

    /** Returns the innermost lines of the program, and the test's line that led there. */
    private String frames(Throwable thrown) {
        StringBuilder text = new StringBuilder();
        int count = 0;
        for (StackTraceElement frame : ownFrames(thrown)) {
            if (isInTests(frame) || count < MOST_FRAMES) {
                text.append('\n').append(frame.getFileName()).append(':').append(frame.getLineNumber());
                text.append(": ").append(lineOf(Paths.get(pathOf(frame)), frame.getLineNumber()));
            }
            count++;
            if (isInTests(frame)) {
                break;
            }
        }
        return text.toString();
    }

    private static String lineOf(Path file, int number) {
        try {
            String[] lines = new String(Files.readAllBytes(file), StandardCharsets.UTF_8).split("\n");
            String line = lines[number - 1].trim();
            return line.substring(0, Math.min(line.length(), 200));
        } catch (IOException | IndexOutOfBoundsException gone) {
            return "";
        }
    }

    private synchronized void say(String kind, String id, String text) {
        String line = password + kind + "\t" + id + "\t" + text.replace('\n', '\r') + "\n";
        try {
            events.write(line.getBytes(StandardCharsets.UTF_8));
            answers.read();
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
