#!/bin/sh
# embed.sh NAME FILE...: prints the files as the C string NAME.
set -eu
name=$1
shift
bytes=$(od -An -v -to1 "$@")
echo "const char ${name}[] ="
printf '%s\n' "$bytes" | sed 's/ /\\/g; s/.*/    "&"/'
echo '    ;'
