# awk -f layers.awk layers.txt SOURCE...: prints each folder and #include that is against the order.

function folder_of(path) { return sub(/\/[^\/]*$/, "", path) ? path : "" }
function top_of(path) { sub(/\/.*/, "", path); return path }
function lies_in(path, place) { return place == "*" || index(path "/", place "/") == 1 }

# The path of a header from the top of the sources, or "" for a public or a system header.
function resolve(name, is_quoted) {
    if (top_of(name) in tops) return name
    if (("libhpc/" top_of(name)) in rank) return "libhpc/" name
    return is_quoted && top_of(name) != "hpc" ? here "/" name : ""
}

function may_include(header,    there, i) {
    there = folder_of(header)
    if (there == here) return 1
    if (!(there in rank) || rank[there] > rank[here]) return 0
    for (i = 1; i <= rules; i++)
        if (lies_in(here, from[i]) && lies_in(header, to[i])) return verdict[i] == "allow"
    return top_of(there) == top_of(here)
}

NR == FNR {
    if (/^(#|$)/) next
    if (/^(allow|deny) /) { verdict[++rules] = $1; from[rules] = $2; to[rules] = $3 }
    else for (i = 1; i <= NF; i++) { rank[$i] = FNR; tops[top_of($i)] }
    next
}

FNR == 1 {
    here = folder_of(FILENAME)
    if (!(here in rank) && !told[here]++) print here " is not listed in tests/package/layers.txt"
}

(here in rank) && /^[ \t]*#[ \t]*include[ \t]*["<]/ {
    split($0, words, /["<>]/)
    header = resolve(words[2], $0 ~ /include[ \t]*"/)
    if (header != "" && !may_include(header)) print FILENAME ":" FNR ": may not include " header
    checked += header != ""
}

END { if (!checked) print "no #include was found" }
