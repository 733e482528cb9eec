import java.io.File;
import java.util.Arrays;
import java.util.List;
import javax.tools.ToolProvider;

/** Runs javac several times in one JVM. `Driver` in `mod.rs` says what the arguments are. */
public class Batch {
    /** Far less than javac's own, so that no source passes here that would overflow there. */
    static final long STACK_BYTES = 256 * 1024;
    static final long PATIENCE_MILLISECONDS = 20_000;

    public static void main(String[] arguments) throws Exception {
        List<String> rest = Arrays.asList(arguments);
        while (!rest.isEmpty()) {
            int end = rest.indexOf(";");
            File mark = new File(rest.get(0));
            String[] words = rest.subList(1, end).toArray(new String[0]);
            rest = rest.subList(end + 1, rest.size());

            int[] exitCode = {1};
            Runnable javac = () -> exitCode[0] = ToolProvider.getSystemJavaCompiler()
                .run(null, null, java.io.OutputStream.nullOutputStream(), words);
            Thread thread = new Thread(null, javac, "javac", STACK_BYTES);
            thread.start();
            thread.join(PATIENCE_MILLISECONDS);
            if (thread.isAlive()) {
                Runtime.getRuntime().halt(0);
            }
            if (exitCode[0] == 0) {
                mark.createNewFile();
            }
        }
    }
}
