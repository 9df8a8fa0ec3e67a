package demo;

/** Runs one loop three times as often in heavy() as in light(), until it is told to stop. */
public class Split {
    static long sink;

    static long step(long x, int i) {
        return x * 6364136223846793005L + (x >>> 7) / (i | 1); // the hot line
    }

    static long heavy(long x, int rounds) {
        for (int i = 0; i < 3 * rounds; i++)
            x = step(x, i);
        return x;
    }

    static long light(long x, int rounds) {
        for (int i = 0; i < rounds; i++)
            x = step(x, i);
        return x;
    }

    static void work(String[] unused) {
        sink = light(heavy(sink, 1000), 1000);
    }

    /** The argument is a number of rounds, or none to go on until there is a file "stop". */
    public static void main(String[] arguments) {
        long rounds = arguments.length > 0 ? Long.parseLong(arguments[0]) : Long.MAX_VALUE;
        java.io.File stop = new java.io.File("stop");

        System.out.println(ProcessHandle.current().pid());
        System.out.println("ready");
        for (long i = 0; i < rounds && (i % 1000 != 0 || !stop.exists()); i++)
            work(arguments);
    }
}
