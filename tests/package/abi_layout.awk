# Turns the public headers into a C program that prints each constant's value and each field's
# place. abidiff sees neither constants that no prototype mentions nor fields that trade places.

BEGIN { print "#include <hpc/hpc.h>\n#include <stdio.h>\nint main(void)\n{" }
/^(struct|enum) hpc_[a-z_]+ \{/ { kind = $1; type = $1 " " $2; next }
# A later field would land in the padding, which an older caller's size covers but need not zero.
/^\}/ && sized {
    print "_Static_assert(offsetof(" type ", " last ") + sizeof(((" type " *)0)->" last ") == sizeof(" type "), \"" type " ends in padding\");"
}
/^\}/ { kind = ""; sized = 0 }
/^ *size_t size;/ { sized = 1 }
{ sub(/\/\*.*/, "") }
kind == "enum" && $1 ~ /^HPC_/ {
    sub(/,/, "", $1)
    print "printf(\"" $1 " %lld\\n\", (long long)" $1 ");"
}
kind == "struct" && /; *$/ {
    count = split($0, fields, /[,;]/) - 1
    for (i = 1; i <= count; i++) {
        last = fields[i]
        sub(/.*[ *]/, "", last)
        print "printf(\"" type "." last " %zu %zu\\n\", offsetof(" type ", " last "), sizeof(((" type " *)0)->" last "));"
    }
}
END { print "}" }
