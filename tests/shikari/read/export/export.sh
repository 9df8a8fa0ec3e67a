#!/bin/bash
# shikari export on recordings whose figures are known. The scripts beside it have the real readers.
. "$SRCDIR/tests/support/lib.sh"
need python3

formats=(folded pprof firefox callgrind svg html)
known_profile shop shikari.data

# page_data: unpacks the data of the HTML report in the file "out".
page_data() { sed -n '/id="profile"/,/<.script>/{//!p}' out | base64 -d | gzip -d; }

folded_has_every_stack() {
    expect_status 0 shikari export --format folded --weight samples
    assert_has err 'lost'
    LC_ALL=C sort out >actual
    LC_ALL=C sort <<'END' | diff - actual
main;parse;read_token 300
main;parse;malloc 100
main;solve;solve;solve;step 200
main;solve;solve 50
main;</script><script>window.hacked=1</script> 10
main;<img src=x onerror=window.hacked=1> 10
main;red\x1b[31m\x1b]0:title\x07 10
main;two\nlines 10
main;a:b, "c" = 'd' & {{script}} 10
main;größe_関数 10
main;bad\xff-byte 10
main;(1) ends in_42 10
worker;compress;memcpy 190
worker;write;sys_write 60
[truncated];deliver 20
END
}

mining_applies() {
    expect_status 0 shikari export --format folded --process courier
    assert_equal courier "$(<out)" '[truncated];deliver 20000000'
    expect_status 0 shikari export --format folded --focus parse --charge-library libc --weight live-bytes
    assert_equal parse "$(<out)" $'parse 409600\nparse;read_token 1228800'
    for format in "${formats[@]}"; do
        expect_status 0 shikari export --format "$format" --process courier
        if [[ $format == html ]]; then page_data | cat - out; else gzip -dcf out; fi >plain
        assert_has plain deliver
        assert_lacks plain 'read_token|packer'
    done
}

no_format_holds_control_codes() {
    for format in folded firefox callgrind svg html; do
        expect_status 0 shikari export --format "$format"
        assert_lacks out $'\033|\a|\\\\u001b'
        iconv -f UTF-8 -t UTF-8 out >/dev/null
    done
    expect_status 0 shikari export --format html
    assert_lacks out '<script>window|<img src=x|<i>packer|<b>parsed'
    page_data >plain
    assert_has plain '"red..x1b'
    assert_lacks plain $'\033|\a|\\\\u001b'
    iconv -f UTF-8 -t UTF-8 plain >/dev/null
}

# The kernel is stored under the ID of its boot, and compress has a line in another file.
no_format_misleads_its_reader() {
    shikari export --format pprof 2>/dev/null | gzip -d >plain
    assert_lacks plain b007b007
    assert_has plain body.inc
    expect_status 0 shikari export --format firefox
    assert_lacks out 'b007b007|"line":\[[^]]*777'
}

file_names_choose_formats() {
    for pair in folded:a.folded pprof:a.pb.gz firefox:a.json callgrind:callgrind.out.1 svg:a.svg html:A.HTML; do
        expect_status 0 shikari export -o "${pair#*:}"
        expect_status 0 shikari export --format "${pair%:*}"
        cmp out "${pair#*:}"
    done
}

# boxes FILE: the tip, left edge, width and top of each box, with a tab between them.
boxes() {
    python3 -c 'import sys, xml.etree.ElementTree as xml
for box in xml.parse(sys.argv[1]).iterfind(".//{*}g[{*}title]"):
    rect = box.find("{*}rect")
    print(box.find("{*}title").text, rect.get("x"), rect.get("width"), rect.get("y"), sep="\t")' "$1"
}

# assert_box TIP LEFT WIDTH: in thousandths of the picture's 1,168 pixels.
assert_box() {
    local left width
    read -r left width < <(TIP=$1 awk -F '\t' \
        'index($1, ENVIRON["TIP"]) == 1 { print $2 / 1.168, $3 / 1.168; exit }' drawn) || fail "no box $1"
    assert_between "the left of $1" "$left" $(($2 - 3)) $(($2 + 3))
    assert_between "the width of $1" "$width" $(($3 - 3)) $(($3 + 3))
}

flame_graph_is_to_scale() {
    expect_status 0 shikari export -o flame.svg
    boxes flame.svg >drawn
    assert_box 'main in shop: 73.0%' 0 730
    assert_box 'malloc in libc.so.6: 10.0%' 300 100
    assert_box 'step in shop: 20.0%' 400 200
    assert_box 'sys_write in [kernel]: 6.0%' 920 60
    assert_has drawn '^</script><script>window.hacked=1</script> in shop'
    assert_has flame.svg 'lost'
}

stack_chart_follows_time() {
    expect_status 0 shikari export --chart stacks --time -500ms -o stacks.svg
    boxes stacks.svg >drawn
    assert_box 'parse in' 0 800
    assert_box 'malloc in' 600 200
    assert_box 'step in' 800 200
    assert_box 'sys_write in' 380 120
    assert_box 'deliver in' 600 40
    # The courier starts after the worker has ended, so they share a track.
    assert_equal "the courier's row" "$(grep '^deliver in' drawn | cut -f 4)" "$(grep '^compress in' drawn | cut -f 4)"
    assert_has stacks.svg '&lt;b&gt;parsed'
}

