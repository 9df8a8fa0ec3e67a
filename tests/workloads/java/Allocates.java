package demo;

/**
 * Objects whose numbers are known. With an argument it says "ready", and allocates once for each
 * line of its input.
 */
public class Allocates {
    static class First {}

    static class Small {
        int value;
    }

    static class Between {}

    static class InThread {}

    static volatile Object kept;

    static void first() {
        for (int i = 0; i < 1000; i++)
            kept = new First();
    }

    static void small() {
        for (int i = 0; i < 2_000_000; i++)
            kept = new Small(); // the line of small objects
    }

    static void large() {
        for (int i = 0; i < 100; i++) {
            kept = new int[250_000];
            for (int j = 0; j < 10_000; j++)
                kept = new Between();
        }
    }

    static void inThread() {
        for (int i = 0; i < 2_000_000; i++)
            kept = new InThread();
    }

    static void allocate() throws InterruptedException {
        first();
        small();
        large();
        Thread thread = new Thread(Allocates::inThread, "second");
        thread.start();
        thread.join();
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments.length == 0) {
            allocate();
            return;
        }
        System.out.println("ready");
        for (int round = 1; System.in.read() >= 0; round++) {
            allocate();
            System.out.println("done " + round);
        }
    }
}
