# Turns the public headers into a C program that prints each constant's value and each field's
# place. abidiff sees neither constants that no prototype mentions nor fields that trade places.

BEGIN { print "#include <hpc/hpc.h>\n#include <stdio.h>\nint main(void)\n{" }
/^(struct|enum) hpc_[a-z_]+ \{/ { kind = $1; type = $1 " " $2; next }
/^\}/ { kind = "" }
{ sub(/\/\*.*/, "") }
kind == "enum" && $1 ~ /^HPC_/ {
    sub(/,/, "", $1)
    print "printf(\"" $1 " %lld\\n\", (long long)" $1 ");"
}
kind == "struct" && /; *$/ {
    for (i = split($0, fields, /[,;]/) - 1; i > 0; i--) {
        name = fields[i]
        sub(/.*[ *]/, "", name)
        print "printf(\"" type "." name " %zu %zu\\n\", offsetof(" type ", " name "), sizeof(((" type " *)0)->" name "));"
    }
}
END { print "}" }
