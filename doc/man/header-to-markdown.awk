# Turns a public header into the Markdown of its man page: the opening comment is the description,
# and each later comment describes the declaration below it. Macros are shown without their bodies,
# and names that end in an underscore, which are private, not at all.

function prose(line) {
    sub(/^ *(\/\*|\*\/|\*) ?/, "", line)
    sub(/ *\*\/$/, "", line)
    if (line ~ /^    /)
        return line
    gsub(/[*<\\]/, "\\\\&", line)
    return line
}

function name_of(declaration,    name) {
    name = declaration
    if (sub(/^# *define +/, "", name)) {
        sub(/[ (].*/, "", name)
        return name
    }
    sub(/ *[({;].*/, "", name)
    if (name ~ /^(struct|enum) [a-z_]+$/)
        return name
    sub(/.*[ *]/, "", name)
    return name
}

function end_entry(    first) {
    if (code != "" && code !~ /^#define HPC_([A-Z]+_H|API|[A-Z_]+_\n)/) {
        first = code
        sub(/\n.*/, "", first)
        entries = entries "\n## " name_of(first) "\n\n```\n" code "```\n\n" comment
    }
    comment = code = ""
}

FNR == 1 { in_opening = 1 }
in_opening {
    opening = opening prose($0) "\n"
    in_opening = $0 !~ /\*\//
    next
}
/^\/\*/ { end_entry(); in_comment = 1 }
in_comment {
    comment = comment prose($0) "\n"
    in_comment = $0 !~ /\*\//
    next
}
/^$/ && !in_braces { end_entry(); next }
/^#(if|include)/ { next }
/^#else/ { end_entry(); in_else = 1 }
/^#endif/ { in_else = 0; next }
in_else { next }
/^#define [A-Z_]+(\(|_ )/ { $0 = $1 " " $2 }
{
    sub(/ HPC_BOUND_EARLY_;/, ";")
    if (sub(/^HPC_API /, "")) {
        names = names (names == "" ? "" : ", ") name_of($0)
        outdent = 1
    } else if (outdent) {
        sub(/^        /, "")
    }
    if (/;/)
        outdent = 0
    in_braces = /^(struct|enum) .*\{$/ || (in_braces && !/^\}/)
    code = code $0 "\n"
}

END {
    end_entry()
    subject = opening
    gsub(/\n/, " ", subject)
    sub(/[.:] .*/, "", subject)
    print "# NAME\n\n" (names == "" ? "libhpc" : names) " - " tolower(substr(subject, 1, 1)) substr(subject, 2)
    print "\n# SYNOPSIS\n\n```\n#include <hpc/hpc.h>\n\ncc app.c $(pkg-config --cflags --libs libhpc)\n```"
    print "\n# DESCRIPTION\n\n" opening (entries == "" ? "" : "\n# REFERENCE\n" entries)
    print "# SEE ALSO\n\n" (names == "" ? "" : "libhpc(3), ") "monster(1), shikari(1)"
}