heap_chart_keeps_its_peak() {
    expect_status 0 shikari export --chart heap -o heap.svg
    python3 -c 'import xml.etree.ElementTree as xml; xml.parse("heap.svg")'
    assert_has heap.svg 'heap, at most 90(\.0)? MB'
    # The axis is fitted to the points that are drawn.
    assert_has heap.svg '>100 MB<'
    expect_status 0 shikari export --format html
    page_data >plain
    assert_has plain '"name":"heap".*,90000000,'
}

# 110,000 states of 1 ms are past the limit. The joined ones cover the same time.
page_joins_many_states() {
    awk 'BEGIN { for (i = 0; i < 55000; i++) print "main\t1\tstate=running\nmain\t1\tstate=blocked" }' |
        make_recording busy.data
    expect_status 0 shikari export busy.data --format html
    page_data >plain
    assert_equal "joined, fewer, and their time" "$(python3 -c 'import json
page = json.load(open("plain"))
lengths = page["timelines"][0]["states"]["length"]
print(page["shortestSpan"] > 0, len(lengths) <= 100000, sum(lengths))')" 'True True 110000000000'
}

perfetto_has_the_series() {
    printf '%s\n' 'main;work|10' '#point|heap|1000000|64' '#point|queue|2000000|3' \
        '#point|heap|5000000|4096' | tr '|' '\t' | make_recording levels.data
    levels() {
        expect_status 0 shikari export levels.data -o levels.pftrace "$@"
        python3 "$SRCDIR/tests/support/perfetto_dump.py" levels.pftrace >trace
        awk -F '\t' '$1 == "value" && $2 !~ /a second$/ { print $2, $3 + 0, $4 }' trace | sort >points
    }
    levels
    assert_equal points "$(<points)" $'heap 4096 5000000\nheap 64 1000000\nqueue 3 2000000'
    levels --time 3ms-
    assert_equal "points in a range" "$(<points)" 'heap 4096 5000000'
    levels --time 3ms-5ms
    assert_equal "a point at the end of a range" "$(<points)" 'heap 4096 5000000'
    expect_status 125 shikari export levels.data -o levels.pftrace -s twice=2*time
    assert_has err 'a track for every weight'
}

report_finds_moved_sources() {
    mkdir moved
    seq -f 'line %g of the shop; </script>' 40 >moved/shop.c
    expect_status 0 shikari export --format html --source-map "/opt/demo=$TMP/moved"
    page_data >plain
    assert_has plain 'line [0-9]+ of the shop; .u003c/script'
}

mistakes_name_their_cure() {
    expect_status 125 shikari export
    assert_has err 'add --format with folded'
    expect_status 125 shikari export --format png
    assert_has err "no format 'png'; use folded"
    expect_status 125 shikari export --format html --chart heap
    assert_has err 'use it with --format svg'
    expect_status 125 shikari export --format html --by object
    assert_has err 'a page groups by itself'
    echo precious >kept.svg
    expect_status 125 shikari export --chart hep -o kept.svg
    assert_has err 'it has flame, stacks, heap'
    assert_has kept.svg precious
    for format in "${formats[@]}"; do
        expect_status 125 shikari export --format "$format" -o /dev/full
        assert_has err 'No space|full'
    done
}

extremes_export() {
    known_profile empty empty.data
    known_profile deep deep.data
    head -c -3 shikari.data >cut.data
    for format in "${formats[@]}" 'svg --chart stacks'; do
        read -ra options <<<"--format $format"
        expect_status 0 shikari export -i empty.data "${options[@]}"
        expect_status 0 shikari export -i deep.data "${options[@]}"
        expect_status 3 shikari export -i cut.data "${options[@]}"
    done
    expect_status 0 shikari export -i deep.data --chart stacks
    assert_has out 'Threads not shown: 1992'
    expect_status 0 shikari export -i deep.data --format folded --weight samples --thread 100
    assert_equal 'depth and weight' "$(awk -F '[; ]' '{ print NF - 1, $NF }' out)" '20000 3000'
}

locale_changes_nothing() {
    printf '%s\n' LC_NUMERIC 'decimal_point ","' 'thousands_sep "."' 'grouping 3' 'END LC_NUMERIC' >numbers
    localedef -c -i ./numbers ./comma 2>/dev/null || true
    # glibc's newlocale() leaks its copy of LOCPATH.
    echo leak:argz_add_sep >known_leaks
    local in_locale=(env -u LC_ALL LOCPATH="$TMP" LANG=C LC_NUMERIC=comma
        LSAN_OPTIONS="suppressions=$TMP/known_leaks")
    if [[ $("${in_locale[@]}" printf %.1f 1) != 1,0 ]]; then
        skip_part "cannot build a locale with decimal commas"
        return
    fi
    for format in firefox svg html; do
        expect_status 0 "${in_locale[@]}" shikari export --format "$format"
        shikari export --format "$format" 2>/dev/null | cmp - out
    done
}

folded_has_every_stack
mining_applies
no_format_holds_control_codes
no_format_misleads_its_reader
file_names_choose_formats
flame_graph_is_to_scale
stack_chart_follows_time
heap_chart_keeps_its_peak
page_joins_many_states
perfetto_has_the_series
report_finds_moved_sources
mistakes_name_their_cure
extremes_export
locale_changes_nothing
