// Runs the compilers and the collector, and null checks that the machine makes by catching faults.
import java.util.stream.Collectors;
import java.util.stream.IntStream;

public class Work {
    static int lengthOf(String text) {
        try {
            return text.length();
        } catch (NullPointerException error) {
            return -1;
        }
    }

    public static void main(String[] arguments) {
        System.out.println(IntStream.range(0, 1_000_000).parallel()
            .mapToObj(i -> i % 5000 == 0 ? null : Integer.toHexString(i * 7919).replace("a", ""))
            .collect(Collectors.groupingBy(Work::lengthOf, Collectors.counting())));
        System.gc();
    }
}
