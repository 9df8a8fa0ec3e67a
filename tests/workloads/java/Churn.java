package demo;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.function.LongUnaryOperator;

/** Loads, runs and unloads two classes in turn, so that each one's code takes the other's place. */
public class Churn {
    static long sink;

    public static class Red implements LongUnaryOperator {
        public long applyAsLong(long x) {
            for (int i = 0; i < 500; i++)
                x = x * 31 + x / (i | 1);
            return x;
        }
    }

    public static class Blue implements LongUnaryOperator {
        public long applyAsLong(long x) {
            for (int i = 0; i < 500; i++)
                x = x * 37 + x / (i | 1);
            return x;
        }
    }

    static LongUnaryOperator load(String name) throws IOException, ReflectiveOperationException {
        try (InputStream file = Churn.class.getResourceAsStream(name)) {
            Class<?> copy =
                MethodHandles.lookup().defineHiddenClass(file.readAllBytes(), true).lookupClass();
            return (LongUnaryOperator)copy.getConstructor().newInstance();
        }
    }

    static void run(LongUnaryOperator operator) {
        for (int i = 0; i < 4000; i++)
            sink = operator.applyAsLong(sink);
    }

    static void runRed() throws Exception { run(load("Churn$Red.class")); }

    static void runBlue() throws Exception { run(load("Churn$Blue.class")); }

    public static void main(String[] arguments) throws Exception {
        System.out.println(ProcessHandle.current().pid());
        for (int i = 0; i < 20; i++) {
            runRed();
            System.gc();
            runBlue();
            System.gc();
        }
    }
}
