# Turns pages of the manual into the Markdown of one man page. Set `name` and `summary`.
# Each page's title becomes a section, and links and pictures become plain text.

BEGIN { print "# NAME\n\n" name " - " summary "\n" }
FNR == 1 { print "" }
NR == 1 { print "# DESCRIPTION"; next }
/^```/ { in_code = !in_code }
in_code { print; next }
/^!\[/ { next }
/^# / { $0 = toupper($0) }
NR == FNR && /^## / { $0 = toupper(substr($0, 2)) }
{
    while (match($0, /\[[^]]*\]\([^)]*\)/)) {
        text = substr($0, RSTART + 1, RLENGTH - 1)
        sub(/\]\(.*/, "", text)
        $0 = substr($0, 1, RSTART - 1) text substr($0, RSTART + RLENGTH)
    }
    print
}
END { print "\n# SEE ALSO\n\nlibhpc(3), monster(1), shikari(1), and the manual in the doc folder of libhpc." }
