#!/bin/sh
# Like old.sh, but the cache now saves work at the high levels.
steps=$((20000 * (10 + $2 + 2 * $3 - $1)))
if [ "$1" = 1 ] && [ "$2" -ge 3 ]; then steps=$((steps / 2)); fi
exec awk -v steps="$steps" 'BEGIN { for (i = 0; i < steps; i++) sum += i % 7; print sum }'
