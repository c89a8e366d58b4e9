# The compiler, threads, collections, and the SIGSEGV by which the JVM finds a stack overflow.
exec 2>&1
cat >Main.java <<'SOURCE'
import java.util.stream.IntStream;

public class Main {
    static int descend(int depth) {
        return descend(depth + 1) + 1;
    }

    public static void main(String[] arguments) {
        System.out.println(
            IntStream.range(0, 100000).parallel().map(i -> "x".repeat(i % 500).length()).sum());
        System.gc();
        try {
            descend(0);
        } catch (StackOverflowError error) {
            System.out.println("overflow");
        }
    }
}
SOURCE
"$@" java -Xmx128m -XX:-UsePerfData -XX:TieredStopAtLevel=1 Main.java
