package demo;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;

/** Calls whose numbers and callers are known. It ends with System.exit(3). */
public class Calls {
    static int fib(int n) {
        return n < 2 ? n : fib(n - 1) + fib(n - 2);
    }

    static int leaf(int n) {
        return n & 1;
    }

    /** Often enough for both compilers, which inline leaf(). */
    static int hot() {
        int odd = 0;
        for (int i = 0; i < 1_000_000; i++)
            odd += leaf(i);
        return odd;
    }

    /** Its loop begins at bytecode 0. */
    static void countDown(int n) {
        do
            n--;
        while (n > 0);
    }

    static int switches(int n) {
        switch (n) {
        case 0: return 10;
        case 1: return 11;
        case 2: return 12;
        }
        switch (n) {
        case 3: return 13;
        case 1000: return 14;
        default: return new StringBuilder(n > 5 ? "ab" : "c").length();
        }
    }

    static void thrower(int depth) {
        if (depth == 0)
            throw new IllegalStateException();
        thrower(depth - 1);
    }

    static void after() {}

    static void catcher() {
        try {
            thrower(3);
        } catch (IllegalStateException expected) {
            after();
        }
    }

    /** With a size below 0, the constructor of its parent throws. */
    static class Sized extends ArrayList<String> {
        Sized(int size) {
            super(size);
        }

        Sized() {
            this(-1);
        }
    }

    static void caughtByTheJdk() {
        new FutureTask<>(Sized::new).run();
        after();
    }

    static class Broken {
        static int value = 1 / leaf(0);
    }

    static void caughtByTheJvm() {
        try {
            Broken.value++;
        } catch (ExceptionInInitializerError expected) {
            after();
        }
    }

    static void endless() {
        endless();
    }

    static void overflow() {
        try {
            endless();
        } catch (StackOverflowError expected) {
            after();
        }
    }

    static void lambdas() {
        List.of(1, 2, 3).forEach(n -> leaf(n));
    }

    /** A virtual thread gives up its carrier in the middle. */
    static void yielder() {
        Thread.yield();
        after();
    }

    static void task() {
        for (int i = 0; i < 100; i++)
            yielder();
    }

    static void runTasks() throws Exception {
        ExecutorService threads = Runtime.version().feature() < 21
            ? Executors.newFixedThreadPool(4)
            : (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        List<java.util.concurrent.Callable<Object>> tasks = new ArrayList<>();
        for (int i = 0; i < 20; i++)
            tasks.add(Executors.callable((Runnable) Calls::task));
        threads.invokeAll(tasks);
    }

    static void leave() {
        System.exit(3);
    }

    public static void main(String[] arguments) throws Exception {
        int sum = fib(20) + hot();
        countDown(1000);
        for (int n : new int[] {0, 1, 2, 3, 4, 9, 1000})
            sum += switches(n);
        for (int i = 0; i < 2000; i++)
            catcher();
        new Sized(1);
        caughtByTheJdk();
        caughtByTheJvm();
        overflow();
        lambdas();
        runTasks();
        System.out.println(sum);
        leave();
    }
}
