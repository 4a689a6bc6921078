#!/bin/sh
# Stands for a build of your program. Its arguments are cache, level and verify.
steps=$((20000 * (10 + $2 + 2 * $3 - $1)))
exec awk -v steps="$steps" 'BEGIN { for (i = 0; i < steps; i++) sum += i % 7; print sum }'
