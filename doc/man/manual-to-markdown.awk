# Turns a page of the manual into the Markdown of its man page. Give the list of pages first.
# A block fenced as `usage` is the synopsis. Tables become lists, which fit any width, and a link
# names the man page that it leads to.

function reference(file,    page) {
    page = man_page[file]
    sub(/\.[0-9]$/, "(" substr(page, length(page)) ")", page)
    return page
}

function link(text, file) {
    sub(/#.*/, "", file)
    sub(/.*\//, "", file)
    if (file == "" || file == own)
        return text
    if (!(file in man_page))
        return text " (" file " in the manual)"
    if (!(file in linked))
        see_also = see_also (see_also == "" ? "" : ", ") reference(file)
    linked[file] = 1
    return text == file || text "(1)" == reference(file) ? reference(file) : text " [" reference(file) "]"
}

function without_links(line,    done, parts) {
    for (done = ""; match(line, /\[[^]]*\]\([^)]*\)/); line = substr(line, RSTART + RLENGTH)) {
        split(substr(line, RSTART + 1, RLENGTH - 2), parts, /\]\(/)
        done = done substr(line, 1, RSTART - 1) link(parts[1], parts[2])
    }
    return done line
}

function split_row(line, cells,    count, i) {
    gsub(/\\\|/, "\001", line)
    count = split(substr(line, 2, length(line) - 2), cells, "|")
    for (i = 1; i <= count; i++) {
        gsub(/^ +| +$/, "", cells[i])
        gsub(/\001/, "|", cells[i])
    }
    return count
}

function as_definition(line,    cells, count, i, text) {
    count = split_row(line, cells)
    for (i = 2; i <= count; i++)
        if (cells[i] != "")
            text = text (text == "" ? "" : "  \n    ") (count > 2 ? headings[i] ": " : "") cells[i]
    return cells[1] "\n:   " text "\n"
}

NR == FNR {
    man_page[$1] = $2
    summary[$1] = $0
    sub(/^[^ ]+ +[^ ]+ +/, "", summary[$1])
    next
}
FNR == 1 {
    own = FILENAME
    sub(/.*\//, "", own)
    next
}
/^```usage/ { in_usage = 1; next }
in_usage && /^```/ { in_usage = 0; next }
in_usage { usage = usage $0 "\n"; next }
/^```/ { in_code = !in_code }
in_code { body = body $0 "\n"; next }
/^!\[/ || /^\|---/ { next }
{ $0 = without_links($0) }
/^\|/ && !in_table { in_table = split_row($0, headings); next }
/^\|/ { $0 = as_definition($0) }
$0 == "" { in_table = 0 }
/^## / { $0 = toupper($0) }
/^##/ { $0 = substr($0, 2) }
{ body = body $0 "\n" }

END {
    print "# NAME\n\n" substr(man_page[own], 1, length(man_page[own]) - 2) " - " summary[own]
    if (usage != "")
        print "\n# SYNOPSIS\n\n```\n" usage "```"
    print "\n# DESCRIPTION\n" body
    print "# SEE ALSO\n\n" see_also (see_also == "" ? "" : ", ") "libhpc(3)"
}
