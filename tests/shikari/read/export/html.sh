#!/bin/bash
# The HTML report's script passes the type checker, and the page works in Chromium.
. "$SRCDIR/tests/support/consumers.sh"
need_consumer chromium node playwright-core tsc

tsc --noEmit --allowJs --checkJs --strict --target es2022 --lib es2022,dom,dom.iterable \
    --skipLibCheck "$SRCDIR"/shikari/read/export/page/*.js

record_mandelbrot
for name in shop empty deep; do known_profile $name $name.data; done
make_recording wide.data 20000 5000 8
for name in shop mandelbrot wide empty deep; do
    expect_status 0 shikari export -i $name.data -o $name.html
done
node "$SRCDIR/tests/shikari/read/export/html.js" "$(command -v chromium)" {shop,mandelbrot,wide,empty,deep}.html
