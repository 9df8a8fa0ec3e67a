# shellcheck shell=bash
# What the tests and benchmarks of --jit on Java share. JAVA_HOME chooses another JDK.
# shellcheck source=tests/support/record.sh
. "$SRCDIR/tests/support/record.sh"
[[ -z ${JAVA_HOME-} ]] || PATH=$JAVA_HOME/bin:$PATH
need java javac
grep -q 'define HAVE_JVMTI' "$BUILDDIR/config.h" || skip "the Java agent is not built"
[[ $(uname -m) == x86_64 ]] || skip "Java's frames are unwound only on x86-64"

# compile_java CLASS...: from src/main/java, as in a project, to the current folder.
compile_java() {
    mkdir -p src/main/java/demo
    for class; do cp "$SRCDIR/tests/workloads/java/$class.java" src/main/java/demo; done
    javac -J-XX:TieredStopAtLevel=1 -d . src/main/java/demo/*.java
}

# named_share [OPTION...]: the percentage of Java frames that have a method's name.
named_share() {
    weigh . samples "$@" >/dev/null
    awk -F ';' '{ count = $NF; sub(/.* /, "", count); sub(/ [0-9]+$/, "")
            for (i = 1; i <= NF; i++)
                if ($i == "[jit]" || $i == "Interpreter") unnamed += count
                else if ($i ~ /^[^ ]+ [^ :]+\.[^ .]+\(/) named += count }
        END { printf "%.2f\n", 100 * named / (named + unnamed) }' stacks
}

# hot_line FUNCTION [OPTION...]: the number of the line with the most weight of its own.
hot_line() {
    shikari annotate --format csv "$@" >lines.csv 2>/dev/null
    paste <(csv_column lines.csv self) <(csv_column lines.csv line) | sort -g | awk 'END { print $2 }'
}

# javac_arguments PACKAGE...: unpacks those packages of javac's own source, and writes the file
# javac.arguments, which compiles them.
javac_arguments() {
    local archive package
    archive=$(dirname "$(realpath "$(command -v javac)")")/../lib/src.zip
    if [[ ! -e $archive ]] || ! have unzip; then return 1; fi
    for package; do unzip -qo "$archive" "jdk.compiler/com/sun/tools/javac/$package/*" -d jdk; done
    {
        echo -nowarn -proc:none -implicit:none --patch-module jdk.compiler=jdk/jdk.compiler -d classes
        find jdk -name '*.java'
    } >javac.arguments
}
